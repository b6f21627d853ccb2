package formula

import (
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// Steps returns the elements from one index to the next on each axis.
func (t ArrayType) Steps() []int64 {
	if t.Strides != nil {
		return t.Strides
	}
	steps, step := make([]int64, len(t.Shape)), int64(1)
	for axis := len(t.Shape) - 1; axis >= 0; axis-- {
		steps[axis], step = step, step*t.Shape[axis]
	}
	return steps
}

// Span is the elements that the array's memory has room for, with the gaps and the padding of its last row.
func (t ArrayType) Span() int64 {
	if t.Strides == nil || t.Shape.Count() == 0 {
		return t.Shape.Count()
	}
	last, padded := int64(0), int64(0)
	for axis, stride := range t.Strides {
		last, padded = last+(t.Shape[axis]-1)*stride, max(padded, t.Shape[axis]*stride)
	}
	return max(last+1, padded)
}

func (c *compiler) wholeArray(e *Expr) (ArrayType, bool) {
	array, ok := c.scope.Arrays[e.Args[0].Text]
	if ok = ok && e.Args[0].Op == Name; !ok && c.compile(e.Args[0]) != nil {
		c.refuse(diag.At(e.Pos, "%s takes an array's name", e.Text))
	}
	return array, ok
}

func (c *compiler) stride(e *Expr) *node {
	array, ok := c.wholeArray(e)
	if !ok {
		return nil
	}
	axis, isWhole := e.Args[1].Number.Whole()
	if e.Args[1].Op != Literal || !isWhole || axis < 0 || axis >= int64(len(array.Shape)) {
		return c.refuse(diag.At(e.Args[1].Pos, "the axis must be a number from 0 to %d", len(array.Shape)-1))
	}
	return literal(dtype.Int(array.Steps()[axis]))
}

func (c *compiler) pitch(e *Expr) *node {
	array, ok := c.wholeArray(e)
	if !ok {
		return nil
	}
	row := array.Span()
	if axes := len(array.Shape); axes > 1 {
		row = array.Steps()[axes-2]
	}
	return literal(dtype.Int(row * int64(array.Type.Size)))
}
