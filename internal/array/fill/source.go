package fill

import (
	"errors"
	"slices"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/python"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
)

// Inputs is what a recipe is made from.
type Inputs struct {
	formula.Inputs
	// Address returns where an array begins on the device, for pointers.
	Address func(array string) (uint64, error)
	// TensorMap returns the bytes of a view that is one.
	TensorMap func(view string) ([]byte, error)
	// Python makes a call.
	Python func(*python.Call) (*contents.Array, error)
}

// Source is a contents.Source that computes its elements. Padding and fields left out are 0.
type Source struct {
	recipe *Recipe
	file   contents.Source
	cells  []boundCell
}

type boundCell struct {
	*cell
	bound   *formula.Bound
	address uint64 // of the target
}

// Bind gives the recipe its inputs, which it does not keep a reference to beyond the arrays.
func (r *Recipe) Bind(in *Inputs) (*Source, error) {
	if r.whole != nil && r.whole.Python != nil {
		return r.callPython(in)
	} else if r.whole != nil {
		return r.openFile()
	}
	s := &Source{recipe: r, cells: slices.Grow([]boundCell(nil), len(r.cells))}
	inputs := in.Inputs
	for n := range r.cells {
		c := boundCell{cell: &r.cells[n]}
		if n > 0 && c.program == r.cells[n-1].program && !c.program.IsRandom() { // as for each member of an array field
			c.bound = s.cells[n-1].bound
		} else {
			inputs.Random.Part = uint64(c.offset)
			c.bound = c.program.Bind(&inputs)
		}
		if c.target != nil {
			if in.Address == nil {
				return nil, errors.New("a pointer has no value without a device")
			}
			var err error
			if c.address, err = in.Address(c.target.name); err != nil {
				return nil, diag.Place(err, c.target.pos)
			}
		}
		s.cells = append(s.cells, c)
	}
	return s, nil
}

func (r *Recipe) openFile() (*Source, error) {
	file := r.whole.File
	array, err := arrayfile.Open(file.Path, file.Key, r.over.Type)
	if err == nil {
		err = arrayfile.Fit(file.Path, array, r.over.Shape)
	}
	if err != nil {
		return nil, diag.Place(err, r.whole.Pos)
	}
	return &Source{recipe: r, file: array.Source}, nil
}

// Open implements contents.Source.
func (s *Source) Open(span contents.Span) contents.Reader { return s.Reader(span) }
