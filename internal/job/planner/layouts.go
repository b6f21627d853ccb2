package planner

import (
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// layout gives each array's type and shape.
type layout map[string]formula.ArrayType

// layouts is every layout that the arrays may have at a step. There are several after a swap that may not have happened.
type layouts []layout

// mostLayouts is how many ways there are to swap five shapes.
const mostLayouts = 120

func (l layout) swap(pair plan.Swap) {
	first, knowsFirst := l[pair[0]]
	second, knowsSecond := l[pair[1]]
	if knowsFirst && knowsSecond {
		l[pair[0]], l[pair[1]] = second, first
	}
}

// with adds the layouts that a swap leads to.
func (all layouts) with(pair plan.Swap) layouts {
	sameShape := func(x, y formula.ArrayType) bool { return slices.Equal(x.Shape, y.Shape) }
	for _, shapes := range all {
		if sameShape(shapes[pair[0]], shapes[pair[1]]) || len(all) == mostLayouts {
			continue
		}
		swapped := maps.Clone(shapes)
		swapped.swap(pair)
		if !slices.ContainsFunc(all, func(other layout) bool { return maps.EqualFunc(other, swapped, sameShape) }) {
			all = append(all, swapped)
		}
	}
	return all
}

// withAny adds the layouts that any number of these swaps lead to.
func (all layouts) withAny(swaps []plan.Swap) layouts {
	for before := 0; before < len(all); {
		before = len(all)
		for _, pair := range swaps {
			all = all.with(pair)
		}
	}
	return all
}

// swapsByStep has the swaps of each step that makes any, those of a loop's inner steps included.
type swapsByStep map[diag.Pos][]plan.Swap

// reshapingSwaps returns a plan's swaps, or nil if none of them changes a shape.
func reshapingSwaps(job *plan.Job) swapsByStep {
	reshapes := func(pair plan.Swap) bool {
		a, b := job.Array(pair[0]), job.Array(pair[1])
		return a != nil && b != nil && !slices.Equal(a.Shape, b.Shape)
	}
	if !slices.ContainsFunc(plan.EffectsOf(job.Steps...).Swaps, reshapes) {
		return nil
	}
	found := swapsByStep{}
	for step := range plan.Walk(job.Steps) {
		if swaps := plan.EffectsOf(step).Swaps; swaps != nil {
			found[step.Pos] = swaps
		}
	}
	return found
}

// shapesAfter lists the shapes that an array may have once a step has made these swaps, any number of times.
func shapesAfter(name string, swaps []plan.Swap, before layout) []dtype.Shape {
	var shapes []dtype.Shape
	reached := map[string]bool{name: true}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, pair := range swaps {
			for side, other := range []string{pair[1], pair[0]} {
				if arrayType, known := before[other]; known && pair[side] == queue[0] && !reached[other] {
					reached[other], queue, shapes = true, append(queue, other), append(shapes, arrayType.Shape)
				}
			}
		}
	}
	return append(shapes, before[name].Shape)
}
