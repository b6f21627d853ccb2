package verify

import (
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
)

// side is one side of a comparison: a contents.Source that need not compute the elements that are not wanted.
type side func(contents.Span) sideReader

type sideReader interface {
	ReadWanted(first int64, n int, wanted []bool) ([]byte, error)
	Close()
}

// element returns a copy of one element.
func (s side) element(index int64) ([]byte, error) {
	reader := s(contents.Span{First: index, End: index + 1})
	defer reader.Close()
	element, err := reader.ReadWanted(index, 1, nil)
	return slices.Clone(element), err
}

func plainSide(source contents.Source) side {
	return func(span contents.Span) sideReader { return plainReader{source.Open(span)} }
}

type plainReader struct{ contents.Reader }

func (p plainReader) ReadWanted(first int64, n int, _ []bool) ([]byte, error) {
	return p.Read(first, n)
}

// formulaSide gives a formula's values, of kind from, as elements of the 64-bit kind to.
func formulaSide(values *formula.Bound, from, to dtype.Kind) side {
	return func(span contents.Span) sideReader {
		reader := formulaReaders.Get().(*formulaReader)
		reader.evaluator, reader.from, reader.to = values.Open(span), from, to
		return reader
	}
}

const wideSize = 8

type formulaReader struct {
	evaluator *formula.Evaluator
	from, to  dtype.Kind
	bytes     [wideSize * contents.Block]byte
}

var formulaReaders = sync.Pool{New: func() any { return new(formulaReader) }}

func (f *formulaReader) ReadWanted(first int64, n int, wanted []bool) ([]byte, error) {
	values, err := f.evaluator.Eval(first, n, wanted)
	switch {
	case err != nil:
		return nil, err
	case f.from == dtype.F64:
		f.to.StoreFloats(f.bytes[:], values.Floats[:n], wideSize)
	case f.from == dtype.U64 && f.to == dtype.F64:
		for k, value := range values.Ints[:n] {
			f.to.Store(f.bytes[wideSize*k:], dtype.Uint(uint64(value)))
		}
	default:
		f.to.StoreInts(f.bytes[:], values.Ints[:n], wideSize)
	}
	return f.bytes[:wideSize*n], nil
}

func (f *formulaReader) Close() {
	f.evaluator.Close()
	f.evaluator = nil
	formulaReaders.Put(f)
}

// overlay is a contents.Source of top's elements where they are selected, and bottom's elsewhere.
type overlay struct {
	selection selection
	top       side
	bottom    contents.Source
	size      int
}

func (o overlay) Open(span contents.Span) contents.Reader {
	return &overlayReader{selector: o.selection.open(span), top: o.top(span), bottom: o.bottom.Open(span), size: o.size}
}

type overlayReader struct {
	selector *selector
	top      sideReader
	bottom   contents.Reader
	size     int
	mixed    []byte
}

func (o *overlayReader) Read(first int64, n int) ([]byte, error) {
	wanted, _, err := o.selector.wanted(first, n)
	if err != nil {
		return nil, err
	}
	top, err := o.top.ReadWanted(first, n, wanted)
	if err != nil || wanted == nil {
		return top, err
	}
	bottom, err := o.bottom.Read(first, n)
	if err != nil {
		return nil, err
	}
	o.mixed = append(o.mixed[:0], bottom...)
	for k, selected := range wanted {
		if selected {
			copy(o.mixed[k*o.size:], top[k*o.size:][:o.size])
		}
	}
	return o.mixed, nil
}

func (o *overlayReader) Close() {
	o.selector.close()
	o.top.Close()
	o.bottom.Close()
}

// roundedSide gives a side's elements in a narrower type.
func roundedSide(wide side, to, from *dtype.Type) side {
	conversion := dtype.NewConversion(to, from)
	return func(span contents.Span) sideReader {
		return &roundingReader{sideReader: wide(span), conversion: conversion, size: to.Size}
	}
}

type roundingReader struct {
	sideReader
	conversion         *dtype.Conversion
	size               int
	unrounded, rounded []byte // of the last read
}

func (r *roundingReader) ReadWanted(first int64, n int, wanted []bool) (_ []byte, err error) {
	if r.unrounded, err = r.sideReader.ReadWanted(first, n, wanted); err != nil {
		return nil, err
	}
	r.rounded = slices.Grow(r.rounded[:0], n*r.size)[:n*r.size]
	r.conversion.Apply(r.rounded, r.unrounded)
	return r.rounded, nil
}
