package bench

import (
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

// Glance is a brief timing, for a caller that has many kernels to tell apart and will come back to the fastest.
type Glance struct {
	WarmUp       int           // samples to throw away
	Fewest, Most int           // samples to keep
	Time         time.Duration // of the wall clock, after which the fewest are enough
	Hopeless     float64       // seconds; if two samples are both slower, no more are taken. 0 for no such limit
}

// IsSet reports whether it asks for any sample.
func (g Glance) IsSet() bool { return g.Fewest > 0 }

// Measure takes the samples.
func (g Glance) Measure(sample func() (time.Duration, error)) (result.Bench, error) {
	var seconds []float64
	start := time.Now()
	for n := -g.WarmUp; n < g.Fewest || n < g.Most && time.Since(start) < g.Time; n++ {
		took, err := sample()
		if err != nil {
			return result.Bench{}, err
		}
		if n >= 0 {
			seconds = append(seconds, took.Seconds())
		}
		if len(seconds) == 2 && g.Hopeless > 0 && slices.Min(seconds) > g.Hopeless {
			break
		}
	}
	return summarise(seconds), nil
}

// Pool joins two timings of the same work. It has the later one's telemetry, unless the earlier one was throttled.
func Pool(a, b result.Bench) result.Bench {
	pooled := summarise(slices.Concat(a.Samples, b.Samples))
	scale := ratio(b.MedianSeconds, pooled.MedianSeconds)
	pooled.Name, pooled.Against, pooled.Telemetry = b.Name, b.Against, b.Telemetry
	if telemetry.Throttled(a.Telemetry...) != "" {
		pooled.Telemetry = a.Telemetry
	}
	pooled.Bandwidth, pooled.PeakShare, pooled.Flops, pooled.Speedup = scale*b.Bandwidth, scale*b.PeakShare, scale*b.Flops, scale*b.Speedup
	return pooled
}

// LowerQuartile is a kernel's time on a busy machine, whose disturbances only ever lengthen a sample.
func LowerQuartile(b result.Bench) float64 { return sorted(b.Samples).quantile(0.25) }
