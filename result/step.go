package result

// Step is one of a job's top-level steps. A loop is one step.
type Step struct {
	Name     string    `json:"name"`
	Line     int       `json:"line"`
	Status   Status    `json:"status"`
	Message  string    `json:"message"` // one line: why it did not pass
	Problems []Problem `json:"problems,omitempty"`
	Output   string    `json:"output,omitempty"` // what a kernel, library or program printed, up to 1 MiB
	Seconds  float64   `json:"seconds"`
	Launch   *Launch   `json:"launch,omitempty"` // in a loop, the one that failed
	Within   string    `json:"within,omitempty"` // in a loop, the pass and the inner step that failed
	Passes   int64     `json:"passes,omitempty"` // of a loop
	Checks   []Check   `json:"checks,omitempty"` // in a loop, its own and those of an inner step that failed
	Benches  []Bench   `json:"benches,omitempty"`
	Notes    []string  `json:"notes,omitempty"` // such as a file that was saved, or a limit that was not checked
}

// Launch is how a kernel was launched. A resource is nil where the device has no such figure.
type Launch struct {
	Kernel             string   `json:"kernel"`
	Module             string   `json:"module"`
	Grid               [3]int64 `json:"grid"`
	Block              [3]int64 `json:"block"`
	DynamicSharedBytes int64    `json:"dynamic_shared_bytes"`
	Via                string   `json:"via"`
	EntryPoint         string   `json:"entry_point"`
	Args               []string `json:"args"` // evaluated
	Registers          *int64   `json:"registers"`
	SharedBytes        *int64   `json:"shared_bytes"`
	LocalBytes         *int64   `json:"local_bytes"`
}

// Check is the verdict of one rule on one array.
type Check struct {
	Array  string  `json:"array"`
	Line   int     `json:"line"`
	Shape  []int64 `json:"shape"`
	Status Status  `json:"status"`
	// Summary is one line, without the array's name: "64 of 64 equal", "16 of 64 differ from A[i] + 1".
	Summary      string     `json:"summary"`
	Checked      int64      `json:"checked"`
	Sampled      bool       `json:"sampled,omitempty"`
	Mismatches   int64      `json:"mismatches"`
	NeverWritten int64      `json:"never_written"`
	First        []Mismatch `json:"first,omitempty"` // the ten lowest
	// The largest errors, passing or not, among the elements where both sides are finite.
	MaxAbsError float64 `json:"max_abs_error"`
	MaxRelError float64 `json:"max_rel_error"`
	MaxULPError uint64  `json:"max_ulp_error"`
	// WorstMismatch is the largest errors among the finite elements that failed.
	WorstMismatch *ErrorSize `json:"worst_mismatch,omitempty"`

	// ToleranceUsed is the largest error as a share of what the rule allows: above 1 if that is not enough.
	ToleranceUsed float64 `json:"tolerance_used,omitempty"`
	// NormError is the norm of the errors over that of the expected values, for a rule with `norm`.
	NormError float64       `json:"norm_error,omitempty"`
	Worst     *WorstElement `json:"worst,omitempty"`

	LikelyCause string        `json:"likely_cause,omitempty"`
	Map         *MismatchMap  `json:"map,omitempty"`
	Errors      []ErrorDecade `json:"errors,omitempty"`
}

// WorstElement is the element that uses the most of its tolerance.
type WorstElement struct {
	Index    int64   `json:"index"`
	Field    string  `json:"field,omitempty"`
	Actual   string  `json:"actual"`
	Expected string  `json:"expected"`
	Absolute float64 `json:"absolute"`
	ULP      float64 `json:"ulp"` // with a fraction under `round: false`
	// Inputs are the elements at its index in the arrays that its expected value reads: "x[5] = 1.5 (0x3fc00000)".
	Inputs []string `json:"inputs,omitempty"`
	Pass   string   `json:"pass,omitempty"` // in a loop: "chunk = 3"
}

// Mismatch is one wrong element. Values are text, since JSON has neither NaN nor 64-bit integers.
type Mismatch struct {
	Index        int64   `json:"index"`
	Coordinates  []int64 `json:"coordinates,omitempty"` // where the array has several axes
	Field        string  `json:"field,omitempty"`       // in a struct: ".pos.x"
	Actual       string  `json:"actual"`
	Expected     string  `json:"expected"`
	ActualBits   string  `json:"actual_bits,omitempty"` // of a float: "0x42b40000"
	ExpectedBits string  `json:"expected_bits,omitempty"`
	NeverWritten bool    `json:"never_written,omitempty"`
}

// MismatchMap shows where a failed check's mismatches lie. The array is seen as rows along its last axis, so one axis
// gives a strip, and is cut into cells of RowsPerCell by ColumnsPerCell elements.
type MismatchMap struct {
	Rows           int     `json:"rows"`
	Columns        int     `json:"columns"`
	RowsPerCell    int64   `json:"rows_per_cell"`
	ColumnsPerCell int64   `json:"columns_per_cell"`
	Mismatches     []int64 `json:"mismatches"` // in each cell, row-major
}

// ErrorDecade counts a failed check's mismatches whose absolute error is at least 10^Exponent and below ten times that.
type ErrorDecade struct {
	Exponent int   `json:"exponent"`
	Count    int64 `json:"count"`
}

// Bench is the timing of a launch, or of a loop's launches together.
type Bench struct {
	Name          string    `json:"name"`    // unique in its job
	Samples       []float64 `json:"samples"` // seconds
	MedianSeconds float64   `json:"median_seconds"`
	Spread        float64   `json:"spread"`               // the interquartile range over the median
	Bandwidth     float64   `json:"bandwidth,omitempty"`  // bytes a second
	PeakShare     float64   `json:"peak_share,omitempty"` // of the device's peak bandwidth
	Flops         float64   `json:"flops,omitempty"`      // a second
	Against       string    `json:"against,omitempty"`    // an earlier step
	Speedup       float64   `json:"speedup,omitempty"`    // that step's median over this one's

	Telemetry []Telemetry `json:"telemetry,omitempty"` // of each of the job's GPUs, while it was timed
}

// ErrorSize is how far actual values are from expected ones.
type ErrorSize struct {
	Absolute float64 `json:"absolute"`
	Relative float64 `json:"relative"` // the largest float64 where 0 was expected
	ULP      uint64  `json:"ulp"`
}
