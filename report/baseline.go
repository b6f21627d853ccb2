package report

import (
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

// baseline finds a job's earlier self: in the same file on the same device if it can, since another checkout
// has other paths and another machine other devices.
type baseline struct {
	timings map[baselineKey]timing
	passes  map[baselineKey]bool // true if every run passed
}

type baselineKey struct{ job, bench, model, file, device string }

type timing struct {
	*result.Bench
	model string
}

// baselineKeys lists the closest match first.
func baselineKeys(job *result.Job, bench string) [5]baselineKey {
	name, model, file := job.Name, job.Device.Name, job.File
	return [...]baselineKey{
		{name, bench, model, file, job.Device.ID}, {name, bench, model, file, ""}, {name, bench, model, "", ""},
		{name, bench, "", file, ""}, {name, bench, "", "", ""},
	}
}

func indexBaseline(r *result.Report) baseline {
	b := baseline{map[baselineKey]timing{}, map[baselineKey]bool{}}
	if r == nil {
		return b
	}
	for n := range r.Jobs {
		job := &r.Jobs[n]
		exact := baselineKeys(job, "")[0]
		passed, seen := b.passes[exact]
		b.passes[exact] = job.Status == result.Passed && (passed || !seen)
		for _, step := range job.Steps {
			for t := range step.Benches {
				for _, key := range baselineKeys(job, step.Benches[t].Name) {
					if _, taken := b.timings[key]; !taken && step.Benches[t].MedianSeconds > 0 {
						b.timings[key] = timing{&step.Benches[t], job.Device.Name}
					}
				}
			}
		}
	}
	return b
}

func (b baseline) passed(job *result.Job) bool { return b.passes[baselineKeys(job, "")[0]] }

func (b baseline) timing(job *result.Job, bench string) (timing, bool) {
	for _, key := range baselineKeys(job, bench) {
		if found, ok := b.timings[key]; ok {
			return found, true
		}
	}
	return timing{}, false
}

// isSlower asks the judge of `gpujob compare`, so that the page does not take noise for a change.
func isSlower(before, after *result.Bench) bool {
	return after.MedianSeconds > before.MedianSeconds && bench.IsSlower(before.Samples, after.Samples)
}
