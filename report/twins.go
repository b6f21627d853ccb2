package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/result"
)

// A device is slow if it takes this many times as long as its twins, and the difference is above the noise, in seconds.
// Steps are timed on a host that all devices share, so they need a wider margin than benchmarks do.
const (
	slowBench, benchNoise = 1.15, 1e-6
	slowSteps, stepsNoise = 1.5, 0.25
)

// trial is one job on the devices of one model, which are twins.
type trial struct {
	identity
	model string
}

// record is how a job went on one device.
type record struct {
	passedSeeds, failedSeeds []uint64
	steps, benches           float64 // seconds, the least among the runs that passed
}

func (r *record) add(job *result.Job) {
	if job.Status == result.Failed || job.ExitStatus == result.ExitMachine {
		r.failedSeeds = append(r.failedSeeds, job.Seed)
	}
	if job.Status != result.Passed {
		return
	}
	var steps, benches float64
	for _, step := range job.Steps {
		steps += step.Seconds
		for _, bench := range step.Benches {
			benches += bench.MedianSeconds
		}
	}
	if r.passedSeeds != nil {
		steps, benches = min(steps, r.steps), min(benches, r.benches)
	}
	r.steps, r.benches, r.passedSeeds = steps, benches, append(r.passedSeeds, job.Seed)
}

func (r *record) isSound() bool { return r.passedSeeds != nil && r.failedSeeds == nil }

// standing is how a device compares with its twins over all the jobs.
type standing struct {
	failsAlone     int
	steps, benches pace
}

// pace holds a device's seconds, and those that its twins usually take for the same work.
type pace struct{ own, usual float64 }

// add counts one job. all is sorted, and has own in it.
func (p *pace) add(own float64, all []float64) {
	if len(all) < 2 {
		return
	}
	// The median of the others; the upper of two, so that one quick device does not make the rest look slow.
	middle := (len(all) - 1) / 2
	if own <= all[middle] {
		middle++
	}
	if own > 0 && all[middle] > 0 {
		p.own, p.usual = p.own+own, p.usual+all[middle]
	}
}

func (p pace) exceeds(factor, noise float64) bool {
	return p.own > factor*p.usual && p.own > p.usual+noise
}

// compareTwins returns a note for each device that fails, or is slow, where devices of the same model are not.
func compareTwins(r *result.Report) []string {
	var trials distinct[trial]
	var records []map[string]*record // by trial, then by device
	standings := map[string]*standing{}
	for n := range r.Jobs {
		job := &r.Jobs[n]
		if job.Device.Name == "" {
			continue
		}
		t, device := trials.add(trial{identityOf(job), job.Device.Name}), unit(job.Device)
		if t == len(records) {
			records = append(records, map[string]*record{})
		}
		if records[t][device] == nil {
			records[t][device] = &record{}
		}
		if standings[device] == nil {
			standings[device] = &standing{}
		}
		records[t][device].add(job)
	}
	for _, twins := range records {
		if len(twins) > 1 {
			compareTrial(twins, standings, r.Unlisted > 0)
		}
	}
	var notes []string
	for _, device := range slices.Sorted(maps.Keys(standings)) {
		notes = append(notes, standings[device].notes(device)...)
	}
	return notes
}

// compareTrial blames a device for a failure only if a twin passed with the same seed, or may have in an unlisted run.
func compareTrial(twins map[string]*record, standings map[string]*standing, someUnlisted bool) {
	var steps, benches []float64
	passedSeeds := map[uint64]bool{}
	for _, twin := range twins {
		if twin.isSound() {
			steps, benches = append(steps, twin.steps), append(benches, twin.benches)
			for _, seed := range twin.passedSeeds {
				passedSeeds[seed] = true
			}
		}
	}
	slices.Sort(steps)
	slices.Sort(benches)
	passedElsewhere := func(seed uint64) bool { return passedSeeds[seed] || someUnlisted && steps != nil }
	for device, twin := range twins {
		if slices.ContainsFunc(twin.failedSeeds, passedElsewhere) {
			standings[device].failsAlone++
		} else if twin.isSound() {
			standings[device].steps.add(twin.steps, steps)
			standings[device].benches.add(twin.benches, benches)
		}
	}
}

func (s *standing) notes(device string) []string {
	var notes []string
	if s.failsAlone > 0 {
		notes = append(notes, fmt.Sprintf("%s fails %s that its twins pass", device, english.Plural(s.failsAlone, "job", "")))
	}
	switch {
	case s.benches.exceeds(slowBench, benchNoise):
		notes = append(notes, fmt.Sprintf("%s is slow: its benchmarks take %.2f times as long as on its twins",
			device, s.benches.own/s.benches.usual))
	case s.benches.usual == 0 && s.steps.exceeds(slowSteps, stepsNoise):
		notes = append(notes, fmt.Sprintf("%s is slow: its steps take %.2f s, and %.2f s on its twins",
			device, s.steps.own, s.steps.usual))
	}
	return notes
}
