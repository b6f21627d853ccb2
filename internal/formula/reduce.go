package formula

import (
	"cmp"
	"math/bits"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

func (c *compiler) reduce(call *Expr) *node {
	arg := call.Args[0]
	switch {
	case arg.Op == Generator:
		return c.reduceRange(call, arg)
	case c.isArray(arg):
		return c.reduceArray(call)
	case arg.Op == Name && c.compile(arg) == nil:
		return nil
	}
	return c.refuse(diag.At(call.Pos, "%s takes an array's name, or a term and a range", call.Text).
		WithHint("write %s(A), or %[1]s(abs(A[k]) for k in range(len(A)))", call.Text))
}

// termOf gives any and all the truth of their terms.
func (c *compiler) termOf(call *Expr, term *node) *node {
	if call.Text == "any" || call.Text == "all" {
		return c.truth(term)
	}
	return term
}

func (c *compiler) reduceArray(call *Expr) *node {
	array := c.arrayArgument(call)
	if array == nil {
		return nil
	}
	term := c.termOf(call, c.load(&place{array: array, pos: call.Args[0].Pos, atOwnElement: true}, array.Type.Kind))
	if term.kind == dtype.F64 {
		return arrayReduction[float64](call, array, term)
	}
	return arrayReduction[int64](call, array, term)
}

func arrayReduction[T lane](call *Expr, array *arrayRef, term *node) *node {
	r, terms, count := reducerFor[T](call.Text, term.kind), *operandOf[T](term), array.Shape.Count()
	return newNode(term.kind, traits{hasInputs: true}, func(m *machine, _ []bool, dst []T) []T {
		if count == 0 && r.needsTerm {
			site{pos: call.Pos}.fail(m, nil, 0, func() *diag.Error {
				return diag.New(diag.Job, "%s(%s) has no value: the array is empty", call.Text, array.name)
			})
		}
		return single(dst, r.inParallel(m, count, func(worker *machine, dst []T) []T { return terms(worker, nil, dst) }))
	})
}

func (c *compiler) reduceRange(call, generator *Expr) *node {
	bounds := c.wholeArgs("range", generator.Args[1:])
	if len(c.variables) == deepestReduction {
		return c.refuse(diag.At(call.Pos, "reductions are nested more than %d deep, which is the limit", deepestReduction))
	}
	c.variables = append(c.variables, generator.Text)
	level := len(c.variables)
	term := c.compile(generator.Args[0])
	c.variables = c.variables[:level-1]
	if term == nil || bounds == nil {
		return nil
	}
	if len(bounds) == 1 {
		bounds = []*node{literal(dtype.Int(0)), bounds[0]}
	}
	if len(bounds) == 2 {
		bounds = append(bounds, literal(dtype.Int(1)))
	}
	bounds[2] = c.nonZero(bounds[2], generator.Args[len(generator.Args)-1].Pos, "range's step is 0")
	term = c.termOf(call, term)
	if term.kind == dtype.F64 {
		return newRangeReduction[float64](c, call, term, bounds)
	}
	return newRangeReduction[int64](c, call, term, bounds)
}

func newRangeReduction[T lane](c *compiler, call *Expr, term *node, bounds []*node) *node {
	level := len(c.variables) + 1
	t := term.traits
	t.uses &^= variableAt(level)
	t.cost *= likelyLength(bounds)
	for _, bound := range bounds {
		t = t.with(bound.traits)
		t.hasVaryingRange = t.hasVaryingRange || bound.uses != 0
	}
	t.nestsReduction = term.reduced&variableAt(level) != 0
	t.reduced, t.adjacent = t.reduced&^variableAt(level)|t.uses, t.adjacent&^variableAt(level)
	for _, bound := range bounds {
		c.hoist(bound, t.uses.level())
	}
	c.hoist(term, level)
	r := &rangeReduction[T]{
		reducer: reducerFor[T](call.Text, term.kind), name: call.Text, site: c.site(call.Pos), level: level, slot: c.newSlot(),
		start: bounds[0].ints, end: bounds[1].ints, step: bounds[2].ints, term: *operandOf[T](term), termSize: term.size,
	}
	if t.uses.level() <= 0 {
		c.program.work += t.cost * c.program.distinct(t.uses)
	}
	r.site.uses, r.readsAlong = t.uses, term.adjacent&variableAt(level) != 0 && t.adjacent&(flatIndex|everyAxis) == 0
	for rest := t.uses; rest != 0; rest &= rest - 1 {
		r.inputs = append(r.inputs, c.varyingAt(bits.TrailingZeros64(uint64(rest))).ints)
	}
	return newNode(term.kind, t, r.evaluate)
}

// likelyLength guesses at a range whose bounds are not constants.
func likelyLength(bounds []*node) float64 {
	const guess = 256
	for _, bound := range bounds {
		if bound.affine == nil || len(bound.affine.terms) > 0 {
			return guess
		}
	}
	return float64(rangeLength(bounds[0].affine.constant, bounds[1].affine.constant, cmp.Or(bounds[2].affine.constant, 1)))
}

// varyingAt returns the node for a member of a varying set.
func (c *compiler) varyingAt(bit int) *node {
	switch {
	case bit == 0:
		return indexNode[int64](dtype.I64)
	case bit <= mostAxes:
		return axisNode(c.program.over, bit-1)
	}
	return reductionVariable(bit - mostAxes)
}
