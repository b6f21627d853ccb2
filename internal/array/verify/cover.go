package verify

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
)

// cover fails the elements that no formula can be trusted on: poison, and bools other than 0 and 1.
type cover struct {
	array       *contents.Array
	leaves      []leaf
	integers    bool // poison fails integers of four bytes or more, too
	initialised bool
	reduced     bool // the formula takes in every element, as sum(actual) does, whatever `where` selects
}

// coverOf covers the fields of `actual` that a formula reads.
func (r *run) coverOf(e *formula.Expr) *cover {
	all := leavesOf(r.over.Type)
	c := &cover{array: r.in.Actual, leaves: all, integers: true, initialised: r.in.Initialised, reduced: find(e, reducesActual) != nil}
	if r.over.Type.Kind != dtype.Struct {
		return c
	}
	read := map[string]bool{}
	addFieldsRead(read, e, "")
	some := slices.DeleteFunc(slices.Clone(all), func(l leaf) bool { return !read[l.FieldPath()] })
	if len(some) > 0 {
		c.leaves = some
	}
	return c
}

func reducesActual(e *formula.Expr) bool {
	return e.Op == formula.Call && len(e.Args) == 1 && isActual(e.Args[0]) &&
		slices.Contains([]string{"sum", "min", "max", "any", "all"}, e.Text)
}

// addFieldsRead adds paths such as ".pos.x", without subscripts. rest is the part of the path that follows e.
func addFieldsRead(read map[string]bool, e *formula.Expr, rest string) {
	switch {
	case isActual(e):
		read[rest] = true
	case e.Op == formula.Member:
		addFieldsRead(read, e.Args[0], "."+e.Text+rest)
	case e.Op == formula.Index:
		addFieldsRead(read, e.Args[0], rest)
		addFieldsRead(read, e.Args[1], "")
	default:
		for _, argument := range e.Args {
			addFieldsRead(read, argument, "")
		}
	}
}

func (c *cover) judge(b *block, elements []byte) {
	size := c.array.Type.Size
	for n := range c.leaves {
		l := &c.leaves[n]
		canFail := l.Kind == dtype.Bool || c.integers && l.Kind.Size() >= 4
		if l.Kind.IsFloat() {
			canFail = !c.initialised
		}
		if !canFail || l.Kind.Size() == size && l.isPlain(elements) {
			continue
		}
		codes, named := b.actualCodes[:b.n], b.naming(l)
		l.Kind.LoadInts(codes, elements[l.Offset:], size)
		for k, code := range codes {
			switch {
			case named != nil && !named[k]:
			case l.Kind != dtype.Bool && code == l.poison:
				b.mark(k, unwritten, l, 0)
			case l.Kind != dtype.Bool || code <= 1:
			case l.looksUnwritten(b, elements, k, code, c.initialised):
				b.mark(k, unwritten, l, 0)
			default:
				b.mark(k, wrong, l, 0)
			}
		}
	}
}

// isFinite reports whether no covered float of an element is a NaN or an infinity.
func (c *cover) isFinite(element []byte) bool {
	return !slices.ContainsFunc(c.leaves, func(l leaf) bool { return !isFinite(l.Kind.Load(element[l.Offset:]).Float()) })
}
