package executor

import (
	"context"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/handle"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/interruptible"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/pipeline"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

// Pool is a worker for each of several devices. It belongs to one goroutine.
type Pool struct {
	options Options
	devices *suite.Devices
	config  worker.Config
	awaited bool
	failed  error // tells of the devices that did not open
}

// Start begins to open the devices, which goes on while the caller loads its jobs.
func Start(options Options) (*Pool, error) {
	var devices *suite.Devices
	config, err := options.worker()
	if err == nil {
		devices, err = suite.StartDevices(config.Device, config, options.logger())
	}
	if err != nil {
		return nil, &pipeline.Error{Problems: diag.Problems(err)}
	}
	devices.NeedGPU = options.NeedGPU
	return &Pool{options: options, devices: devices, config: config}, nil
}

// Close ends every worker.
func (p *Pool) Close() error {
	p.devices.Close()
	p.config.Python.Close()
	return nil
}

// Schedule says how to run a suite. The zero value runs each job once on each device.
type Schedule struct {
	Repeats       int           // how many times each job runs, with a seed that is one higher each time; 0 is once
	RepeatFor     time.Duration // in place of Repeats: begin new rounds for this long
	Spread        bool          // share the jobs among the devices
	FailFast      bool          // begin no job after one has not passed
	ExpectDevices int           // run nothing if fewer devices work

	// Reports has the paths that the caller will write, by what messages should call them. No job may write them too, and
	// nothing runs if one is an input of the suite.
	Reports map[string]string
}

// Batch is a suite that has been planned for a pool's devices.
type Batch struct {
	pool      *Pool
	suite     *suite.Suite
	run       *suite.Run
	reports   map[string]string
	problems  diag.List
	cannotRun bool
}

// Prepare waits for the devices, plans every job for each, and checks the files that the jobs would write. Whatever is
// wrong shows in the report of the batch's Run.
func (p *Pool) Prepare(ctx context.Context, jobs *pipeline.Suite, schedule Schedule) *Batch {
	p.await(ctx, handle.Value(jobs))
	return p.prepare(ctx, handle.Value(jobs), schedule, p.options.play())
}

// await waits for the devices, while Python gets ready for the jobs.
func (p *Pool) await(ctx context.Context, jobs *suite.Suite) {
	if modules := jobs.PythonModules(); modules != nil {
		p.config.Python.Prepare(modules)
	}
	if !p.awaited {
		p.awaited, p.failed = true, p.devices.Await(ctx)
	}
}

func (p *Pool) prepare(ctx context.Context, jobs *suite.Suite, schedule Schedule, how play.Options) *Batch {
	options := suite.Options{
		Options: how, Seed: p.options.Seed, Verb: "run", Flags: append(p.options.verdictFlags(), jobs.Flags...),
		Repeats: schedule.Repeats, RepeatFor: schedule.RepeatFor, Spread: schedule.Spread, FailFast: schedule.FailFast,
		Compilers: p.devices.Compilers, EveryPair: p.devices.IsAll,
	}
	if how.Bench {
		options.Verb = "bench"
	}
	options.Reports = outputs.Reports(schedule.Reports)
	b := &Batch{pool: p, suite: jobs, reports: schedule.Reports}
	run, err := interruptible.Do(ctx, func() *suite.Run { return b.suite.Prepare(p.devices.Runners, options) })
	if err != nil {
		b.run, b.cannotRun = &suite.Run{}, true
		return b
	}
	b.run = run

	var obstacles diag.List
	for _, file := range options.Reports {
		obstacles.Add(b.run.Refused[file])
	}
	if ctx.Err() == nil {
		obstacles.Add(p.checkDeviceCount(schedule.ExpectDevices))
	}
	b.problems = slices.Concat(b.suite.Problems, diag.All(p.failed), obstacles)
	b.cannotRun = obstacles != nil || p.devices.Runners == nil
	return b
}

func (p *Pool) checkDeviceCount(expected int) error {
	count := len(p.devices.Runners)
	if p.options.Update && count > 1 {
		return diag.New(diag.Job, "--update takes one device, and was given %d", count)
	}
	if count < expected {
		return diag.New(diag.Machine, "--expect-devices is %d, and the number of devices that work is %d", expected, count)
	}
	return nil
}

// Size is how many results Run gives at most, or -1 if time decides.
func (b *Batch) Size() int {
	if b.cannotRun {
		return 0
	}
	return b.run.Size()
}

// Reads reports whether a path of the schedule's Reports is an input of the suite. The caller must then not write it.
func (b *Batch) Reads(path string) bool {
	for file := range b.run.Refused {
		if file.Path == path {
			return true
		}
	}
	return false
}

// Run runs the jobs, on all devices at once, and returns their concluded report. It may be called once. If ended is not
// nil, it is given each job as it ends, one call at a time.
func (b *Batch) Run(ctx context.Context, ended func(*result.Job)) *result.Report {
	if ended == nil {
		ended = func(*result.Job) {}
	}
	r := report.New()
	r.PassedOver, r.Shard, r.Problems = b.suite.PassedOver, b.suite.Shard, diag.Problems(b.problems.Err())
	if b.cannotRun {
		r.Jobs = b.suite.Unplayed("not run: the run could not begin")
		for n := range r.Jobs {
			if r.Jobs[n].Status == result.Error {
				ended(&r.Jobs[n])
			}
		}
	} else {
		b.run.Play(ctx, r, ended)
	}
	return b.conclude(ctx, r)
}

func (b *Batch) conclude(ctx context.Context, r *result.Report) *result.Report {
	if tool := b.pool.config.Under; tool != nil { // it gives its verdict as it ends
		b.pool.devices.Close()
		r.Problems = append(r.Problems, diag.Problems(tool.Findings())...)
	}
	r.Interrupted, r.Seconds = ctx.Err() != nil, time.Since(r.Started).Seconds()
	report.Conclude(r)
	return r
}
