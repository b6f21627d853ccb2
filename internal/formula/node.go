package formula

import (
	"math"
	"math/bits"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// operand computes a node for the lanes in mask, which is nil for all and never selects none. The result has a value
// for each lane of dst, or a single one. It may or may not lie in dst, and is not to be changed unless it does.
type operand[T lane] func(m *machine, mask []bool, dst []T) []T

// node is a compiled expression.
type node struct {
	traits
	kind   dtype.Kind // I64, U64 or F64
	ints   operand[int64]
	floats operand[float64]

	origin      dtype.Kind   // the type of the element or cast that this is, if it is one
	literal     dtype.Number // its value, if it is a literal
	isPosition  bool         // it is i, or one axis, and nothing more
	isCheap     bool         // not worth remembering
	affine      *affine      // its form, if it is an integer that has one
	expr        *Expr        // what it was compiled from, if that is the whole of one
	isRandom    bool
	isTabulated bool
}

// traits are what a node inherits from its operands.
type traits struct {
	uses     varying
	size     int     // in nodes
	cost     float64 // roughly, in additions for each element
	adjacent varying // what its loads follow from one element of an array to the next

	hasInputs       bool    // arrays, loop variables or the seed
	reduced         varying // what the reductions inside it vary with
	nestsReduction  bool    // it is a reduction whose variable an inner one uses
	hasVaryingRange bool    // so an element that does not matter might never end
}

func (t traits) with(other traits) traits {
	return traits{
		uses: t.uses | other.uses, size: t.size + other.size, cost: t.cost + other.cost, adjacent: t.adjacent | other.adjacent,
		hasInputs: t.hasInputs || other.hasInputs,
		reduced:   t.reduced | other.reduced, hasVaryingRange: t.hasVaryingRange || other.hasVaryingRange,
	}
}

// callCost is that of a function that is called for each lane.
const callCost = 16

// varying is a set of the things that change during an evaluation: i, each axis, and each reduction's variable.
type varying uint64

const (
	mostAxes         = 8
	deepestReduction = 64 - 1 - mostAxes

	flatIndex varying = 1
	everyAxis varying = 1<<(mostAxes+1) - 2
)

func axisAt(axis int) varying { return 2 << axis }

func variableAt(level int) varying { return 1 << (mostAxes + level) }

// level is that of the fastest-changing member: a reduction's, 0 for the element, or -1 for an invariant.
func (v varying) level() int {
	if v == 0 {
		return -1
	}
	return max(bits.Len64(uint64(v))-1-mostAxes, 0)
}

func operandOf[T lane](n *node) *operand[T] {
	if p, ok := any(&n.ints).(*operand[T]); ok {
		return p
	}
	return any(&n.floats).(*operand[T])
}

func newNode[T lane](kind dtype.Kind, t traits, compute operand[T]) *node {
	n := &node{traits: t, kind: kind}
	n.size++
	n.cost++
	*operandOf[T](n) = compute
	return n
}

func literal(value dtype.Number) *node {
	var n *node
	if value.Kind == dtype.F64 {
		n = constantNode(value.Kind, value.Float())
	} else {
		n = constantNode(value.Kind, int64(value.Bits))
		n.affine = &affine{constant: int64(value.Bits)}
	}
	n.literal, n.isCheap = value, true
	return n
}

func constantNode[T lane](kind dtype.Kind, v T) *node {
	return newNode(kind, traits{}, func(_ *machine, _ []bool, dst []T) []T { return single(dst, v) })
}

func (n *node) isLiteral() bool { return n.literal.Kind != dtype.None }

// value evaluates an invariant node.
func (n *node) value(m *machine) dtype.Number {
	if n.kind == dtype.F64 {
		return dtype.Float(n.floats(m, nil, m.floats.take(1))[0])
	}
	return dtype.Number{Kind: n.kind, Bits: uint64(n.ints(m, nil, m.ints.take(1))[0])}
}

func toNumber[T lane](v T) dtype.Number {
	if f, ok := any(v).(float64); ok {
		return dtype.Float(f)
	}
	return dtype.Int(int64(v))
}

func fromNumber[T lane](n dtype.Number) T {
	if n.Kind == dtype.F64 {
		return T(math.Float64frombits(n.Bits))
	}
	return T(int64(n.Bits))
}

// kernel computes out from up to three vectors of its length. The first may be out itself.
type kernel[T, R lane] func(m *machine, mask []bool, out []R, in *[3][]T)

// apply returns the node that runs a kernel on its arguments, each of lane type T.
func apply[T, R lane](c *compiler, kind dtype.Kind, run kernel[T, R], args ...*node) *node {
	t := c.join(args...)
	var operands [3]operand[T]
	for n, arg := range args {
		operands[n] = *operandOf[T](arg)
	}
	arity := len(args)
	return newNode(kind, t, func(m *machine, mask []bool, dst []R) []R {
		before, scratch := m.mark(), bankOf[T](m)
		var values, rooms [3][]T
		lanes := 1
		for n := range arity {
			if n == 0 {
				rooms[n] = roomFor[T](m, dst)
			} else {
				rooms[n] = scratch.take(len(dst))
			}
			values[n] = operands[n](m, mask, rooms[n])
			lanes = max(lanes, len(values[n]))
		}
		if lanes < len(dst) {
			mask = nil
		}
		for n := range arity {
			scratch.arguments[n] = spread(values[n], rooms[n][:lanes])
		}
		if m.err == nil {
			run(m, mask, dst[:lanes], &scratch.arguments)
		}
		m.release(before)
		return dst[:lanes]
	})
}

// apply1 and apply2 take kernels that cannot fail, and are so cheap that they ignore the mask.
func apply1[T, R lane](c *compiler, kind dtype.Kind, run func(out []R, a []T), a *node) *node {
	return apply(c, kind, func(_ *machine, _ []bool, out []R, in *[3][]T) { run(out, in[0]) }, a)
}

func apply2[T, R lane](c *compiler, kind dtype.Kind, run func(out []R, a, b []T), a, b *node) *node {
	return apply(c, kind, func(_ *machine, _ []bool, out []R, in *[3][]T) { run(out, in[0], in[1]) }, a, b)
}

// applyEach calls f for each lane that matters.
func applyEach[T, R lane](c *compiler, kind dtype.Kind, f func(T) R, a *node) *node {
	n := apply(c, kind, func(_ *machine, mask []bool, out []R, in *[3][]T) {
		for lane, v := range in[0] {
			if active(mask, lane) {
				out[lane] = f(v)
			}
		}
	}, a)
	n.cost += callCost
	return n
}
