package bench

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// Judge holds a rated timing to a step's limits, and returns each that it breaks.
func Judge(b result.Bench, limits *plan.Bench) error {
	var broken diag.List
	if most := limits.MaxTime.Seconds(); most > 0 && b.MedianSeconds > most {
		got, limit := apart(b.MedianSeconds, most, "s")
		broken.Add(diag.New(diag.UnderTest, "the median time is %s, and max_time is %s", got, limit))
	}
	for _, rate := range []struct {
		name, key, work, unit string
		got, least            float64
	}{
		{"bandwidth", "min_bandwidth", "bytes", "B/s", b.Bandwidth, limits.MinBandwidth},
		{"speed", "min_flops", "flops", "FLOP/s", b.Flops, limits.MinFlops},
	} {
		switch {
		case rate.got >= rate.least:
		case b.MedianSeconds == 0:
			broken.Add(diag.New(diag.Machine, "%s cannot be judged: the time is too short for the device's timer", rate.key))
		case rate.got == 0:
			broken.Add(diag.New(diag.Job, "%s cannot be judged without `%s` above 0", rate.key, rate.work))
		default:
			got, limit := apart(rate.got, rate.least, rate.unit)
			broken.Add(diag.New(diag.UnderTest, "the %s is %s, and %s is %s", rate.name, got, rate.key, limit))
		}
	}
	if b.PeakShare > 0 && b.PeakShare < limits.MinPeakShare {
		broken.Add(diag.New(diag.UnderTest, "the bandwidth is %s, which is %.3g of the device's peak, and min_peak_share is %g",
			WithUnit(b.Bandwidth, "B/s"), b.PeakShare, limits.MinPeakShare))
	}
	if limits.MinPeakShare > 0 && b.Bandwidth == 0 {
		broken.Add(diag.New(diag.Job, "min_peak_share cannot be judged without `bytes` and a time above 0"))
	}
	switch {
	case b.Speedup >= limits.MinSpeedup:
	case b.Against == "":
		broken.Add(diag.New(diag.UnderTest, "min_speedup is not met: %q has no time", limits.Against))
	default:
		broken.Add(diag.New(diag.UnderTest, "it is %.4g times as fast as %q, and min_speedup is %g", b.Speedup, b.Against, limits.MinSpeedup))
	}
	return broken.Err()
}

const usualDigits = 4

// WithUnit gives "12.35 µs" or "1.2 TB/s".
func WithUnit(value float64, unit string) string { return withUnit(value, usualDigits, unit) }

func withUnit(value float64, digits int, unit string) string {
	// Rounding comes first, so that 999.99 µs becomes 1 ms. FormatFloat's text always parses.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	scaled, prefix := humanize.ComputeSI(rounded)
	return fmt.Sprintf("%.*g %s%s", digits, scaled, prefix, unit)
}

// apart writes two figures with as many digits as it takes to see that they differ.
func apart(a, b float64, unit string) (textA, textB string) {
	for digits := usualDigits; textA == textB && digits <= 15; digits++ {
		textA, textB = withUnit(a, digits, unit), withUnit(b, digits, unit)
	}
	return textA, textB
}
