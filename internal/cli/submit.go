package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/handle"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/suite/slurm"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

// submitter is `submit`, with its flags.
type submitter struct {
	*app
	runFlags
	flags    *pflag.FlagSet
	passedOn []string // the names of the flags that the tasks get as they were given
	request  slurm.Request
	eachNode string
	detach   bool
	collect  string
}

func (a *app) submitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "submit PATH...",
		Short: "Run a suite on a Slurm cluster, and report as run does",
		Example: `  gpujob submit jobs/ --partition mi210 --time 30m --junit report.xml
  gpujob submit jobs/ --each-node 'gpu[01-16]' --repeat 2h --time 3h --detach
  gpujob submit --collect .gpujob-slurm/20260131-220000-1234567 --html burn-in.html`,
		ValidArgsFunction: completeFiles("yaml", "yml"),
	}
	s := &submitter{app: a, flags: command.Flags()}
	s.addPlaying(command)
	s.addScheduling(s.flags)
	s.passedOn = slices.DeleteFunc(flagNames(s.flags), func(name string) bool {
		return slices.Contains(append(reportFlagNames(), "device", "out", "dump"), name)
	})
	s.addFlags()
	command.Args = s.checkArguments
	command.RunE = func(command *cobra.Command, paths []string) error {
		switch {
		case s.runFlags.list:
			return a.list(command.Context(), &s.runFlags, paths)
		case s.flags.Changed("collect"):
			return s.collectEarlier(command.Context())
		}
		s.submitSuite(command.Context(), paths)
		return nil
	}
	return command
}

func (s *submitter) addFlags() {
	flags, request := s.flags, &s.request
	flags.Lookup("device").Usage = "on the nodes: gpu, all, or a `list` of hip, cuda, cpu, hip:1 and so on " +
		"(default: GPUJOB_DEVICE, or else gpu, and all with --each-node)"
	flags.BoolVar(&s.runFlags.list, "list", false, "list the jobs, and submit nothing")
	flags.IntVar(&request.Shards, "shards", 0, "cut the suite into this `number` of tasks (default: 8, or one for 100 jobs if that is more)")
	flags.StringVar(&s.collect, "collect", "", "wait for the submission in this `folder`, and report it")
	s.addClusterFlags()
}

func (s *submitter) addClusterFlags() {
	flags, request := s.flags, &s.request
	flags.StringVar(&s.eachNode, "each-node", "", "run the whole suite on every node of this `list`, such as gpu[01-16]")
	flags.StringVar(&request.Partition, "partition", "", "submit to the partition of this `name`")
	flags.StringVar(&request.GPUs, "gpus", "",
		"GPUs for each task, as `[TYPE:]N` (default: 1; the whole node with --each-node; 0 on cpu)")
	flags.StringVar(&request.Time, "time", "", "time `limit` for each task, such as 90m or 1:30:00")
	flags.StringArrayVar(&request.Options, "sbatch", nil, "give sbatch this `option`, as in --sbatch=--mem=16G; may be repeated")
	flags.StringVar(&request.WorkDir, "work-dir", ".gpujob-slurm", "keep logs and results under this `folder`, which the nodes share")
	flags.StringVar(&request.Program, "program", "", "`path` of gpujob on the nodes (default: that of this one)")
	flags.BoolVar(&s.detach, "detach", false, "do not wait; print the command that collects the results")
}

func reportFlagNames() []string {
	var flags pflag.FlagSet
	new(reportFlags).add(&flags)
	return flagNames(&flags)
}

func (s *submitter) checkArguments(command *cobra.Command, paths []string) error {
	switch {
	case s.flags.Changed("collect"):
		for _, name := range flagNames(command.LocalFlags()) {
			if s.flags.Changed(name) && name != "collect" && !slices.Contains(reportFlagNames(), name) {
				return fmt.Errorf("--%s cannot go with --collect, which takes only the flags for reports", name)
			}
		}
		return needs("no paths with --collect", 0, 0)(command, paths)
	case s.flags.Changed("shards") && s.flags.Changed("each-node"):
		return errors.New("--shards cannot go with --each-node, which runs the whole suite on every node")
	case s.flags.Changed("shards") && s.request.Shards < 1:
		return fmt.Errorf("--shards is %d, and must be at least 1", s.request.Shards)
	}
	return needs("job files or folders", 1, math.MaxInt)(command, paths)
}

func (s *submitter) submitSuite(ctx context.Context, paths []string) {
	p, err := s.reports.publisher(s.app, s.flags, append(slices.Clip(paths), s.selection.tuned))
	p.diagnosis = s.request.Diagnosis
	vetted := &slurm.Vetted{}
	if err == nil {
		p.withdrawEarlier()
		vetted, err = s.vet(ctx, paths, p)
	}
	showInvalid(vetted, p)
	var submission *slurm.Submission
	if err == nil && vetted.Valid() > 0 && ctx.Err() == nil {
		submission, err = s.submit(ctx, vetted)
	}
	var r *result.Report
	switch {
	case submission == nil:
		r = vetted.Unplayed()
		r.Started, r.Interrupted = s.started.UTC().Truncate(time.Millisecond), ctx.Err() != nil
		if !r.Interrupted { // which may well be the error's cause
			r.Problems = append(r.Problems, diag.Problems(err)...)
		}
	case s.detach && ctx.Err() == nil:
		s.leave(submission)
		return
	default:
		r = s.wait(ctx, submission, p)
	}
	r.Gpujob, r.Seconds = report.Build(), time.Since(s.started).Seconds()
	p.finish(r)
}

// vet checks the flags, the jobs and the files to be written. It always returns what it knows of the jobs.
func (s *submitter) vet(ctx context.Context, paths []string, p *publisher) (*slurm.Vetted, error) {
	request := &s.request
	request.Paths, request.Flags, request.Out, request.Dump = paths, given(s.flags, s.passedOn...), s.options.Out, s.options.Dump
	s.toolchain.config.Toolchain.Toolkit = "" // it need exist only on the nodes
	selection, err := s.parse(s.flags)
	var problems diag.List
	problems.Add(err)
	problems.Add(request.Check())
	request.Devices, err = slurm.ParseDevices(s.options.Device, s.toolchain.config, s.flags.Changed("each-node"))
	problems.Add(err)
	if problems != nil {
		return &slurm.Vetted{}, problems.Err()
	}
	jobs, err := selection.find(ctx, paths)
	if jobs == nil {
		return &slurm.Vetted{}, err
	}
	if err != nil {
		return &slurm.Vetted{PassedOver: jobs.PassedOver()}, err
	}
	err = slurm.Available()
	if err == nil && s.flags.Changed("each-node") {
		request.Nodes, err = slurm.Nodes(ctx, s.eachNode)
	}
	problems.Add(err)
	reports := outputs.Reports(p.paths())
	vetted, refused := slurm.Vet(handle.Value(jobs), *request, reports)
	for _, file := range reports {
		problems.Add(refused[file])
	}
	p.drop(func(file outputs.Report) bool { return refused[file] != nil })
	return vetted, problems.Err()
}

// showInvalid writes the jobs that no task will run.
func showInvalid(vetted *slurm.Vetted, p *publisher) {
	for _, job := range vetted.Unsubmitted().Jobs {
		p.job(&job)
	}
}

func (s *submitter) submit(ctx context.Context, vetted *slurm.Vetted) (submission *slurm.Submission, err error) {
	request := s.request
	if request.Program == "" {
		if request.Program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	if request.Nodes == nil {
		if request.Shards, err = slurm.Shards(ctx, request.Shards, vetted.Valid()); err != nil {
			return nil, err
		}
	}
	if submission, err = slurm.Submit(ctx, request, vetted); err != nil {
		return nil, err
	}
	s.log.Info("submitted", "tasks", len(submission.Tasks), "name", submission.Name, "folder", submission.Folder)
	return submission, nil
}

// leave says how to collect a submission. What is already known to be wrong sets the exit status.
func (s *submitter) leave(submission *slurm.Submission) {
	var statuses []int
	for _, problem := range submission.KnownProblems() {
		s.complain(diag.FromProblem(problem))
		statuses = append(statuses, problem.ExitStatus)
	}
	for _, job := range submission.Unsubmitted().Jobs {
		statuses = append(statuses, job.ExitStatus)
	}
	if statuses != nil {
		s.exitStatus = slices.Min(statuses)
	}
	words := append([]string{"gpujob", "submit", "--collect", submission.Folder}, given(s.flags, reportFlagNames()...)...)
	command := shellescape.QuoteCommand(words)
	if isTerminal(s.stdout) { // a script needs every byte of it
		command = diag.Printable(command)
	}
	fmt.Fprintln(s.stdout, command)
}

func (s *submitter) collectEarlier(ctx context.Context) error {
	submission, err := slurm.Open(s.collect)
	if err != nil {
		return err
	}
	p, err := s.reports.publisher(s.app, s.flags, submission.Reads())
	if err != nil {
		return err
	}
	p.diagnosis = submission.Diagnosis
	showInvalid(&submission.Vetted, p)
	r := s.wait(ctx, submission, p)
	r.Gpujob = report.Build()
	p.finish(r)
	return nil
}

func (s *submitter) wait(ctx context.Context, submission *slurm.Submission, p *publisher) *result.Report {
	progress := s.startProgress(submission.Size())
	defer progress.close()
	return submission.Wait(ctx, slurm.Observer{
		Changed: func(now slurm.Progress) {
			progress.close() // it takes the bar away until the next task ends
			if now.Outage != "" {
				s.log.Warn("squeue fails; still waiting for the results", "error", now.Outage)
				return
			}
			log := s.log.With("pending", now.Pending, "running", now.Running, "ended", now.Ended)
			if now.Reason != "" {
				log = log.With("reason", now.Reason)
			}
			log.Info("tasks")
		},
		Ended: func(jobs []result.Job, share int) {
			progress.close()
			for _, job := range jobs {
				if job.Device.ID != "" {
					job.Device.ID += " on " + job.Device.Host // in the text alone, whose headings have no host otherwise
				}
				p.job(&job)
			}
			for range share {
				progress.advance(func() {})
			}
		},
	})
}
