package plan

import "github.com/gpujob/gpujob/internal/diag"

// Health is what a job asks of the machine. A limit that the job does not set is nil.
type Health struct {
	Pos                diag.Pos
	MaxTemperature     *Limit // in degrees Celsius
	MaxCorrectedErrors *Limit
	Unthrottled        *Limit
	FullLink           *Limit
	TrustsKernels      bool // so that any failure is the machine's
}

// Limit is one key of `health`.
type Limit struct {
	Key  Name
	Most float64 // for a key that takes a number
}
