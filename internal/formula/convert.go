package formula

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

func (c *compiler) float(x *node) *node {
	switch {
	case x.kind == dtype.F64:
		return x
	case x.isLiteral():
		return literal(dtype.Float(x.literal.Float()))
	case x.isPosition && x.uses == flatIndex:
		return indexNode[float64](dtype.F64)
	case x.kind == dtype.U64:
		return apply1(c, dtype.F64, toFloats[uint64], x)
	}
	return apply1(c, dtype.F64, toFloats[int64], x)
}

// truth gives 0 or 1.
func (c *compiler) truth(x *node) *node {
	if x.kind == dtype.F64 {
		return apply1(c, dtype.I64, isNonZero[float64], x)
	}
	return apply1(c, dtype.I64, isNonZero[int64], x)
}

// whole lets a float with a whole value serve as a count, and fails for any other.
func (c *compiler) whole(x *node, pos diag.Pos, what string) *node {
	if x.kind != dtype.F64 {
		return x
	}
	where := c.site(pos, x)
	return apply(c, dtype.I64, func(m *machine, mask []bool, out []int64, in *[3][]float64) {
		for lane, v := range in[0] {
			var ok bool
			out[lane], ok = dtype.Float(v).Whole()
			if !ok {
				where.fail(m, mask, lane, func() *diag.Error {
					return diag.New(diag.Job, "%s must be a whole number, and is %s", what, dtype.Float(v))
				})
			}
		}
	}, x)
}

// wholeArgs compiles the arguments of a function of counts.
func (c *compiler) wholeArgs(function string, exprs []*Expr) []*node {
	args := c.all(exprs)
	for n, arg := range args {
		args[n] = c.whole(arg, exprs[n].Pos, "an argument of "+function)
	}
	return args
}

// convert applies one of dtype's conversions, whose results are of kind to.
func (c *compiler) convert(x *node, to dtype.Kind, f func(dtype.Number) dtype.Number) *node {
	if x.kind == dtype.F64 {
		return converted[float64](c, x, to, f)
	}
	return converted[int64](c, x, to, f)
}

func converted[T lane](c *compiler, x *node, to dtype.Kind, f func(dtype.Number) dtype.Number) *node {
	from := x.kind
	number := func(v T) dtype.Number { return f(dtype.Number{Kind: from, Bits: toNumber(v).Bits}) }
	if to == dtype.F64 {
		return applyEach(c, to, func(v T) float64 { return number(v).Float() }, x)
	}
	return applyEach(c, to, func(v T) int64 { return int64(number(v).Bits) }, x)
}

func (c *compiler) cast(x *node, to dtype.Kind) *node {
	var n *node
	switch {
	case to == dtype.F64:
		n = c.float(x)
	case to == dtype.Bool:
		n = c.truth(x)
	case to == dtype.F32 && x.kind == dtype.F64:
		n = apply1(c, dtype.F64, roundToF32, x)
	case to.IsFloat() && x.kind == dtype.F64:
		n = applyEach(c, dtype.F64, func(v float64) float64 { return to.Cast(dtype.Float(v)).Float() }, x)
	case to.IsFloat():
		n = c.convert(x, dtype.F64, to.Cast)
	case x.kind == dtype.F64:
		n = apply1(c, to.Wide(), truncateTo(to), x)
	default:
		n = apply1(c, to.Wide(), wrapTo(to), x)
	}
	n.origin = to
	return n
}

// truncateTo leaves to dtype only the floats that may saturate.
func truncateTo(kind dtype.Kind) func(out []int64, a []float64) {
	least, greatest := kind.Range()
	low, high := least.Float(), min(greatest.Float(), 1<<62)
	return func(out []int64, a []float64) {
		each(out, a, func(x float64) int64 {
			if low <= x && x <= high {
				return int64(x)
			}
			return int64(kind.Cast(dtype.Float(x)).Bits)
		})
	}
}

func wrapTo(kind dtype.Kind) func(out, a []int64) {
	low := int64(kind.Unsigned().ToBits(dtype.Int(-1)))
	var sign int64
	if kind.IsSigned() {
		sign = 1 << (8*kind.Size() - 1)
	}
	return func(out, a []int64) { each(out, a, func(x int64) int64 { return (x&low ^ sign) - sign }) }
}

func (c *compiler) bits(e *Expr) *node {
	if c.isPlace(e.Args[0]) { // straight from memory, since a float64 does not keep every NaN apart
		p := c.place(e.Args[0])
		if p == nil || !c.isScalar(p) {
			return nil
		}
		return c.load(p, p.t.Kind.Unsigned())
	}
	x := c.compile(e.Args[0])
	if x == nil {
		return nil
	}
	from := x.origin
	if from == dtype.None {
		return c.refuse(diag.At(e.Pos, "bits needs an array's element or a cast, to know the type").
			WithHint("write bits(f32(x)), for example"))
	}
	n := c.convert(x, from.Unsigned().Wide(), func(v dtype.Number) dtype.Number { return dtype.Uint(from.ToBits(v)) })
	n.origin = from.Unsigned()
	return n
}

func (c *compiler) fromBits(e *Expr) *node {
	t, x := c.typeNamed(e.Args[0]), c.compile(e.Args[1])
	switch {
	case t == nil || x == nil:
		return nil
	case t.Kind == dtype.Struct:
		return c.refuse(diag.At(e.Args[0].Pos, "from_bits gives a number, and %s is a struct", t.Name))
	case x.kind == dtype.F64:
		return c.refuse(needsIntegers(e.Text, e.Args[1].Pos))
	}
	n := c.convert(x, t.Kind.Wide(), func(v dtype.Number) dtype.Number { return t.Kind.FromBits(v.Bits) })
	n.origin = t.Kind
	return n
}

// countBits is popcount and clz, which see only the bits of their element or cast.
func (c *compiler) countBits(e *Expr) *node {
	x := c.compile(e.Args[0])
	if x == nil {
		return nil
	}
	if x.kind == dtype.F64 {
		return c.refuse(needsIntegers(e.Text, e.Pos))
	}
	width := 64
	if x.origin != dtype.None {
		width = 8 * x.origin.Size()
	}
	if e.Text == "popcount" {
		return applyEach(c, dtype.I64, func(v int64) int64 { return int64(bits.OnesCount64(uint64(v) << (64 - width))) }, x)
	}
	return applyEach(c, dtype.I64, func(v int64) int64 {
		return int64(min(bits.LeadingZeros64(uint64(v)<<(64-width)), width))
	}, x)
}

func (c *compiler) sizeof(e *Expr) *node {
	switch arg := e.Args[0]; {
	case c.isPlace(arg):
		if p := c.place(arg); p != nil {
			return literal(dtype.Int(p.left.Count() * int64(p.t.Size)))
		}
	case arg.Op == Call:
		if x := c.compile(arg); x != nil && x.origin != dtype.None {
			return literal(dtype.Int(int64(x.origin.Size())))
		}
		fallthrough
	default:
		if t := c.typeNamed(arg); t != nil {
			return literal(dtype.Int(int64(t.Size)))
		}
	}
	return nil
}

func (c *compiler) typeNamed(e *Expr) *dtype.Type {
	if e.Op != Name {
		c.refuse(diag.At(e.Pos, "expected the name of a type, such as f32"))
		return nil
	}
	if t, ok := c.scope.Types[e.Text]; ok {
		return t
	}
	if t, ok := dtype.Named(e.Text); ok {
		return t
	}
	own := slices.Sorted(maps.Keys(c.scope.Types))
	if n := slices.IndexFunc(own, func(name string) bool { return strings.EqualFold(name, e.Text) }); n >= 0 {
		return c.scope.Types[own[n]]
	}
	if t, ok := dtype.CastNamed(e.Text); ok {
		return t
	}
	c.refuse(diag.At(e.Pos, "unknown type %q", brief(e.Text)).WithHint("%s", diag.Suggest(e.Text, "types", slices.Concat(own, dtype.Names(), []string{"f4e2m1", "tf32"}))))
	return nil
}
