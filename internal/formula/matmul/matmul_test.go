package matmul_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpujob/gpujob/internal/formula/matmul"
)

// lines draws values of very different sizes, so that any other order of a sum shows.
func lines(random *rand.Rand, count, depth int, narrow bool) [][]float64 {
	all := make([][]float64, count)
	for n := range all {
		for range depth {
			v := math.Ldexp(random.NormFloat64(), random.IntN(30))
			if narrow {
				v = float64(float32(v))
			}
			all[n] = append(all[n], v)
		}
	}
	return all
}

func plainSum(a, b []float64, order matmul.Order) (sum float64) {
	if len(order) == 0 {
		for k := range a {
			sum += float64(a[k] * b[k])
		}
		return sum
	}
	for k := 0; k < len(a); k += order[0] {
		end := min(k+order[0], len(a))
		sum += plainSum(a[k:end], b[k:end], order[1:])
	}
	return sum
}

func TestEveryKernelGivesThePlainLoopsBits(t *testing.T) {
	for _, c := range []struct {
		batches, rows, columns, depth int
		order                         matmul.Order
	}{
		{1, 1, 1, 1, matmul.Order{1024}},
		{3, 7, 33, 2100, matmul.Order{1024}},
		{1, 100, 520, 256, matmul.Order{1024}},
		{2, 13, 9, 9 * 130, matmul.Order{9, 3}},
		{1, 6, 40, 3000, matmul.Order{1500, 1024}},
		{1, 5, 5, 2 * 1030, matmul.Order{2 * 1024, 2}},
	} {
		for _, kernel := range matmul.Kernels {
			for _, narrow := range []bool{false, true} {
				random := rand.New(rand.NewPCG(1, 2))
				a, b := lines(random, c.batches*c.rows, c.depth, narrow), lines(random, c.batches*c.columns, c.depth, narrow)
				left, right := kernel.Left(c.batches, c.rows, c.depth), kernel.Right(c.batches, c.columns, c.depth)
				set(left, a, c.rows, narrow)
				set(right, b, c.columns, narrow)
				p := matmul.Multiply(left, right, c.order, narrow)
				for n := range c.batches * c.rows * c.columns {
					batch, row, column := n/c.columns/c.rows, n/c.columns%c.rows, n%c.columns
					got, want := p.Values[batch*p.BatchStride+row*p.RowStride+column], plainSum(a[batch*c.rows+row], b[batch*c.columns+column], c.order)
					if math.Float64bits(got) != math.Float64bits(want) {
						t.Fatalf("%s, %+v, fused %t: [%d][%d][%d] is %v, want %v", kernel.Name, c, narrow, batch, row, column, got, want)
					}
				}
			}
		}
	}
}

func set(o *matmul.Operand, lines [][]float64, perBatch int, byTerms bool) {
	for n, line := range lines {
		if byTerms {
			o.SetTerms(n/perBatch, n%perBatch, 0, line)
			continue
		}
		for k := 0; n%perBatch == 0 && k < len(line); k++ {
			var across []float64
			for _, other := range lines[n : n+perBatch] {
				across = append(across, other[k])
			}
			o.SetLines(n/perBatch, 0, k, across[:perBatch/2])
			o.SetLines(n/perBatch, perBatch/2, k, across[perBatch/2:])
		}
	}
}

func BenchmarkMultiply(b *testing.B) {
	const rows, size = 576, 4096
	for _, kernel := range matmul.Kernels {
		left, right := kernel.Left(1, rows, size), kernel.Right(1, size, size)
		line := lines(rand.New(rand.NewPCG(1, 2)), 1, size, true)[0]
		for n := range size {
			left.SetTerms(0, n%rows, 0, line)
			right.SetLines(0, 0, n, line)
		}
		for _, fuse := range []bool{true, false} {
			b.Run(fmt.Sprintf("%s/fused=%t", kernel.Name, fuse), func(b *testing.B) {
				for b.Loop() {
					matmul.Multiply(left, right, matmul.Order{1024}, fuse)
				}
				b.ReportMetric(2*rows*size*size*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
