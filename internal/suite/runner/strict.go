package runner

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// strictSeeds is how many seeds --strict plays a job with.
const strictSeeds = 3

// StrictWorkers is the workers that run the sanitizer for a cpu device, one for each warp size. Each starts when it is first needed.
type StrictWorkers struct {
	WarpSize int // the only one to try; 0 for both
	Start    func(warpSize int) Worker

	open map[int]*Runner
}

func (w *StrictWorkers) get(ctx context.Context, warpSize int) (*Runner, error) {
	if w.open[warpSize] == nil {
		opened, err := Open(ctx, w.Start(warpSize))
		if err != nil {
			return nil, err
		}
		if w.open == nil {
			w.open = map[int]*Runner{}
		}
		w.open[warpSize] = opened
	}
	return w.open[warpSize], nil
}

func (w *StrictWorkers) close() {
	for _, opened := range w.open {
		opened.Close()
	}
}

// trial is one of the ways in which --strict plays a job.
type trial struct {
	runner  *Runner
	task    Task
	options Options
}

// runStrictly plays a job in each way until it fails in one. The job's one result is that failure, or else the first pass.
func (r *Runner) runStrictly(ctx context.Context, t Task, options Options) result.Job {
	began := time.Now()
	trials, err := r.trials(ctx, t, options)
	switch {
	case ctx.Err() != nil:
		return t.interrupted(r.Device)
	case err != nil:
		t.Err = err
		return t.Unplayed(r.Device, "")
	case trials == nil:
		return t.Unplayed(r.Device, t.Plan.Skip)
	}
	var job result.Job
	var warnings []result.Warning
	for n, next := range trials {
		played := next.runner.runOnce(ctx, next.task, next.options)
		earlier := len(warnings)
		for _, warning := range played.Warnings {
			if !slices.ContainsFunc(warnings[:earlier], func(known result.Warning) bool { return isRepeat(warning, known) }) {
				warnings = append(warnings, warning)
			}
		}
		// A known failure that passes in one trial may yet fail in the next.
		isWrong := played.Status == result.Error || played.Status == result.KnownFailure || played.Status == result.Failed && next.task.Plan.KnownFailure == ""
		if n == 0 || isWrong || next.options.Bench || job.Status == result.Skipped {
			job = played
		}
		if isWrong {
			nameTrial(&job, next.runner.Info, next.runner != trials[0].runner && next.runner.Info.WarpSize == 64)
			break
		}
	}
	job.Warnings, job.Seconds = warnings, time.Since(began).Seconds()
	return job
}

// isRepeat ignores the messages, whose numbers change with the seed.
func isRepeat(a, b result.Warning) bool {
	a.Message = b.Message
	return a == b
}

// trials lists the seeds on each warp size that the job takes. A benchmark comes last, with no sanitizer to slow it.
func (r *Runner) trials(ctx context.Context, t Task, options Options) ([]trial, error) {
	options.Prove = true
	places := []trial{{r, t, options}}
	if r.Info.Kind == device.CPU {
		places = nil
		for info, task := range r.strictPlans(t) {
			sanitizing, err := r.Strict.get(ctx, info.WarpSize)
			if err = cmp.Or(task.Err, err); err != nil {
				return nil, err
			}
			places = append(places, trial{sanitizing, task, options})
		}
	} else if t.Plan.Skip != "" {
		return nil, nil
	}
	var all []trial
	for _, place := range places {
		seeds := seedsFor(place.task.Plan)
		for n := range seeds {
			place.options.Repeat, place.options.Bench = options.Repeat*seeds+n, false
			all = append(all, place)
		}
	}
	if options.Bench && t.Plan.Skip == "" {
		options.Repeat *= seedsFor(t.Plan)
		all = append(all, trial{r, t, options})
	}
	return all, nil
}

// strictPlans plans a job for each warp size with which --strict plays it on cpu.
func (r *Runner) strictPlans(t Task) iter.Seq2[device.Info, Task] {
	return func(yield func(device.Info, Task) bool) {
		for _, warpSize := range []int{32, 64} {
			info := r.Info
			info.WarpSize = warpSize
			task := Prepare(t.Job, info)
			if r.Strict.WarpSize != 0 && r.Strict.WarpSize != warpSize || task.Err == nil && task.Plan.Skip != "" {
				continue
			}
			if !yield(info, task) {
				return
			}
		}
	}
}

// seedsFor is 1 for a job that gives its seed, or whose values must suit something outside it.
func seedsFor(job *plan.Job) int {
	for step := range plan.Walk(job.Steps) {
		if slices.ContainsFunc(step.Verify, func(rule *plan.Rule) bool { return rule.Equals != nil && rule.Equals.File != nil }) {
			return 1
		}
	}
	if job.HasSeed || plan.EffectsOf(job.Steps...).External {
		return 1
	}
	return strictSeeds
}

// nameTrial says, on the step that went wrong, in which trial it did.
func nameTrial(job *result.Job, info device.Info, onlyAt64 bool) {
	at := slices.IndexFunc(job.Steps, func(step result.Step) bool { return step.Status == result.Failed || step.Status == result.Error })
	if at < 0 {
		return
	}
	step := &job.Steps[at]
	step.Notes = append(step.Notes, fmt.Sprintf("with seed %d and warps of %d", job.Seed, info.WarpSize))
	if onlyAt64 {
		step.Notes = append(step.Notes, "it passes with warps of 32; if the kernel is only for those, add `requires: {warp_size: 32}`")
	}
}
