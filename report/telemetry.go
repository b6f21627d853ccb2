package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// describeTelemetry gives a line for each device that has figures, or that lacks some which the job wanted.
func describeTelemetry(all []result.Telemetry) (lines []string) {
	for n := range all {
		t := &all[n]
		parts := figuresOf(t)
		if t.Missing != "" && t.Readings > 0 {
			parts = append(parts, "then "+t.Missing)
		}
		if t.NotChecked != nil {
			parts = append(parts, "not checked: "+strings.Join(t.NotChecked, ", "))
		}
		if parts != nil {
			lines = append(lines, t.Device+": "+strings.Join(parts, "; "))
		}
	}
	return lines
}

func figuresOf(t *result.Telemetry) (parts []string) {
	add := func(format string, figure *result.Range) {
		if figure == nil {
			return
		}
		text := fmt.Sprintf("%.0f", figure.Max)
		if math.Round(figure.Min) != math.Round(figure.Max) {
			text = fmt.Sprintf("%.0f–%s", figure.Min, text)
		}
		parts = append(parts, fmt.Sprintf(format, text))
	}
	add("%s °C", t.Temperature)
	add("%s W", t.Power)
	add("%s MHz", t.Clock)
	add("memory %s °C", t.MemoryTemperature)
	add("memory %s MHz", t.MemoryClock)
	if t.Busy != nil {
		parts = append(parts, fmt.Sprintf("%.0f%% busy", t.Busy.Mean))
	}
	if t.ThrottleReasons != nil {
		parts = append(parts, "clocks held by "+strings.Join(t.ThrottleReasons, ", "))
	}
	if link := t.Link; link != nil {
		text := fmt.Sprintf("PCIe %d x%d", link.Generation, link.Width)
		if link.Generation < link.MaxGeneration || link.Width < link.MaxWidth {
			text += fmt.Sprintf(" of %d x%d", link.MaxGeneration, link.MaxWidth)
		}
		parts = append(parts, text)
	}
	switch corrected, uncorrected := t.CorrectedErrors, t.UncorrectedErrors; {
	case corrected == nil || uncorrected == nil:
	case *corrected == 0 && *uncorrected == 0:
		parts = append(parts, "no memory errors")
	default:
		parts = append(parts, fmt.Sprintf("memory errors: %d corrected, %d uncorrected", *corrected, *uncorrected))
	}
	return parts
}
