// Package runner turns a loaded job into its result on one device: it plans the job, has a worker play it, and gives
// the verdict.
package runner

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/result"
)

// Worker is what plays jobs for a runner: a *worker.Client, outside tests.
type Worker interface {
	Device(context.Context) (device.Info, error)
	FreeMemory(context.Context) (int64, error)
	Play(context.Context, *plan.Job, play.Options) worker.Outcome
	Close()
}

// Runner runs jobs on one device, one after another.
type Runner struct {
	client Worker
	Info   device.Info
	Device result.Device
	// Strict says how to get the further workers that --strict needs on cpu.
	Strict StrictWorkers
	Peers  Peers
}

// Open waits for the client's device. The runner then owns the client.
func Open(ctx context.Context, client Worker) (*Runner, error) {
	info, err := client.Device(ctx)
	if err != nil {
		return nil, err
	}
	return &Runner{client: client, Info: info, Device: Describe(info)}, nil
}

// Describe returns a device as reports have it.
func Describe(info device.Info) result.Device {
	return result.Device{
		ID: info.ID, Name: info.Name, Arch: info.Arch, Host: Host(), PCI: info.PCI, UUID: info.UUID, Driver: info.Driver,
		WarpSize: info.WarpSize,
	}
}

// Host is this machine's name, or empty if it has none.
func Host() string {
	name, _ := os.Hostname()
	return name
}

// Close ends the workers.
func (r *Runner) Close() {
	r.Rest()
	r.Strict.close()
}

// Task is a job made ready for one device.
type Task struct {
	Job      *loader.Job
	DeviceID string
	Plan     *plan.Job // nil if it could not be made
	Err      error     // why the job cannot be played
}

// Prepare plans a job for a device.
func Prepare(job *loader.Job, target device.Info) Task {
	task := Task{Job: job, DeviceID: target.ID, Err: job.Err}
	if task.Err == nil {
		task.Plan, task.Err = job.Plan(target)
		if task.Err != nil {
			task.Plan = nil
		}
	}
	return task
}

// Options says how to run one task.
type Options struct {
	play.Options
	Seed   *uint64 // replaces the job's
	Repeat int     // is added to the seed
}

// Unplayed returns the result of a task that is not played: its error if it has one, and otherwise a skip for this reason.
func (t Task) Unplayed(on result.Device, why string) result.Job {
	job := t.describe(on)
	if t.Err != nil {
		job.Problems = diag.Problems(t.Job.Quote(t.Err))
		conclude(&job, false, "")
		return job
	}
	job.Status, job.Message = result.Skipped, why
	t.skipRest(&job, why)
	return job
}

func (t Task) interrupted(on result.Device) result.Job {
	t.Err = nil
	return t.Unplayed(on, "not run: the run was interrupted")
}

func (t Task) describe(on result.Device) result.Job {
	job := result.Job{
		Name: t.Job.Name, Family: t.Job.Family, Matrix: t.Job.Matrix, File: t.Job.Pos.File, Line: t.Job.Pos.Line,
		Tags: t.Job.Tags, Device: on, Params: map[string]result.Value{}, Steps: []result.Step{},
	}
	if t.Plan != nil {
		job.Seed = t.Plan.Seed
		for _, param := range t.Plan.Params {
			job.Params[param.Name] = result.Value{Text: param.Value, IsNumber: param.IsNumber}
		}
	}
	return job
}

func (t Task) skipRest(job *result.Job, why string) {
	if t.Plan == nil {
		return
	}
	for _, step := range t.Plan.Steps[len(job.Steps):] {
		job.Steps = append(job.Steps, *play.Unplayed(step, why))
	}
}

// Run plays a task. If ctx ends first, the result's exit status says that it was interrupted, unless a
// step had failed already.
func (r *Runner) Run(ctx context.Context, t Task, options Options) result.Job {
	if r.NeedsGroup(t) {
		return r.runOnFirstGroup(ctx, t, options)
	}
	r.Peers.Close()
	return r.run(ctx, t, options)
}

func (r *Runner) run(ctx context.Context, t Task, options Options) result.Job {
	if t.Err != nil {
		return t.Unplayed(r.Device, "")
	}
	if options.Strict {
		return r.runStrictly(ctx, t, options)
	}
	return r.runOnce(ctx, t, options)
}

// withFreeMemory plans a task again, for the memory that is free now.
func (r *Runner) withFreeMemory(ctx context.Context, t Task) Task {
	free, err := r.client.FreeMemory(ctx)
	if ctx.Err() != nil { // which playing it will report
		return t
	} else if err != nil {
		t.Err = err
		return t
	}
	info := r.Info
	info.FreeMemory = max(free, 1)
	return Prepare(t.Job, info)
}

func (r *Runner) runOnce(ctx context.Context, t Task, options Options) result.Job {
	if t.IsPlayable() && t.Plan.UsesFreeMemory {
		t = r.withFreeMemory(ctx, t)
	}
	if t.Err != nil {
		return t.Unplayed(r.Device, "")
	}
	if t.Plan.Skip != "" {
		return t.Unplayed(r.Device, t.Plan.Skip)
	}
	began, seeded := time.Now(), *t.Plan
	seeded.Seed = *cmp.Or(options.Seed, &seeded.Seed) + uint64(options.Repeat)
	outcome := r.client.Play(ctx, &seeded, options.Options)

	job := t.describe(r.Device)
	job.Seed, job.Modules, job.Output, job.Updated = seeded.Seed, outcome.Modules, outcome.Output, outcome.Updated
	job.Steps, job.Problems = append(job.Steps, outcome.Steps...), outcome.Problems
	job.Warnings, job.Empty = diag.Warnings(outcome.Warnings), outcome.Empty
	for _, module := range job.Modules {
		job.Device.Compiler = cmp.Or(job.Device.Compiler, module.Compiler)
	}
	t.quote(job.Problems)
	for _, step := range job.Steps {
		t.quote(step.Problems)
	}
	t.skipRest(&job, "the job ended before it")
	conclude(&job, outcome.Checked, seeded.KnownFailure)
	if outcome.Interrupted && (job.Status != result.Failed || !isWrong(&job)) { // a failure so far stands
		job.Status, job.ExitStatus, job.Message = result.Error, result.ExitInterrupted, "interrupted"
	}
	t.judgeHealth(&job, outcome.Telemetry)
	job.Seconds = time.Since(began).Seconds()
	return job
}

// quote gives each problem in the job's file the text of its line.
func (t Task) quote(problems []result.Problem) {
	for n, problem := range problems {
		problems[n] = diag.Problems(t.Job.Quote(diag.FromProblem(problem)))[0]
	}
}
