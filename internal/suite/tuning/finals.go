package tuning

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/tune"
	"github.com/gpujob/gpujob/result"
)

var finalGlance = bench.Glance{WarmUp: 2, Fewest: 10, Most: 100, Time: 15 * time.Millisecond}

// mostRaces bounds the finals on a machine that keeps getting slower.
const mostRaces = 3

// playFinals finds the winner. If it turns out slower than candidates that did not race, its first timing was luck, and
// it must race those too.
func (s *search) playFinals(ctx context.Context) error {
	for races := 0; ctx.Err() == nil && (s.winner == nil || races < mostRaces && !s.isLate()); races++ {
		first := map[int]float64{}
		for _, c := range s.tried {
			if c.isTimed() && (s.winner == nil || c.rounds == 0 && c.seconds()*(1+tune.CloseEnough) < s.winner.seconds()) {
				first[c.number] = c.first
			}
		}
		if len(first) == 0 {
			break
		}
		race := tune.NewRace(first)
		if s.winner != nil {
			race.Enter(s.winner.number, s.winner.seconds())
		}
		if err := s.race(ctx, race); err != nil {
			return err
		}
	}
	if s.winner == nil || !s.winner.hasLimits || ctx.Err() != nil {
		return nil
	}
	return s.judgeWinner(ctx)
}

func (s *search) isLate() bool { return !s.deadline.IsZero() && time.Now().After(s.deadline) }

func (s *search) among(numbers []int) (candidates []*candidate) {
	for _, number := range numbers {
		candidates = append(candidates, s.tried[slices.IndexFunc(s.tried, func(c *candidate) bool { return c.number == number })])
	}
	return candidates
}

// race leaves no winner if every finalist goes wrong.
func (s *search) race(ctx context.Context, race *tune.Race) error {
	for _, c := range s.among(race.Left()) {
		c.rounds = 0
	}
	s.winner = nil
	for order := race.Next(); len(order) > 0; order = race.Next() {
		times := map[int]float64{}
		err := s.play(ctx, s.among(order), Batch{Glance: finalGlance, Again: true}, func(c *candidate, job *result.Job) bool {
			times[c.number] = timeOf(job, median)
			c.addRound(job)
			s.Notify(Progress{Share: s.share(), Best: s.best})
			return true
		})
		if err != nil || ctx.Err() != nil {
			return err
		}
		if race.Record(times); s.isLate() {
			break
		}
	}
	if left := s.among(race.Left()); len(left) > 0 {
		s.winner = slices.MinFunc(left, func(a, b *candidate) int { return cmp.Compare(a.seconds(), b.seconds()) })
	}
	return nil
}

// judgeWinner holds the winner to the limits of its bench, which the slower candidates need not meet.
func (s *search) judgeWinner(ctx context.Context) error {
	return s.play(ctx, []*candidate{s.winner}, Batch{Again: true}, func(c *candidate, job *result.Job) bool {
		if job.Status != result.Passed {
			c.result, s.winner = *job, nil
		}
		return true
	})
}
