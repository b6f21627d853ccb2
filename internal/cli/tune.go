package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/executor"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/result"
)

// failuresInFull is how many candidates that went wrong are explained. The summary has a line for each.
const failuresInFull = 3

// tuner is `tune`, with its flags.
type tuner struct {
	*app
	runFlags
	flags  *pflag.FlagSet
	budget string
	save   string
}

func (a *app) tuneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tune PATH...",
		Short: "Find the fastest values of a job's matrix params",
		Example: `  gpujob tune matmul.yaml --device gpu --html tuning.html
  gpujob tune matmul.yaml --budget 60s --save winners.json && gpujob bench matmul.yaml --tuned winners.json`,
		Args: needs("job files or folders", 1, math.MaxInt), ValidArgsFunction: completeFiles("yaml", "yml"),
	}
	t := &tuner{app: a, flags: command.Flags(), runFlags: runFlags{repeat: "1"}}
	t.addPlaying(command)
	t.flags.Lookup("device").Usage = "auto, gpu, hip, cuda, cpu, or a `device` such as hip:1 (default: GPUJOB_DEVICE, or else auto)"
	t.flags.Lookup("seed").Usage = "replace every job's seed, and that of the search, with this `number`"
	t.flags.StringVar(&t.budget, "budget", "", "search for this `time` (60s), or try this many candidates (200) (default: try them all)")
	t.flags.StringVar(&t.save, "save", "", "write the winners to this JSON `file`, for --tuned")
	command.RunE = func(command *cobra.Command, paths []string) error {
		a.publish(command, &t.runFlags, paths, func(p *publisher, r *result.Report) error { return t.tune(command.Context(), paths, p, r) })
		return nil
	}
	return command
}

func (t *tuner) parseBudget() (budget executor.Budget, err error) {
	if !t.flags.Changed("budget") {
		return budget, nil
	}
	if budget.Candidates, err = strconv.Atoi(t.budget); err != nil {
		budget.Candidates = 0
		budget.Time, _ = time.ParseDuration(t.budget) // which is then 0
	}
	if budget.Candidates <= 0 && budget.Time <= 0 {
		return budget, diag.New(diag.Job, "--budget is %q, and must be a time such as 60s or a count such as 200", t.budget)
	}
	return budget, nil
}

// checkSave finds out, before the search, whether its winners can be written.
func (t *tuner) checkSave(paths []string, p *publisher) error {
	t.schedule.Reports = p.paths()
	switch {
	case t.save == "":
		return nil
	case t.save == standardOutput:
		p.yieldStandardOutput()
	case !isStream(t.save):
		t.schedule.Reports["--save"] = t.save
	}
	return t.reports.objection(&reportFile{Report: outputs.Report{Flag: "--save", Path: t.save}}, append(slices.Clip(paths), t.reports.baselinePath))
}

func (t *tuner) tune(ctx context.Context, paths []string, p *publisher, r *result.Report) error {
	var problems diag.List
	selection, err := t.parse(t.flags)
	problems.Add(err)
	budget, err := t.parseBudget()
	problems.Add(err)
	problems.Add(t.checkSave(paths, p))
	if problems != nil {
		return problems.Err()
	}
	selection.forTuning = true
	maySave := false
	err = t.withBatch(ctx, &t.runFlags, selection, paths, r, func(batch *executor.Batch) {
		isInput := func(file outputs.Report) bool { return batch.Reads(file.Path) }
		p.drop(isInput)
		if budget.Time > 0 {
			budget.Time = max(budget.Time-time.Since(t.started), 1)
		}
		*r = *t.search(ctx, batch, budget, p)
		p.drop(isInput)
		maySave = t.save != "" && !batch.Reads(t.save) && ctx.Err() == nil
	})
	if winners := loader.WinnersOf(r.Tunings); maySave && winners.List != nil {
		return t.writeFile(t.save, 0o666, winners.Write)
	}
	return err
}

func (t *tuner) search(ctx context.Context, batch *executor.Batch, budget executor.Budget, p *publisher) *result.Report {
	progress := t.startTuneProgress()
	defer progress.close()
	interim := p.startInterim()
	defer interim.stop()
	failures := 0
	return batch.Tune(ctx, budget, func(now executor.TuneProgress) {
		if job := now.Job; job != nil {
			interim.add(job)
			if job.ExitStatus != result.ExitPassed {
				failures++
			}
			isUnsearched := job.Status == result.Skipped && len(job.Steps) == 0
			if isUnsearched || job.ExitStatus != result.ExitPassed && (failures <= failuresInFull || t.verbose) {
				progress.close()
				p.job(job)
			}
		}
		progress.show(now)
	})
}

// tuneProgress shows the share of the work that is done, and the best time so far.
type tuneProgress struct{ progress }

const tuneBarSteps = 1000

func (a *app) startTuneProgress() *tuneProgress {
	p := &tuneProgress{progress{app: a, logged: time.Now()}}
	if a.canShowBar() {
		p.bar = progressbar.NewOptions(tuneBarSteps, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("tuning"),
			progressbar.OptionSetWidth(20), progressbar.OptionSetRenderBlankState(true))
	}
	return p
}

func (p *tuneProgress) show(now executor.TuneProgress) {
	stage, best := "finals", "none"
	if now.Job != nil {
		p.done++
		stage = fmt.Sprint(p.done, " tried")
	}
	if now.Best > 0 {
		best = bench.WithUnit(now.Best, "s")
	}
	if p.bar != nil {
		p.bar.Describe(stage + ", best " + best)
		_ = p.bar.Set(min(int(now.Share*tuneBarSteps), tuneBarSteps-1)) // a full bar is never drawn again
	} else if time.Since(p.logged) >= progressInterval {
		p.logged = time.Now()
		p.log.Info("candidates", "tried", p.done, "best", best, "percent", int(100*now.Share))
	}
}
