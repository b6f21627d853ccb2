package play

import (
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// step is a step of the plan, with what is kept from one pass of a loop to the next.
type step struct {
	*plan.Step
	depth, index int
	inner        []*step
	report       result.Step

	compiled
	actionInputs, checkInputs fill.Inputs
	launching                 device.Launch
	kernel                    *kernel
	timed                     bool // bench has timed it
	proof                     proof
}

// compiled is a step's formulas for one layout. All but the condition wait until the condition has held.
type compiled struct {
	layout    int
	scope     *formula.Scope
	condition *bind.Numbers
	hasBody   bool

	values      []values
	launch      *bind.Launch
	signature   *device.Signature
	module      *module
	call        *bind.Call
	bounds      *bind.Numbers
	checks      []*check
	checksWait  bool // for the shapes that the action leaves
	actionReads []formula.Read
	checkReads  []formula.Read
}

func newSteps(written []*plan.Step, depth int) []*step {
	steps := make([]*step, len(written))
	for n, w := range written {
		steps[n] = &step{Step: w, depth: depth, index: n}
		if w.For != nil {
			steps[n].inner = newSteps(w.For.Steps, depth+1)
		}
	}
	return steps
}

func (s *step) hasAction() bool {
	return s.runsCode() || s.Write != nil || s.Exec != nil || s.Unload != nil || s.Swap != nil || s.Save != nil
}

func (s *step) runsCode() bool { return s.Launch != nil || s.Call != nil || s.For != nil }

// willChange reports whether the step's action may change the memory that an array has now.
func (s *step) willChange(a *array) bool {
	switch {
	case s.Exec != nil:
		return slices.ContainsFunc(s.Exec.Out, func(name plan.Name) bool { return name.Text == a.Name })
	case s.Unload != nil:
		return a.Module == s.Unload.Text
	}
	return s.runsCode() || slices.ContainsFunc(s.Write, func(w plan.Write) bool { return w.Array.Text == a.Name })
}

// Unplayed is the report of a step that was skipped.
func Unplayed(s *plan.Step, why string) *result.Step {
	return &result.Step{Name: s.Name, Line: s.Pos.Line, Status: result.Skipped, Message: why}
}

// record adds problems to a step's report.
func record(report *result.Step, err error) {
	problems := diag.Problems(err)
	report.Problems = append(report.Problems, problems...)
	if diag.ClassOf(err) == diag.UnderTest {
		fail(report, problems[0].Message)
	} else if report.Status != result.Failed {
		report.Status, report.Message = result.Error, problems[0].Message
	}
}

func fail(report *result.Step, why string) {
	if report.Status != result.Failed {
		report.Status, report.Message = result.Failed, why
	}
}

func note(report *result.Step, text string) {
	if !slices.Contains(report.Notes, text) {
		report.Notes = append(report.Notes, text)
	}
}

// playReported plays a top-level step to its end. An error ends the job, and is in the report too.
func (r *run) playReported(s *step) (*result.Step, error) {
	began, epoch := time.Now(), r.epoch
	r.batch = batch{size: 1}
	err := r.play(s)
	if err == nil {
		err = r.settle()
	}
	report := &s.report
	report.Name, report.Line = s.Name, s.Pos.Line
	if s.Launch != nil {
		report.Launch = s.describeLaunch()
	}
	if err == nil && r.epoch != epoch {
		r.begin(Checking)
		err = r.checkGuards(s, report)
	}
	if err == nil {
		r.concludeProof(s, report)
	}
	r.board.Blame(r.job, report, err)
	r.failed = r.failed || report.Status == result.Failed
	report.Seconds = time.Since(began).Seconds()
	return report, err
}

// play plays a step, and leaves the verdict in its report. An error ends the job.
func (r *run) play(s *step) error {
	s.report, s.kernel = result.Step{Status: result.Passed}, nil
	r.board.enter(s.depth, s.index)
	r.begin(Filling)
	if s.scope == nil || s.layout != r.layout {
		scope := r.scope
		s.compiled = compiled{layout: r.layout, scope: &scope}
		s.actionInputs.Address = r.address
		s.checkInputs.Address = r.address
	}
	if s.If != nil {
		if holds, err := r.test(&s.condition, s.If, s.scope); err != nil || !holds {
			s.report.Status, s.report.Message = result.Skipped, "if: "+s.If.Text+" is false"
			return err
		}
	}
	if !s.hasBody {
		if err := r.compile(s); err != nil {
			return err
		}
	}
	if s.Verify == nil && s.Bench == nil && !r.options.Prove {
		return r.act(s)
	}
	return r.actAndJudge(s)
}

// test evaluates a condition on the arrays as they are now, compiling it first if need be.
func (r *run) test(condition **bind.Numbers, written *plan.Formula, scope *formula.Scope) (bool, error) {
	if *condition == nil {
		compiled, err := bind.CompileNumbers(scope, "the condition", written)
		if err != nil {
			return false, err
		}
		*condition = compiled
	}
	in, err := r.inputs((*condition).Reads)
	if err != nil {
		return false, err
	}
	value, err := (*condition).Value(0, in)
	return err == nil && value.IsTrue(), err
}

func (r *run) compile(s *step) (err error) {
	switch {
	case s.Write != nil:
		s.values = make([]values, len(s.Write))
		for n, write := range s.Write {
			if s.values[n], err = r.compileValues(write.Array.Text, write.Values, *s.scope); err != nil {
				return err
			}
			s.actionReads = append(s.actionReads, s.values[n].Reads()...)
		}
	case s.Launch != nil:
		s.module = r.modules[s.Launch.Module]
		image, _ := s.module.image() // steps are played only once every build has succeeded
		s.signature = image.Kernels[s.Launch.Kernel.Text]
		if s.launch, err = bind.CompileLaunch(s.Launch, s.signature, &r.info, s.scope); err != nil {
			return err
		}
		s.actionReads = s.launch.Reads
	case s.Call != nil:
		s.module = r.modules[s.Call.Module]
		if s.call, err = bind.CompileCall(s.Call, s.scope); err != nil {
			return err
		}
		s.actionReads = s.call.Reads
	case s.For != nil:
		if s.bounds, err = bind.CompileNumbers(s.scope, "a bound of the range", s.For.Bounds...); err != nil {
			return err
		}
		s.actionReads = s.bounds.Reads
	}
	s.hasBody = true
	return s.prepareChecks(r.job)
}

func (r *run) actAndJudge(s *step) error {
	if err := r.keepStartingContents(s); err != nil {
		return err
	}
	if r.options.Prove {
		if err := r.rehearse(s); err != nil {
			return err
		}
	}
	if s.Bench != nil && r.options.Bench && !s.timed && !r.prover.rehearsing {
		return r.playTimed(s)
	}
	return r.actAndCheck(s)
}

func (r *run) actAndCheck(s *step) error {
	if err := r.act(s); err != nil {
		return err
	}
	if s.For != nil && s.report.Status == result.Failed {
		return nil
	}
	return r.runChecks(s)
}

func (r *run) act(s *step) error {
	var willChange func(*array) bool
	if s.Write != nil { // other actions evaluate their formulas before they change anything
		willChange = s.willChange
	}
	if err := r.refresh(&s.actionInputs, s.actionReads, willChange); err != nil {
		return err
	}
	switch {
	case s.Launch != nil:
		return r.playLaunch(s)
	case s.Swap != nil:
		r.playSwap(s)
	case s.Write != nil:
		return r.playWrite(s)
	case s.For != nil:
		return r.playLoop(s)
	case s.Call != nil:
		return r.playCall(s)
	case s.Unload != nil:
		return r.playUnload(s)
	case s.Exec != nil:
		return r.playExec(s)
	case s.Save != nil:
		return r.playSave(s)
	}
	return nil
}
