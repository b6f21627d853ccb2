package planner

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/result"
)

// Reader reads steps. Each kind of action reads its own keys with it.
type Reader struct {
	moduleReader
	input   Input
	swaps   swapsByStep
	current *plan.Step
	keys    *node // of the step whose action is being read

	timedSteps []string // the names of those that have been read

	family   string
	tags     []string
	excluded bool
}

// Action is a plan.Action that reads itself.
type Action interface {
	plan.Action
	// Read takes the step's entry for the action, and returns the words that follow its key in the step's default name.
	Read(r *Reader, entry yamldoc.Entry) string
}

// Kind is a kind of action.
type Kind struct {
	Key string
	New func() Action
}

// Incomplete notes that part of the step could not be read, so that nothing is concluded from what it seems not to do.
func (r *Reader) Incomplete() { r.current.Incomplete = true }

// Beside returns a key of the step that belongs to its action.
func (r *Reader) Beside(key string) yamldoc.Entry { return r.keys.Find(key) }

// Mapping reports whether an action's value is a mapping.
func (r *Reader) Mapping(n *node) bool {
	isMapping := r.Is(n, yamldoc.Mapping)
	if !isMapping || n.Damaged {
		r.Incomplete()
	}
	return isMapping
}

// ArrayList reads the names of different arrays, and leaves out those that are wrong.
func (r *Reader) ArrayList(list *node) []plan.Name {
	var names []plan.Name
	for _, item := range list.Elements() {
		switch name, ok := r.ArrayNamed(item); {
		case !ok:
			r.Incomplete()
		case slices.ContainsFunc(names, name.SameText):
			r.Fail(name.Pos, "%q is in this list twice", name.Text)
		default:
			names = append(names, name)
		}
	}
	return names
}

func (r *Reader) steps(list *node) []*plan.Step {
	if !r.Is(list, yamldoc.List) {
		return []*plan.Step{{Incomplete: true}}
	}
	steps := make([]*plan.Step, len(list.Items))
	for n, item := range list.Items {
		steps[n] = r.step(item)
	}
	return steps
}

func (r *Reader) step(n *node) *plan.Step {
	if !r.Is(n, yamldoc.Mapping) {
		return &plan.Step{Incomplete: true}
	}
	outerScope, outerStep := r.stepScope, r.current
	defer func() { r.stepScope, r.current = outerScope, outerStep }()
	step := &plan.Step{Pos: n.Pos(), Timeout: r.duration(n.Find("timeout")), Incomplete: n.Damaged}
	r.current, r.keys = step, n
	r.let(n.Get("let"))
	step.If = r.condition(n.Get("if"))
	step.Runs, r.onDevice = r.certainty(), r.deviceNumber(n.Get("device"), r.onDevice)
	step.Fails, step.Prints = r.fails(n.Find("fails")), r.prints(n.Find("prints"))
	r.expectsRefusal = r.expectsRefusal || step.Fails != nil && step.Fails.Cause == result.CodeRefused
	action := r.AtMostOne(n, "a step has one action; begin the next with a dash", ActionKeys(r.input.Kinds)...)
	r.checkStepKeys(n, action)

	// The checks come first, since they read what the arrays hold before the action.
	r.checking = action.Key != nil
	step.Verify = r.rules(n, action.Key != nil || n.Damaged)
	r.checking = false
	switch {
	case action.Key == nil:
		step.Name = "verify " + strings.Join(checkedArrays(step), ", ")
	case action.Key.Text == "for":
		step.Name = "for " + r.loop(step, n)
	default:
		step.Name = action.Key.Text + " " + r.action(step, action)
		if bench := n.Find("bench"); bench.Key != nil && slices.Contains(timedBeside, action.Key.Text) {
			r.Bench(bench)
		}
	}
	step.Reads, step.Device = append(step.Reads, r.takeReads()...), r.onDevice
	r.checkExpectations(step)
	if name, ok := r.Text(n.Get("name")); ok {
		step.Name = name
	}
	if step.Bench != nil {
		r.timedSteps = append(r.timedSteps, step.Name)
	}
	return step
}

// ActionKeys lists the keys of which a step may have one.
func ActionKeys(kinds []Kind) []string {
	var keys []string
	for _, kind := range kinds {
		keys = append(keys, kind.Key)
	}
	return append(keys, "for")
}

func (s stepScope) certainty() plan.Certainty {
	switch {
	case s.dormant:
		return plan.Never
	case s.conditional:
		return plan.Maybe
	}
	return plan.Always
}

func checkedArrays(step *plan.Step) []string {
	var names []string
	for _, rule := range step.Verify {
		names = append(names, rule.Array.Text)
	}
	return slices.Compact(names)
}

// timedBeside lists the actions that `bench` may stand beside.
var timedBeside = []string{"for", "call", "copy", "memset", "together"}

func (r *Reader) checkStepKeys(n *node, action yamldoc.Entry) {
	r.onlyBeside(n, "for", "steps")
	r.onlyBeside(n, "steps", "for")
	r.onlyBeside(n, "until", "for")
	r.onlyBeside(n, "during", "for")
	r.onlyBeside(n, "via", "together")
	if bench := n.Find("bench"); bench.Key != nil && n.Get("launch") != nil {
		r.Fail(bench.Key.Pos(), "a launch's `bench` belongs inside `launch`").Hint("indent it to the depth of `kernel`")
	} else if bench.Key != nil && !n.Damaged && !slices.ContainsFunc(timedBeside, func(key string) bool { return n.Get(key) != nil }) {
		r.Fail(bench.Key.Pos(), "`bench` needs something to time beside it: %s", strings.Join(timedBeside, ", "))
	}
	if action.Key == nil && n.Get("verify") == nil && n.Get("steps") == nil && !n.Damaged {
		r.Fail(n.Pos(), "this step does nothing").Hint("give it `verify` or an action: %s", strings.Join(ActionKeys(r.input.Kinds), ", "))
	}
}

// let brings a step's named formulas into scope.
func (r *Reader) let(mapping *node) {
	if len(mapping.Pairs()) == 0 {
		return
	}
	lets := map[string]*formula.Expr{}
	r.lets = append(slices.Clip(r.lets), lets)
	for _, entry := range mapping.Entries {
		if r.available(nameOf(entry.Key), "a `let`") {
			lets[entry.Key.Text] = r.parse(entry.Value)
		}
	}
	// Finding cycles here reports each once, used or not.
	for _, entry := range mapping.Entries {
		name := &formula.Expr{Op: formula.Name, Text: entry.Key.Text, Pos: entry.Key.Pos()}
		if before := len(r.mistakes); lets[name.Text] != nil && r.expand(name) == nil && len(r.mistakes) > before {
			lets[name.Text] = nil
		}
	}
}

// condition reads an `if`, and notes how sure the step is to run.
func (r *Reader) condition(n *node) *plan.Formula {
	f := r.Formula(n)
	if n == nil {
		return nil
	}
	if value, isKnown := r.Known(f); isKnown {
		r.dormant = !value.IsTrue()
	} else {
		r.conditional, r.guarded = true, r.guarded || len(r.variables) > 0
	}
	return f
}

// action plans a step's action, and returns the words that follow its key in the step's default name.
func (r *Reader) action(step *plan.Step, entry yamldoc.Entry) string {
	action := r.input.Kinds[slices.Index(ActionKeys(r.input.Kinds), entry.Key.Text)].New()
	incomplete := r.incomplete
	words := action.Read(r, entry)
	step.Kind, step.Action = entry.Key.Text, action
	effects := action.Effects()
	if effects.RunsCode && r.incomplete > incomplete {
		r.Incomplete() // what could not be read may be a pointer
	}
	for _, pair := range effects.Swaps {
		r.noteSwap(pair)
	}
	return words
}

// noteSwap gives later steps the shapes that a swap leaves. A loop has allowed for its swaps already.
func (r *Reader) noteSwap(pair plan.Swap) {
	switch {
	case r.dormant:
	case r.conditional:
		r.layouts = r.layouts.with(pair)
	case len(r.variables) == 0:
		for _, shapes := range r.layouts {
			shapes.swap(pair)
		}
	}
}
