package formula

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// Op is the form of an expression.
type Op uint8

// The forms.
const (
	Literal     Op = iota // Number
	Name                  // Text
	Unary                 // Text Args[0]
	Binary                // Args[0] Text Args[1]
	Conditional           // Args[0] ? Args[1] : Args[2]
	Call                  // Text(Args...), casts included
	Index                 // Args[0][Args[1]]
	Member                // Args[0].Text
	Generator             // Args[0] for Text in range(Args[1:]...)
)

// Expr is a parsed formula. It is plain data, and is never changed once made.
type Expr struct {
	Op     Op
	Text   string
	Number dtype.Number
	Args   []*Expr
	Pos    diag.Pos
}

const (
	deepestNesting = 100
	mostTerms      = 10_000 // numbers and names
)

func tooManyTerms(pos diag.Pos) error {
	return diag.At(pos, "this formula has more than 10,000 terms, which is the limit").
		WithHint("params and `let` count in full each time they are used; a reduction or an array can hold the repetition")
}

// sameAs reports whether two expressions differ only in their positions.
func (e *Expr) sameAs(other *Expr) bool {
	return e.Op == other.Op && e.Text == other.Text && e.Number == other.Number &&
		slices.EqualFunc(e.Args, other.Args, (*Expr).sameAs)
}
