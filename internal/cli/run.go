package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/executor"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

// runFlags are those of `run`, `bench` and `tune`.
type runFlags struct {
	selection selectionFlags
	toolchain toolchainFlags
	reports   reportFlags
	options   executor.Options
	schedule  executor.Schedule
	seed      uint64
	repeat    string
	list      bool
}

// addPlaying adds the flags that say how jobs are played, wherever that is.
func (f *runFlags) addPlaying(command *cobra.Command) {
	flags := command.Flags()
	f.selection.add(flags)
	f.toolchain.add(flags)
	f.reports.add(flags)
	flags.StringVar(&f.options.Device, "device", "",
		"auto, gpu, all, or a `list` of hip, cuda, cpu, hip:1 and so on (default: GPUJOB_DEVICE, or else auto)")
	completeWith(command, "device", "auto", "gpu", "all", "hip", "cuda", "cpu")
	flags.Uint64Var(&f.seed, "seed", 0, "replace every job's seed with this `number`")
	flags.DurationVar(&f.options.Timeout, "timeout", play.DefaultTimeout, "time `limit` for a launch or a call, where the job gives none")
	flags.StringVar(&f.options.Out, "out", ".", "`folder` for the files that steps save")
	flags.StringVar(&f.options.Dump, "dump", "", "save a failed step's starting, actual and expected arrays in this `folder`")
	flags.BoolVar(&f.options.Strict, "strict", false, "add every check that needs no instructions: --prove, three seeds, and on cpu the sanitizer at both warp sizes")
	flags.BoolVar(&f.options.Prove, "prove", false, "fail a step whose checks would pass if its kernel did nothing")
	flags.BoolVar(&f.toolchain.config.Toolchain.Sanitize, "sanitize", false, "on cpu: find out-of-bounds accesses and data races")
	flags.IntVar(&f.toolchain.config.WarpSize, "warp-size", 0, "on cpu: be a GPU with warps of this `size`, 32 (the default) or 64")
	completeWith(command, "warp-size", "32", "64")
}

// addScheduling adds the flags that say which jobs are played how often, and where.
func (f *runFlags) addScheduling(flags *pflag.FlagSet) {
	f.selection.addTuned(flags)
	flags.StringVar(&f.repeat, "repeat", "1", "run this many `times`, or for this long (2h); repeat n uses seed + n")
	flags.BoolVar(&f.schedule.FailFast, "fail-fast", false, "begin no job after one has not passed")
	flags.BoolVar(&f.schedule.Spread, "spread", false, "share the jobs among the devices, each run once")
	flags.IntVar(&f.schedule.ExpectDevices, "expect-devices", 0, "exit with 3 if fewer than this `number` of devices work")
}

func (a *app) runCommand() *cobra.Command {
	return a.playingCommand(&cobra.Command{
		Use:   "run PATH...",
		Short: "Run job files, or every job under a folder",
		Example: `  gpujob run jobs/saxpy.yaml --set N=1000003
  gpujob run jobs/ --device gpu --junit report.xml
  gpujob run jobs/reduction.yaml --device cpu --sanitize --warp-size 64`,
	}, false)
}

func (a *app) benchCommand() *cobra.Command {
	return a.playingCommand(&cobra.Command{
		Use:   "bench PATH...",
		Short: "Run jobs as run does, and time the launches that have bench",
		Example: `  gpujob bench jobs/saxpy.yaml --device gpu
  gpujob bench jobs/ --device gpu --json new.json && gpujob compare base.json new.json`,
	}, true)
}

func (a *app) playingCommand(command *cobra.Command, bench bool) *cobra.Command {
	f := &runFlags{}
	f.options.Bench = bench
	f.addPlaying(command)
	f.addScheduling(command.Flags())
	f.selection.addShard(command.Flags())
	command.Flags().BoolVar(&f.options.Update, "update", false, "write the golden files from what the device produces")
	command.Flags().StringVar(&f.options.Under, "under", "", "play the jobs under this `command`: a profiler, a checker or a debugger, with its arguments")
	command.Flags().BoolVar(&f.list, "list", false, "list the jobs, and run nothing")
	command.Args, command.ValidArgsFunction = needs("job files or folders", 1, math.MaxInt), completeFiles("yaml", "yml")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if f.list {
			return a.list(command.Context(), f, paths)
		}
		a.publish(command, f, paths, func(p *publisher, r *result.Report) error {
			return a.run(command.Context(), f, command.Flags(), paths, p, r)
		})
		return nil
	}
	return command
}

// publish has work fill in a report, and writes that whatever happens. work's error is what spoils the run as a whole.
func (a *app) publish(command *cobra.Command, f *runFlags, paths []string, work func(*publisher, *result.Report) error) {
	r := report.New()
	publisher, err := f.reports.publisher(a, command.Flags(), append(slices.Clip(paths), f.selection.tuned))
	if err == nil {
		publisher.withdrawEarlier()
		err = work(publisher, r)
	}
	r.Problems = append(r.Problems, diag.Problems(err)...)
	r.Started, r.Seconds = a.started.UTC().Truncate(time.Millisecond), time.Since(a.started).Seconds()
	r.Interrupted = command.Context().Err() != nil
	publisher.finish(r)
}

// parse completes the options from the flags.
func (f *runFlags) parse(flags *pflag.FlagSet) (jobChoice, error) {
	selection, err := f.selection.parse()
	var problems diag.List
	problems.Add(err)
	problems.Add(f.toolchain.check())
	problems.Add(checkPositive("--timeout", f.options.Timeout))
	if flags.Changed("seed") {
		f.options.Seed = &f.seed
	}
	f.schedule.Repeats, err = strconv.Atoi(f.repeat)
	if err != nil {
		f.schedule.RepeatFor, _ = time.ParseDuration(f.repeat) // which is then 0
	}
	if f.schedule.Repeats <= 0 && f.schedule.RepeatFor <= 0 {
		problems = append(problems, diag.New(diag.Job, "--repeat is %q, and must be a count such as 20 or a time such as 2h", f.repeat))
	}
	if f.options.Update && f.schedule.Repeats != 1 {
		problems = append(problems, diag.New(diag.Job, "--update cannot go with --repeat, which changes the seed"))
	}
	if f.options.Update && f.options.Strict {
		problems = append(problems, diag.New(diag.Job, "--update cannot go with --strict, which plays a job several times"))
	}
	o, config := &f.options, f.toolchain.config
	o.Device = cmp.Or(o.Device, os.Getenv("GPUJOB_DEVICE"), worker.Auto)
	o.Toolkit, o.CompilerOptions, o.Include = config.Toolchain.Toolkit, config.Toolchain.Options, config.Toolchain.Include
	o.HostTimeout, o.Sanitize, o.WarpSize = config.HostTimeout, config.Toolchain.Sanitize, config.WarpSize
	return selection, problems.Err()
}

// withBatch opens the devices while it loads the jobs, and gives their batch to use.
func (a *app) withBatch(ctx context.Context, f *runFlags, selection jobChoice, paths []string, r *result.Report, use func(*executor.Batch)) error {
	f.options.Logger = a.log
	pool, err := executor.Start(f.options)
	if err != nil {
		return err
	}
	defer pool.Close()
	jobs, err := selection.find(ctx, paths)
	if jobs == nil { // the report will say that the run was interrupted
		return nil
	}
	if err != nil {
		r.PassedOver = jobs.PassedOver()
		return err
	}
	use(pool.Prepare(ctx, jobs, f.schedule))
	return nil
}

func (a *app) run(ctx context.Context, f *runFlags, flags *pflag.FlagSet, paths []string, p *publisher, r *result.Report) error {
	selection, err := f.parse(flags)
	if err != nil {
		return err
	}
	f.schedule.Reports = p.paths()
	return a.withBatch(ctx, f, selection, paths, r, func(batch *executor.Batch) {
		p.drop(func(file outputs.Report) bool { return batch.Reads(file.Path) })
		size := batch.Size()
		if f.options.Under != "" { // the terminal is the tool's
			size = 1
		}
		progress := a.startProgress(size)
		defer progress.close()
		interim := p.startInterim()
		defer interim.stop()
		*r = *batch.Run(ctx, func(job *result.Job) {
			interim.add(job)
			progress.advance(func() { p.job(job) })
		})
	})
}

func (a *app) list(ctx context.Context, f *runFlags, paths []string) error {
	selection, err := f.selection.parse()
	if err != nil {
		return err
	}
	jobs, err := selection.find(ctx, paths)
	if jobs == nil {
		return err
	}
	problems := append(diag.All(jobs.Err()), diag.All(err)...)
	for _, job := range jobs.Jobs() {
		fmt.Fprintf(a.stdout, "%s\t%s\n", diag.PrintableLine(job.Name()), diag.PrintableLine(job.File()))
		problems.Add(job.Err())
	}
	return problems.Err()
}
