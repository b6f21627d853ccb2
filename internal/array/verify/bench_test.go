package verify

import (
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// repeated is a source of any length whose blocks are all the same, so that a huge array needs no memory.
type repeated []byte

func (r repeated) Open(contents.Span) contents.Reader { return &r }
func (r *repeated) Close()                            {}
func (r *repeated) Read(_ int64, n int) ([]byte, error) {
	return (*r)[:n*len(*r)/contents.Block], nil
}

func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name, rule string
		count      int64
	}{
		{"small", "equals: 'x[i]'", 64},
		{"exact", "equals: 'x[i]'", 1 << 28},
		{"tolerance", "equals: 'x[i] * 1.000001', rtol: 1e-5", 1 << 24},
		{"holds", "holds: 'actual[i] > 0'", 1 << 24},
		{"failing", "equals: 'x[i] + 1'", 1 << 26},
		{"unordered", "equals: 'x[i]', unordered: true", 1 << 22},
	} {
		b.Run(c.name, func(b *testing.B) {
			block := must(computed(dtype.F32, dtype.Shape{contents.Block}, right).Whole())
			array := &contents.Array{Type: dtype.F32.Type(), Shape: dtype.Shape{c.count}, Source: repeated(block)}
			in := inputsOf(array, array)
			check := must(compileFor(in, c.rule, true))
			b.SetBytes(array.Bytes())
			b.ReportAllocs()
			for b.Loop() {
				must(check.Run(in))
			}
		})
	}
}
