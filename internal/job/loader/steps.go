package loader

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// stepScope is what surrounds the step being planned.
type stepScope struct {
	lets        []map[string]*formula.Expr // outermost first; nil for a name whose formula is wrong
	variables   []string                   // of the enclosing loops
	dormant     bool                       // an `if` that is always false, or an empty range, keeps the step from running
	conditional bool                       // an `if` may keep it from running
	guarded     bool                       // in a loop, its formulas may go unevaluated on the first pass
	checking    bool                       // the `verify` after an action is being planned
}

var actionKeys = []string{"write", "launch", "call", "exec", "unload", "swap", "save", "for"}

func (p *planner) planSteps() {
	steps := p.root.Find("steps")
	p.job.Steps = p.steps(steps.Value)
	if p.is(steps.Value, yamldoc.List) && !mayCheck(steps.Value) {
		p.fail(steps.Key.Pos(), "the job checks nothing, so a wrong kernel would pass").
			hint("add `verify` to a step; `save`, `call`, `until`, `at_most` and `bench` count too")
	}
}

// mayCheck reports whether some step checks something, or is too damaged to tell.
func mayCheck(steps *node) bool {
	benches := func(mapping *node) bool {
		bench := mapping.Get("bench")
		return bench != nil && !strings.EqualFold(bench.Text, "false")
	}
	return steps != nil && (steps.Kind != yamldoc.List || slices.ContainsFunc(steps.Items, func(step *node) bool {
		launch := step.Get("launch")
		return step.Kind != yamldoc.Mapping || step.Damaged || launch != nil && launch.Damaged ||
			step.Get("verify") != nil || step.Get("save") != nil || step.Get("call") != nil || step.Get("until") != nil ||
			launch.Get("at_most") != nil || benches(launch) || benches(step) || mayCheck(step.Get("steps"))
	}))
}

func (p *planner) steps(list *node) []*plan.Step {
	if !p.is(list, yamldoc.List) {
		p.noteAnything()
		return nil
	}
	steps := make([]*plan.Step, 0, len(list.Items))
	for _, n := range list.Items {
		if p.is(n, yamldoc.Mapping) {
			steps = append(steps, p.step(n))
		} else {
			p.noteAnything()
		}
	}
	return steps
}

func (p *planner) step(n *node) *plan.Step {
	outer := p.stepScope
	defer func() { p.stepScope = outer }()
	step := &plan.Step{Pos: n.Pos(), Timeout: p.duration(n.Find("timeout"))}
	p.let(n.Get("let"))
	step.If = p.condition(n.Get("if"))
	action := p.atMostOne(n, "a step has one action; begin the next with a dash", actionKeys...)
	p.checkStepKeys(n, action)

	// The checks come first, since they read what the arrays hold before the action.
	p.checking = action.Key != nil
	step.Verify = p.rules(n, action.Key != nil || n.Damaged)
	p.checking = false
	incomplete := p.incomplete
	made := "verify " + strings.Join(checkedArrays(step), ", ")
	if action.Key != nil {
		made = action.Key.Text + " " + p.action(step, n, action)
	}
	var named bool
	if step.Name, named = p.text(n.Get("name")); !named {
		step.Name = made
	}
	if p.incomplete > incomplete && step.Write == nil && step.For == nil || n.Damaged {
		p.noteAnything()
	}
	if p.dormant {
		return &plan.Step{Name: step.Name, Pos: step.Pos, If: step.If}
	}
	return step
}

func checkedArrays(step *plan.Step) []string {
	var names []string
	for _, rule := range step.Verify {
		names = append(names, rule.Array.Text)
	}
	return slices.Compact(names)
}

func (p *planner) checkStepKeys(n *node, action yamldoc.Entry) {
	p.onlyBeside(n, "for", "steps")
	p.onlyBeside(n, "steps", "for")
	p.onlyBeside(n, "until", "for")
	if bench := n.Find("bench"); bench.Key != nil && n.Get("launch") != nil {
		p.fail(bench.Key.Pos(), "a launch's `bench` belongs inside `launch`").hint("indent it to the depth of `kernel`")
	} else {
		p.onlyBeside(n, "bench", "for")
	}
	if action.Key == nil && n.Get("verify") == nil && n.Get("steps") == nil && !n.Damaged {
		p.fail(n.Pos(), "this step does nothing").hint("give it `verify` or an action: %s", strings.Join(actionKeys, ", "))
	}
}

// let brings a step's named formulas into scope.
func (p *planner) let(mapping *node) {
	if len(mapping.Pairs()) == 0 {
		return
	}
	lets := map[string]*formula.Expr{}
	p.lets = append(slices.Clip(p.lets), lets)
	for _, entry := range mapping.Entries {
		if p.available(nameOf(entry.Key), "a `let`") {
			lets[entry.Key.Text] = p.parse(entry.Value)
		}
	}
	// Finding cycles here reports each once, used or not.
	for _, entry := range mapping.Entries {
		name := &formula.Expr{Op: formula.Name, Text: entry.Key.Text, Pos: entry.Key.Pos()}
		if before := len(p.mistakes); lets[name.Text] != nil && p.expand(name) == nil && len(p.mistakes) > before {
			lets[name.Text] = nil
		}
	}
}

// condition reads an `if`, and notes how sure the step is to run.
func (p *planner) condition(n *node) *plan.Formula {
	f := p.formula(n)
	if n == nil {
		return nil
	}
	if value, isKnown := p.known(f); isKnown {
		p.dormant = !value.IsTrue()
	} else {
		p.conditional, p.guarded = true, p.guarded || len(p.variables) > 0
	}
	return f
}

// action plans a step's action, and returns the words that follow its key in the step's default name.
func (p *planner) action(step *plan.Step, n *node, action yamldoc.Entry) string {
	switch action.Key.Text {
	case "write":
		return p.write(step, action.Value)
	case "launch":
		return p.launch(step, action)
	case "call":
		return p.call(step, action)
	case "exec":
		return p.exec(step, action)
	case "unload":
		return p.unload(step, action.Value)
	case "swap":
		return p.swap(step, action.Value)
	case "save":
		return p.save(step, action.Value)
	}
	return p.loop(step, n)
}

func (p *planner) loop(step *plan.Step, n *node) string {
	header := n.Get("for")
	step.For, step.Bench = &plan.For{}, p.bench(n.Find("bench"))
	text, locate, ok := p.substitute(header, asFormula)
	if !ok {
		p.noteAnything()
		return ""
	}
	variable, bounds, err := formula.ParseLoop(text, locate)
	if !p.add(err) {
		p.noteAnything()
		return ""
	}
	outer := p.stepScope
	known := p.loopBounds(step.For, bounds, header)
	fixed := len(known) == len(bounds)
	p.guarded = len(p.variables) > 0 && (p.guarded || !fixed)
	p.dormant = p.dormant || fixed && isEmptyRange(known)
	if p.declareVariable(plan.Name{Text: variable, Pos: locate(0)}) {
		defer delete(p.declared, variable)
	}
	step.For.Variable, p.variables = variable, append(slices.Clip(p.variables), variable)
	swaps := len(p.unsettled)
	p.enterLoop(n.Get("steps"))
	step.For.Steps = p.steps(n.Get("steps"))
	step.For.Until = p.scalar(n.Get("until"))
	p.stepScope = outer
	p.leaveLoop(swaps)
	return strings.TrimSpace(text)
}

// loopBounds plans range's arguments, and returns the values of those that are known and sound.
func (p *planner) loopBounds(loop *plan.For, bounds []*formula.Expr, header *node) (known []int64) {
	for n, bound := range bounds {
		f := p.expanded(bound, header)
		loop.Bounds = append(loop.Bounds, f)
		value, isKnown := p.known(f)
		switch whole, isWhole := value.Whole(); {
		case !isKnown:
		case !isWhole:
			p.fail(bound.Pos, "range takes whole numbers, not %s", value)
		case n == 2 && whole == 0:
			p.fail(bound.Pos, "the step of a range cannot be 0")
		default:
			known = append(known, whole)
		}
	}
	return known
}

func isEmptyRange(bounds []int64) bool {
	switch {
	case len(bounds) == 1:
		return bounds[0] <= 0
	case len(bounds) == 3 && bounds[2] < 0:
		return bounds[0] <= bounds[1]
	}
	return bounds[0] >= bounds[1]
}

func (p *planner) declareVariable(name plan.Name) bool {
	for _, lets := range p.lets {
		if _, taken := lets[name.Text]; taken {
			p.fail(name.Pos, "%q is already the name of a `let`", name.Text)
		}
	}
	return p.declare(name, "a loop variable")
}
