package fill_test

import (
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// BenchmarkStream reads on one core. The goal for the first two is 1.5 ns an element.
func BenchmarkStream(b *testing.B) {
	const count = 1 << 28
	for _, c := range []struct {
		text string
		kind dtype.Kind
	}{
		{"1.618f + i", dtype.F32}, {"in[i] * in[i]", dtype.F32}, {"2 * in[i] + 1", dtype.F32}, {"i % 1000", dtype.I32},
		{"uniform(-1, 1)", dtype.F32}, {"uniform(-1, 1)", dtype.F16}, {"normal(0, 1)", dtype.F32}, {"randint(0, 100)", dtype.I32},
		{"i32(in[i])", dtype.I32}, {"i % 3 == 0 ? in[i] : 0", dtype.F32}, {"0", dtype.F32},
	} {
		b.Run(c.kind.String()+" "+c.text, func(b *testing.B) {
			j := newJob()
			j.add(b, "in", dtype.F32.Type(), count, expr("1.618f + i"))
			source, first := j.add(b, "out", c.kind.Type(), count, expr(c.text)).Source, int64(0)
			b.ReportAllocs()
			for b.Loop() {
				span := contents.Span{First: first, End: first + contents.LongestSpan}
				reader := source.Open(span)
				for first, n := range span.Blocks() {
					if _, err := reader.Read(first, n); err != nil {
						b.Fatal(err)
					}
				}
				reader.Close()
				first = span.End % count
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/contents.LongestSpan, "ns/element")
		})
	}
}

func BenchmarkSmallArray(b *testing.B) {
	j, values := newJob(), expr("A[i] + A[i % 16] * 1000")
	j.add(b, "A", dtype.F32.Type(), 64, expr("i"))
	b.ReportAllocs()
	for b.Loop() {
		whole(b, j.add(b, "B", dtype.F32.Type(), 64, values))
	}
}

func BenchmarkCompileMillionItems(b *testing.B) {
	values := &plan.Values{Form: plan.FromList}
	for range 1_000_000 {
		values.List = append(values.List, expr("-1.5"))
	}
	scope := newJob().scope(dtype.F32.Type(), int64(len(values.List)))
	for b.Loop() {
		if _, err := fill.Compile(values, scope); err != nil {
			b.Fatal(err)
		}
	}
}
