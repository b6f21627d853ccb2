package fill

import (
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// Poison returns the contents of an array that nothing has written.
func Poison(t *dtype.Type) contents.Source { return poison{t.Poison(), t.Size} }

type poison struct {
	pattern     []byte
	elementSize int
}

func (p poison) Open(contents.Span) contents.Reader { return &poisonReader{poison: p} }

type poisonReader struct {
	poison
	block []byte
}

func (r *poisonReader) Read(first int64, n int) ([]byte, error) {
	start := int(first * int64(r.elementSize) % int64(len(r.pattern)))
	end := start + n*r.elementSize
	r.block = repeat(r.block, r.pattern, end)
	return r.block[start:end], nil
}

func (r *poisonReader) Close() {}
