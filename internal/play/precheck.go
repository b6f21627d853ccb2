package play

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// Prechecker is an Action that can find mistakes once the modules are built, before any step is played.
type Prechecker interface {
	Precheck(*Precheck) error
}

// Precheck is what is known of a step before the job is played.
type Precheck struct {
	Target *device.Info
	// Scope is nil after a swap that may have changed shapes. What depends on them must then wait for the run.
	Scope *formula.Scope
	// Certain says that no condition stands before the step. A value that a condition keeps from the device is no mistake.
	Certain bool
	// NoRun says that the job will not be played, so that any check that needs no device should be made now.
	NoRun bool

	modules moduleSet
	all     []moduleSet
}

// On returns the same for another of the job's devices.
func (p Precheck) On(number int) *Precheck {
	p.modules, p.Target = p.all[number], &p.all[number].on.info
	return &p
}

// Image returns a built module.
func (p *Precheck) Image(module string) *device.Image { return p.modules.image(module) }

// Build builds a module that is not among the job's.
func (p *Precheck) Build(module *plan.Module) error {
	_, err := p.modules.build(module, *p.Target)
	return err
}

// Check builds a job's modules for a device that need not be there, and checks the job against them.
func Check(job *plan.Job, info device.Info, build Builder) (warnings diag.List, _ error) {
	if err := checkNeeds(job, &info); err != nil {
		return nil, err
	}
	modules := slices.Repeat([]moduleSet{startBuilds(job, &target{info: info}, build)}, job.Devices())
	if err := awaitBuilds(modules); err != nil {
		return nil, err
	}
	var problems diag.List
	mistakes, err := precheck(job, modules, true)
	for _, err := range append(mistakes, err) {
		problems.Add(err)
	}
	return modules[0].warnings(), problems.Err()
}

// checkNeeds refuses a job that uses what the device lacks, and does not say so in `requires`.
func checkNeeds(job *plan.Job, info *device.Info) error {
	var problems diag.List
	for _, need := range job.Needs {
		if info.Has&need.Feature == 0 {
			problems.Add(diag.Place(diag.New(diag.Machine, "%s lacks the feature %s", info.ID, need.Feature).
				WithHint("`requires: {features: [%s]}` skips the job on such a device", need.Feature), need.Pos))
		}
	}
	return problems.Err()
}

// precheck returns the mistakes of each top-level step, and those of the globals.
func precheck(job *plan.Job, modules []moduleSet, noRun bool) (steps []error, globals error) {
	c := prechecker{modules: modules, noRun: noRun, scope: bind.Scope(job), globals: map[string]*device.Global{}}
	var problems diag.List
	for _, array := range job.Arrays {
		if array.Module != "" {
			c.globals[array.Name] = modules[array.Device].image(array.Module).Globals[array.Symbol]
			problems.Add(bind.CheckGlobal(array, c.globals[array.Name]))
		}
	}
	for _, step := range job.Steps {
		c.problems = nil
		c.step(step, true)
		steps = append(steps, c.problems.Err())
	}
	return steps, problems.Err()
}

type prechecker struct {
	modules  []moduleSet
	noRun    bool
	globals  map[string]*device.Global
	scope    formula.Scope
	reshaped bool
	problems diag.List
}

func (c *prechecker) step(step *plan.Step, certain bool) {
	if step.If != nil {
		condition, _ := bind.CompileNumbers(&c.scope, "if", step.If) // the planner has reported any mistake
		value, isConstant := condition.Constant(0)
		known := isConstant && !c.reshaped
		if known && !value.IsTrue() {
			return
		}
		certain = certain && known
	}
	c.scope.Dormant = !certain
	switch {
	case step.Action != nil:
		c.action(step, certain)
	case step.For != nil:
		outer := c.scope.Variables
		c.scope.Variables = append(slices.Clip(outer), step.For.Variable)
		for _, inner := range step.For.Steps {
			c.step(inner, certain)
		}
		c.scope.Variables = outer
	}
}

func (c *prechecker) action(step *plan.Step, certain bool) {
	effects := step.Action.Effects()
	for _, write := range effects.Writes {
		c.problems.Add(bind.CheckWritable(write.Array, c.globals[write.Array.Text]))
	}
	if action, ok := step.Action.(Prechecker); ok {
		known := Precheck{Certain: certain, NoRun: c.noRun && step.If == nil, all: c.modules}.On(step.Device)
		if !c.reshaped {
			known.Scope = &c.scope
		}
		err := action.Precheck(known)
		if step.Fails != nil && step.Fails.Cause == result.CodeCompile && known.NoRun {
			_, err = meet(step.Fails, err, "")
		}
		c.problems.Add(err)
	}
	_, reshaped := bind.Swapped(c.scope.Arrays, effects.Swaps...)
	c.reshaped = c.reshaped || reshaped
}
