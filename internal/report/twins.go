package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/result"
)

// A device is slow if it takes this many times as long as its twins. Steps are timed on a host that all devices share,
// so they need a wider margin than benchmarks do, and a difference above the noise.
const (
	slowBench    = 1.15
	slowSteps    = 1.5
	noisySeconds = 0.25
)

// record is how a job went on one device.
type record struct {
	passed, failed bool
	steps, benches float64 // seconds, in its quickest run
}

// compareTwins returns a note for each device that fails, or is slow, where devices of the same model are not.
func compareTwins(jobs []result.Job) []string {
	models := map[string]map[string]map[identity]record{}
	for n := range jobs {
		job := &jobs[n]
		model, name := job.Device.Name, unit(job.Device)
		if models[model] == nil {
			models[model] = map[string]map[identity]record{}
		}
		if models[model][name] == nil {
			models[model][name] = map[identity]record{}
		}
		records := models[model][name]
		records[identityOf(job)] = records[identityOf(job)].with(job)
	}
	var notes []string
	for _, model := range slices.Sorted(maps.Keys(models)) {
		for _, name := range slices.Sorted(maps.Keys(models[model])) {
			notes = append(notes, compareWithTwins(name, models[model])...)
		}
	}
	return notes
}

func (r record) with(job *result.Job) record {
	if job.Status != result.Passed {
		r.failed = r.failed || job.Status == result.Failed || job.ExitStatus == result.ExitMachine
		return r
	}
	var steps, benches float64
	for _, step := range job.Steps {
		steps += step.Seconds
		for _, bench := range step.Benches {
			benches += bench.MedianSeconds
		}
	}
	if !r.passed || steps < r.steps {
		r.steps, r.benches = steps, benches
	}
	r.passed = true
	return r
}

func compareWithTwins(name string, twins map[string]map[identity]record) []string {
	failsAlone := 0
	var own, usual record
	for job, mine := range twins[name] {
		var steps, benches []float64
		for other, records := range twins {
			if theirs := records[job]; other != name && theirs.passed && !theirs.failed {
				steps, benches = append(steps, theirs.steps), append(benches, theirs.benches)
			}
		}
		switch {
		case steps == nil:
		case mine.failed:
			failsAlone++
		case mine.passed:
			own.steps, usual.steps = own.steps+mine.steps, usual.steps+median(steps)
			own.benches, usual.benches = own.benches+mine.benches, usual.benches+median(benches)
		}
	}
	var notes []string
	if failsAlone > 0 {
		notes = append(notes, fmt.Sprintf("%s fails %s that its twins pass", name, english.Plural(failsAlone, "job", "")))
	}
	switch {
	case usual.benches > 0 && own.benches > slowBench*usual.benches:
		notes = append(notes, fmt.Sprintf("%s is slow: its benchmarks take %.2f times as long as on its twins",
			name, own.benches/usual.benches))
	case usual.benches == 0 && own.steps > slowSteps*usual.steps && own.steps > usual.steps+noisySeconds:
		notes = append(notes, fmt.Sprintf("%s is slow: its steps take %.2f s, and %.2f s on its twins",
			name, own.steps, usual.steps))
	}
	return notes
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
