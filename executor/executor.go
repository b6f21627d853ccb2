// Package executor plays jobs on a device and returns a result for each step.
//
// Drivers, compilers and kernels run in a worker process, so that a fault, a hang or a library that calls exit costs
// one job and never the caller. The worker is the caller's own binary, started again: this package takes it over during
// initialisation, before main begins. Packages that are initialised earlier run their init functions there too.
package executor

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/pipeline"
	"github.com/gpujob/gpujob/result"
)

// Options says which device to open, and how to play jobs on it. The zero value is `gpujob run` with no flags.
type Options struct {
	// Device is "auto" (the default), "gpu", "hip", "cuda" or "cpu", or one of several GPUs, such as "hip:1".
	// "auto" takes cpu on a machine that shows no GPU; Executor.Device tells which it was.
	Device string

	Toolkit         string   // take the runtime and the compiler from this folder alone
	CompilerOptions []string // added to every module's options
	Include         []string // added to every module's include folders

	Seed        *uint64       // replaces each job's seed
	Timeout     time.Duration // for a launch or a call, where the job gives none; 0 is one minute
	HostTimeout time.Duration // for compiling, filling, checking and exec; 0 is ten minutes
	Out         string        // the folder for `save`; empty is the working directory
	Prove       bool          // fail a step whose checks would pass if its kernel did nothing
	Bench       bool          // time the launches that have `bench`

	Sanitize bool // cpu only: find out-of-bounds accesses and data races
	WarpSize int  // cpu only: 32 (the default) or 64
}

// ErrClosed is what Run returns after Close.
var ErrClosed = errors.New("the executor is closed")

// Executor is an open device. It may be shared by goroutines, whose jobs take turns.
type Executor struct {
	options runner.Options
	device  result.Device

	mutex  sync.Mutex
	runner *runner.Runner
}

// Open starts a worker and waits for it to find the device. ctx bounds only that wait.
func Open(ctx context.Context, options Options) (*Executor, error) {
	config, err := worker.Config{
		Device: cmp.Or(options.Device, worker.Auto), WarpSize: options.WarpSize, HostTimeout: options.HostTimeout,
		Toolchain: toolchain.Options{
			Toolkit: options.Toolkit, Options: options.CompilerOptions, Include: options.Include, Sanitize: options.Sanitize,
		},
	}.Checked()
	if err != nil {
		return nil, err
	}
	opened, err := runner.Open(ctx, worker.Start(config, zerolog.Nop()))
	if err != nil {
		return nil, err
	}
	return &Executor{runner: opened, device: opened.Device, options: runner.Options{
		Seed:    options.Seed,
		Options: play.Options{Timeout: options.Timeout, Out: options.Out, Prove: options.Prove, Bench: options.Bench},
	}}, nil
}

// Device describes the device that was opened.
func (e *Executor) Device() result.Device { return e.device }

// Run plays a job. A wrong answer, a fault or a time-out is a result with the status Failed, and no error. An error
// means that the job could not be played: it does not fit its modules, the machine cannot do it, or ctx ended. The result
// then holds the details, and the executor is still fit for the next job.
func (e *Executor) Run(ctx context.Context, job *pipeline.Job) (result.Job, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.runner == nil {
		return result.Job{Name: job.Name(), File: job.File(), Status: result.Error}, ErrClosed
	}
	tasks := []runner.Task{runner.Prepare((*loader.Handle)(job).Job(), e.runner.Info)}
	outputs.Check(&outputs.Options{Out: e.options.Out}, tasks)
	played := e.runner.Run(ctx, tasks[0], e.options)
	switch {
	case played.ExitStatus == result.ExitInterrupted:
		return played, ctx.Err()
	case played.Status != result.Error:
		return played, nil
	}
	var problems diag.List
	for _, problem := range played.AllProblems() {
		problems = append(problems, diag.FromProblem(problem))
	}
	return played, problems
}

// Close waits for the job being played, if any, and ends the worker.
func (e *Executor) Close() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.runner != nil {
		e.runner.Close()
		e.runner = nil
	}
	return nil
}
