package play

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// ConstPasser is an Action that knows which of its arguments go to pointers to const.
type ConstPasser interface {
	// IsConst reports that of the nth of its Effects' Passes.
	IsConst(s *Step, nth int) bool
}

// constInput is a buffer that a step must leave as it is.
type constInput struct {
	array  *array
	before *contents.Array
}

// keepConstInputs copies, under --strict, the buffers that a top-level step gives only to pointers to const. It leaves out
// those that the step writes or swaps, and those that a pointer in memory may reach.
func (r *run) keepConstInputs(s *Step) ([]constInput, error) {
	if !r.options.Strict || !s.effects.RunsCode {
		return nil, nil
	}
	r.board.enter(s.depth, s.index)
	onlyConst := map[string]bool{}
	s.classifyPointers(onlyConst)
	var kept []constInput
	for _, written := range r.job.Arrays {
		a := r.arrays[written.Name]
		swapped := slices.ContainsFunc(s.effects.Swaps, func(pair plan.Swap) bool { return pair[0] == a.Name || pair[1] == a.Name })
		if !onlyConst[a.Name] || a.module != nil || swapped || s.writes(a) || a.pointedAt || a.exposed && r.holdsPointers() {
			continue
		}
		before, err := r.snapshot(a)
		if err != nil {
			return nil, err
		}
		kept = append(kept, constInput{a, before})
	}
	for name, isConst := range onlyConst {
		if a := r.arrays[name]; a.storage != nil && !isConst {
			a.exposed = true
		}
	}
	return kept, nil
}

// classifyPointers notes, for each array that a step or one inside it passes on, whether it goes only to pointers to const.
func (s *Step) classifyPointers(onlyConst map[string]bool) {
	var note func(arg *plan.Argument, isConst bool)
	note = func(arg *plan.Argument, isConst bool) {
		if arg.Pointer != nil && arg.Pointer.Array != "" {
			soFar, seen := onlyConst[arg.Pointer.Array]
			onlyConst[arg.Pointer.Array] = isConst && (soFar || !seen)
		}
		for _, member := range arg.Members {
			note(member, false)
		}
	}
	if s.Action != nil {
		passer, knows := s.Action.(ConstPasser)
		for n, arg := range s.effects.Passes {
			note(arg, knows && passer.IsConst(s, n) || arg.Pointer != nil && arg.Pointer.ReadOnly)
		}
	}
	for _, inner := range s.inner {
		inner.classifyPointers(onlyConst)
	}
	for _, write := range s.effects.Writes {
		for _, name := range write.Values.Targets() {
			onlyConst[name] = false
		}
	}
}

// holdsPointers reports whether code could have left an address in one of the job's arrays.
func (r *run) holdsPointers() bool {
	return slices.ContainsFunc(r.job.Arrays, func(a *plan.Array) bool { return hasPointers(a.Type) })
}

func (r *run) checkConstInputs(s *Step, inputs []constInput) error {
	for _, input := range inputs {
		r.begin(Checking)
		now, err := r.onDevice(input.array)
		if err != nil {
			return err
		}
		changed, err := contents.Differences(now, input.before)
		if err != nil {
			return err
		}
		if name := input.array.Name; changed.Count > 0 {
			s.Fail(diag.Place(diag.New(diag.UnderTest, "--strict: %s goes only to const pointers, and %d of its elements changed, first %[1]s[%[3]d]",
				name, changed.Count, changed.First).WithHint("does the kernel cast const away, or overrun another buffer?"), s.Pos))
		}
	}
	return nil
}

// withPortableLimits returns a player whose cpu devices refuse a launch that either vendor's GPUs would.
func (p *Player) withPortableLimits() *Player {
	strict := *p
	strict.targets = nil
	for _, on := range p.targets {
		limited := *on
		if on.info.Kind == device.CPU {
			limited.info = on.info.Portable()
		}
		strict.targets = append(strict.targets, &limited)
	}
	return &strict
}
