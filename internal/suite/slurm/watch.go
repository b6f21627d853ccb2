package slurm

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

type timing struct {
	firstPoll, longestPoll time.Duration
	settle                 time.Duration // after a task's end, before its result is given up
	lateResult             time.Duration // the same where a result is due: NFS may hide a new file for a minute
	outage                 time.Duration // for which squeue may fail
	windDown               time.Duration // for cancelled tasks to write what they have
}

var usualTiming = timing{
	firstPoll: 200 * time.Millisecond, longestPoll: 10 * time.Second, settle: 2 * time.Second, lateResult: 70 * time.Second,
	outage: 30 * time.Minute, windDown: 15 * time.Second,
}

// Progress is where a submission's tasks stand.
type Progress struct {
	Pending, Running, Ended int
	Reason                  string // why the first pending task waits
	Outage                  string // why the queue cannot be seen
}

// Observer is told what happens while a submission is waited for.
type Observer struct {
	Changed func(Progress)
	Ended   func(jobs []result.Job, share int) // a task's results, and its part of the submission's Size
}

// watched is what is known of a task.
type watched struct {
	*task
	attempts []*attempt
	record   record    // the last that the queue had
	over     time.Time // since when the queue has had it as ended, or not at all
	done     bool

	endedBeforeInterrupt bool
}

type watch struct {
	*Submission
	Observer
	tasks       []*watched
	planned     map[identity]*plannedJob
	progress    Progress
	answered    time.Time // when squeue last did
	outage      error
	interrupted bool
}

// Wait waits for the tasks, and returns their merged report, which is not yet concluded. If ctx ends first, it cancels a
// submission that this process made, and leaves one that it opened running.
func (s *Submission) Wait(ctx context.Context, observer Observer) *result.Report {
	w := &watch{Submission: s, Observer: observer, answered: time.Now(), planned: map[identity]*plannedJob{}}
	for n := range s.Jobs {
		w.planned[identityOf(&s.Jobs[n].Job)] = &s.Jobs[n]
	}
	for n := range s.Tasks {
		w.tasks = append(w.tasks, &watched{task: &s.Tasks[n]})
	}
	var problems diag.List
	w.interrupted = !w.poll(ctx)
	if w.interrupted {
		problems.Add(w.stop(ctx))
	}
	// Every task is judged anew, as an attempt that Slurm had given up may have written a failure since.
	if err := w.scan(); err != nil {
		problems.Add(diag.New(diag.Machine, "cannot read the tasks' results: %v", err))
	}
	parts := []*result.Report{s.Unsubmitted()}
	for _, t := range w.tasks {
		parts = append(parts, w.judge(t))
	}
	merged := report.Merge(parts)
	merged.Started, merged.Interrupted = s.Started, w.interrupted
	merged.Problems = append(merged.Problems, diag.Problems(problems.Err())...)
	return merged
}

func (w *watch) stop(ctx context.Context) error {
	for _, t := range w.tasks {
		t.endedBeforeInterrupt = t.done || !t.over.IsZero()
	}
	if !w.attached {
		return diag.New(result.ExitInterrupted, "the tasks were left running").
			WithHint("collect them again, or end them with: scancel --name=%s", w.Name)
	}
	if err := w.cancel(ctx); err != nil {
		return diag.New(diag.Machine, "cannot cancel the tasks: %v", err).WithHint("end them with: scancel --name=%s", w.Name)
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), w.timing.windDown)
	defer stop()
	w.poll(ctx)
	return nil
}

// poll reports whether every task was done before ctx ended.
func (w *watch) poll(ctx context.Context) bool {
	for pause := w.timing.firstPoll; ; pause = min(pause+pause/4, w.timing.longestPoll) {
		records, err := w.queue(ctx) // before the files: a task that has ended by now has written them
		if ctx.Err() != nil {
			return false
		}
		w.outage = err
		if err == nil {
			w.note(records)
		}
		_ = w.scan() // a file system may come back, and Wait tells if it has not
		if w.advance() {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
}

func (w *watch) note(records map[string]record) {
	w.answered = time.Now()
	for _, t := range w.tasks {
		now, listed := records[t.JobID]
		if listed && !t.done {
			t.record = now
		}
		if listed && now.ending() == "" {
			t.over = time.Time{}
		} else if t.over.IsZero() {
			t.over = w.answered
		}
	}
}

// advance tells the observer what is new, and reports whether every task is done.
func (w *watch) advance() bool {
	var progress Progress
	for _, t := range w.tasks {
		if !t.done && w.isDone(t) {
			t.done = true
			w.Ended(w.judge(t).Jobs, len(w.share(t.task)))
		}
		switch {
		case t.done || !t.over.IsZero():
			progress.Ended++
		case t.record.state == "PENDING" || t.record.state == "":
			progress.Pending++
			if t.record.reason != "None" {
				progress.Reason = cmp.Or(progress.Reason, t.record.reason)
			}
		default:
			progress.Running++
		}
	}
	if !slices.ContainsFunc(w.tasks, func(t *watched) bool { return !t.done }) {
		return true
	}
	if w.outage != nil {
		progress.Outage = w.outage.Error()
	}
	if progress != w.progress {
		w.progress = progress
		w.Changed(progress)
	}
	return false
}

func (w *watch) isDone(t *watched) bool {
	switch {
	case t.JobID == "" || t.hasEveryResult():
		return true
	case w.outage != nil:
		return errors.Is(w.outage, exec.ErrNotFound) || time.Since(w.answered) > w.timing.outage
	case t.over.IsZero():
		return false
	case t.record.promisesResult() && (t.attempts == nil || t.last().result == nil && t.last().damage == nil):
		return time.Since(t.over) > w.timing.lateResult
	}
	return time.Since(t.over) > w.timing.settle
}

func (t *watched) last() *attempt { return t.attempts[len(t.attempts)-1] }

// hasEveryResult reports whether the task ran to its end, with no other attempt under way or to come.
func (t *watched) hasEveryResult() bool {
	return t.attempts != nil && t.last().isComplete() && t.last().restarts >= t.record.restarts &&
		!slices.ContainsFunc(t.attempts, func(a *attempt) bool { return a.result == nil })
}
