package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/handle"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/report"
)

func (a *app) checkCommand() *cobra.Command {
	var (
		selection selectionFlags
		toolchain toolchainFlags
		archs     []string
	)
	command := &cobra.Command{
		Use:   "check PATH...",
		Short: "Validate jobs with no device; with --arch, compile them too",
		Example: `  gpujob check jobs/
  gpujob check jobs/saxpy.yaml --arch gfx90a,sm_90`,
		Args: needs("job files or folders", 1, math.MaxInt), ValidArgsFunction: completeFiles("yaml", "yml"),
	}
	selection.add(command.Flags())
	selection.addTuned(command.Flags())
	toolchain.add(command.Flags())
	command.Flags().StringArrayVar(&archs, "arch", nil,
		"compile for this `list` of architectures (gfx90a, sm_90, cpu), and check each launch and global against its module")
	command.RunE = func(command *cobra.Command, paths []string) error {
		var mistakes diag.List
		chosen, err := selection.parse()
		mistakes.Add(err)
		targets, err := parseTargets(archs)
		mistakes.Add(err)
		mistakes.Add(toolchain.check())
		if mistakes != nil {
			return mistakes
		}
		jobs, err := chosen.find(command.Context(), paths)
		if err != nil {
			return err
		}
		c := checker{app: a, text: report.NewText(a.stdout, false), targets: targets, problems: diag.All(jobs.Err())}
		if targets != nil {
			c.compiler = worker.Start(toolchain.config, a.log)
			defer c.compiler.Close()
		}
		return c.checkAll(command.Context(), handle.Value(jobs))
	}
	return command
}

type checker struct {
	*app
	text     *report.Text
	targets  []device.Info
	compiler *worker.Client
	problems diag.List
}

func (c *checker) checkAll(ctx context.Context, jobs *suite.Suite) error {
	wrong := 0
	for _, entry := range jobs.Entries {
		found := c.check(ctx, entry)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if found != nil {
			wrong++
		}
		c.problems = append(c.problems, found...)
	}
	if err := c.text.Problems(diag.Problems(c.problems.Err())); err != nil {
		return err
	}
	for _, path := range jobs.PassedOver {
		fmt.Fprintln(c.stdout, "passed over, as it is not a job: "+diag.PrintableLine(path))
	}
	all := english.Plural(len(jobs.Entries), "job", "")
	if c.problems != nil {
		c.exitStatus = int(diag.ClassOf(c.problems))
		fmt.Fprintf(c.stdout, "ERROR: %s in %d of %s\n", english.Plural(len(diag.All(c.problems.Err())), "problem", ""), wrong, all)
		return nil
	}
	var archs []string
	for _, target := range c.targets {
		archs = append(archs, target.ID)
	}
	if archs != nil {
		all += " for " + english.WordSeries(archs, "and")
	}
	fmt.Fprintf(c.stdout, "OK: checked %s\n", all)
	return nil
}

func (c *checker) check(ctx context.Context, entry suite.Entry) diag.List {
	var problems diag.List
	if sample := entry.Sample(); sample != nil {
		fmt.Fprintln(c.stdout, diag.PrintableLine(fmt.Sprintf("%s has too many candidates to go through, so %d are checked", entry.Name, len(sample))))
		for _, job := range sample {
			problems = append(problems, c.check(ctx, suite.Entry{Job: job})...)
		}
		return problems
	}
	if entry.Err != nil {
		return diag.All(entry.Err)
	}
	foundFor := map[diag.Error][]string{}
	for _, target := range c.targets {
		task := runner.Prepare(entry.Job, target)
		if task.Err == nil && task.Plan.Skip != "" {
			fmt.Fprintln(c.stdout, diag.PrintableLine(fmt.Sprintf("%s is skipped on %s: %s", entry.Name, target.ID, task.Plan.Skip)))
			continue
		}
		if task.Err == nil {
			warnings, err := c.compiler.Check(ctx, task.Plan, target)
			task.Err = diag.Place(err, entry.Pos)
			_ = c.text.Warnings(diag.Warnings(warnings)) // as for the lines around it
		}
		for _, problem := range entry.Quote(task.Err) {
			foundFor[*problem] = append(foundFor[*problem], target.ID)
			if len(foundFor[*problem]) == 1 {
				problems = append(problems, new(*problem))
			}
		}
	}
	for _, problem := range problems {
		if targets := foundFor[*problem]; len(targets) < len(c.targets) {
			problem.Message += " (for " + english.WordSeries(targets, "and") + ")"
		}
	}
	return problems
}
