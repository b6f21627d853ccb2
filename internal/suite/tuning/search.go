package tuning

import (
	"cmp"
	"context"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/tune"
	"github.com/gpujob/gpujob/result"
)

// firstGlance needs no warm-up, as the launch that was checked has just run.
var firstGlance = bench.Glance{Fewest: 5, Most: 20, Time: 5 * time.Millisecond}

const (
	hopeless     = 2    // times the fastest so far
	largestBatch = 1024 // bounds the plans in memory
	finalPlays   = 30   // about how many the finals take, for which a budget keeps time
	finalsShare  = 0.1  // of the progress

	// A search that has found nothing to play, or met only errors, gives up after so many candidates.
	mostRefused = 20_000
	mostErrors  = 50
)

// search is the tuning of one space.
type search struct {
	*Tuner
	jobs            *suite.Suite
	entry           suite.Entry
	space           *loader.Space
	before, weight  float64 // its part of the run's progress
	began, deadline time.Time

	proposer *tune.Search
	tried    []*candidate
	waiting  int    // proposed, and never played
	refusal  string // why a candidate that was not admitted is not for this device
	best     float64
	playing  time.Duration // the steps of those that were tried
	winner   *candidate
}

func (s *search) run(ctx context.Context) error {
	s.proposer = tune.NewSearch(s.space.Extents(), s.Seed)
	for s.proposer.Left() > 0 && !s.isSpent() && !s.isFruitless() && ctx.Err() == nil {
		if err := s.tryBatch(ctx); err != nil {
			return err
		}
	}
	return s.playFinals(ctx)
}

// isSpent reports whether the rest of the budget belongs to the finals. Whatever the time, something is tried.
func (s *search) isSpent() bool {
	if s.Candidates > 0 && len(s.tried) >= s.Candidates {
		return true
	}
	if s.deadline.IsZero() || len(s.tried) == 0 {
		return false
	}
	finals := min(finalPlays*(s.playing/time.Duration(len(s.tried))+2*finalGlance.Time), s.deadline.Sub(s.began)/4)
	return time.Until(s.deadline) < finals
}

func (s *search) isFruitless() bool {
	if len(s.tried) == 0 {
		return s.space.Size()-s.proposer.Left() >= mostRefused
	}
	return len(s.tried) >= mostErrors && !slices.ContainsFunc(s.tried, func(c *candidate) bool { return c.result.Status != result.Error })
}

// propose makes the next batch. A small one learns more from each candidate, and a large one keeps the cores compiling.
func (s *search) propose() (batch []*candidate) {
	admit := func(number int) bool {
		job, _ := s.space.Candidate(number)
		task := runner.Prepare(job, s.Info)
		if task.Err == nil && task.Plan.Skip != "" {
			s.refusal = task.Plan.Skip
			return false
		}
		batch = append(batch, newCandidate(number, task))
		return true
	}
	if !s.hasBudget() || s.Time == 0 && s.Candidates >= s.space.Size() {
		s.proposer.Draw(largestBatch, admit)
		return batch
	}
	count := max(s.AtOnce, 4) * (1 + len(s.tried)/(16*max(s.AtOnce, 4)))
	if s.Candidates > 0 {
		count = min(count, s.Candidates-len(s.tried), max(s.Candidates/8, 4))
	}
	s.proposer.Propose(min(count, largestBatch), admit)
	return batch
}

func (s *search) tryBatch(ctx context.Context) error {
	batch, glance := s.propose(), firstGlance
	glance.Hopeless = hopeless * s.best
	s.waiting += len(batch)
	return s.play(ctx, batch, Batch{Glance: glance}, func(c *candidate, job *result.Job) bool {
		s.waiting--
		s.tried = append(s.tried, c)
		c.trial, c.result = len(s.tried), *job
		for _, step := range job.Steps {
			s.playing += time.Duration(step.Seconds * float64(time.Second))
		}
		if c.first = timeOf(job, bench.LowerQuartile); c.first > 0 {
			s.best = min(cmp.Or(s.best, c.first), c.first)
		}
		s.proposer.Observe(c.number, c.first)
		s.Notify(Progress{Job: job, Share: s.share(), Best: s.best})
		return !s.isSpent() && !s.isFruitless()
	})
}

func (s *search) share() float64 {
	done := float64(len(s.tried)) / float64(len(s.tried)+s.waiting+s.proposer.Left())
	if s.Candidates > 0 {
		done = max(done, float64(len(s.tried))/float64(s.Candidates))
	}
	done *= 1 - finalsShare
	if !s.deadline.IsZero() {
		done = max(done, float64(time.Since(s.began))/float64(max(s.deadline.Sub(s.began), 1)))
	}
	return s.before + s.weight*min(done, 1)
}

// play gives each result to ended, but for one that an interruption cut short.
func (s *search) play(ctx context.Context, candidates []*candidate, batch Batch, ended func(*candidate, *result.Job) bool) error {
	if len(candidates) == 0 {
		return nil
	}
	batch.Jobs = &suite.Suite{Set: s.jobs.Set}
	byOrder := map[int]*candidate{}
	for _, c := range candidates {
		batch.Jobs.Entries = append(batch.Jobs.Entries, suite.Entry{Job: c.job, Order: c.number, SharesFile: true})
		byOrder[c.number] = c
	}
	batch.Ended = func(job *result.Job) bool {
		if job.ExitStatus == result.ExitInterrupted {
			return false
		}
		if picks := s.space.Picks(job.Order); job.Command != "" && picks != nil {
			job.Command += " " + shellescape.QuoteCommand(picks)
		}
		dropIfUnfit(job)
		return ended(byOrder[job.Order], job)
	}
	return s.Play(ctx, batch)
}
