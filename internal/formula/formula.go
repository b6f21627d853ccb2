// Package formula parses the job format's expressions and compiles them to typed operations over blocks of elements.
//
// Parse gives an Expr, Expand works params into it, and Compile turns it into a tree of nodes. Each node computes a
// vector with a lane for each element of a block, or a single value where all lanes agree. A mask says which lanes
// matter: the others may hold anything and raise no error, which is how a conditional skips a side.
//
// A costly part that leaves out some of the element's axes, or is a sum of products, is lifted out and computed into a
// table for many elements at once: see table.go.
package formula

import (
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// ArrayType is what a formula knows of an array before it has contents.
type ArrayType struct {
	Type    *dtype.Type
	Shape   dtype.Shape
	Strides []int64 // in elements; nil if it lies in row-major order with no gaps
}

// Scope is what the names in an expanded formula may mean.
type Scope struct {
	Arrays    map[string]ArrayType
	Types     map[string]*dtype.Type // the job's own, for sizeof
	Variables []string               // of the enclosing loops, outermost first
	Over      *ArrayType             // the array whose elements i, row and the like range over; nil for a single value
	Item      *int64                 // the index in the array field that the formula is for, if it is for one
	Actual    bool                   // `actual` may be used, and is of Over's type
	Random    bool                   // the random functions may be used
	Expanded  []string               // names that Expand has replaced, to suggest for a misspelt one
	Dormant   bool                   // an `if` may keep the formula from being evaluated, so a constant such as N / 0 is no mistake yet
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
