package planner

import (
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// Bench reads a `bench` key, which may be left out, as that of the step.
func (r *Reader) Bench(entry yamldoc.Entry) { r.current.Bench = r.readBench(entry) }

func (r *Reader) readBench(entry yamldoc.Entry) *plan.Bench {
	n := entry.Value
	if !n.Is(yamldoc.Mapping) {
		if r.Is(n, yamldoc.Scalar) && r.Flag(entry, false) {
			return &plan.Bench{Pos: entry.Key.Pos()}
		}
		return nil
	}
	r.onlyBeside(n, "min_bandwidth", "bytes")
	r.onlyBeside(n, "min_peak_share", "bytes")
	r.onlyBeside(n, "min_flops", "flops")
	r.onlyBeside(n, "min_speedup", "against")
	cache, _ := r.Choice(n.Find("cache"), "cold", "warm")
	return &plan.Bench{
		Warm:         cache == "warm",
		Against:      r.timedStep(n.Get("against")),
		MinSpeedup:   r.ratio(n, "min_speedup", math.MaxFloat64),
		MinPeakShare: r.ratio(n, "min_peak_share", 1),
		Pos:          entry.Key.Pos(),
		Bytes:        r.amount(n.Find("bytes"), parseSize),
		Flops:        r.amount(n.Find("flops"), parseFlops),
		MaxTime:      r.duration(n.Find("max_time")),
		MinBandwidth: r.rate(n.Find("min_bandwidth"), parseSize, "900GB/s"),
		MinFlops:     r.rate(n.Find("min_flops"), parseFlops, "10TFLOP/s"),
	}
}

func (r *Reader) timedStep(n *node) string {
	name, ok := r.Text(n)
	if ok && !slices.Contains(r.timedSteps, name) && !r.dormant {
		r.Fail(n.Pos(), "no earlier step with `bench` is named %q", name).Hint("%s", diag.Suggest(name, "timed steps", r.timedSteps))
	}
	return name
}

func (r *Reader) ratio(bench *node, key string, most float64) float64 {
	n := bench.Get(key)
	f := r.Formula(n)
	if f == nil {
		return 0
	}
	value, isKnown := r.Known(f)
	if !isKnown || !(value.Float() > 0) || math.IsInf(value.Float(), 0) {
		r.Fail(n.Pos(), "`%s` must be a number above 0 that is known before the job runs", key)
	} else if value.Float() > most {
		r.Fail(n.Pos(), "`%s` must be at most %g, not %s", key, most, value)
	}
	return value.Float()
}

// amount reads a formula, or a number with its unit.
func (r *Reader) amount(entry yamldoc.Entry, parse func(string) (float64, bool)) *plan.Formula {
	text, ok := r.Text(entry.Value)
	if !ok {
		return nil
	}
	pos := entry.Value.Pos()
	if value, hasUnit := parse(text); hasUnit && value >= 0 {
		return &plan.Formula{Text: text, Pos: pos, Expr: literal(dtype.Float(value), pos)}
	}
	f := r.Formula(entry.Value)
	if value, ok := r.Known(f); ok && !(value.Float() >= 0) {
		r.Fail(pos, "`%s` must be 0 or more, not %s", entry.Key.Text, value)
	}
	return f
}
