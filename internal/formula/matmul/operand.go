package matmul

import "github.com/gpujob/gpujob/internal/array/contents"

// Operand is a batch of matrices, laid out as a kernel reads them. Its lines are the left operand's rows or the right
// one's columns, and its depth is the number of terms in a sum. It starts as zeros.
type Operand struct {
	kernel                *Kernel
	values                []float64
	batches, lines, depth int // lines has been rounded up to whole tiles
	width                 int // how many lines are interleaved
	stride                int // from one such panel to the next
}

// Left returns an operand of rows.
func (k *Kernel) Left(batches, rows, depth int) *Operand {
	stride := depth
	if stride%256 == 0 {
		stride += 8 // or a tile's rows would compete for one set of the cache
	}
	return k.operand(Operand{batches: batches, lines: roundUp(rows, tileRows), depth: depth, width: 1, stride: stride})
}

// Right returns an operand of columns.
func (k *Kernel) Right(batches, columns, depth int) *Operand {
	return k.operand(Operand{batches: batches, lines: roundUp(columns, k.width), depth: depth, width: k.width, stride: depth * k.width})
}

func (k *Kernel) operand(o Operand) *Operand {
	o.kernel, o.values = k, contents.Make[float64](int64(o.batches*o.lines/o.width*o.stride))
	return &o
}

// Padded returns the rows and columns that a product takes room for.
func (k *Kernel) Padded(rows, columns int) (int, int) {
	return roundUp(rows, tileRows), roundUp(columns, k.width)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func (o *Operand) from(batch, line, k int) []float64 {
	return o.values[(batch*o.lines+line)/o.width*o.stride+k*o.width+line%o.width:]
}

// SetTerms sets consecutive terms of one line, from k on.
func (o *Operand) SetTerms(batch, line, k int, values []float64) {
	to := o.from(batch, line, k)
	if o.width == 1 {
		copy(to, values)
		return
	}
	for n, v := range values {
		to[n*o.width] = v
	}
}

// SetLines sets term k of consecutive lines, from line on.
func (o *Operand) SetLines(batch, line, k int, values []float64) {
	if o.width == 1 {
		to := o.from(batch, line, k)
		for n, v := range values {
			to[n*o.stride] = v
		}
		return
	}
	for len(values) > 0 {
		n := copy(o.from(batch, line, k)[:o.width-line%o.width], values)
		line, values = line+n, values[n:]
	}
}
