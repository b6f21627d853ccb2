// Package tuning finds the fastest candidates of a suite's jobs. Package tune says which to play next; here they become
// batches of ordinary jobs, and their results become a ranking.
package tuning

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/result"
)

// Batch is jobs to play and to time.
type Batch struct {
	Jobs   *suite.Suite
	Glance bench.Glance // if it is not set, they are timed as `gpujob bench` does
	Again  bool         // they have passed before, under every check that the user asked for
	// Ended is given each job as it ends. Once it returns false, no other begins.
	Ended func(*result.Job) bool
}

// Progress is the state of the whole run.
type Progress struct {
	Job   *result.Job // a candidate that has just been tried for the first time, or a job that has none to try; nil during the finals
	Share float64     // of the work, from 0 to 1
	Best  float64     // the shortest time so far in the present search, in seconds; 0 for none
}

// Tuner tunes on one device.
type Tuner struct {
	Info   device.Info
	Device result.Device
	Play   func(context.Context, Batch) error // an error ends the run
	Notify func(Progress)
	Seed   uint64
	AtOnce int // how many modules the machine compiles at a time

	// The budget. With neither limit, every candidate is tried.
	Time       time.Duration // for the whole run
	Candidates int           // for each search
}

// Run tunes each job of a suite that was loaded unexpanded, and puts the jobs, the tunings and any problems into the report.
func (t *Tuner) Run(ctx context.Context, jobs *suite.Suite, r *result.Report) {
	end := time.Now().Add(t.Time)
	var searches []*search
	var untunable diag.List
	for _, entry := range jobs.Entries {
		s := &search{Tuner: t, jobs: jobs, entry: entry, space: entry.Space}
		if job, why := s.obstacle(); job != nil {
			untunable.Add(why)
			t.Notify(Progress{Job: job})
			r.Jobs = append(r.Jobs, *job)
		} else {
			searches = append(searches, s)
		}
	}
	if len(untunable) == len(jobs.Entries) {
		r.Problems = append(r.Problems, diag.Problems(untunable.Err())...)
	}
	for n, s := range searches {
		s.before, s.weight, s.began = float64(n)/float64(len(searches)), 1/float64(len(searches)), time.Now()
		if t.Time > 0 {
			s.deadline = s.began.Add(time.Until(end) / time.Duration(len(searches)-n))
		}
		err := s.run(ctx)
		s.report(r, err != nil || ctx.Err() != nil)
		if r.Problems = append(r.Problems, diag.Problems(err)...); err != nil || ctx.Err() != nil {
			break
		}
	}
	for n := range r.Jobs {
		r.Jobs[n].Order = n
	}
}

func (t *Tuner) hasBudget() bool { return t.Time > 0 || t.Candidates > 0 }

// obstacle returns the result of a job that cannot be searched. The error is for one that is sound, but not made for tuning.
func (s *search) obstacle() (*result.Job, error) {
	task := runner.Task{Job: s.entry.Job, Err: s.entry.Err}
	var why *diag.Error
	switch {
	case task.Err != nil:
	case s.space == nil:
		task.Err = diag.At(s.entry.Pos, "the job was not loaded for tuning")
	case len(s.space.Extents()) == 0:
		why = diag.At(s.entry.Pos, "there is nothing to tune: the job has no `matrix`").
			WithHint("list the values to try, as in matrix: {BLOCK: [64, 128, 256]}")
	case s.timesNothing():
		why = diag.At(s.entry.Pos, "there is nothing to tune: no step has `bench`").WithHint("add `bench: true` to the launch whose time counts")
	case s.space.IsLarge() && !s.hasBudget():
		task.Err = diag.At(s.entry.Pos, "%s candidates are too many to go through", humanize.Comma(int64(s.space.Size()))).
			WithHint("--budget 60s searches them for that long")
	default:
		return nil, nil
	}
	if why == nil {
		return new(task.Unplayed(s.Device, "")), nil
	}
	return new(task.Unplayed(s.Device, why.Message)), s.entry.Quote(why)
}

// timesNothing judges by the first candidate that can be planned, among the first few.
func (s *search) timesNothing() bool {
	for n := range min(s.space.Size(), 100) {
		job, _ := s.space.Candidate(n)
		if task := runner.Prepare(job, s.Info); task.Err == nil && task.Plan.Skip == "" {
			return !hasStep(task, func(step *plan.Step) bool { return step.Bench != nil })
		}
	}
	return false
}
