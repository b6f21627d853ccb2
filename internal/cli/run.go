package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/result"
)

// runFlags are those of `run` and `bench`.
type runFlags struct {
	selection     selectionFlags
	toolchain     toolchainFlags
	reports       reportFlags
	options       suite.Options
	device        string
	seed          uint64
	repeat        string
	expectDevices int
	list          bool
}

// verdictFlags can change a job's verdict, so the command that repeats the job has them too.
var verdictFlags = []string{"timeout", "host-timeout", "toolkit", "option", "include", "out", "prove", "sanitize", "warp-size"}

// addPlaying adds the flags that say how jobs are played, wherever that is.
func (f *runFlags) addPlaying(command *cobra.Command) {
	flags := command.Flags()
	f.selection.add(flags)
	f.toolchain.add(flags)
	f.reports.add(flags)
	flags.StringVar(&f.device, "device", "",
		"auto, gpu, all, or a `list` of hip, cuda, cpu, hip:1 and so on (default: GPUJOB_DEVICE, or else auto)")
	completeWith(command, "device", "auto", "gpu", "all", "hip", "cuda", "cpu")
	flags.Uint64Var(&f.seed, "seed", 0, "replace every job's seed with this `number`")
	flags.DurationVar(&f.options.Timeout, "timeout", play.DefaultTimeout, "time `limit` for a launch or a call, where the job gives none")
	flags.StringVar(&f.options.Out, "out", ".", "`folder` for the files that steps save")
	flags.StringVar(&f.options.Dump, "dump", "", "save a failed step's starting, actual and expected arrays in this `folder`")
	flags.StringVar(&f.repeat, "repeat", "1", "run this many `times`, or for this long (2h); repeat n uses seed + n")
	flags.BoolVar(&f.options.FailFast, "fail-fast", false, "begin no job after one has not passed")
	flags.BoolVar(&f.options.Spread, "spread", false, "share the jobs among the devices, each run once")
	flags.IntVar(&f.expectDevices, "expect-devices", 0, "exit with 3 if fewer than this `number` of devices work")
	flags.BoolVar(&f.options.Prove, "prove", false, "fail a step whose checks would pass if its kernel did nothing")
	flags.BoolVar(&f.toolchain.config.Toolchain.Sanitize, "sanitize", false, "on cpu: find out-of-bounds accesses and data races")
	flags.IntVar(&f.toolchain.config.WarpSize, "warp-size", 0, "on cpu: be a GPU with warps of this `size`, 32 (the default) or 64")
	completeWith(command, "warp-size", "32", "64")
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
	f.options.Bench, f.options.Verb = bench, command.Name()
	f.addPlaying(command)
	f.selection.addShard(command.Flags())
	command.Flags().BoolVar(&f.options.Update, "update", false, "write the golden files from what the device produces")
	command.Flags().BoolVar(&f.list, "list", false, "list the jobs, and run nothing")
	command.Args, command.ValidArgsFunction = needs("job files or folders", 1, math.MaxInt), completeFiles("yaml", "yml")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if f.list {
			return a.list(f, paths)
		}
		r := a.newReport()
		publisher, err := f.reports.publisher(a, command.Flags(), paths)
		if err == nil {
			err = a.run(command.Context(), f, command.Flags(), paths, publisher, r)
		}
		r.Problems = append(r.Problems, diag.Problems(err)...)
		r.Interrupted, r.Seconds = command.Context().Err() != nil, time.Since(a.started).Seconds()
		publisher.finish(r)
		return nil
	}
	return command
}

// parse completes the options from the flags.
func (f *runFlags) parse(flags *pflag.FlagSet) (suite.Selection, error) {
	selection, err := f.selection.parse()
	var problems diag.List
	problems.Add(err)
	problems.Add(f.toolchain.check())
	problems.Add(checkPositive("--timeout", f.options.Timeout))
	if flags.Changed("seed") {
		f.options.Seed = &f.seed
	}
	if f.options.Repeats, err = strconv.Atoi(f.repeat); err != nil {
		f.options.RepeatFor, _ = time.ParseDuration(f.repeat) // which is then 0
	}
	if f.options.Repeats <= 0 && f.options.RepeatFor <= 0 {
		problems = append(problems, diag.New(diag.Job, "--repeat is %q, and must be a count such as 20 or a time such as 2h", f.repeat))
	}
	if f.options.Update && f.options.Repeats != 1 {
		problems = append(problems, diag.New(diag.Job, "--update cannot go with --repeat, which changes the seed"))
	}
	f.device = cmp.Or(f.device, os.Getenv("GPUJOB_DEVICE"), worker.Auto)
	f.options.Set, f.options.Flags = selection.Set, given(flags, verdictFlags...)
	return selection, problems.Err()
}

// run fills in the report. Its error is what spoils the run as a whole.
func (a *app) run(ctx context.Context, f *runFlags, flags *pflag.FlagSet, paths []string, p *publisher, r *result.Report) error {
	selection, err := f.parse(flags)
	if err != nil {
		return err
	}
	devices, err := suite.StartDevices(f.device, f.toolchain.config, a.log)
	if err != nil {
		return err
	}
	defer devices.Close()
	jobs, err := suite.Find(paths, selection)
	r.PassedOver, r.Shard = jobs.PassedOver, jobs.Shard
	problems := jobs.Problems
	if problems.Add(err); err != nil {
		return problems
	}

	problems.Add(devices.Await(ctx))
	f.options.Reports = p.paths()
	run := jobs.Prepare(devices.Runners, f.options)
	var obstacles diag.List
	obstacles.Add(p.drop(run.Refused))
	if ctx.Err() == nil {
		obstacles.Add(f.checkDeviceCount(len(devices.Runners)))
	}
	if obstacles != nil || devices.Runners == nil {
		r.Jobs = jobs.Unplayed("not run: the run could not begin")
		for n := range r.Jobs {
			if r.Jobs[n].Status == result.Error {
				p.job(&r.Jobs[n])
			}
		}
		return append(problems, obstacles...).Err()
	}

	progress := a.startProgress(run.Size())
	defer progress.close()
	run.Play(ctx, r, func(job *result.Job) { progress.advance(func() { p.job(job) }) })
	return problems.Err()
}

func (f *runFlags) checkDeviceCount(count int) error {
	if f.options.Update && count > 1 {
		return diag.New(diag.Job, "--update takes one device, and was given %d", count)
	}
	if count < f.expectDevices {
		return diag.New(diag.Machine, "--expect-devices is %d, and the number of devices that work is %d", f.expectDevices, count)
	}
	return nil
}

func (a *app) list(f *runFlags, paths []string) error {
	selection, err := f.selection.parse()
	if err != nil {
		return err
	}
	jobs, err := suite.Find(paths, selection)
	problems := jobs.Problems
	problems.Add(err)
	for _, entry := range jobs.Entries {
		fmt.Fprintf(a.stdout, "%s\t%s\n", diag.PrintableLine(entry.Name), diag.PrintableLine(entry.Pos.File))
		problems.Add(entry.Err)
	}
	return problems.Err()
}
