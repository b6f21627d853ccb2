package formula

import (
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// arrayArgument compiles the argument of a function of a whole array of numbers.
func (c *compiler) arrayArgument(call *Expr) *arrayRef {
	if !c.hasArguments(call, "array") {
		return nil
	}
	arg := call.Args[0]
	if !c.isArray(arg) {
		if arg.Op != Name || c.compile(arg) != nil {
			c.refuse(diag.At(arg.Pos, "%s takes the name of an array", call.Text).WithHint("write %s(A)", call.Text))
		}
		return nil
	}
	array := c.array(arg)
	if array != nil && array.Type.Kind == dtype.Struct {
		c.refuse(diag.At(arg.Pos, "%s takes an array of numbers, and %s is one of structs", call.Text, array.name).
			WithHint("a reduction over a range can pick a field: sum(%s[k].field for k in range(len(%[1]s)))", array.name))
		return nil
	}
	return array
}

// derivedArray is cumsum(A) or sorted(A).
func (c *compiler) derivedArray(call *Expr) *arrayRef {
	from := c.arrayArgument(call)
	if from == nil {
		return nil
	}
	array := &arrayRef{ArrayType: from.ArrayType, name: call.Text + "(" + from.name + ")", from: from}
	if call.Text == "cumsum" {
		array.Type = from.Type.Kind.Wide().Type()
	}
	switch isFloat := from.Type.Kind.IsFloat(); {
	case call.Text == "cumsum" && isFloat:
		array.derive = cumulativeSums[float64]
	case call.Text == "cumsum":
		array.derive = cumulativeSums[int64]
	case isFloat:
		array.derive = sorted[float64]
	default:
		array.derive = sorted[int64]
	}
	return c.mention(array)
}

// eachBlock streams an array of numbers from first to last.
func eachBlock[T lane](array *contents.Array, visit func(first int64, values []T) error) error {
	span := contents.Span{End: array.Shape.Count()}
	reader := array.Source.Open(span)
	defer reader.Close()
	values := make([]T, min(span.End, contents.Block))
	for first, n := range span.Blocks() {
		block, err := reader.Read(first, n)
		if err != nil {
			return err
		}
		loadLanes(array.Type.Kind, values[:n], block, array.Type.Size)
		if err := visit(first, values[:n]); err != nil {
			return err
		}
	}
	return nil
}

func storeLanes[T lane](kind dtype.Kind, to []byte, from []T) {
	switch from := any(from).(type) {
	case []float64:
		kind.StoreFloats(to, from, kind.Size())
	case []int64:
		kind.StoreInts(to, from, kind.Size())
	}
}

func cumulativeSums[T lane](from *contents.Array) (*contents.Array, error) {
	t := from.Type.Kind.Wide().Type()
	bytes, err := contents.Allocate(from.Shape.Count() * int64(t.Size))
	if err != nil {
		return nil, err
	}
	var total T
	return contents.Held(t, from.Shape, bytes), eachBlock(from, func(first int64, values []T) error {
		for n, v := range values {
			total += v
			values[n] = total
		}
		storeLanes(t.Kind, bytes[first*int64(t.Size):], values)
		return nil
	})
}

// sorted puts NaNs last.
func sorted[T lane](from *contents.Array) (*contents.Array, error) {
	const laneSize = 8
	bytes, err := contents.Allocate(from.Shape.Count() * laneSize) // refuses an array whose lanes could not be held
	if err != nil {
		return nil, err
	}
	all := make([]T, 0, from.Shape.Count())
	if err := eachBlock(from, func(_ int64, values []T) error { all = append(all, values...); return nil }); err != nil {
		return nil, err
	}
	slices.Sort(all)
	// Sort puts NaNs first, and the upper half of u64, which it sees as negative.
	kind, misplaced := from.Type.Kind, 0
	for misplaced < len(all) && (math.IsNaN(float64(all[misplaced])) || kind.Wide() == dtype.U64 && all[misplaced] < 0) {
		misplaced++
	}
	storeLanes(kind, bytes, all[misplaced:])
	storeLanes(kind, bytes[(len(all)-misplaced)*kind.Size():], all[:misplaced])
	return contents.Held(from.Type, from.Shape, bytes[:from.Bytes()]), nil
}

// histogram counts small values in a table, and the rest, which may be spread over 64 bits, in a map.
type histogram struct {
	small []int64
	large map[uint64]int64
}

const smallValues = 1 << 22

func (h *histogram) add(v uint64) {
	if v >= smallValues {
		h.large[v]++
		return
	}
	if missing := int(v) + 1 - len(h.small); missing > 0 {
		h.small = append(h.small, make([]int64, missing)...)
	}
	h.small[v]++
}

func (h *histogram) count(v uint64) int64 {
	if v < uint64(len(h.small)) {
		return h.small[v]
	}
	return h.large[v]
}

func (b *Bound) histogram(ref *arrayRef, pos diag.Pos) (*histogram, error) {
	return b.arrays[ref.slot].histogram.get(func() (*histogram, error) {
		array, err := b.array(ref)
		if err != nil {
			return nil, err
		}
		h, isSigned := &histogram{large: map[uint64]int64{}}, ref.Type.Kind.IsSigned()
		return h, eachBlock(array, func(first int64, values []int64) error {
			for n, v := range values {
				if v < 0 && isSigned {
					return diag.At(pos, "bincount takes no negative value, and %s[%d] is %d", ref.name, first+int64(n), v)
				}
				h.add(uint64(v))
			}
			return nil
		})
	})
}

func (c *compiler) bincount(call, index *Expr) *node {
	array, indices := c.arrayArgument(call), c.indices([]*Expr{index})
	if array == nil || indices == nil {
		return nil
	}
	if array.Type.Kind.IsFloat() {
		return c.refuse(diag.At(call.Pos, "bincount takes an array of integers, and %s is of type %s", array.name, array.Type.Name))
	}
	c.read(array, call.Args[0].Pos)
	bin := indices[0]
	if bin.kind == dtype.I64 {
		bin = c.guard(bin, call.Pos, allowed{count: 1 << 63, scale: 1}, func(index dtype.Number) *diag.Error {
			return diag.New(diag.Job, "index %s is out of range for bincount(%s)", index, array.name)
		})
	}
	n := apply(c, dtype.I64, func(m *machine, _ []bool, out []int64, in *[3][]int64) {
		if h, err := m.bound.histogram(array, call.Pos); !m.failed(err) {
			each(out, in[0], func(v int64) int64 { return h.count(uint64(v)) })
		}
	}, bin)
	n.hasInputs = true
	return n
}
