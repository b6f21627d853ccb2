// Package fill turns a job's values into an array's bytes.
package fill

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Recipe is compiled values for one array.
type Recipe struct {
	over  formula.ArrayType
	reads []formula.Read
	whole *plan.Values       // a file or a Python function; if it is set, constants and cells are not
	args  []*formula.Program // the function's; nil for each that is an array

	// Constants and cells describe each element of a list, or else one element that stands for all.
	isList    bool
	constants []byte
	cells     []cell         // in order of element
	leaves    [][]dtype.Leaf // for structs
}

// cell is a scalar that is computed when it is read.
type cell struct {
	offset  int64 // in the recipe's constants
	kind    dtype.Kind
	program *formula.Program
	target  *target // for a pointer, whose program gives its offset
}

// target is the array that a pointer points into.
type target struct {
	formula.ArrayType
	name string
	pos  diag.Pos
}

// Compile checks values against scope.Over, the array that they are for: list lengths, field names, constants out of
// range, floats for integers. It opens no file.
func Compile(values *plan.Values, scope *formula.Scope) (*Recipe, error) {
	r := &Recipe{over: *scope.Over, isList: values.Form == plan.FromList}
	if values.IsWhole() {
		r.whole = values
		return r, r.compileArguments(*scope)
	}
	items := []*plan.Values{values}
	if r.isList {
		items = values.List
		if int64(len(items)) != r.over.Shape.Count() {
			return nil, diag.At(values.Pos, "the list has %d values, and the array has %d elements", len(items), r.over.Shape.Count())
		}
	}
	var err error
	if r.constants, err = contents.Allocate(int64(len(items)) * int64(r.over.Type.Size)); err != nil {
		return nil, diag.Place(err, values.Pos)
	}
	own := *scope // its Item changes
	c := compiler{recipe: r, scope: &own}
	for n, item := range items {
		if len(c.problems) >= mostProblems {
			break
		}
		c.element(item, int64(n)*int64(r.over.Type.Size))
	}
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// mostProblems keeps a generated list with one kind of mistake from giving a million errors.
const mostProblems = 20

// Reads lists the arrays whose contents the recipe reads.
func (r *Recipe) Reads() []formula.Read { return r.reads }

// IsCostly reports whether the values are worth keeping for another use.
func (r *Recipe) IsCostly() bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.program.IsCostly() }) &&
		!slices.ContainsFunc(r.cells, func(c cell) bool { return c.target != nil }) // an address is not the same in two jobs
}

// Leaves lists the scalars of an element that the values name. In a list of structs, items may name different ones.
// The result is in memory order, and must not be changed.
func (r *Recipe) Leaves(element int64) []dtype.Leaf {
	switch {
	case r.leaves == nil:
		return r.over.Type.Leaves()
	case r.isList:
		return r.leaves[element]
	}
	return r.leaves[0]
}

func (r *Recipe) addReads(reads []formula.Read) {
	for _, read := range reads {
		if !slices.ContainsFunc(r.reads, func(other formula.Read) bool { return other.Array == read.Array }) {
			r.reads = append(r.reads, read)
		}
	}
}
