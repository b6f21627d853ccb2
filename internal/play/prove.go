package play

import (
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// prover is the state of --prove, which plays each checked launch as if its kernel did nothing.
type prover struct {
	dryRun bool  // the code under test is being left out
	loop   *Step // the outermost checked loop being played, which counts as one launch

	leftOutLaunch, leftOutWork, metEmptyRegion bool // since the dry run began
}

// proof is what the dry runs of a step have shown. In a loop, one pass in which its checks can fail is enough.
type proof struct{ tried, canFail bool }

// isCovered reports whether a step is part of a dry run, or inside a loop that is proved as a whole.
func (p *prover) isCovered(s *Step) bool { return p.dryRun || p.loop != nil && s.isInside(p.loop) }

func (s *Step) isInside(loop *Step) bool {
	return slices.ContainsFunc(loop.inner, func(inner *Step) bool { return inner == s || s.isInside(inner) })
}

// groupForProof finds the launches whose checks come in later steps. The first such launch since a check gets the group: the
// steps from itself to the last check before the next launch.
func groupForProof(steps []*Step) {
	var first *Step
	for _, s := range steps {
		switch checked := first != nil && first.group != nil; {
		case s.effects.Launches && s.checksAnything(): // it has a proof of its own
			first = nil
		case s.effects.Launches && (first == nil || checked):
			first = s
		case s.checksAnything() && first != nil:
			first.group = steps[first.index : s.index+1]
		}
	}
}

// proveGroup plays a group with all of its launches left out. The proof belongs to its last step.
func (r *run) proveGroup(first *Step) error {
	last := first.group[len(first.group)-1]
	if r.prover.isCovered(first) || last.proof.canFail {
		return nil
	}
	play := func() error {
		var checks []result.Check
		failed := false
		err := r.dryRun(first, func() (err error) {
			for _, s := range first.group {
				err = r.play(s)
				checks, failed = append(checks, s.report.Checks...), err != nil || s.report.Status == result.Failed
				if failed {
					break
				}
			}
			return err
		})
		if r.prover.leftOutLaunch && (failed || last.report.Status != result.Skipped) {
			last.proof = proof{tried: true, canFail: failed || checksNothing(checks)}
		}
		return err
	}
	if !slices.ContainsFunc(first.group, func(s *Step) bool { return s.effects.Writes != nil || s.effects.Swaps != nil }) {
		return play()
	}
	return r.undoing(play)
}

// undoing puts the arrays back as they were once play has ended.
func (r *run) undoing(play func() error) error {
	return r.withCheckpoint(func(c *checkpoint) error {
		if err := play(); err != nil {
			return err
		}
		return r.restore(c)
	})
}

// dryRun leaves out the code under test while play runs. It returns only the machine's errors: any other, such as an index
// read from poison, would not have passed either.
func (r *run) dryRun(s *Step, play func() error) error {
	checked, checkedSomething := r.end.Checked, r.checkedSomething
	r.prover = prover{dryRun: true, loop: r.prover.loop}
	err := play()
	r.prover.dryRun, r.end.Checked, r.checkedSomething = false, checked, checkedSomething
	r.board.enter(s.depth, s.index)
	if err != nil && diag.ClassOf(err) == diag.Machine {
		return err
	}
	return nil
}

func (r *run) prove(s *Step) error {
	if r.prover.isCovered(s) {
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
		return r.undoing(func() error { return r.playWithoutKernels(s) })
	case s.For == nil && s.effects.Launches && s.Verify != nil:
		return r.playWithoutKernels(s)
	}
	return nil
}

func (r *run) playWithoutKernels(s *Step) error {
	return r.dryRun(s, func() error {
		err := r.actAndCheck(s)
		if r.prover.leftOutWork || !r.prover.metEmptyRegion {
			s.proof = proof{tried: true, canFail: err != nil || s.report.Status == result.Failed || checksNothing(s.report.Checks)}
		}
		s.report = result.Step{Status: result.Passed}
		return err
	})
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
		doer := "kernel"
		if s.effects.Launches && !s.effects.RunsCode {
			doer = "runtime"
		}
		record(report, diag.Place(diag.New(diag.UnderTest, "--prove: the checks of %q would pass if the %s did nothing", s.Name, doer).
			WithHint("start from contents that differ from the expected ones, or leave an output without init"), s.Pos))
	}
	for _, inner := range s.inner {
		r.concludeProof(inner, report)
	}
}
