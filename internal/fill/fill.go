// Package fill turns a job's values into an array's bytes.
package fill

import (
	"github.com/gpujob/gpujob/internal/contents"
	"github.com/gpujob/gpujob/internal/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/plan"
)

// Recipe is compiled values for one array.
type Recipe struct{}

// Compile checks values against scope.Over, the array that they are for: list lengths, field names, constants out of
// range, floats for integers. It opens no file.
func Compile(values *plan.Values, scope *formula.Scope) (*Recipe, error) { panic("contract") }

// Reads lists the arrays whose contents the recipe reads.
func (r *Recipe) Reads() []formula.Read { panic("contract") }

// Leaves lists the scalars of an element that the values name. In a list of structs, items may name different ones.
func (r *Recipe) Leaves(element int64) []dtype.Leaf { panic("contract") }

// Inputs is what a recipe is made from.
type Inputs struct {
	formula.Inputs
	// Address returns where an array begins on the device, for pointers.
	Address func(array string) (uint64, error)
}

// Bind gives the recipe its inputs, which it does not keep a reference to beyond the arrays.
func (r *Recipe) Bind(in *Inputs) (*Source, error) { panic("contract") }

// Source is a contents.Source that computes its elements. Padding and fields left out are 0.
type Source struct{}

// Open implements contents.Source.
func (s *Source) Open(span contents.Span) contents.Reader { return s.Reader(span) }

// Reader is Open with its real type.
func (s *Source) Reader(span contents.Span) *Reader { panic("contract") }

// Reader computes blocks of elements.
type Reader struct{}

// Read implements contents.Reader.
func (r *Reader) Read(first int64, n int) ([]byte, error) { return r.ReadWanted(first, n, nil) }

// ReadWanted is Read for the wanted elements alone, as in formula.Evaluator.Eval.
func (r *Reader) ReadWanted(first int64, n int, wanted []bool) ([]byte, error) { panic("contract") }

// Close implements contents.Reader.
func (r *Reader) Close() { panic("contract") }

// Poison returns the contents of an array that nothing has written.
func Poison(t *dtype.Type) contents.Source { panic("contract") }
