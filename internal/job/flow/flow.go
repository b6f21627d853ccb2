// Package flow follows a plan from step to step, to find outputs that are read before anything could have written them.
package flow

import (
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// storage is the memory behind an array.
type storage struct {
	written bool              // some step could have written it
	given   bool              // code that has run may know its address
	targets map[*storage]bool // what its pointers may point to
	merged  *storage          // what stands for it, once a swap has made the two impossible to tell apart
}

// current follows merges.
func (s *storage) current() *storage {
	if s.merged == nil {
		return s
	}
	s.merged = s.merged.current()
	return s.merged
}

// analysis is what can be known, at a point among the steps, of what has happened to the arrays.
type analysis struct {
	storage  map[string]*storage // by the name that it has now; names that may have been swapped share one
	reached  []*storage          // what code can reach now and could not when it last ran, so that a step need not go through the rest
	ranCode  bool
	mistakes diag.List

	depth     int         // the number of loops that are open
	loopSwaps []plan.Swap // their swaps so far
	waiting   []plan.Read // their reads of outputs, which a later step may write before the read is first evaluated
}

// Check returns a mistake for each such read. The plan may have mistakes already, and its unreachable steps are still whole.
func Check(job *plan.Job) diag.List {
	a := analysis{storage: map[string]*storage{}}
	for _, array := range job.Arrays {
		isGlobal := array.Module != ""
		a.storage[array.Name] = &storage{written: isGlobal || array.Init != nil || array.Incomplete}
		if isGlobal {
			a.reach(a.storage[array.Name])
		}
	}
	for _, array := range job.Arrays {
		a.read(array.Reads)
		a.notePointers(a.of(array.Name), array.Init)
	}
	for _, step := range job.Steps {
		a.step(step)
	}
	return a.mistakes
}

// MayCheck reports whether some step checks something, or has a mistake that could hide a check.
func MayCheck(steps []*plan.Step) bool {
	for step := range plan.Walk(steps) {
		if step.Verify != nil || step.Bench != nil || step.Fails != nil || step.Prints != nil || step.Incomplete || step.For != nil && step.For.Until != nil {
			return true
		}
	}
	return plan.EffectsOf(steps...).Checks
}

// of returns an array's storage. Nothing is held against an array that a mistake kept out of the plan.
func (a *analysis) of(name string) *storage {
	if a.storage[name] == nil {
		a.storage[name] = &storage{written: true}
	}
	return a.storage[name].current()
}

func (a *analysis) step(step *plan.Step) {
	if step.Runs != plan.Never {
		a.read(step.Reads)
	}
	switch {
	case step.Action != nil:
		a.act(step.Action.Effects(), step.Runs)
	case step.For != nil:
		a.loop(step.For)
	}
	if step.Incomplete {
		for _, s := range a.storage {
			s.current().written = true
		}
	}
}

func (a *analysis) read(reads []plan.Read) {
	for _, read := range reads {
		switch {
		case a.of(read.Array).written:
		case read.MayWait:
			a.waiting = append(a.waiting, read)
		default:
			a.readTooEarly(read)
		}
	}
}

func (a *analysis) readTooEarly(read plan.Read) {
	hint := "give it an `init`, or write it in an earlier step"
	if read.InCheck {
		hint = "in a step, an array's name means its contents when the step began; the result is `actual`\n" +
			"check the result against the inputs, or give the array an `init`"
	}
	a.mistakes = append(a.mistakes, diag.At(read.Pos,
		"%q is read before any step could have written it: it is an output, with no `init`", read.Array).WithHint("%s", hint))
}

// act takes an unreachable step's writes as made: on another device, or with other params, they would be.
func (a *analysis) act(effects plan.Effects, runs plan.Certainty) {
	for _, write := range effects.Writes {
		a.of(write.Array.Text).written = true
		a.notePointers(a.of(write.Array.Text), write.Values)
		if write.From != "" {
			a.copyPointers(a.of(write.Array.Text), a.of(write.From))
		}
	}
	for _, pair := range effects.Swaps {
		a.storage[pair[0]], a.storage[pair[1]] = a.of(pair[1]), a.of(pair[0])
		if runs != plan.Always {
			a.merge(pair)
		} else if a.depth > 0 {
			a.loopSwaps = append(a.loopSwaps, pair)
		}
	}
	if effects.RunsCode {
		a.give(effects.Passes)
		a.runCode()
	}
}

// notePointers records the arrays that a storage's new values point to.
func (a *analysis) notePointers(s *storage, values *plan.Values) {
	if values == nil {
		return
	}
	if values.Pointer != nil && values.Pointer.Array != "" {
		a.point(s, a.of(values.Pointer.Array))
	}
	for _, item := range values.List {
		a.notePointers(s, item)
	}
	for _, field := range values.Fields {
		a.notePointers(s, field.Values)
	}
}

func (a *analysis) point(from, to *storage) {
	if from.targets == nil {
		from.targets = map[*storage]bool{}
	}
	from.targets[to] = true
	if from.given {
		a.reach(to)
	}
}

func (a *analysis) copyPointers(to, from *storage) {
	for target := range from.targets {
		a.point(to, target)
	}
}

func (a *analysis) reach(s *storage) { a.reached = append(a.reached, s) }

func (a *analysis) give(args []*plan.Argument) {
	for _, arg := range args {
		if arg.Pointer != nil && arg.Pointer.Array != "" {
			a.reach(a.of(arg.Pointer.Array))
		}
		if arg.HeldIn != "" {
			for target := range a.of(arg.HeldIn).targets {
				a.reach(target)
			}
		}
		a.give(arg.Members)
	}
}

// runCode takes as written all that code has ever been able to reach.
func (a *analysis) runCode() {
	a.ranCode = true
	for n := 0; n < len(a.reached); n++ {
		if s := a.reached[n].current(); !s.given {
			s.given, s.written = true, true
			for target := range s.targets {
				a.reach(target)
			}
		}
	}
	a.reached = a.reached[:0]
}

// merge stops telling the storage of two names apart.
func (a *analysis) merge(pair plan.Swap) {
	kept, merged := a.of(pair[0]), a.of(pair[1])
	if kept == merged {
		return
	}
	if merged.given {
		a.reach(kept)
	}
	kept.written, merged.merged = kept.written || merged.written, kept
	a.copyPointers(kept, merged)
}

// loop follows the first pass, and then allows for any number of others.
func (a *analysis) loop(loop *plan.For) {
	outerSwaps := len(a.loopSwaps)
	a.depth++
	for _, step := range loop.Steps {
		a.step(step)
	}
	a.read(loop.UntilReads)
	a.depth--
	for _, pair := range a.loopSwaps[outerSwaps:] {
		a.merge(pair)
	}
	a.loopSwaps = a.loopSwaps[:outerSwaps]
	if a.ranCode {
		a.runCode()
	}
	if a.depth > 0 {
		return
	}
	for _, read := range a.waiting {
		if !a.of(read.Array).written {
			a.readTooEarly(read)
		}
	}
	a.waiting = nil
}
