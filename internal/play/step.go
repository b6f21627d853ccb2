package play

import (
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// Step is a step of the plan as it is played, with what is kept from one pass of a loop to the next.
type Step struct {
	*plan.Step
	run          *run
	on           *target
	effects      plan.Effects // those of a loop's inner steps included
	depth, index int
	inner        []*Step
	report       result.Step

	compiled
	actionInputs, checkInputs fill.Inputs
	checkOutputs              []string // those of the checks' inputs that began as poison
	launch                    Launch   // this pass's, if it has come to one
	streams                   *Streams
	timed                     bool // bench has timed it
	proof                     proof
	group                     []*Step           // see groupForProof
	evidence                  []verify.Evidence // for each rule, over all passes
	worst                     []result.Check    // likewise: see keepWorst
}

// compiled is a step's formulas for one layout. All but the condition wait until the condition has held.
type compiled struct {
	layout    int
	scope     *formula.Scope
	condition *bind.Numbers

	action     Compiled // its Run is nil until the rest is compiled
	checks     []*check
	checksWait bool // for the shapes that the action leaves
	checkReads []formula.Read
}

func (r *run) newSteps(written []*plan.Step, depth int) []*Step {
	steps := make([]*Step, len(written))
	for n, w := range written {
		steps[n] = &Step{Step: w, run: r, on: r.targets[w.Device], effects: plan.EffectsOf(w), depth: depth, index: n}
		if w.Fails != nil || w.Prints != nil { // neither is met by a kernel that does nothing, so they need no proof
			steps[n].effects.Launches = false
		}
		steps[n].evidence, steps[n].worst = make([]verify.Evidence, len(w.Verify)), make([]result.Check, len(w.Verify))
		if w.For != nil {
			steps[n].inner = r.newSteps(w.For.Steps, depth+1)
		}
	}
	groupForProof(steps)
	return steps
}

// checksAnything reports whether the step, or one inside it, judges an array.
func (s *Step) checksAnything() bool {
	return s.Verify != nil || s.For != nil && s.For.Until != nil || slices.ContainsFunc(s.inner, (*Step).checksAnything)
}

func (s *Step) hasAction() bool { return s.Action != nil || s.For != nil }
func (s *Step) runsCode() bool  { return s.effects.RunsCode || s.effects.Launches || s.For != nil }

// writes reports whether the host gives an array new contents in this step.
func (s *Step) writes(a *array) bool {
	return slices.ContainsFunc(s.effects.Writes, func(w plan.Write) bool { return w.Array.Text == a.Name })
}

// willChange reports whether the step may change the memory that an array has now.
func (s *Step) willChange(a *array) bool {
	return s.runsCode() || s.writes(a) || slices.Contains(s.effects.Unloads, a.Module)
}

func (s *Step) describeLaunch() *result.Launch {
	if s.launch == nil {
		return nil
	}
	return s.launch.Describe()
}

// playReported plays a top-level step to its end. An error ends the job, and is in the report too.
func (r *run) playReported(s *Step) (*result.Step, error) {
	began, generation := time.Now(), r.generation
	r.batch = batch{size: 1}
	constants, err := r.keepConstInputs(s)
	if err == nil {
		err = r.play(s)
	}
	if err == nil {
		err = r.synchronise()
	}
	if err == nil {
		err = r.checkConstInputs(s, constants)
	}
	s.releaseInputs()
	r.references.last = nil
	report := &s.report
	report.Name, report.Line = s.Name, s.Pos.Line
	if s.For == nil {
		report.Launch = s.describeLaunch()
	}
	if err == nil {
		err = r.patrolAfter(s, r.generation != generation, report)
	}
	if err == nil {
		r.concludeProof(s, report)
		r.concludeEvidence(s, s)
		s.reportWorst(report)
	}
	r.takeWarnings(s, report, err)
	r.board.Blame(r.job, report, err)
	r.failed = r.failed || report.Status == result.Failed
	report.Seconds = time.Since(began).Seconds()
	return report, err
}

// play plays a step, and leaves the verdict in its report. An error ends the job.
func (r *run) play(s *Step) error {
	r.board.enter(s.depth, s.index)
	if s.group != nil && r.options.Prove {
		if err := r.proveGroup(s); err != nil {
			return err
		}
	}
	s.report, s.launch = result.Step{Status: result.Passed}, nil
	r.begin(Filling)
	if s.scope == nil || s.layout != r.layout {
		scope := r.scope
		s.compiled = compiled{layout: r.layout, scope: &scope}
		s.actionInputs.Address, s.actionInputs.TensorMap = r.address, r.tensorMap
		s.checkInputs.Address, s.checkInputs.Python = r.address, r.callPython
	}
	if s.If != nil {
		holds, err := r.test(&s.condition, s.If, s.scope)
		if err != nil || !holds {
			s.report.Status, s.report.Message = result.Skipped, "if: "+s.If.Text+" is false"
			return err
		}
	}
	if s.action.Run == nil {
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

func (r *run) compile(s *Step) (err error) {
	action := Compiled{Run: func() error { return nil }}
	switch {
	case s.Action != nil:
		action, err = s.Action.(Action).Compile(s)
	case s.For != nil:
		action, err = r.compileLoop(s)
	}
	if err != nil {
		return err
	}
	s.action = action
	return s.prepareChecks(r.job)
}

func (r *run) actAndJudge(s *Step) error {
	if err := r.keepStartingContents(s); err != nil {
		return err
	}
	if r.options.Prove {
		if err := r.prove(s); err != nil {
			return err
		}
	}
	if s.Bench != nil && r.options.Bench && !s.timed && !r.prover.dryRun {
		return r.playTimed(s)
	}
	return r.actAndCheck(s)
}

func (r *run) actAndCheck(s *Step) error {
	if err := r.act(s); err != nil {
		return err
	}
	if s.For != nil && s.report.Status == result.Failed {
		return nil
	}
	return r.runChecks(s)
}

func (r *run) act(s *Step) error {
	var protect func(*array) bool
	if s.For == nil && s.effects.Writes != nil { // new contents are worked out as they are stored
		protect = s.writes
	}
	if err := r.refresh(&s.actionInputs, s.action.Reads, protect); err != nil {
		return err
	}
	if s.Fails != nil && !s.Fails.RuinsDevice() && !r.prover.dryRun {
		return r.actAndFail(s)
	}
	return s.action.Run()
}
