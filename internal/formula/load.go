package formula

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// arrayRef is an array that a program mentions: one of its inputs, or one that is derived from another.
type arrayRef struct {
	ArrayType
	name string
	slot int
	held bool // some read jumps about in it, so it is held whole

	from   *arrayRef
	derive func(*contents.Array) (*contents.Array, error)
}

// array compiles an expression for which isArray holds.
func (c *compiler) array(e *Expr) *arrayRef {
	switch {
	case e.Op == Call:
		return c.derivedArray(e)
	case e.Text != actualName:
		return c.mention(&arrayRef{ArrayType: c.scope.Arrays[e.Text], name: e.Text})
	case c.scope.Actual && c.scope.Over != nil:
		return c.mention(&arrayRef{ArrayType: *c.scope.Over, name: e.Text})
	}
	c.refuse(diag.At(e.Pos, "actual cannot be used here").WithHint("it is the contents being checked, as `holds` and `of` see them"))
	return nil
}

// mention returns the one reference that all uses of an array share.
func (c *compiler) mention(array *arrayRef) *arrayRef {
	p := c.program
	if n := slices.IndexFunc(p.arrays, func(other *arrayRef) bool { return other.name == array.name }); n >= 0 {
		return p.arrays[n]
	}
	array.slot, p.arrays = len(p.arrays), append(p.arrays, array)
	return array
}

// read notes that the program needs an array's contents.
func (c *compiler) read(array *arrayRef, pos diag.Pos) {
	for array.from != nil {
		array = array.from
	}
	p := c.program
	if array.name == actualName {
		p.usesActual = true
	} else if !slices.ContainsFunc(p.reads, func(r Read) bool { return r.Array == array.name }) {
		p.reads = append(p.reads, Read{array.name, pos})
	}
}

func (b *Bound) array(ref *arrayRef) (*contents.Array, error) {
	bound := &b.arrays[ref.slot]
	return bound.contents.get(func() (*contents.Array, error) {
		if ref.from != nil {
			from, err := b.array(ref.from)
			if err != nil {
				return nil, err
			}
			return ref.derive(from)
		}
		if bound.input == nil || bound.input.Shape.Count() != ref.Shape.Count() || !bound.input.Type.Equal(ref.Type) {
			return nil, fmt.Errorf("a formula was not given %s as the %s array of shape %s that it was compiled for", ref.name, ref.Type.Name, ref.Shape)
		}
		return bound.input, nil
	})
}

// load reads a scalar place as the given kind.
func (c *compiler) load(p *place, kind dtype.Kind) *node {
	c.read(p.array, p.pos)
	var n *node
	if kind.IsFloat() {
		n = loadNode[float64](c, p, kind)
	} else {
		n = loadNode[int64](c, p, kind)
	}
	n.origin, n.hasInputs, n.adjacent = kind, true, n.adjacent|p.adjacent
	return n
}

func loadNode[T lane](c *compiler, p *place, kind dtype.Kind) *node {
	array, fixed, offsets := p.array, p.fixed, p.offsets
	if p.atOwnElement && offsets == nil {
		return streamNode[T](array, kind, fixed)
	}
	if p.atOwnElement {
		offsets = append(offsets, apply2(c, dtype.I64, multiply[int64], indexNode[int64](dtype.I64), literal(dtype.Int(int64(array.Type.Size)))))
	}
	offset := literal(dtype.Int(0))
	for n, term := range offsets {
		if n == 0 {
			offset = term
		} else {
			offset = apply2(c, dtype.I64, addInts, offset, term)
		}
	}
	if offset.uses == 0 {
		return apply(c, kind.Wide(), func(m *machine, _ []bool, out []T, in *[3][]int64) {
			out[0] = fromNumber[T](m.readOne(array, kind, in[0][0]+fixed))
		}, offset)
	}
	array.held = true
	n := apply(c, kind.Wide(), func(m *machine, _ []bool, out []T, in *[3][]int64) {
		if whole := m.whole(array); m.err == nil {
			gather(out, whole[fixed:], in[0], kind)
		}
	}, offset)
	if len(p.subscripts) == len(offsets) {
		compute := operandOf[T](n)
		*compute = (&stridedLoad[T]{array, kind, fixed, p.subscripts, offset.uses, *compute}).evaluate
	}
	return n
}

// streamNode reads the scalar at an offset in element i.
func streamNode[T lane](array *arrayRef, kind dtype.Kind, offset int64) *node {
	size := int64(array.Type.Size)
	return newNode(kind.Wide(), traits{uses: flatIndex}, func(m *machine, _ []bool, dst []T) []T {
		first, n := m.elements()
		if block := m.block(array); m.err == nil {
			loadLanes(kind, dst[:n], block[(first-m.first)*size+offset:], int(size))
		}
		return dst[:n]
	})
}

func loadLanes[T lane](kind dtype.Kind, to []T, from []byte, stride int) {
	switch to := any(to).(type) {
	case []float64:
		kind.LoadFloats(to, from, stride)
	case []int64:
		kind.LoadInts(to, from, stride)
	}
}

// gather reads the scalar at each offset.
func gather[T lane](out []T, from []byte, offsets []int64, kind dtype.Kind) {
	little := binary.LittleEndian
	switch kind {
	case dtype.F32:
		each(out, offsets, func(at int64) T {
			if v := float64(math.Float32frombits(little.Uint32(from[at : at+4]))); !math.IsNaN(v) {
				return T(v)
			}
			return T(kind.Load(from[at:]).Float()) // the processor changes a signalling NaN
		})
	case dtype.F64:
		each(out, offsets, func(at int64) T { return T(math.Float64frombits(little.Uint64(from[at : at+8]))) })
	case dtype.I32:
		each(out, offsets, func(at int64) T { return T(int32(little.Uint32(from[at : at+4]))) })
	case dtype.U32:
		each(out, offsets, func(at int64) T { return T(little.Uint32(from[at : at+4])) })
	case dtype.I64, dtype.U64:
		each(out, offsets, func(at int64) T { return T(int64(little.Uint64(from[at : at+8]))) })
	case dtype.F16, dtype.BF16:
		each(out, offsets, func(at int64) T { return T(kind.FromBits(uint64(little.Uint16(from[at : at+2]))).Float()) })
	case dtype.I16, dtype.U16:
		each(out, offsets, func(at int64) T { return fromNumber[T](kind.FromBits(uint64(little.Uint16(from[at : at+2])))) })
	case dtype.I8:
		each(out, offsets, func(at int64) T { return T(int8(from[at])) })
	case dtype.U8, dtype.Bool:
		each(out, offsets, func(at int64) T { return T(from[at]) })
	default:
		each(out, offsets, func(at int64) T { return fromNumber[T](kind.Load(from[at:])) })
	}
}

// stream is a machine's hold on one array.
type stream struct {
	reader contents.Reader
	whole  []byte
	block  []byte
	holds  contents.Span // the elements in block
}

func (m *machine) whole(ref *arrayRef) []byte {
	s := &m.streams[ref.slot]
	if s.whole == nil && m.err == nil {
		array, err := m.bound.array(ref)
		if m.failed(err) {
			return nil
		}
		if whole, err := array.Whole(); !m.failed(err) {
			s.whole = whole
		}
	}
	return s.whole
}

// block returns the array's bytes from the block's first element on.
func (m *machine) block(ref *arrayRef) []byte {
	s, wanted := &m.streams[ref.slot], contents.Span{First: m.first, End: m.first + int64(m.count)}
	if m.err != nil || s.holds == wanted {
		return s.block
	}
	if ref.held {
		if whole := m.whole(ref); m.err == nil {
			return whole[m.first*int64(ref.Type.Size):]
		}
		return nil
	}
	if s.reader == nil {
		array, err := m.bound.array(ref)
		if m.failed(err) {
			return nil
		}
		s.reader = array.Source.Open(m.span)
	}
	block, err := s.reader.Read(m.first, m.count)
	s.block, s.holds = block, wanted
	if m.failed(err) {
		s.holds = contents.Span{}
	}
	return block
}

// readOne reads one scalar without holding the array, so that A[0] costs nothing however large A is.
func (m *machine) readOne(ref *arrayRef, kind dtype.Kind, offset int64) dtype.Number {
	array, err := m.bound.array(ref)
	if m.failed(err) {
		return dtype.Number{}
	}
	size := int64(ref.Type.Size)
	reader := array.Source.Open(contents.Span{First: offset / size, End: offset/size + 1})
	defer reader.Close()
	element, err := reader.Read(offset/size, 1)
	if m.failed(err) {
		return dtype.Number{}
	}
	return kind.Load(element[offset%size:])
}
