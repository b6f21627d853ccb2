package formula_test

import (
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// BenchmarkReduction evaluates one block on one core. The goal is a few ns a term.
func BenchmarkReduction(b *testing.B) {
	const size = 1024
	matrix := arrayOf(dtype.F32, dtype.Shape{size, size}, dtype.Int)
	w := over(size, size).with("A", matrix).with("B", matrix)
	for _, c := range []struct {
		name, text string
		first      int64
		terms      float64
	}{
		{"matmul", "sum(A[row][k] * B[k][col] for k in range(1024))", 0, size * size},
		{"matmul over two rows", "sum(A[row][k] * B[k][col] for k in range(1024))", size / 2, size * size},
		{"stencil", "sum(A[i + k] for k in range(-1, 2))", 1, 3 * size},
		{"long range", "sum(A[k] * B[k] for k in range(row, 1 << 20))", 0, size * size},
		{"softmax", "sum(exp(A[row][c] - max(A[row][d] for d in range(1024))) for c in range(1024))", 0, 2 * size},
	} {
		b.Run(c.name, func(b *testing.B) {
			bound := w.mustCompile(b, c.text).Bind(&w.in)
			b.ReportAllocs()
			for b.Loop() {
				evaluator := bound.Open(contents.Span{End: size * size})
				if _, err := evaluator.Eval(c.first, contents.Block, nil); err != nil {
					b.Fatal(err)
				}
				evaluator.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/c.terms, "ns/term")
		})
	}
}

// BenchmarkValue has a goal of 200 ns.
func BenchmarkValue(b *testing.B) {
	w := over()
	w.Variables, w.in.Variables = []string{"k"}, []int64{100}
	program := w.mustCompile(b, "k % 7")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := program.Value(&w.in); err != nil {
			b.Fatal(err)
		}
	}
}
