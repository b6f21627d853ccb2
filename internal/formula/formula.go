// Package formula parses the job format's expressions and compiles them to typed operations over blocks of elements.
package formula

import (
	"github.com/gpujob/gpujob/internal/contents"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/dtype"
)

// ArrayType is what a formula knows of an array before it has contents.
type ArrayType struct {
	Type  *dtype.Type
	Shape dtype.Shape
}

// Scope is what the names in an expanded formula may mean.
type Scope struct {
	Arrays    map[string]ArrayType
	Types     map[string]*dtype.Type // the job's own, for sizeof
	Variables []string               // of the enclosing loops, outermost first
	Over      *ArrayType             // the array whose elements i, row and the like range over; nil for a single value
	Actual    bool                   // `actual` may be used, and is of Over's type
	Random    bool                   // the random functions may be used
	Expanded  []string               // names that Expand has replaced, to suggest for a misspelt one
}

// Inputs is what a program runs on.
type Inputs struct {
	Arrays    map[string]*contents.Array // at least those in Reads
	Actual    *contents.Array
	Variables []int64 // in the order of Scope.Variables
	Random    RandomKey
}

// RandomKey is all that random values depend on, beside the call's ordinal and i.
type RandomKey struct {
	Seed   uint64
	Array  string
	Writes uint64 // 0 for init, 1 for the first write
	Part   uint64 // tells apart the formulas of one array: fields, or the items of a list
}

// Read is a formula's use of an array's contents. len(A) is none.
type Read struct {
	Array string
	Pos   diag.Pos
}

// Program is a compiled formula. It may be shared between goroutines.
type Program struct{}

// Compile checks a formula's names and types, and reports all of its mistakes.
func Compile(e *Expr, scope *Scope) (*Program, error) { panic("contract") }

// Kind is that of the program's values: I64, U64 or F64.
func (p *Program) Kind() dtype.Kind { panic("contract") }

// Reads lists each array that the program reads, `actual` aside.
func (p *Program) Reads() []Read { panic("contract") }

// UsesActual reports whether the program reads the contents of `actual`.
func (p *Program) UsesActual() bool { panic("contract") }

// PerElement reports whether the value depends on the element: a position or a random function.
func (p *Program) PerElement() bool { panic("contract") }

// Constant returns the value of a program that depends on no element, array or loop variable.
func (p *Program) Constant() (dtype.Number, bool) { panic("contract") }

// Value evaluates a program that is not PerElement. It is cheap enough to call for each launch of a long loop.
func (p *Program) Value(in *Inputs) (dtype.Number, error) { panic("contract") }

// Bind gives the program its inputs. What does not depend on the element is worked out once, when first needed.
// Arrays read only at i are streamed, and others are held whole.
func (p *Program) Bind(in *Inputs) *Bound { panic("contract") }

// Bound is a program with its inputs. It may be shared between goroutines.
type Bound struct{}

// Open returns an evaluator for one goroutine and the elements in span.
func (b *Bound) Open(span contents.Span) *Evaluator { panic("contract") }

// Evaluator evaluates blocks of elements.
type Evaluator struct{}

// Values is a block of results: Floats if the program's Kind is F64, else Ints, which holds a U64's bits.
type Values struct {
	Ints   []int64
	Floats []float64
}

// Eval evaluates n elements, at most contents.Block, from first on. If wanted is not nil, the elements for which it is
// false raise no error and cost little, and their values mean nothing. The result lasts until the next call.
func (e *Evaluator) Eval(first int64, n int, wanted []bool) (Values, error) { panic("contract") }

// Close releases the evaluator for reuse.
func (e *Evaluator) Close() { panic("contract") }
