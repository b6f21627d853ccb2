package result

// Tuning is the search for a job's fastest params, for one combination of its other params.
type Tuning struct {
	Name     string           `json:"name"`   // "gemm[N=1024]"
	Family   string           `json:"family"` // "gemm"
	File     string           `json:"file"`
	Device   Device           `json:"device"`
	Tuned    []string         `json:"tuned"`            // the params that were searched
	Fixed    map[string]Value `json:"fixed,omitempty"`  // the others of the matrix
	Size     int              `json:"size"`             // the number of candidates, before `exclude`
	Tried    int              `json:"tried"`            // how many were played
	Complete bool             `json:"complete"`         // all were tried or excluded
	Winner   string           `json:"winner,omitempty"` // the name of the first candidate, unless none won
	Seconds  float64          `json:"seconds"`
	// Candidates has those that were tried: the timed ones in the order of their rank, and then the rest.
	Candidates []Candidate `json:"candidates"`
}

// Candidate is one combination of the tuned params. The report's job of the same name has its steps and samples.
type Candidate struct {
	Name    string           `json:"name"`
	Params  map[string]Value `json:"params"` // the tuned ones, as the matrix spells them
	Trial   int              `json:"trial"`  // its place in the search, from 1
	Status  Status           `json:"status"` // its job's: Skipped if it was dropped
	Message string           `json:"message,omitempty"`

	MedianSeconds float64 `json:"median_seconds,omitempty"` // summed over its timed steps
	Samples       int     `json:"samples,omitempty"`
	Rounds        int     `json:"rounds,omitempty"`    // in which it was timed as a finalist
	Bandwidth     float64 `json:"bandwidth,omitempty"` // bytes a second
	Flops         float64 `json:"flops,omitempty"`     // a second
}
