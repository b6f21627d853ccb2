package result

// Telemetry is what a GPU said of itself during a job or a benchmark. A figure is nil where the machine does not give it.
type Telemetry struct {
	Device   string `json:"device"`   // its ID
	Readings int    `json:"readings"` // 0 where nothing can be read

	Temperature       *Range `json:"temperature,omitempty"` // degrees Celsius
	MemoryTemperature *Range `json:"memory_temperature,omitempty"`
	Power             *Range `json:"power,omitempty"` // watts
	Clock             *Range `json:"clock,omitempty"` // MHz
	MemoryClock       *Range `json:"memory_clock,omitempty"`
	Busy              *Range `json:"busy,omitempty"` // percent of the time

	// Throttled is whether heat, a power brake or the hardware held the clocks down.
	Throttled *bool `json:"throttled,omitempty"`
	// ThrottleReasons has all that held them down, but for idling: "power_cap", "thermal", "power_brake" and so on.
	ThrottleReasons []string `json:"throttle_reasons,omitempty"`
	Link            *Link    `json:"link,omitempty"`

	// By how much the counts of memory errors rose.
	CorrectedErrors   *int64 `json:"corrected_errors,omitempty"`
	UncorrectedErrors *int64 `json:"uncorrected_errors,omitempty"`

	Missing    string   `json:"missing,omitempty"`     // why there are no readings, or why they ended early
	Faults     []Code   `json:"faults,omitempty"`      // of those of the job's problems that these figures show
	NotChecked []string `json:"not_checked,omitempty"` // the keys of `health` whose figures could not be read
}

// Range sums up the readings of one figure.
type Range struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}

// Link is a GPU's PCIe link under load, beside the most that both the GPU and its slot can do.
type Link struct {
	Width         int `json:"width"` // lanes
	MaxWidth      int `json:"max_width"`
	Generation    int `json:"generation"`
	MaxGeneration int `json:"max_generation"`
}
