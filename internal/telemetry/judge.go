package telemetry

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// Verdict is what a job's telemetry shows.
type Verdict struct {
	Telemetry []result.Telemetry
	Faults    diag.List // all of the machine's
	Unchecked diag.List // warnings of the limits whose figures could not be read
}

// Judge holds each device to the job's limits. A lost device and an uncorrected error need none.
func Judge(tallies []Tally, job *plan.Job) Verdict {
	var v Verdict
	health := cmp.Or(job.Health, &plan.Health{Pos: job.Pos})
	for n := range tallies {
		j := judge{Verdict: &v, tally: &tallies[n], figures: tallies[n].result()}
		j.findFaults(health.Pos)
		j.hold(health.MaxCorrectedErrors, result.CodeCorrectedErrors, j.correctedErrors)
		j.hold(health.MaxTemperature, result.CodeTooHot, j.temperature)
		j.hold(health.Unthrottled, result.CodeThrottled, j.throttling)
		j.hold(health.FullLink, result.CodeDegradedLink, j.link)
		if !j.tally.answered && j.figures.NotChecked != nil {
			j.warn(health.Pos, "the limits of health are not checked on %s: %s", j.figures.Device, j.figures.Missing)
		}
		v.Telemetry = append(v.Telemetry, j.figures)
	}
	return v
}

// judge judges one device.
type judge struct {
	*Verdict
	tally   *Tally
	figures result.Telemetry
}

func (j *judge) fault(code result.Code, at diag.Pos, what string) {
	j.figures.Faults = append(j.figures.Faults, code)
	j.Faults.Add(diag.Place(diag.New(diag.Machine, "%s %s", j.figures.Device, what).WithCode(code), at))
}

func (j *judge) findFaults(at diag.Pos) {
	if j.tally.last.Gone && j.tally.answered {
		j.fault(result.CodeDeviceLost, at, "was lost during the job: "+j.figures.Missing)
	}
	if count := j.figures.UncorrectedErrors; count != nil && *count > 0 {
		j.fault(result.CodeUncorrectedErrors, at, "had "+english.Plural(int(*count), "uncorrected memory error", ""))
	}
}

// hold takes a function that says how the limit is broken, if it is, and why it cannot be called met, if it cannot.
func (j *judge) hold(limit *plan.Limit, code result.Code, check func(most float64) (broken, doubt string)) {
	if limit == nil {
		return
	}
	switch broken, doubt := check(limit.Most); {
	case broken != "":
		j.fault(code, limit.Key.Pos, broken)
	case doubt != "":
		j.figures.NotChecked = append(j.figures.NotChecked, limit.Key.Text)
		if j.tally.answered {
			j.warn(limit.Key.Pos, "%s is not checked on %s: %s", limit.Key.Text, j.figures.Device, doubt)
		}
	}
}

func (j *judge) warn(at diag.Pos, format string, args ...any) {
	j.Unchecked = append(j.Unchecked, diag.At(at, format, args...).WithCode(result.CodeNotChecked))
}

// doubt is empty for a figure that was read to the job's end. A driver may refuse a reading now and then.
func (j *judge) doubt(what string, count int, isInLast bool) string {
	const leastShare = 0.9
	switch {
	case count == 0:
		return what + " cannot be read"
	case !isInLast || j.tally.last.Occasion != After || float64(count) < leastShare*float64(j.tally.asked):
		return what + " could be read for only part of the job"
	}
	return ""
}

func (j *judge) temperature(most float64) (broken, doubt string) {
	if read := j.figures.Temperature; read != nil && read.Max > most {
		broken = fmt.Sprintf("reached %g °C, and max_temperature is %g", read.Max, most)
	}
	return broken, j.doubt("its temperature", j.tally.figures[Temperature].count, j.tally.last.Figures[Temperature] != nil)
}

func (j *judge) correctedErrors(most float64) (broken, doubt string) {
	if count := j.figures.CorrectedErrors; count != nil && float64(*count) > most {
		broken = fmt.Sprintf("had %s, and max_corrected_errors is %.0f", english.Plural(int(*count), "corrected memory error", ""), most)
	}
	covered := j.tally.asked // the first count and the last cover all between them
	if j.tally.errors == nil {
		covered = 0
	}
	return broken, j.doubt("its count of memory errors", covered, j.tally.last.Errors != nil && j.tally.countedBefore)
}

func (j *judge) throttling(float64) (broken, doubt string) {
	if reasons := Throttled(j.figures); reasons != "" {
		broken = "was throttled (" + reasons + ")"
	}
	return broken, j.doubt("what holds its clocks down", j.tally.throttles, j.tally.last.Throttling != nil)
}

func (j *judge) link(float64) (broken, doubt string) {
	link := j.figures.Link
	if link != nil && !isFull(link) {
		broken = fmt.Sprintf("had a link of PCIe %d x%d under load, and can have PCIe %d x%d", link.Generation, link.Width, link.MaxGeneration, link.MaxWidth)
	}
	if link == nil && j.tally.links > 0 {
		return "", "it was never under load, and an idle GPU slows its link"
	}
	return broken, j.doubt("its link", j.tally.links, j.tally.last.Link != nil)
}
