package dtype_test

import (
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

func TestLeavesOfNestedArraysAreNamedOnlyWhenAsked(t *testing.T) {
	inner := dtype.NewStruct("inner", []dtype.Field{{Name: "tag", Type: dtype.I8.Type()}, {Name: "v", Type: dtype.F32.Type(), Count: 3}})
	outer := dtype.NewStruct("outer", []dtype.Field{{Name: "n", Type: dtype.I16.Type()}, {Name: "rows", Type: inner, Count: 1000}})
	var leaves []dtype.Leaf
	if allocations := testing.AllocsPerRun(1, func() { leaves = outer.Leaves() }); allocations != 1 || len(leaves) != 4001 {
		t.Fatalf("%d leaves took %g allocations", len(leaves), allocations)
	}
	if l := leaves[1+4*7+2]; l.Path() != ".rows[7].v[1]" || l.FieldPath() != ".rows.v" || l.Offset != 4+7*16+8 || l.Kind != dtype.F32 {
		t.Errorf("%s (%s) is %s at %d", l.Path(), l.FieldPath(), l.Kind, l.Offset)
	}
}
