package planner

import (
	"regexp"
	"slices"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/result"
)

func (r *Reader) fails(entry yamldoc.Entry) *plan.Fails {
	if entry.Key == nil {
		return nil
	}
	fails, cause := &plan.Fails{Pos: entry.Key.Pos()}, entry
	if entry.Value.Is(yamldoc.Mapping) {
		cause, fails.Says = entry.Value.Find("cause"), r.pattern(entry.Value.Get("says"))
	}
	if cause.Key == nil {
		r.Incomplete()
		return nil
	}
	word, ok := r.Choice(cause, "assert", "trap", "illegal_address", "misaligned_address", "timeout", "refused", "compile")
	if fails.Cause = result.Code(word); !ok {
		r.Incomplete()
		return nil
	}
	return fails
}

// ExpectsRefusal reports whether the step, or a loop around it, must be refused by the runtime.
func (r *Reader) ExpectsRefusal() bool { return r.expectsRefusal }

func (r *Reader) pattern(n *node) string {
	text, ok := r.word(n)
	if _, err := regexp.Compile(text); ok && err != nil {
		r.Fail(n.Pos(), "%v", err)
	}
	return text
}

func (r *Reader) prints(entry yamldoc.Entry) *plan.Prints {
	n := entry.Value
	if entry.Key == nil {
		return nil
	}
	prints := &plan.Prints{Pos: entry.Key.Pos(), Count: -1}
	switch {
	case n.Is(yamldoc.Mapping):
		if prints.Pattern = r.pattern(n.Get("matches")); prints.Pattern == "" && n.Get("matches").Is(yamldoc.Scalar) {
			r.Fail(n.Get("matches").Pos(), "`matches` is empty")
		}
		if count, ok := r.WholeConstant(n.Get("count"), "`count`", 0); ok {
			prints.Count = count
		}
	case n.Is(yamldoc.List):
		for _, item := range n.Items {
			line, _ := r.word(item)
			prints.Lines = append(prints.Lines, line)
		}
	default:
		prints.Text, _ = r.word(n)
	}
	return prints
}

// checkExpectations holds `fails` and `prints` to the rest of their step.
func (r *Reader) checkExpectations(step *plan.Step) {
	effects := plan.EffectsOf(step)
	if step.Incomplete {
		return
	}
	if prints := step.Prints; prints != nil {
		switch {
		case step.Action == nil && step.For == nil:
			r.Fail(prints.Pos, "`prints` needs an action beside it")
		case len(r.variables) > 0:
			r.Fail(prints.Pos, "`prints` cannot stand inside a loop").Hint("put it beside the `for`, where it takes the output of every pass")
		case slices.ContainsFunc(slices.Collect(plan.Walk([]*plan.Step{step})), func(s *plan.Step) bool { return s.Bench != nil }):
			r.Fail(prints.Pos, "`prints` cannot go with `bench`, which repeats the output")
		}
	}
	switch fails := step.Fails; {
	case fails == nil:
	case (fails.Cause == result.CodeCompile) != (step.Kind == "compile"):
		r.Fail(fails.Pos, "`fails: compile` and the action `compile` go only with each other").Hint("write {compile: MODULE, fails: compile}")
	case fails.Cause != result.CodeCompile && !effects.RunsCode && !effects.Launches && !r.dormant:
		r.Fail(fails.Pos, "`fails` needs an action that uses the device")
	case step.Bench != nil:
		r.Fail(fails.Pos, "a step that `fails` cannot have `bench`")
	case fails.RuinsDevice() && step.Verify != nil:
		r.Fail(fails.Pos, "nothing can be verified after `fails: %s`, which ruins the device", fails.Cause)
	}
}

// checkRuinIsLast allows steps after an expected fault only if they never run.
func (r *Reader) checkRuinIsLast(steps []*plan.Step) {
	var last *plan.Step
	for _, step := range steps {
		if step.Runs != plan.Never {
			last = step
		}
	}
	for step := range plan.Walk(steps) {
		if step.Fails != nil && step.Fails.RuinsDevice() && step != last && step.Runs != plan.Never {
			r.Fail(step.Fails.Pos, "`fails: %s` ruins the device, so it must be in the job's last step", step.Fails.Cause).
				Hint("give each such failure a job, or a value of the matrix, of its own")
		}
	}
}
