package play

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// mostLoopNotes keeps the report of a long loop short.
const mostLoopNotes = 10

func (r *run) compileLoop(s *Step) (Compiled, error) {
	bounds, err := bind.CompileNumbers(s.scope, "a bound of the range", s.For.Bounds...)
	return Compiled{Reads: bounds.Reads, Run: func() error { return r.playLoop(s, bounds) }}, err
}

func (r *run) playLoop(s *Step, bounds *bind.Numbers) error {
	passes, err := s.passes(bounds)
	if err != nil {
		return err
	}
	outerDeadline, outerVariables := r.loopDeadline, r.scope.Variables
	began := time.Now()
	deadline := began.Add(cmp.Or(s.Timeout, DefaultLoopTimeout+s.During()))
	if outerDeadline.IsZero() || deadline.Before(outerDeadline) {
		r.loopDeadline = deadline
	}
	r.scope.Variables = append(slices.Clip(outerVariables), s.For.Variable)
	r.variables = append(r.variables, 0)
	defer func() {
		r.loopDeadline, r.scope.Variables, r.variables = outerDeadline, outerVariables, r.variables[:s.depth]
	}()

	until := untilCondition{layout: r.layout}
	for value := range passes {
		r.variables[s.depth] = value
		r.board.setPass(s.depth, value)
		s.report.Passes++
		if err := r.playPass(s); err != nil || s.report.Status == result.Failed {
			return err
		}
		r.board.enter(s.depth, s.index)
		if r.batch.queued == 0 && time.Now().After(r.loopDeadline) {
			return Looping.TimedOut(0)
		}
		if s.For.Until != nil {
			if done, err := r.isDone(s, &until); err != nil || done {
				return err
			}
		}
		// With no kernel to change anything, further passes would only wait.
		if s.For.During > 0 && (r.prover.dryRun || time.Since(began) >= s.For.During) {
			break
		}
	}
	if s.For.Until != nil {
		record(&s.report, diag.Place(diag.New(diag.UnderTest, "until: %s is still false after %s", s.For.Until.Text,
			english.Plural(int(s.report.Passes), "pass", "passes")), s.For.Until.Pos))
	}
	return nil
}

// passes evaluates the loop's range.
func (s *Step) passes(written *bind.Numbers) (iter.Seq[int64], error) {
	bounds := make([]int64, len(s.For.Bounds))
	for n := range bounds {
		bound, err := written.Whole(n, &s.actionInputs)
		if err != nil {
			return nil, err
		}
		bounds[n] = bound
	}
	if s.For.IsList {
		return slices.Values(bounds), nil
	}
	if len(bounds) == 1 {
		bounds = []int64{0, bounds[0]}
	}
	bounds = append(bounds, 1)
	start, stop, stride := bounds[0], bounds[1], bounds[2]
	if stride == 0 {
		return nil, diag.At(s.For.Bounds[2].Pos, "the range's step is 0")
	}
	return func(yield func(int64) bool) {
		for value := start; stride > 0 && value < stop || stride < 0 && value > stop; value += stride {
			if overflows := (value+stride < value) != (stride < 0); !yield(value) || overflows {
				return
			}
		}
	}, nil
}

// playPass plays the steps inside a loop once. After a failure, the board still shows the step that failed.
func (r *run) playPass(s *Step) error {
	for _, inner := range s.inner {
		err := r.play(inner)
		s.report.Benches = append(s.report.Benches, inner.report.Benches...)
		for _, text := range inner.report.Notes {
			if len(s.report.Notes) < mostLoopNotes {
				note(&s.report, text)
			}
		}
		if err != nil || inner.report.Status == result.Failed {
			s.adoptFailure(inner)
			return err
		}
	}
	return nil
}

func (s *Step) adoptFailure(inner *Step) {
	if inner.report.Status == result.Failed {
		fail(&s.report, inner.report.Message)
	}
	s.report.Checks, s.report.Problems, s.report.Launch = inner.report.Checks, inner.report.Problems, inner.report.Launch
	if inner.For == nil {
		s.report.Launch = inner.describeLaunch()
	}
}

type untilCondition struct {
	compiled *bind.Numbers
	layout   int
}

func (r *run) isDone(s *Step, until *untilCondition) (bool, error) {
	if until.layout != r.layout {
		*until = untilCondition{layout: r.layout}
	}
	s.CountAsCheck()
	scope := r.scope
	done, err := r.test(&until.compiled, s.For.Until, &scope)
	if err != nil || !done {
		return false, err
	}
	return true, r.refuseUnwritten(s, until.compiled)
}
