package planner

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

func (r *Reader) loop(step *plan.Step, n *node) string {
	header := n.Get("for")
	step.For, step.Bench = &plan.For{}, r.readBench(n.Find("bench"))
	step.For.During = r.duration(n.Find("during"))
	text, locate, ok := r.substitute(header, asFormula)
	if !ok {
		r.Incomplete()
		return ""
	}
	head, err := formula.ParseLoop(text, locate)
	if !r.add(err) {
		r.Incomplete()
		return ""
	}
	outer := r.stepScope
	variable := head.Variable
	step.For.IsList = head.IsList
	known := r.loopBounds(step.For, head.Values, header)
	fixed := len(known) == len(head.Values)
	r.guarded = len(r.variables) > 0 && (r.guarded || !fixed)
	r.dormant = r.dormant || fixed && !head.IsList && isEmptyRange(known)
	if r.declareVariable(plan.Name{Text: variable, Pos: locate(0)}) {
		defer delete(r.declared, variable)
	}
	step.For.Variable, r.variables = variable, append(slices.Clip(r.variables), variable)
	r.layouts = r.layouts.withAny(r.swaps[step.Pos])
	step.Reads = r.takeReads()
	step.For.Steps = r.steps(n.Get("steps"))
	step.For.Until = r.scalar(n.Get("until"))
	if reads := r.takeReads(); !r.dormant {
		step.For.UntilReads = reads
	}
	r.stepScope = outer
	r.checkDuring(step, n)
	return strings.TrimSpace(text)
}

func (r *Reader) checkDuring(step *plan.Step, n *node) {
	switch during := step.During(); {
	case during == 0 || r.dormant:
	case step.Bench != nil:
		r.Fail(n.Find("bench").Key.Pos(), "a loop that ends by the clock cannot be timed: its passes vary").Hint("put `bench` on a step inside it")
	case step.Timeout > 0 && step.Timeout <= step.For.During:
		r.Fail(n.Get("timeout").Pos(), "`timeout` is %s, so the loop cannot last for its %s", step.Timeout, step.For.During).
			Hint("leave it out: the default allows for `during`")
	}
}

// loopBounds plans range's arguments, and returns the values of those that are known and sound.
func (r *Reader) loopBounds(loop *plan.For, bounds []*formula.Expr, header *node) (known []int64) {
	for n, bound := range bounds {
		f := r.expanded(bound, header)
		loop.Bounds = append(loop.Bounds, f)
		value, isKnown := r.Known(f)
		switch whole, isWhole := value.Whole(); {
		case !isKnown:
		case !isWhole && loop.IsList:
			r.Fail(bound.Pos, "a loop goes through whole numbers, not %s", value)
		case !isWhole:
			r.Fail(bound.Pos, "range takes whole numbers, not %s", value)
		case n == 2 && whole == 0 && !loop.IsList:
			r.Fail(bound.Pos, "the step of a range cannot be 0")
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

func (r *Reader) declareVariable(name plan.Name) bool {
	for _, lets := range r.lets {
		if _, taken := lets[name.Text]; taken {
			r.Fail(name.Pos, "%q is already the name of a `let`", name.Text)
		}
	}
	return r.declare(name, "a loop variable")
}
