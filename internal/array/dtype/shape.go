package dtype

import (
	"fmt"
	"strings"
)

// Shape is an array's extents in row-major order. No extents at all is one element.
type Shape []int64

// Count is the number of elements.
func (s Shape) Count() int64 {
	count := int64(1)
	for _, extent := range s {
		count *= extent
	}
	return count
}

// Coordinates returns the position on each axis of the element at a flat index.
func (s Shape) Coordinates(index int64) []int64 {
	coordinates := make([]int64, len(s))
	for axis := len(s) - 1; axis >= 0; axis-- {
		coordinates[axis], index = index%s[axis], index/s[axis]
	}
	return coordinates
}

// On returns the extents of some of the axes.
func (s Shape) On(axes []int) Shape {
	part := make(Shape, len(axes))
	for n, axis := range axes {
		part[n] = s[axis]
	}
	return part
}

func (s Shape) String() string { return strings.ReplaceAll(fmt.Sprint([]int64(s)), " ", ", ") }
