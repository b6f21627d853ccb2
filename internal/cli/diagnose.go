package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/handle"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/diagnosis"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/jobs/fleet"
	"github.com/gpujob/gpujob/pipeline"
	"github.com/gpujob/gpujob/result"
)

// diagnoser is `diagnose`: `bench` of the fleet's jobs, here or through Slurm, with a verdict on each GPU.
type diagnoser struct {
	submitter
	level     int
	duration  time.Duration
	writeJobs string
}

const highestLevel = 3

func (a *app) diagnoseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diagnose [PATH...]",
		Short: "Test the health of every GPU, here or on the nodes of a Slurm cluster",
		Long: `diagnose tests each GPU's memory, links, speed and arithmetic, and ends with a line for each.
It plays jobs that are built in, or your own copies of them if you give their paths.`,
		Example: `  gpujob diagnose
  gpujob diagnose --level 2 --expect-devices 8 --html health.html
  gpujob diagnose --level 3 --duration 8h --each-node 'gpu[01-16]' --time 9h`,
		ValidArgsFunction: completeFiles("yaml", "yml"),
	}
	d := &diagnoser{submitter: submitter{app: a, flags: command.Flags()}}
	d.addOwnFlags(command)
	command.Args = func(*cobra.Command, []string) error { return d.checkFlags() }
	command.RunE = func(command *cobra.Command, paths []string) error {
		if d.flags.Changed("write-jobs") {
			return d.copyJobs()
		}
		if len(paths) == 0 {
			paths = []string{fleet.Path}
		}
		d.chooseLevel(paths)
		return d.diagnose(command, paths)
	}
	return command
}

func (d *diagnoser) addOwnFlags(command *cobra.Command) {
	flags := d.flags
	d.selection.add(flags)
	_ = flags.MarkHidden("tag") // which the level sets; it fails only for a flag that does not exist
	d.toolchain.add(flags)
	flags.DurationVar(&d.options.Timeout, "timeout", play.DefaultTimeout, "time `limit` for a launch")
	flags.IntVar(&d.schedule.ExpectDevices, "expect-devices", 0, "exit with 3 if fewer than this `number` of devices work")
	flags.BoolVar(&d.schedule.FailFast, "fail-fast", false, "begin no job after one has not passed")
	d.passedOn = flagNames(flags)

	d.reports.add(flags)
	flags.IntVar(&d.level, "level", 1, "`depth` of the tests: 1 takes seconds, 2 minutes, and 3 as long as --duration says")
	completeWith(command, "level", "1", "2", "3")
	flags.DurationVar(&d.duration, "duration", time.Hour, "the `time` that level 3 takes")
	flags.StringVar(&d.options.Device, "device", "", "all, or a `list` of hip:1, cuda:0, cpu and so on (default: GPUJOB_DEVICE, or else all)")
	flags.BoolVar(&d.runFlags.list, "list", false, "list the level's jobs, and run nothing")
	flags.StringVar(&d.writeJobs, "write-jobs", "", "write the built-in jobs into this `folder`, and run nothing")
	d.addClusterFlags()
}

func (d *diagnoser) checkFlags() error {
	if d.flags.Changed("duration") && !d.flags.Changed("level") {
		d.level = highestLevel
	}
	switch {
	case d.level < 1 || d.level > highestLevel:
		return fmt.Errorf("--level is %d, and must be 1, 2 or 3", d.level)
	case d.flags.Changed("duration") && d.level != highestLevel:
		return errors.New("--duration is for --level 3")
	case d.flags.Changed("tag"):
		return errors.New("--tag cannot go with diagnose, whose level chooses the tag; use --only or --skip")
	case d.flags.Changed("time") && !d.flags.Changed("each-node"):
		return errors.New("--time is Slurm's limit, and needs --each-node; --duration says how long level 3 takes")
	}
	for _, name := range []string{"partition", "gpus", "sbatch", "work-dir", "program", "detach"} {
		if d.flags.Changed(name) && !d.flags.Changed("each-node") {
			return fmt.Errorf("--%s is for Slurm, and needs --each-node", name)
		}
	}
	return checkPositive("--duration", d.duration)
}

// chooseLevel gives the flags that the level stands for, as if the user had, so that tasks and repeat commands have them too.
func (d *diagnoser) chooseLevel(paths []string) {
	_ = d.flags.Set("tag", fmt.Sprint("level", d.level)) // these flags take any text
	settings := map[string]string{"LEVEL": fmt.Sprint(d.level)}
	if d.level == highestLevel {
		settings["SECONDS"] = fmt.Sprint(d.duration.Seconds())
	}
	all, _ := pipeline.Find(paths, pipeline.Options{}, pipeline.Selection{}) // the run reports what is wrong
	for _, name := range []string{"LEVEL", "SECONDS"} {
		isUsed := slices.ContainsFunc(handle.Value(all).Entries, func(e suite.Entry) bool { return slices.Contains(e.Params, name) })
		isGiven := slices.ContainsFunc(d.selection.set, func(setting string) bool { return strings.HasPrefix(setting, name+"=") })
		if settings[name] != "" && isUsed && !isGiven {
			_ = d.flags.Set("set", name+"="+settings[name])
		}
	}
	d.request.Diagnosis = &diagnosis.Scope{}
	for _, job := range all.Jobs() {
		d.request.Diagnosis.Jobs = append(d.request.Diagnosis.Jobs, job.Name())
	}
}

func (d *diagnoser) diagnose(command *cobra.Command, paths []string) error {
	d.options.Device = cmp.Or(d.options.Device, os.Getenv("GPUJOB_DEVICE"), worker.Auto)
	if strings.EqualFold(d.options.Device, worker.Auto) {
		d.options.Device = suite.AllDevices
	}
	d.options.Bench, d.options.NeedGPU, d.repeat = true, true, "1"
	d.request.Diagnosis.NeedsGPU = strings.EqualFold(d.options.Device, suite.AllDevices)
	ctx := command.Context()
	switch {
	case d.runFlags.list:
		return d.app.list(ctx, &d.runFlags, paths)
	case d.flags.Changed("each-node"):
		d.submitSuite(ctx, paths)
	default:
		d.publish(command, &d.runFlags, paths, func(p *publisher, r *result.Report) error {
			p.diagnosis = d.request.Diagnosis
			return d.run(ctx, &d.runFlags, d.flags, paths, p, r)
		})
	}
	return nil
}

// copyJobs replaces no file, since one may have been edited.
func (d *diagnoser) copyJobs() error {
	err := os.CopyFS(d.writeJobs, fleet.Jobs)
	if errors.Is(err, fs.ErrExist) {
		return diag.New(diag.Job, "--write-jobs replaces no file (%v)", err).WithHint("name a new folder")
	}
	return cannotWrite(d.writeJobs, err)
}
