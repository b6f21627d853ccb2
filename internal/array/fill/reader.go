package fill

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
)

// mostOpen bounds the evaluators that a reader keeps between blocks, since a struct may have thousands of cells.
const mostOpen = 16

// Reader computes blocks of elements.
type Reader struct {
	source *Source
	span   contents.Span
	file   contents.Reader
	open   [mostOpen]*formula.Evaluator
	block  []byte // as far as its length, it already holds the constants that all elements share
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// Reader is Open with its real type.
func (s *Source) Reader(span contents.Span) *Reader {
	r := readers.Get().(*Reader)
	r.source, r.span = s, span
	if s.file != nil {
		r.file = s.file.Open(span)
	}
	return r
}

// Close implements contents.Reader.
func (r *Reader) Close() {
	if r.file != nil {
		r.file.Close()
	}
	for _, evaluator := range r.open {
		if evaluator != nil {
			evaluator.Close()
		}
	}
	*r = Reader{block: r.block[:0]}
	readers.Put(r)
}

// Read implements contents.Reader.
func (r *Reader) Read(first int64, n int) ([]byte, error) { return r.ReadWanted(first, n, nil) }

// ReadWanted is Read for the wanted elements alone, as in formula.Evaluator.Eval.
func (r *Reader) ReadWanted(first int64, n int, wanted []bool) ([]byte, error) {
	recipe := r.source.recipe
	switch {
	case r.file != nil:
		block, err := r.file.Read(first, n)
		return block, diag.Place(err, recipe.whole.Pos)
	case recipe.isList:
		return r.readList(first, n, wanted)
	}
	size := recipe.over.Type.Size
	r.block = repeat(r.block, recipe.constants, n*size)
	for index := 0; index < len(r.source.cells) && n > 0; index++ {
		if err := r.readCell(index, first, n, wanted); err != nil {
			return nil, err
		}
	}
	return r.block[:n*size], nil
}

// repeat extends block, which holds whole copies of pattern, to at least length bytes of them.
func repeat(block, pattern []byte, length int) []byte {
	length = (length + len(pattern) - 1) / len(pattern) * len(pattern)
	if len(block) == 0 {
		block = append(slices.Grow(block, length), pattern...)
	}
	for len(block) < length {
		block = append(block, block[:min(len(block), length-len(block))]...)
	}
	return block
}

func (r *Reader) readCell(index int, first int64, n int, wanted []bool) error {
	c := &r.source.cells[index]
	var evaluator *formula.Evaluator
	switch {
	case index >= mostOpen:
		evaluator = c.bound.Open(contents.Span{First: first, End: first + int64(n)})
		defer evaluator.Close()
	case r.open[index] == nil:
		r.open[index] = c.bound.Open(r.span)
		fallthrough
	default:
		evaluator = r.open[index]
	}
	values, err := evaluator.Eval(first, n, wanted)
	if err != nil {
		return err
	}
	return r.store(c, r.block[c.offset:], values, first, wanted)
}

func (r *Reader) readList(first int64, n int, wanted []bool) ([]byte, error) {
	recipe, cells := r.source.recipe, r.source.cells
	size := int64(recipe.over.Type.Size)
	start, end := first*size, (first+int64(n))*size
	if len(cells) == 0 {
		return recipe.constants[start:end], nil
	}
	r.block = append(r.block[:0], recipe.constants[start:end]...)
	skipped, _ := slices.BinarySearchFunc(cells, start, func(c boundCell, start int64) int { return cmp.Compare(c.offset, start) })
	for index := skipped; index < len(cells) && cells[index].offset < end; index++ {
		c := &cells[index]
		if element := c.offset / size; wanted == nil || wanted[element-first] {
			if err := r.readItem(c, element, r.block[c.offset-start:]); err != nil {
				return nil, err
			}
		}
	}
	return r.block, nil
}

func (r *Reader) readItem(c *boundCell, element int64, to []byte) error {
	evaluator := c.bound.Open(contents.Span{First: element, End: element + 1})
	defer evaluator.Close()
	values, err := evaluator.Eval(element, 1, nil)
	if err != nil {
		return err
	}
	return r.store(c, to, values, element, nil)
}

// store writes a cell's values for the elements from first on.
func (r *Reader) store(c *boundCell, to []byte, values formula.Values, first int64, wanted []bool) error {
	stride, given := r.source.recipe.over.Type.Size, c.program.Kind()
	switch {
	case c.target != nil:
		return r.storePointers(c, to, values, first, wanted)
	case given == dtype.F64:
		c.kind.StoreFloats(to, values.Floats, stride)
	case given == dtype.U64 && c.kind.IsFloat():
		for n, v := range values.Ints {
			c.kind.Store(to[n*stride:], dtype.Uint(uint64(v)))
		}
	default:
		c.kind.StoreInts(to, values.Ints, stride)
	}
	return nil
}

func (r *Reader) storePointers(c *boundCell, to []byte, offsets formula.Values, first int64, wanted []bool) error {
	over := r.source.recipe.over
	for n := range len(offsets.Ints) + len(offsets.Floats) {
		if wanted != nil && !wanted[n] {
			continue
		}
		var elements dtype.Number
		if kind := c.program.Kind(); kind == dtype.F64 {
			elements = dtype.Float(offsets.Floats[n])
		} else {
			elements = dtype.Number{Kind: kind, Bits: uint64(offsets.Ints[n])}
		}
		offset, problem := c.target.byteOffset(elements)
		if problem != nil {
			problem.Message += " (at element " + formula.ElementName(over.Shape, first+int64(n)) + ")"
			return problem
		}
		dtype.Ptr.Store(to[n*over.Type.Size:], dtype.Uint(c.address+uint64(offset)))
	}
	return nil
}
