package formula

import (
	"runtime"
	"slices"
	"weak"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// planTable returns the quickest kind of table that fits a site, or nil.
func planTable[T lane](site *tableSite, of traits, b *Bound) *table[T] {
	l := lift(site.expr, b.program, &site.scope, b.inputs())
	if l == nil {
		return nil
	}
	if l.own == 0 {
		l.own, l.extents = 1, dtype.Shape{1}
	}
	t := &table[T]{shape: slices.Clone(l.extents), axes: l.axesOf(l.expr), slabs: map[int64]weak.Pointer[slab[T]]{}}
	repeats := t.shape.Count() / t.shape.On(t.axes).Count()
	// So few elements leave cores idle, unless they are shared out in less than blocks.
	isFew := t.shape.Count() < int64(runtime.GOMAXPROCS(0))*contents.Block && site.expr != b.program.whole
	switch isReduction := l.expr.isReduction(); {
	case isReduction && l.expr.Text == "sum" && t.planProduct(l):
	case isReduction && of.nestsReduction && t.planFold(l, site.kind):
	case site.uses != 0 && (repeats > 1 || isFew) && !of.hasVaryingRange && t.planValues(l, of.cost):
	default:
		return nil
	}
	return t
}

func (e *Expr) isReduction() bool {
	return e.Op == Call && len(e.Args) == 1 && e.Args[0].Op == Generator
}

// inputs returns what the program was bound to.
func (b *Bound) inputs() *Inputs {
	in := &Inputs{Arrays: map[string]*contents.Array{}, Variables: b.variables}
	for n, ref := range b.program.arrays {
		in.Arrays[ref.name] = b.arrays[n].input
	}
	in.Actual = in.Arrays[actualName]
	return in
}

// rowMajor gives each of some axes its stride in a box, and returns the values that they span.
func (s *slab[T]) rowMajor(axes []int, stride int64) int64 {
	if s.strides == nil {
		s.strides = make([]int64, len(s.box))
	}
	for _, axis := range slices.Backward(axes) {
		s.strides[axis], stride = stride, stride*s.box[axis].count
	}
	return stride
}

// cutByWork makes slabs of costly values small, since a condition may need only a few of them.
func (t *table[T]) cutByWork(cost, roomEach float64) bool {
	const cheap = 64
	busy := min(int64(4*runtime.GOMAXPROCS(0)), t.shape.On(t.axes).Count())
	return t.cut(func(b box) float64 {
		return float64(b.on(t.axes).count()) * max(roomEach, min(cost/cheap, float64(slabValues/busy)))
	},
		func(box) bool { return true })
}

// planValues computes once what does not depend on every axis.
func (t *table[T]) planValues(l *lifted, cost float64) bool {
	values := l.over(l.expr, t.axes)
	t.way, t.gain, t.fill = asValues, 1, func(s *slab[T]) (ok bool) {
		s.rowMajor(t.axes, 1)
		s.values, ok = tabulate[T](values, s.box.on(t.axes))
		return ok
	}
	return values != nil && t.cutByWork(cost, 1)
}

// planFold gives a reduction's variable an axis, if its term then has a table: the scores under a softmax are a
// matrix product only once the key that they are summed over is an axis like the query.
func (t *table[T]) planFold(l *lifted, kind dtype.Kind) bool {
	if l.expr.Text == "any" || l.expr.Text == "all" {
		return false
	}
	r := reducerFor[T](l.expr.Text, kind)
	u, ok := l.unroll(l.expr.Args[0])
	if !ok || u.isEmpty && r.needsTerm {
		return false
	}
	if u.inRange != nil {
		u.term = either(u.inRange, u.term, number(dtype.Number{Kind: kind, Bits: toNumber(r.identity).Bits}))
	}
	terms, length := l.over(u.term, append(slices.Clone(t.axes), u.axis)), l.extents[u.axis]
	runs := (length + contents.Block - 1) / contents.Block
	t.way, t.gain, t.fill = asFold, 8, func(s *slab[T]) bool {
		s.values = contents.Make[T](s.rowMajor(t.axes, 1))
		partial := contents.Make[T](int64(len(s.values)) * runs)
		ok := sweep[T]{bound: terms, box: append(s.box.on(t.axes), interval{0, length}), length: length, visit: func(row, column int64, run []T) {
			partial[row*runs+column/contents.Block] = r.fold(r.identity, run)
		}}.run()
		for n := range s.values {
			s.values[n] = r.fold(r.identity, partial[int64(n)*runs:][:runs])
		}
		return ok
	}
	return terms != nil && terms.hasTable() && t.cutByWork(float64(length), float64(runs))
}
