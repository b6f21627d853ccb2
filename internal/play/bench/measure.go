// Package bench turns timings into figures, holds them to limits, and compares two runs. It knows no device.
package bench

import (
	"cmp"
	"math"
	"time"

	"github.com/gpujob/gpujob/result"
)

const (
	defaultBudget = time.Second
	warmUpShare   = 10 // a tenth of the budget

	fewestSamples = 10 // enough for a comparison to be significant
	mostSamples   = 1000
	samplesAtOnce = 100 // between looks at the noise

	lowNoise = 0.005
)

// Measure warms up, and then samples until the noise is low or the budget of wall time ends; 0 means a second.
// A slow kernel overruns the budget for the sake of ten samples.
func Measure(sample func() (time.Duration, error), budget time.Duration) (result.Bench, error) {
	budget = cmp.Or(budget, defaultBudget)
	start := time.Now()
	for n := 0; n == 0 || n < mostSamples && time.Since(start) < budget/warmUpShare; n++ {
		if _, err := sample(); err != nil {
			return result.Bench{}, err
		}
	}
	var seconds []float64
	for len(seconds) < fewestSamples || len(seconds) < mostSamples && time.Since(start) < budget {
		took, err := sample()
		if err != nil {
			return result.Bench{}, err
		}
		seconds = append(seconds, took.Seconds())
		if len(seconds)%samplesAtOnce == 0 && sorted(seconds).isSteady(lowNoise) {
			break
		}
	}
	return summarise(seconds), nil
}

func summarise(seconds []float64) result.Bench {
	times := sorted(seconds)
	return result.Bench{Samples: seconds, MedianSeconds: times.quantile(0.5), Spread: times.spread()}
}

// Rate works out bandwidth and FLOP/s from the work of one sample. A figure that is not known is 0, and gives 0.
func Rate(b *result.Bench, bytes, flops, peakBandwidth float64) {
	b.Bandwidth, b.Flops = ratio(bytes, b.MedianSeconds), ratio(flops, b.MedianSeconds)
	b.PeakShare = ratio(b.Bandwidth, peakBandwidth)
}

// ratio is 0 where the quotient is not a positive number that JSON can hold.
func ratio(a, b float64) float64 {
	if quotient := a / b; quotient > 0 && quotient <= math.MaxFloat64 {
		return quotient
	}
	return 0
}
