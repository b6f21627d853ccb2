package formula

import (
	"slices"
	"strconv"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// lifted is a part of a formula, taken out to be evaluated over axes of its own choosing. The element's position is
// spelt in numbered axes, and a reduction's variable can become one more. So the term of a sum, or a factor of that
// term, is a formula over an array like any other.
type lifted struct {
	scope   *Scope
	inputs  *Inputs
	expr    *Expr
	extents dtype.Shape // of each numbered axis
	own     int         // how many of them make up the element's position
}

// axisName is one that no job can declare.
func axisName(axis int) string { return "#" + strconv.Itoa(axis) }

func name(text string) *Expr { return &Expr{Op: Name, Text: text} }

func number(value dtype.Number) *Expr { return &Expr{Op: Literal, Number: value} }

func integer(value int64) *Expr { return number(dtype.Int(value)) }

func operate(a *Expr, operator string, b *Expr) *Expr {
	return &Expr{Op: Binary, Text: operator, Args: []*Expr{a, b}}
}

func called(function string, arg *Expr) *Expr {
	return &Expr{Op: Call, Text: function, Args: []*Expr{arg}}
}

func either(condition, yes, no *Expr) *Expr {
	return &Expr{Op: Conditional, Args: []*Expr{condition, yes, no}}
}

// replace rewrites e from the top down. with is given the reductions' variables around a part, and returns nil to go inside it.
func replace(e *Expr, variables []string, with func(e *Expr, variables []string) *Expr) *Expr {
	if other := with(e, variables); other != nil {
		return other
	}
	copied := *e
	copied.Args = slices.Clone(e.Args)
	for n, arg := range e.Args {
		inside := variables
		if e.Op == Generator && n == 0 {
			inside = append(slices.Clip(variables), e.Text)
		}
		copied.Args[n] = replace(arg, inside, with)
	}
	return &copied
}

// digit is the part of the flat index that is i % high / low. Each axis is one, and so is `i / N` or `i % N`, by which
// a flat array has rows and columns.
type digit struct{ low, high int64 }

// lift takes e out of a program. It mentions none of the variables of the reductions around it.
func lift(e *Expr, from *Program, scope *Scope, inputs *Inputs) *lifted {
	for _, divides := range []bool{true, false} {
		cuts := []int64{1, from.over.Count()}
		replace(e, nil, func(e *Expr, variables []string) *Expr {
			d, ok := digitOf(e, from.compiler(scope, variables), divides)
			if !ok {
				return nil
			}
			cuts = append(cuts, d.low, d.high)
			return e
		})
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
		slices.Reverse(cuts)
		l := &lifted{scope: scope, inputs: inputs, own: len(cuts) - 1}
		for axis := range l.own {
			l.extents = append(l.extents, cuts[axis]/cuts[axis+1])
		}
		if l.extents.Count() != cuts[0] { // as for i / 3 beside i % 5
			continue
		}
		l.expr = replace(e, nil, func(e *Expr, variables []string) *Expr {
			if d, ok := digitOf(e, from.compiler(scope, variables), divides); ok {
				return d.inAxes(cuts)
			}
			return nil
		})
		return l
	}
	return nil
}

func digitOf(e *Expr, c *compiler, divides bool) (d digit, ok bool) {
	shape := c.program.over
	if e.Op == Name && !c.isArray(e) && (isPosition(e.Text) || e.Text[0] == '#') {
		n := c.compile(e)
		if n == nil || !n.isPosition {
			return d, false
		}
		for axis := range shape {
			if n.uses == axisAt(axis) {
				return digit{shape[axis+1:].Count(), shape[axis:].Count()}, true
			}
		}
		return digit{1, shape.Count()}, true
	}
	if !divides || e.Op != Binary || e.Text != "/" && e.Text != "%" {
		return d, false
	}
	if d, ok = digitOf(e.Args[0], c, divides); !ok {
		return d, false
	}
	divisor := c.compile(e.Args[1])
	if divisor == nil || divisor.kind != dtype.I64 {
		return d, false
	}
	value, err := constant(divisor, constantBudget)
	by := int64(value.Bits)
	switch {
	case err != nil || by <= 0 || d.high/d.low%by != 0:
		return d, false
	case e.Text == "/":
		return digit{d.low * by, d.high}, true
	}
	return digit{d.low, d.low * by}, true
}

// inAxes spells a digit in the axes that lie between cuts, which fall from the number of elements to 1.
func (d digit) inAxes(cuts []int64) *Expr {
	var sum *Expr
	for axis := slices.Index(cuts, d.high); cuts[axis] > d.low; axis++ {
		term := name(axisName(axis))
		if weight := cuts[axis+1] / d.low; weight > 1 {
			term = operate(term, "*", integer(weight))
		}
		if sum != nil {
			term = operate(sum, "+", term)
		}
		sum = term
	}
	if sum == nil {
		return integer(0)
	}
	return sum
}

// axesOf lists, in order, the axes that some expressions mention.
func (l *lifted) axesOf(exprs ...*Expr) (axes []int) {
	for axis := range l.extents {
		if slices.ContainsFunc(exprs, func(e *Expr) bool { return e.mentions(axisName(axis)) }) {
			axes = append(axes, axis)
		}
	}
	return axes
}

func (e *Expr) mentions(name string) bool {
	return e.Op == Name && e.Text == name || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.mentions(name) })
}

// mostLifted keeps the elements of a lifted formula countable.
const mostLifted = 1 << 50

// over returns e as a formula over these axes, or nil if it cannot be one.
func (l *lifted) over(e *Expr, axes []int) *Bound {
	c := newCompiler(l.scope)
	p, elements := c.program, 1.0
	p.over, p.whole = l.extents.On(axes), e
	for _, axis := range axes {
		p.axisNames, elements = append(p.axisNames, axisName(axis)), elements*float64(l.extents[axis])
	}
	if len(axes) > mostAxes || elements > mostLifted {
		return nil
	}
	if p.root = c.compile(e); len(c.problems) > 0 {
		return nil
	}
	return p.Bind(l.inputs)
}

// kindOf returns None for an expression that cannot be lifted.
func (l *lifted) kindOf(e *Expr) dtype.Kind {
	if b := l.over(e, l.axesOf(e)); b != nil {
		return b.program.root.kind
	}
	return dtype.None
}

// unrolled is a reduction whose variable has become an axis.
type unrolled struct {
	axis    int
	term    *Expr
	inRange *Expr // if ranges differ from element to element, the axis covers them all, and this tells which terms count
	isEmpty bool  // for some element
}

// unroll returns false if the terms would be summed in another order, or most of them would be for nothing.
func (l *lifted) unroll(generator *Expr) (u unrolled, ok bool) {
	bounds := slices.Clone(generator.Args[1:])
	if len(bounds) == 1 {
		bounds = []*Expr{integer(0), bounds[0]}
	}
	if len(bounds) == 2 {
		bounds = append(bounds, integer(1))
	}
	h, ok := l.hullOf(bounds)
	if !ok {
		return u, false
	}
	u.axis, u.isEmpty = len(l.extents), h.shortest == 0
	l.extents = append(l.extents, h.length)
	variable := name(axisName(u.axis))
	if h.step != 1 {
		variable = operate(variable, "*", integer(h.step))
	}
	if h.start != 0 {
		variable = operate(variable, "+", integer(h.start))
	}
	if h.shortest < h.length {
		u.inRange = operate(operate(called("i64", bounds[0]), "<=", variable), "&&", operate(variable, "<", called("i64", bounds[1])))
	}
	u.term = replace(generator.Args[0], nil, func(e *Expr, variables []string) *Expr {
		if e.Op == Name && e.Text == generator.Text && !slices.Contains(variables, e.Text) {
			return variable
		}
		return nil
	})
	return u, true
}

// hull is the least range that holds every element's.
type hull struct{ start, step, length, shortest int64 }

func (l *lifted) hullOf(bounds []*Expr) (h hull, ok bool) {
	const mostRanges, longestVarying, mostWaste = 1 << 20, 1 << 24, 8
	axes := l.axesOf(bounds...)
	var values [3][]int64
	for n, bound := range bounds {
		b := l.over(&Expr{Op: Call, Text: "cdiv", Args: []*Expr{bound, integer(1)}}, axes) // which takes only whole numbers, as range does
		if b == nil || b.program.over.Count() > mostRanges {
			return h, false
		}
		if values[n], ok = tabulate[int64](b, wholeBox(b.program.over)); !ok {
			return h, false
		}
	}
	starts, ends, steps := values[0], values[1], values[2]
	h.start, h.step = slices.Min(starts), steps[0]
	if h.step == 0 || slices.Min(steps) != slices.Max(steps) {
		return h, false
	}
	h.length = rangeLength(h.start, slices.Max(ends), h.step)
	h.shortest = h.length
	var total float64
	for n := range starts {
		length := rangeLength(starts[n], ends[n], h.step)
		h.shortest, total = min(h.shortest, length), total+float64(length)
	}
	oneStart := h.start == slices.Max(starts)
	if oneStart && slices.Min(ends) == slices.Max(ends) {
		return h, h.length > 0
	}
	// Runs of terms are counted from a range's own start.
	return h, h.step == 1 && (oneStart || h.length <= contents.Block) && h.length > 0 && h.length <= longestVarying &&
		float64(h.length) <= mostWaste*total/float64(len(starts))
}
