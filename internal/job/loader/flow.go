package loader

import (
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// flow is what can be known, at a point among the steps, of what has happened to the arrays.
type flow struct {
	storage map[string]*storage // by the name that it has now; names that may have been swapped share one
	layouts []layout            // more than one after a swap that may or may not have happened
	// early holds reads of outputs in a loop that a later step may write before they are first evaluated.
	early []formula.Read
	// unsettled holds the swaps of the loops that are open.
	unsettled [][2]string
	ranCode   bool
}

// layout gives each array's type and shape.
type layout map[string]formula.ArrayType

// mostLayouts is how many ways there are to swap five shapes.
const mostLayouts = 120

// storage is the memory behind an array.
type storage struct {
	written bool       // some step could have written it
	given   bool       // code on the device may know its address
	targets []*storage // what its pointers may point to
}

func (p *planner) checkReads(reads []formula.Read) {
	for _, read := range reads {
		switch {
		case p.dormant || p.storage[read.Array].written:
		case len(p.variables) > 0 && p.guarded:
			p.early = append(p.early, read)
		default:
			p.readTooEarly(read)
		}
	}
}

func (p *planner) readTooEarly(read formula.Read) {
	hint := "give it an `init`, or write it in an earlier step"
	if p.checking {
		hint = "in a step, an array's name means its contents when the step began; the result is `actual`\n" +
			"check the result against the inputs, or give the array an `init`"
	}
	p.fail(read.Pos, "%q is read before any step could have written it: it is an output, with no `init`", read.Array).hint("%s", hint)
}

func (p *planner) noteWritten(name string) {
	if s := p.storage[name]; s != nil {
		s.written = true
	}
}

// notePointers records the arrays that an array's new values point to.
func (p *planner) notePointers(name string, values *plan.Values) {
	if values == nil || p.storage[name] == nil {
		return
	}
	if values.Pointer != nil && values.Pointer.Array != "" {
		p.storage[name].targets = append(p.storage[name].targets, p.storage[values.Pointer.Array])
	}
	for _, item := range values.List {
		p.notePointers(name, item)
	}
	for _, field := range values.Fields {
		p.notePointers(name, field.Values)
	}
}

// noteRun records that code ran with these arguments. It can write all that it has ever been able to reach.
func (p *planner) noteRun(args []*plan.Argument) {
	p.noteGiven(args)
	p.ranCode = true
	reached := map[*storage]bool{}
	var reach func(*storage)
	reach = func(s *storage) {
		if !reached[s] {
			reached[s], s.given, s.written = true, true, true
			for _, target := range s.targets {
				reach(target)
			}
		}
	}
	for _, s := range p.storage {
		if s.given {
			reach(s)
		}
	}
}

func (p *planner) noteGiven(args []*plan.Argument) {
	for _, arg := range args {
		if arg.Pointer != nil && arg.Pointer.Array != "" {
			p.storage[arg.Pointer.Array].given = true
		}
		p.noteGiven(arg.Members)
	}
}

// noteAnything stands for a step that could not be read.
func (p *planner) noteAnything() {
	for _, s := range p.storage {
		s.written = true
	}
}

// noteSwap records a swap, which is certain unless an `if` or a loop around it decides.
func (p *planner) noteSwap(a, b string) {
	p.storage[a], p.storage[b] = p.storage[b], p.storage[a]
	switch {
	case p.conditional:
		p.mergeStorage(a, b)
		p.addLayouts(a, b)
	case len(p.variables) > 0:
		p.unsettled = append(p.unsettled, [2]string{a, b})
	default:
		for _, shapes := range p.layouts {
			shapes.swap(a, b)
		}
	}
}

func (l layout) swap(a, b string) {
	first, knowsFirst := l[a]
	second, knowsSecond := l[b]
	if knowsFirst && knowsSecond {
		l[a], l[b] = second, first
	}
}

// addLayouts adds the layouts that a swap may lead to, and reports whether there were new ones.
func (p *planner) addLayouts(a, b string) bool {
	sameShape := func(x, y formula.ArrayType) bool { return slices.Equal(x.Shape, y.Shape) }
	before := len(p.layouts)
	for _, shapes := range p.layouts {
		if sameShape(shapes[a], shapes[b]) || len(p.layouts) == mostLayouts {
			continue
		}
		swapped := maps.Clone(shapes)
		swapped.swap(a, b)
		if !slices.ContainsFunc(p.layouts, func(other layout) bool { return maps.EqualFunc(other, swapped, sameShape) }) {
			p.layouts = append(p.layouts, swapped)
		}
	}
	return len(p.layouts) > before
}

// mergeStorage stops telling the storage of two names apart.
func (p *planner) mergeStorage(a, b string) {
	kept, merged := p.storage[a], p.storage[b]
	if kept == merged {
		return
	}
	kept.written, kept.given = kept.written || merged.written, kept.given || merged.given
	kept.targets, merged.targets = append(kept.targets, merged.targets...), []*storage{kept}
	for name, s := range p.storage {
		if s == merged {
			p.storage[name] = kept
		}
	}
}

// enterLoop allows every layout that some number of passes over a loop's steps may lead to.
func (p *planner) enterLoop(steps *node) {
	swaps := p.swapsIn(nil, steps)
	for grew := true; grew; {
		grew = false
		for _, pair := range swaps {
			grew = p.addLayouts(pair[0], pair[1]) || grew
		}
	}
}

func (p *planner) swapsIn(swaps [][2]string, steps *node) [][2]string {
	for _, step := range steps.Elements() {
		if pair := step.Get("swap").Elements(); len(pair) == 2 {
			a, _ := p.text(pair[0])
			b, _ := p.text(pair[1])
			swaps = append(swaps, [2]string{a, b})
		}
		swaps = p.swapsIn(swaps, step.Get("steps"))
	}
	return swaps
}

// leaveLoop allows for the passes after the first. swaps is how many were unsettled before the loop.
func (p *planner) leaveLoop(swaps int) {
	for _, pair := range p.unsettled[swaps:] {
		p.mergeStorage(pair[0], pair[1])
	}
	if p.unsettled = p.unsettled[:swaps]; p.ranCode {
		p.noteRun(nil)
	}
	if len(p.variables) > 0 {
		return
	}
	for _, read := range p.early {
		if !p.storage[read.Array].written {
			p.readTooEarly(read)
		}
	}
	p.early = nil
}
