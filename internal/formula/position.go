package formula

import (
	"strconv"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

func isPosition(name string) bool {
	return name == "i" || name == "row" || name == "col" || len(name) == 2 && name[0] == 'i' && isDigit(name[1])
}

func (c *compiler) position(e *Expr) *node {
	if c.scope.Over == nil {
		return c.refuse(diag.At(e.Pos, "%s is an element's position, and here the formula must be a single value", e.Text))
	}
	c.program.perElement = true
	shape := c.scope.Over.Shape
	rank := max(len(shape), 1)
	var axis int
	switch e.Text {
	case "i":
		return indexNode[int64](dtype.I64)
	case "row":
		axis = rank - 2
	case "col":
		axis = rank - 1
	default:
		axis = int(e.Text[1] - '0')
	}
	if axis < 0 || axis >= min(rank, mostAxes) {
		return c.refuse(diag.At(e.Pos, "there is no axis %s: the array has %s", e.Text, count(rank, "axis", "axes")).
			WithHint("give the array a `shape`, or use the flat index i"))
	}
	return c.axis(axis)
}

func (c *compiler) axis(axis int) *node {
	if len(c.program.over) <= 1 {
		return indexNode[int64](dtype.I64)
	}
	return axisNode(c.program.over, axis)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// indexNode is i.
func indexNode[T lane](kind dtype.Kind) *node {
	n := newNode(kind, traits{uses: flatIndex}, func(m *machine, _ []bool, dst []T) []T {
		first, n := m.elements()
		return sequence(dst[:n], T(first), 1)
	})
	if kind == dtype.I64 {
		n.isPosition, n.affine = true, affineOf(flatIndex, 0)
	}
	return n
}

// sequence fills values from first on.
func sequence[T lane](values []T, first, step T) []T {
	var before [8]T
	for n := range before {
		before[n] = first + T(n-len(before))*step
	}
	done := 0
	switch values := any(values).(type) {
	case []int64:
		done = packedCountInts(values, any(&before).(*[8]int64), int64(8*step))
	case []float64:
		done = packedCount(values, any(&before).(*[8]float64), float64(8*step))
	}
	for n := done; n < len(values); n++ {
		values[n] = first + T(n)*step
	}
	return values
}

// axisNode is the element's coordinate on one axis.
func axisNode(shape dtype.Shape, axis int) *node {
	extent, stride := shape[axis], shape[axis+1:].Count()
	n := newNode(dtype.I64, traits{uses: axisAt(axis)}, func(m *machine, _ []bool, dst []int64) []int64 {
		first, n := m.elements()
		coordinate, left := first/stride%extent, stride-first%stride
		if int64(n) <= left {
			return single(dst, coordinate)
		}
		for rest := dst; len(rest) > 0; {
			run := rest[:min(left, int64(len(rest)))]
			if stride == 1 {
				run = rest[:min(extent-coordinate, int64(len(rest)))]
				for lane := range run {
					run[lane] = coordinate + int64(lane)
				}
				coordinate = extent - 1
			} else {
				fill(run, coordinate)
			}
			coordinate, left, rest = coordinate+1, stride, rest[len(run):]
			if coordinate == extent {
				coordinate = 0
			}
		}
		return dst
	})
	n.isPosition, n.affine = true, affineOf(axisAt(axis), 0)
	return n
}
