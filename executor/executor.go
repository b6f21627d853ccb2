// Package executor plays jobs and returns a result for each step. An [Executor] plays one job at a time on one device. A
// [Pool] runs a suite on any number of devices, as `gpujob run` does.
//
// Drivers, compilers and kernels run in a worker process, so that a fault, a hang or a library that calls exit costs
// one job and never the caller. The worker is the caller's own binary, started again: this package takes it over during
// initialisation, before main begins. Packages that are initialised earlier run their init functions there too.
package executor

import (
	"context"
	"errors"
	"sync"

	"github.com/gpujob/gpujob/internal/handle"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/pipeline"
	"github.com/gpujob/gpujob/result"
)

// ErrClosed is what Run returns after Close.
var ErrClosed = errors.New("the executor is closed")

// Executor is an open device. It may be shared by goroutines, whose jobs take turns.
type Executor struct {
	options runner.Options
	device  result.Device

	mutex  sync.Mutex
	runner *runner.Runner
	config worker.Config
}

// Open starts a worker and waits for it to find the device. ctx bounds only that wait.
func Open(ctx context.Context, options Options) (*Executor, error) {
	config, err := options.worker()
	named := config.Device
	if err == nil {
		config, err = config.Checked()
	}
	if err != nil {
		return nil, public(ctx, err)
	}
	opened, err := runner.Open(ctx, worker.Start(config, options.logger()))
	if err != nil {
		return nil, public(ctx, err)
	}
	config.Device = named
	opened.UseWorkersLike(config, options.logger())
	return &Executor{
		runner: opened, config: config, device: opened.Device, options: runner.Options{Seed: options.Seed, Options: options.play()},
	}, nil
}

// Device describes the device that was opened.
func (e *Executor) Device() result.Device { return e.device }

// Run plays a job. A wrong answer, a fault or a time-out is a result with the status Failed, and no error. An error
// means that the job could not be played. It is a [*pipeline.Error] if the job does not fit its modules or the machine
// cannot do it, and the context's error if ctx ended. The executor is still fit for the next job.
func (e *Executor) Run(ctx context.Context, job *pipeline.Job) (result.Job, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.runner == nil {
		return result.Job{Name: job.Name(), File: job.File(), Status: result.Error}, ErrClosed
	}
	tasks := []runner.Task{runner.Prepare(handle.Value(job), e.runner.Info)}
	outputs.Check(&outputs.Options{Out: e.options.Out, Update: e.options.Update}, tasks)
	played := e.runner.Run(ctx, tasks[0], e.options)
	switch {
	case played.ExitStatus == result.ExitInterrupted:
		return played, ctx.Err()
	case played.Status != result.Error:
		return played, nil
	}
	return played, &pipeline.Error{Problems: played.AllProblems()}
}

// Close waits for the job being played, if any, and ends the worker.
func (e *Executor) Close() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.runner != nil {
		e.runner.Close()
		e.config.Python.Close()
		e.runner = nil
	}
	return public(context.Background(), e.config.Under.Findings())
}
