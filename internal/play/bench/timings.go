package bench

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

const (
	// coarsestTick is a little more than the step of the coarsest event timers.
	coarsestTick = 1.1e-6
	// significance is strict, since a suite makes many comparisons and each alarm stops a change.
	significance = 0.001
)

// timings are samples in seconds, ascending; there is at least one.
type timings []float64

func sorted(seconds []float64) timings { return slices.Sorted(slices.Values(seconds)) }

func (t timings) sample() *benchmath.Sample {
	return benchmath.NewSample(t, &benchmath.Thresholds{CompareAlpha: significance})
}

func (t timings) quantile(q float64) float64 {
	place := q * float64(len(t)-1)
	below, above := t[int(math.Floor(place))], t[int(math.Ceil(place))]
	return below + (above-below)*(place-math.Floor(place))
}

// spread is the interquartile range over the median.
func (t timings) spread() float64 { return ratio(t.quantile(0.75)-t.quantile(0.25), t.quantile(0.5)) }

// typical is the mean without outliers, and its standard error. A median would not do for a short kernel: it moves in
// whole ticks of the timer, so it misses a small change, or makes a large one of none.
func (t timings) typical() (mean, standardError float64) {
	low, high := t.quantile(0.25), t.quantile(0.75)
	slack := max(1.5*(high-low), coarsestTick)
	kept := slices.DeleteFunc(slices.Clone(t), func(v float64) bool { return v < low-slack || v > high+slack })
	for _, v := range kept {
		mean += v / float64(len(kept))
	}
	squares := 0.0
	for _, v := range kept {
		squares += (v - mean) * (v - mean)
	}
	return mean, math.Sqrt(squares) / float64(len(kept))
}

// isSteady reports whether the median and the typical time are both known to within a fraction, at 95%.
func (t timings) isSteady(fraction float64) bool {
	median := benchmath.AssumeNothing.Summary(t.sample(), 0.95)
	mean, standardError := t.typical()
	return (median.Hi-median.Lo)/2 <= fraction*median.Center && 2*standardError <= fraction*mean
}

func (t timings) differsFrom(other timings) bool {
	return benchmath.AssumeNothing.Compare(t.sample(), other.sample()).P < significance
}
