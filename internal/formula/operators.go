package formula

import (
	"math"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// operation has a kernel for each kind of operand. R is what floats give: float64, or int64 for a comparison.
type operation[R lane] struct {
	signed, unsigned func(out, a, b []int64)
	floats           func(out []R, a, b []float64) // nil if it takes only integers
}

var arithmetic = map[string]operation[float64]{
	"+":    {addInts, addInts, addFloats},
	"-":    {subtract[int64], subtract[int64], subtractFloats},
	"*":    {multiply[int64], multiply[int64], multiplyFloats},
	"/":    {divide[int64, int64], divide[uint64, int64], divideFloats},
	"%":    {remainder[int64], remainder[uint64], nil},
	"&":    {and, and, nil},
	"|":    {or, or, nil},
	"^":    {xor, xor, nil},
	"<<":   {shiftLeft, shiftLeft, nil},
	">>":   {shiftRight[int64], shiftRight[uint64], nil},
	"min":  {minimum[int64, int64], minimum[uint64, int64], minimum[float64, float64]},
	"max":  {maximum[int64, int64], maximum[uint64, int64], maximum[float64, float64]},
	"cdiv": {divideUp[int64], divideUp[uint64], nil},
}

var comparisons = map[string]operation[int64]{
	"==": {equal[int64], equal[int64], equal[float64]},
	"!=": {unequal[int64], unequal[int64], unequal[float64]},
	"<":  {less[int64, int64], less[uint64, int64], less[float64, float64]},
	"<=": {atMost[int64, int64], atMost[uint64, int64], atMost[float64, float64]},
	">":  {greater[int64, int64], greater[uint64, int64], greater[float64, float64]},
	">=": {atLeast[int64, int64], atLeast[uint64, int64], atLeast[float64, float64]},
}

func commonKind(a, b *node) dtype.Kind {
	return max(a.kind, b.kind) // I64 < U64 < F64
}

func (o operation[R]) apply(c *compiler, result dtype.Kind, a, b *node) *node {
	switch commonKind(a, b) {
	case dtype.F64:
		return apply2(c, result, o.floats, c.float(a), c.float(b))
	case dtype.U64:
		return apply2(c, result, o.unsigned, a, b)
	}
	return apply2(c, result, o.signed, a, b)
}

func (c *compiler) unary(e *Expr) *node {
	a := c.compile(e.Args[0])
	switch {
	case a == nil:
		return nil
	case e.Text == "+":
		a.origin = dtype.None
		return a
	case e.Text == "!" && a.kind == dtype.F64:
		return apply1(c, dtype.I64, isZero[float64], a)
	case e.Text == "!":
		return apply1(c, dtype.I64, isZero[int64], a)
	case e.Text == "~" && a.kind == dtype.F64:
		return c.refuse(needsIntegers(e.Text, e.Pos))
	case e.Text == "~":
		return apply1(c, a.kind, complement, a)
	case a.kind == dtype.F64:
		return apply1(c, a.kind, negate[float64], a)
	}
	n := apply1(c, a.kind, negate[int64], a)
	n.affine = affineResult("*", a.affine, &affine{constant: -1})
	return n
}

func needsIntegers(operator string, pos diag.Pos) *diag.Error {
	hint := "convert it with i64(x), or take its bit pattern with bits(f32(x))"
	switch operator {
	case "%":
		hint = "write fmod(a, b) for floats, or convert it with i64(x)"
	case "^":
		hint = "^ is exclusive or; a power is pow(x, y)"
	}
	return diag.At(pos, "%s takes integers, and is given a float", operator).WithHint("%s", hint)
}

func (c *compiler) binary(e *Expr) *node {
	a := c.compile(e.Args[0])
	if a != nil && e.Text == "*" && !a.isRandom && e.Args[0].sameAs(e.Args[1]) {
		if a.kind == dtype.F64 {
			return apply1(c, a.kind, squareFloats, a)
		}
		return apply1(c, a.kind, squareInts, a)
	}
	b := c.compile(e.Args[1])
	switch {
	case a == nil || b == nil:
		return nil
	case e.Text == "&&":
		return c.choose(a, c.truth(b), literal(dtype.Int(0)))
	case e.Text == "||":
		return c.choose(a, literal(dtype.Int(1)), c.truth(b))
	case isComparison(e.Text):
		return comparisons[e.Text].apply(c, dtype.I64, a, b)
	}
	return c.arithmetic(e.Text, e.Pos, a, b)
}

func (c *compiler) arithmetic(operator string, pos diag.Pos, a, b *node) *node {
	o, kind := arithmetic[operator], commonKind(a, b)
	switch {
	case kind == dtype.F64 && o.floats == nil:
		return c.refuse(needsIntegers(operator, pos))
	case kind == dtype.F64:
	case operator == "/" || operator == "%" || operator == "cdiv":
		b = c.nonZero(b, pos, "integer division by zero")
	case operator == "<<" || operator == ">>":
		b = c.guard(b, pos, allowed{count: 64, scale: 1}, func(shift dtype.Number) *diag.Error {
			return diag.New(diag.Job, "a shift by %s is outside 0 to 63", shift)
		})
	}
	n := o.apply(c, kind, a, b)
	n.affine = affineResult(operator, a.affine, b.affine)
	return n
}

// allowed is the count values from least on, wrapping round. A guard multiplies what it lets through by scale.
type allowed struct {
	least int64
	count uint64
	scale int64
}

func (a allowed) has(v int64) bool { return uint64(v-a.least) < a.count }

// guard fails where an integer is not allowed. Every lane of its result is safe to use, whether it matters or not.
func (c *compiler) guard(x *node, pos diag.Pos, limits allowed, problem func(dtype.Number) *diag.Error) *node {
	if v := int64(x.literal.Bits); x.isLiteral() && limits.has(v) {
		return literal(dtype.Number{Kind: x.kind, Bits: uint64(v * limits.scale)})
	}
	where, kind := c.site(pos, x), x.kind
	return apply(c, kind, func(m *machine, mask []bool, out []int64, in *[3][]int64) {
		for lane := limits.pass(out, in[0]); lane < len(out); lane++ {
			v := in[0][lane]
			if !limits.has(v) {
				where.fail(m, mask, lane, func() *diag.Error { return problem(dtype.Number{Kind: kind, Bits: uint64(v)}) })
				v = limits.least
			}
			out[lane] = v * limits.scale
		}
	}, x)
}

// pass scales values until it meets one that is not allowed, and returns how many it did.
func (a allowed) pass(out, values []int64) int {
	out = out[:len(values)]
	for lane, v := range values {
		if !a.has(v) {
			return lane
		}
		out[lane] = v * a.scale
	}
	return len(values)
}

func (c *compiler) nonZero(x *node, pos diag.Pos, message string) *node {
	return c.guard(x, pos, allowed{least: 1, count: math.MaxUint64, scale: 1}, func(dtype.Number) *diag.Error {
		return diag.New(diag.Job, "%s", message)
	})
}
