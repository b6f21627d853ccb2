package planner

import (
	"math"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// health reads the job's `health`, and is nil if it has none.
func (r *Reader) health(entry yamldoc.Entry) *plan.Health {
	n := entry.Value
	if !r.Is(n, yamldoc.Mapping) {
		return nil
	}
	limit := func(key string, most float64) *plan.Limit {
		return &plan.Limit{Key: nameOf(n.Find(key).Key), Most: most}
	}
	atFault, _ := r.Choice(n.Find("wrong_result"), "kernel", "machine")
	health := &plan.Health{Pos: entry.Key.Pos(), TrustsKernels: atFault == "machine"}
	if degrees, ok := r.degrees(n.Get("max_temperature")); ok {
		health.MaxTemperature = limit("max_temperature", degrees)
	}
	if count, ok := r.WholeConstant(n.Get("max_corrected_errors"), "`max_corrected_errors`", 0); ok {
		health.MaxCorrectedErrors = limit("max_corrected_errors", float64(count))
	}
	if !r.Flag(n.Find("throttled"), true) {
		health.Unthrottled = limit("throttled", 0)
	}
	if r.Flag(n.Find("full_link"), false) {
		health.FullLink = limit("full_link", 0)
	}
	return health
}

func (r *Reader) degrees(n *node) (float64, bool) {
	value, ok := r.constant(n, "`max_temperature`")
	if ok && (!(value.Float() > 0) || math.IsInf(value.Float(), 0)) {
		r.Fail(n.Pos(), "`max_temperature` must be a number of degrees Celsius above 0, not %s", value)
	}
	return value.Float(), ok
}
