package tuning

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/result"
)

// report adds the candidates' jobs in the order of the matrix, and their ranking. cutShort says that the run ended first.
func (s *search) report(r *result.Report, cutShort bool) {
	if len(s.tried) == 0 {
		why := s.refusal
		if cutShort {
			why = "not run: the run was cut short"
		} else if left := s.proposer.Left(); left > 0 {
			why = fmt.Sprintf("none of %s candidates drawn at random could be played; of the last: %s", humanize.Comma(int64(s.space.Size()-left)), why)
		}
		job := runner.Task{Job: s.entry.Job}.Unplayed(s.Device, why)
		s.Notify(Progress{Job: &job, Share: s.before + s.weight})
		r.Jobs = append(r.Jobs, job)
		return
	}
	if w := s.winner; w != nil && !w.isChecked {
		doubt := diag.At(s.entry.Pos, "nothing checks what the winner computes").WithCode(result.CodeNothingChecked).
			WithHint("add `verify`, or a candidate may win by leaving work out")
		w.result.Warnings = append(w.result.Warnings, diag.Warnings(diag.List{doubt})...)
	}
	slices.SortFunc(s.tried, func(a, b *candidate) int { return cmp.Compare(a.number, b.number) })
	for _, c := range s.tried {
		r.Jobs = append(r.Jobs, c.result)
	}
	tuning := result.Tuning{
		Name: s.entry.Name, Family: s.entry.Family, File: s.entry.Pos.File, Device: s.Device, Tuned: s.space.Names(), Fixed: s.space.Fixed(),
		Size: s.space.Size(), Tried: len(s.tried), Complete: s.proposer.Left()+s.waiting == 0, Seconds: time.Since(s.began).Seconds(),
	}
	for _, c := range s.tried {
		tuning.Candidates = append(tuning.Candidates, s.describe(c))
	}
	if s.winner != nil {
		tuning.Winner = s.winner.result.Name
	} else if !cutShort {
		r.Problems = append(r.Problems, diag.Problems(s.whyNoWinner())...)
	}
	// Only the finalists were timed side by side, so they stand before the others.
	class := func(c result.Candidate) int {
		return slices.Index([]bool{c.Name == tuning.Winner, c.MedianSeconds > 0 && c.Rounds > 0, c.MedianSeconds > 0, true}, true)
	}
	slices.SortStableFunc(tuning.Candidates, func(a, b result.Candidate) int {
		return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(a.MedianSeconds, b.MedianSeconds))
	})
	r.Tunings = append(r.Tunings, tuning)
}

// whyNoWinner is nil if a candidate's own result fails the run.
func (s *search) whyNoWinner() error {
	switch {
	case slices.ContainsFunc(s.tried, func(c *candidate) bool { return c.result.ExitStatus != result.ExitPassed }):
		return nil
	case slices.ContainsFunc(s.tried, func(c *candidate) bool { return c.result.Status != result.Skipped }):
		return s.entry.Quote(diag.At(s.entry.Pos, "%s has no winner: no candidate that passed was timed", s.entry.Name))
	}
	return s.entry.Quote(diag.Place(diag.New(diag.Machine, "%s has no winner: every candidate that was tried was dropped", s.entry.Name), s.entry.Pos))
}

func (s *search) describe(c *candidate) result.Candidate {
	described := result.Candidate{
		Name: c.result.Name, Params: s.space.Settings(c.number), Trial: c.trial, Status: c.result.Status, Message: c.result.Message,
		MedianSeconds: c.seconds(), Rounds: c.rounds,
	}
	for _, b := range counted(&c.result) {
		share := b.MedianSeconds / described.MedianSeconds
		described.Bandwidth += share * b.Bandwidth
		described.Flops += share * b.Flops
		described.Samples = min(cmp.Or(described.Samples, len(b.Samples)), len(b.Samples))
	}
	return described
}
