package bind

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Regions is the parts of arrays that a memset or a copy takes: one or two of one extent, the destination first.
type Regions struct {
	Reads []formula.Read

	pos    diag.Pos
	sides  []side
	extent []*number
	rank   int // 0 for whole arrays
}

type side struct {
	plan.Region
	array formula.ArrayType
	at    []*number
}

// Region is part of an array, which is seen with this shape and these strides.
type Region struct {
	Array         string
	Shape         dtype.Shape
	Strides       []int64
	Start, Extent []int64
}

// IsWhole reports whether the region has every element of its array.
func (r Region) IsWhole() bool { return slices.Equal(r.Extent, r.Shape) }

// Contains reports whether the region has the element with that flat index.
func (r Region) Contains(index int64) bool {
	for axis := len(r.Shape) - 1; axis >= 0; axis-- {
		if at := index%r.Shape[axis] - r.Start[axis]; at < 0 || at >= r.Extent[axis] {
			return false
		}
		index /= r.Shape[axis]
	}
	return true
}

// CompileRegions checks the number of axes of each part. isImage says which arrays cannot be seen with another shape.
func CompileRegions(pos diag.Pos, written []plan.Region, extent []*plan.Formula, isImage func(array string) bool, scope *formula.Scope) (*Regions, error) {
	c := compiler{scope: scope}
	r := &Regions{pos: pos, extent: c.numbers(extent, "the extent"), rank: len(extent)}
	for _, region := range written {
		if len(region.At) > 0 && r.rank > 0 && len(region.At) != r.rank {
			return nil, diag.At(region.At[0].Pos, "this place has %s, and the region has %d", english.Plural(len(region.At), "axis", "axes"), r.rank)
		}
		r.rank = max(r.rank, len(region.At))
		r.sides = append(r.sides, side{region, scope.Arrays[region.Array.Text], c.numbers(region.At, "the region's start")})
	}
	r.Reads = c.reads
	isFixed := func(s side) bool { return s.array.Strides != nil || isImage(s.Array.Text) }
	shape := dtype.Shape{r.sides[0].array.Shape.Count()}
	if fixed := slices.IndexFunc(r.sides, isFixed); fixed >= 0 {
		shape = r.sides[fixed].array.Shape
	}
	for n := range r.sides {
		s := &r.sides[n]
		switch name, count := s.Array.Text, s.array.Shape.Count(); {
		case r.rank == 0 && count != shape.Count():
			return nil, diag.At(pos, "%s has %d elements, and %s has %d", r.sides[0].Array.Text, r.sides[0].array.Shape.Count(),
				r.sides[1].Array.Text, r.sides[1].array.Shape.Count()).WithHint("to copy a part, give `extent`")
		case r.rank == 0 && isFixed(*s) && !slices.Equal(s.array.Shape, shape):
			return nil, diag.At(pos, "two arrays that both have gaps or `memory: array` must have one shape, and these have %s and %s", shape, s.array.Shape)
		case r.rank == 0:
			s.array.Shape = shape
		case r.rank == 1 && !isFixed(*s):
			s.array.Shape = dtype.Shape{count}
		case r.rank > len(s.array.Shape) && !isFixed(*s) && len(r.sides) > 1: // so that a row of one array can go to the whole of another
			s.array.Shape = append(slices.Repeat(dtype.Shape{1}, r.rank-len(s.array.Shape)), s.array.Shape...)
		case r.rank != len(s.array.Shape):
			return nil, diag.At(s.Array.Pos, "the region has %s, and %s has %d", english.Plural(r.rank, "axis", "axes"), name, len(s.array.Shape))
		}
	}
	return r, c.problems.Err()
}

// CheckConstants finds the mistakes that Evaluate would find whatever its inputs.
func (r *Regions) CheckConstants() error {
	if !allConstant(r.extent...) || slices.ContainsFunc(r.sides, func(s side) bool { return !allConstant(s.at...) }) {
		return nil
	}
	_, err := r.Evaluate(nil)
	return err
}

// Evaluate returns the regions. With no extent they reach to the end of the last array.
func (r *Regions) Evaluate(in *fill.Inputs) ([]Region, error) {
	regions := make([]Region, len(r.sides))
	for n, s := range r.sides {
		start, err := wholes(s.at, len(s.array.Shape), in)
		if err != nil {
			return nil, err
		}
		regions[n] = Region{Array: s.Array.Text, Shape: s.array.Shape, Strides: s.array.Steps(), Start: start}
	}
	last := regions[len(regions)-1]
	extent, err := wholes(r.extent, len(last.Shape), in)
	if err != nil {
		return nil, err
	}
	for axis := range extent {
		if len(r.extent) == 0 {
			extent[axis] = max(last.Shape[axis]-last.Start[axis], 0)
		}
	}
	for n := range regions {
		region := &regions[n]
		region.Extent = extent
		for axis, length := range region.Shape {
			if start := region.Start[axis]; start < 0 || extent[axis] < 0 || extent[axis] > length-start {
				return nil, diag.At(r.pos, "the region lies outside %s: on axis %d it takes %d from %d on, and there are %d", region.Array, axis, extent[axis], start, length)
			}
		}
	}
	if len(regions) == 2 && overlap(regions[0], regions[1]) {
		return nil, diag.At(r.pos, "the two regions of %s overlap, which no runtime's copy allows", last.Array)
	}
	return regions, nil
}

func overlap(a, b Region) bool {
	for axis, extent := range a.Extent {
		if a.Start[axis] >= b.Start[axis]+extent || b.Start[axis] >= a.Start[axis]+extent {
			return false
		}
	}
	return a.Array == b.Array
}

// wholes gives zeros if there are no numbers.
func wholes(numbers []*number, count int, in *fill.Inputs) (values []int64, err error) {
	values = make([]int64, count)
	for n, one := range numbers {
		if values[n], err = one.whole(in); err != nil {
			return nil, err
		}
	}
	return values, nil
}
