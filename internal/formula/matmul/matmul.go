// Package matmul multiplies batches of f64 matrices on all cores, and adds each sum's terms in the order that its
// caller sets. Every kernel gives the bits of a plain loop that rounds each product and each sum.
package matmul

import (
	"github.com/gpujob/gpujob/internal/array/contents"
)

// A task is a tile of the result. Its rows of the left operand, over one slice of the depth, stay in the core's cache.
const (
	taskRows    = 16 * tileRows
	taskColumns = 512
	sliceDepth  = 1024
)

// Order says how a sum is bracketed. Its terms are cut into groups of Order[0], each of those into groups of Order[1],
// and so on; a last group may be short. Every group is added up from left to right.
type Order []int

// Product is left times right: for each batch, a row for each line of left and a column for each line of right.
type Product struct {
	Values                 []float64
	BatchStride, RowStride int
}

// Multiply takes operands of one kernel, with the same batches and depth. fuse may be set only if every product is exact.
func Multiply(left, right *Operand, order Order, fuse bool) Product {
	p := Product{RowStride: right.lines, BatchStride: left.lines * right.lines}
	p.Values = contents.Make[float64](int64(left.batches * p.BatchStride))
	down, across := (left.lines+taskRows-1)/taskRows, (right.lines+taskColumns-1)/taskColumns
	_ = contents.Tasks(int64(left.batches*down*across), func(tasks contents.Span) error {
		t := task{left: left, right: right, order: order, tile: left.kernel.unfused}
		if fuse {
			t.tile = left.kernel.fused
		}
		t.partial = make([]float64, (len(order)-1)*tileRows*right.width)
		for n := int(tasks.First); n < int(tasks.End); n++ {
			// Neighbouring tasks share columns, so that the cores read the same part of right at about the same time.
			t.run(p, n/(down*across), n%down*taskRows, n/down%across*taskColumns)
		}
		return nil
	})
	return p
}

type task struct {
	left, right *Operand
	order       Order
	tile        tileFunc
	partial     []float64 // a tile for each level of brackets
}

func (t *task) run(p Product, batch, firstRow, firstColumn int) {
	left, right, width := t.left, t.right, t.right.width
	slice := max(sliceDepth/t.order[0], 1) * t.order[0]
	for k := 0; k < left.depth; k += slice {
		terms := min(slice, left.depth-k)
		for column := firstColumn; column < min(firstColumn+taskColumns, right.lines); column += width {
			b := right.from(batch, column, k)[:terms*width]
			for row := firstRow; row < min(firstRow+taskRows, left.lines); row += tileRows {
				t.add(p.Values[batch*p.BatchStride+row*p.RowStride+column:], p.RowStride, left.from(batch, row, k), b, t.order)
			}
		}
	}
}

// add adds each of the groups that b has terms for to the tile c.
func (t *task) add(c []float64, cStride int, a, b []float64, order Order) {
	width := t.right.width
	for k, terms := 0, len(b)/width; k < terms; k += order[0] {
		group := b[k*width : min(k+order[0], terms)*width]
		if len(order) == 1 {
			t.tile(c, cStride, a[k:], t.left.stride, group)
			continue
		}
		sums := t.partial[(len(order)-2)*tileRows*width:][:tileRows*width]
		clear(sums)
		t.add(sums, width, a[k:], group, order[1:])
		for row := range tileRows {
			to := c[row*cStride:][:width]
			for column, sum := range sums[row*width:][:width] {
				to[column] += sum
			}
		}
	}
}
