package play

import (
	"fmt"
	"path/filepath"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// check is one of a step's rules.
type check struct {
	*verify.Check
	rule     *plan.Rule
	evidence *verify.Evidence
	worst    *result.Check
	before   *contents.Array // the checked array when the step began, if that was cheap to keep
}

// prepareChecks compiles the step's rules, if the shapes that its action leaves can be known beforehand. Otherwise any
// array may turn out to be read.
func (s *Step) prepareChecks(job *plan.Job) error {
	after, reshaped := bind.Swapped(s.scope.Arrays, s.effects.Swaps...)
	s.checksWait = s.For != nil && s.Verify != nil && reshaped
	if !s.checksWait {
		return s.compileChecks(after)
	}
	for _, array := range job.Arrays {
		s.checkReads = append(s.checkReads, formula.Read{Array: array.Name})
	}
	return nil
}

// compileChecks compiles the step's rules for arrays that have these shapes after its action.
func (s *Step) compileChecks(after map[string]formula.ArrayType) error {
	s.checks = nil
	for n, rule := range s.Verify {
		scope, over := *s.scope, after[rule.Array.Text]
		scope.Over = &over
		compiled, err := verify.Compile(rule, &scope, s.hasAction())
		if err != nil {
			return err
		}
		s.checks = append(s.checks, &check{Check: compiled, rule: rule, evidence: &s.evidence[n], worst: &s.worst[n]})
		if !s.checksWait {
			s.checkReads = append(s.checkReads, compiled.Reads()...)
		}
	}
	return nil
}

// keepStartingContents saves from the action what the step's checks will read.
func (r *run) keepStartingContents(s *Step) (err error) {
	if err := r.refresh(&s.checkInputs, s.checkReads, s.willChange); err != nil {
		return err
	}
	s.checkOutputs = s.checkOutputs[:0]
	for name := range s.checkInputs.Arrays {
		if a := r.arrays[name]; a.storage != nil && a.poisoned {
			s.checkOutputs = append(s.checkOutputs, name)
		}
	}
	for _, c := range s.checks {
		a := r.arrays[c.rule.Array.Text]
		c.before = nil
		isCheap := r.isCached(a) || s.depth == 0 && a.storage != nil && a.bytes() <= smallArray
		if r.options.Dump != "" || s.runsCode() && isCheap {
			if c.before, err = r.snapshot(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) runChecks(s *Step) error {
	if s.checksWait {
		if err := s.compileChecks(r.scope.Arrays); err != nil {
			return err
		}
	}
	for _, c := range s.checks {
		if err := r.runCheck(s, c); err != nil {
			return diag.Place(err, c.rule.Array.Pos)
		}
	}
	if s.Verify == nil || r.prover.dryRun {
		return nil
	}
	defer func() { r.uncheckedLaunch = false }()
	return r.warnOfChangedInputs(s)
}

// releaseInputs lets go of what may be large, once a top-level step has ended.
func (s *Step) releaseInputs() {
	s.checkInputs.Arrays, s.actionInputs.Arrays = nil, nil
	for _, c := range s.checks {
		c.before = nil
	}
	for _, inner := range s.inner {
		inner.releaseInputs()
	}
}

func (r *run) runCheck(s *Step, c *check) error {
	a := r.arrays[c.rule.Array.Text]
	actual, err := r.actual(a)
	if err != nil {
		return err
	}
	r.begin(Checking)
	in := &verify.Inputs{Inputs: s.checkInputs, Before: c.before, WarpSize: s.on.info.WarpSize, Initialised: !a.poisoned}
	in.Actual, in.Outputs, in.Memo = actual, s.checkOutputs, r.memo
	if !r.prover.dryRun {
		in.Evidence, a.given = c.evidence, nil
	}
	if launch := s.describeLaunch(); launch != nil {
		block, grid := launch.Block, launch.Grid
		in.BlockThreads = device.Volume(block)
		in.GridThreads = in.BlockThreads * device.Volume(grid)
		in.MayFuse, in.MarksLocals = !s.module(launch.Module).NoFMA, s.on.info.Kind == device.CPU
	}
	verdict, err := r.judge(c, in)
	if err != nil {
		return err
	}
	r.end.Checked, r.checkedSomething = true, r.checkedSomething || a.bytes() > 0
	s.report.Checks = append(s.report.Checks, verdict)
	if s.depth > 0 {
		r.keepWorst(c.worst, verdict)
	}
	if verdict.Status != result.Failed {
		return nil
	}
	fail(&s.report, verdict.Array+": "+verdict.Summary)
	if r.options.Dump == "" || r.prover.dryRun {
		return nil
	}
	return r.dump(s, c, in)
}

// actual returns what the device holds. It never trusts what the host believes that it wrote.
func (r *run) actual(a *array) (*contents.Array, error) {
	onDevice, err := r.onDevice(a)
	if err != nil || onDevice.Bytes() > smallArray {
		return onDevice, err
	}
	return r.remember(a, onDevice)
}

// refuseUnwritten fails a loop whose `until` holds only because what it reads was never written: poison is a NaN, and
// `!(residual > 1e-6)` is true of one.
func (r *run) refuseUnwritten(s *Step, until *bind.Numbers) error {
	for _, read := range until.Reads {
		array, err := r.current(r.arrays[read.Array])
		if err != nil {
			return err
		}
		unwritten, err := verify.Unwritten(array)
		if err != nil {
			return err
		}
		if unwritten > 0 && unwritten == array.Shape.Count() {
			record(&s.report, diag.Place(diag.New(diag.UnderTest, "until holds, but %s was never written", read.Array), read.Pos))
		}
	}
	return nil
}

// dump saves the arrays of a failed check.
func (r *run) dump(s *Step, c *check, in *verify.Inputs) error {
	name := c.rule.Array.Text
	arrays := map[string]*contents.Array{name + ".actual": in.Actual, name + ".start": c.before}
	for read, array := range in.Arrays {
		arrays[read+".start"] = array
	}
	var err error
	if arrays[name+".expected"], err = c.Expected(in); err != nil {
		return err
	}
	folder := filepath.Join(r.options.Dump, fmt.Sprintf("step%d", r.board.get(wordLevels)+1))
	for file, array := range arrays {
		if array == nil {
			continue
		}
		if err := arrayfile.Save(filepath.Join(folder, file+".npy"), array); err != nil {
			return err
		}
	}
	note(&s.report, "its arrays are saved in "+folder)
	return nil
}
