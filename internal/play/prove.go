package play

import (
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// prover is the state of --prove, which plays each checked launch as if its kernel did nothing.
type prover struct {
	dryRun bool  // the code under test is being left out
	loop   *Step // the outermost checked loop being played, which counts as one launch
}

// proof is what the dry runs of a step have shown. In a loop, one pass in which its checks can fail is enough.
type proof struct{ tried, canFail bool }

func (r *run) prove(s *Step) error {
	if r.prover.dryRun || r.prover.loop != nil && r.prover.loop.depth < s.depth {
		return nil
	}
	r.prover.loop = nil
	isCheckedLoop := s.For != nil && (s.Verify != nil || s.For.Until != nil) && s.effects.Launches
	if isCheckedLoop {
		r.prover.loop = s
	}
	switch {
	case s.proof.canFail:
		return nil
	case isCheckedLoop:
		return r.withCheckpoint(func(c *checkpoint) error {
			if err := r.playWithoutKernels(s); err != nil {
				return err
			}
			return r.restore(c)
		})
	case s.For == nil && s.effects.Launches && s.Verify != nil:
		return r.playWithoutKernels(s)
	}
	return nil
}

func (r *run) playWithoutKernels(s *Step) error {
	starting, checked := s.checkInputs, r.end.Checked
	r.prover.dryRun = true
	err := r.actAndCheck(s)
	r.prover.dryRun = false
	if err != nil && diag.ClassOf(err) == diag.Machine {
		return err
	}
	// Any other error, such as an index read from poison, would not have passed either.
	s.proof = proof{tried: true, canFail: err != nil || s.report.Status == result.Failed || checksNothing(s.report.Checks)}
	s.report, s.checkInputs, r.end.Checked = result.Step{Status: result.Passed}, starting, checked
	r.board.enter(s.depth, s.index)
	return nil
}

// checksNothing reports whether every check is of an empty array, which no kernel could get wrong.
func checksNothing(checks []result.Check) bool {
	for _, c := range checks {
		if c.Checked > 0 {
			return false
		}
	}
	return len(checks) > 0
}

// concludeProof fails the report for each step, s or one inside it, whose checks would pass without the kernel.
func (r *run) concludeProof(s *Step, report *result.Step) {
	if s.proof.tried && !s.proof.canFail {
		record(report, diag.Place(diag.New(diag.UnderTest, "--prove: the checks of %q would pass if the kernel did nothing", s.Name).
			WithHint("start from contents that differ from the expected ones, or leave an output without init"), s.Pos))
	}
	for _, inner := range s.inner {
		r.concludeProof(inner, report)
	}
}
