package worker

import (
	"context"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

// Outcome is a job's events put together. Steps ends with the last one that was played.
type Outcome struct {
	play.End
	Modules     []result.Module
	Steps       []result.Step
	Output      string            // what was printed outside the steps
	Telemetry   []telemetry.Tally // over all attempts
	Interrupted bool

	neverBegan bool // the worker had died beforehand
}

// Play plays a job on the client's device. Whatever happens to the worker is part of the outcome.
func (c *Client) Play(ctx context.Context, job *plan.Job, options play.Options) Outcome {
	// Few jobs need more than one hardware queue, and the others take long to make.
	if c.info.Kind == device.CUDA && !c.config.Concurrent && plan.EffectsOf(job.Steps...).Overlaps {
		c.Close()
		c.config.Concurrent = true
	}
	outcome := c.playUntilCertain(ctx, job, options)
	outcome.Telemetry = c.takeTelemetry(ctx)
	for n := range outcome.Steps {
		if play.JudgeEnded(job.Steps[n], &outcome.Steps[n]) {
			outcome.Checked, outcome.Empty = true, false
		}
	}
	return outcome
}

func (c *Client) playUntilCertain(ctx context.Context, job *plan.Job, options play.Options) Outcome {
	options.HostTimeout = c.config.HostTimeout
	options.NoGuards = c.config.ExactSizes
	options.Stepwise = options.Stepwise || options.Update // a second attempt must not write golden files
	outcome := c.attempt(ctx, job, options)
	if outcome.neverBegan {
		outcome = c.attempt(ctx, job, options)
	}
	if outcome.Suspects != nil && !outcome.PassUncertain && !outcome.Interrupted {
		c.log.Debug("playing the job again, to find the step that damaged a guard band", "job", job.Name)
		options.Suspects = outcome.Suspects
		if again := c.attempt(ctx, job, options); blamesOneStep(again) {
			return again
		}
	}
	if !outcome.PassUncertain {
		return outcome
	}
	c.log.Debug("playing the job again, a launch at a time, to find the one at fault", "job", job.Name)
	options.Stepwise = true
	return reconcile(outcome, c.attempt(ctx, job, options))
}

// blamesOneStep reports whether a job failed for a write out of bounds, with no doubt of the step.
func blamesOneStep(outcome Outcome) bool {
	isOverrun := func(p result.Problem) bool { return p.Code == result.CodeOutOfBounds }
	return outcome.Suspects == nil && !outcome.Interrupted && !outcome.PassUncertain &&
		slices.ContainsFunc(outcome.Steps, func(s result.Step) bool {
			return s.Status == result.Failed && slices.ContainsFunc(s.Problems, isOverrun)
		})
}

// reconcile chooses between an attempt that ended in a batch of launches and the one that waited for each. A failure
// stands even if it does not recur, except that a batch may be too slow where each of its launches is quick enough.
func reconcile(first, again Outcome) Outcome {
	last := len(first.Steps) - 1
	step, explained := &first.Steps[last], false
	if last < len(again.Steps) {
		// Waiting for each launch is the slower way, so a step that now takes less time had hung.
		explained = again.Steps[last].Status == result.Failed || first.TimedOut && again.Steps[last].Seconds >= step.Seconds
	}
	for n := 0; n < last && explained; n++ {
		explained = first.Steps[n].Status != result.Failed || again.Steps[n].Status == result.Failed
	}
	if explained {
		return again
	}
	step.Notes = append(step.Notes, "the cause may lie in an earlier pass: the job did not fail in the same way when each launch was waited for")
	return first
}

func (c *Client) attempt(ctx context.Context, job *plan.Job, options play.Options) (outcome Outcome) {
	if err := c.ready(ctx); err != nil {
		outcome.neverBegan, outcome.Interrupted = ctx.Err() == nil, ctx.Err() != nil
		if !outcome.Interrupted {
			outcome.Problems = diag.Problems(err)
		}
		return outcome
	}
	c.process.requests <- &request{Play: &playRequest{job, options}}
	var printed string // by the step that is being played, before it asked for Python
	for heard := false; ; heard = true {
		waiting := time.Now()
		next, stopped := c.process.await(ctx, c.config.HostTimeout)
		switch {
		case stopped != nil:
			outcome.neverBegan = !heard && *stopped == interruption{activity: play.Idle}
			c.recordLoss(&outcome, job, stopped, printed, time.Since(waiting))
			return outcome
		case next.Python != nil:
			if !c.process.board.IsPlaying(len(outcome.Steps)) {
				outcome.Output, next.output = outcome.Output+next.output, ""
			}
			answer, output := c.config.Python.call(ctx, next.Python, c.config.HostTimeout)
			printed, outcome.Output = bounded(printed, next.output), bounded(outcome.Output, output)
			if ctx.Err() == nil {
				c.process.requests <- &request{Python: answer}
			}
			continue
		case next.Event.Step != nil:
			next.Event.Step.Output, printed = bounded(printed, next.output), ""
			outcome.Steps = append(outcome.Steps, *next.Event.Step)
			continue
		}
		outcome.Output += next.output
		if next.Event.End == nil {
			outcome.Modules = next.Event.Modules
			continue
		}
		outcome.End = *next.Event.End
		if outcome.NeedsRestart {
			c.Close()
		}
		return outcome
	}
}

// recordLoss ends a worker that gave no closing event, and puts the cause on the step that it was playing.
func (c *Client) recordLoss(outcome *Outcome, job *plan.Job, why *interruption, printed string, waited time.Duration) {
	problem, output := c.stop(why)
	output = bounded(printed, output)
	defer c.discard()
	outcome.Interrupted = problem == nil
	board := c.process.board
	if !board.IsPlaying(len(outcome.Steps)) || len(outcome.Steps) == len(job.Steps) {
		outcome.Output += output
		if problem != nil {
			outcome.Problems = diag.Problems(diag.Place(problem, job.Pos))
		}
		return
	}
	report := play.Unplayed(job.Steps[len(outcome.Steps)], "interrupted")
	report.Output, report.Seconds = output, waited.Seconds()
	if problem != nil {
		board.Blame(job, report, problem)
		outcome.PassUncertain, outcome.TimedOut = board.Queued() && problem.Class == diag.UnderTest, why.timedOut > 0
	}
	outcome.Steps = append(outcome.Steps, *report)
}
