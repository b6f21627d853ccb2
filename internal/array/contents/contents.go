// Package contents reads arrays a block at a time on all cores, wherever their bytes come from:
// memory, a formula, a file or a device.
package contents

import (
	"sync"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// Block is the most elements that one Read returns: few enough to stay in a core's cache.
const Block = 1024

// Source yields an array's elements as little-endian bytes. It may be opened any number of times,
// from any goroutine, and gives the same bytes each time.
type Source interface {
	// Open starts to read the elements in span. It is cheap; a failure shows in Read.
	Open(span Span) Reader
}

// Reader reads inside one span, usually forwards, on one goroutine.
type Reader interface {
	// Read returns n elements, at most Block, from first on. They must not be changed, and last until the next call.
	Read(first int64, n int) ([]byte, error)
	Close()
}

// Array is a source with its type and shape.
type Array struct {
	Type   *dtype.Type
	Shape  dtype.Shape
	Source Source

	once  sync.Once
	whole []byte
	err   error
}

// Held returns an array whose bytes are already in memory.
func Held(t *dtype.Type, shape dtype.Shape, bytes []byte) *Array {
	return &Array{Type: t, Shape: shape, Source: held{bytes, int64(t.Size)}}
}

// Bytes is the array's size.
func (a *Array) Bytes() int64 { return a.Shape.Count() * int64(a.Type.Size) }

// Whole returns all of the array's bytes, which must not be changed. They are read once and kept.
func (a *Array) Whole() ([]byte, error) {
	if h, ok := a.Source.(held); ok {
		return h.bytes, nil
	}
	a.once.Do(func() {
		a.whole, a.err = Allocate(a.Bytes())
		if a.err != nil {
			return
		}
		size := int64(a.Type.Size)
		a.err = Parallel(a.Shape.Count(), func(span Span) error {
			return Copy(a.whole[span.First*size:span.End*size], a.Source, span)
		})
	})
	return a.whole, a.err
}

// Copy reads a span of source into to.
func Copy(to []byte, source Source, span Span) error {
	reader := source.Open(span)
	defer reader.Close()
	for first, n := range span.Blocks() {
		block, err := reader.Read(first, n)
		if err != nil {
			return err
		}
		to = to[copy(to, block):]
	}
	return nil
}

type held struct {
	bytes []byte
	size  int64
}

func (h held) Open(Span) Reader { return h }
func (h held) Close()           {}

func (h held) Read(first int64, n int) ([]byte, error) {
	return h.bytes[first*h.size : (first+int64(n))*h.size], nil
}
