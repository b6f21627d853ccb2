package bind

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// compiler compiles the formulas of one action, and gathers what they read and what is wrong with them.
type compiler struct {
	scope    *formula.Scope
	reads    []formula.Read
	problems diag.List
}

// number is a formula with one value.
type number struct {
	written    *plan.Formula
	role       string // "the grid"
	program    *formula.Program
	constant   dtype.Number
	isConstant bool
	variable   int // the loop whose variable is the whole formula, as is common; otherwise -1
}

// number compiles a formula. One that was left out is 0.
func (c *compiler) number(written *plan.Formula, role string) *number {
	n := &number{written: written, role: role, constant: dtype.Int(0), isConstant: true, variable: -1}
	if written == nil {
		return n
	}
	program, err := formula.Compile(written.Expr, c.scope)
	if err != nil {
		c.problems.Add(err)
		return n
	}
	c.reads = append(c.reads, program.Reads()...)
	n.program = program
	n.constant, n.isConstant = program.Constant()
	if written.Expr.Op == formula.Name {
		n.variable = slices.Index(c.scope.Variables, written.Expr.Text)
	}
	return n
}

func (c *compiler) numbers(written []*plan.Formula, role string) []*number {
	numbers := make([]*number, len(written))
	for n, f := range written {
		numbers[n] = c.number(f, role)
	}
	return numbers
}

// value needs no inputs for a constant.
func (n *number) value(in *fill.Inputs) (dtype.Number, error) {
	switch {
	case n.isConstant:
		return n.constant, nil
	case n.variable >= 0:
		return dtype.Int(in.Variables[n.variable]), nil
	}
	return n.program.Value(&in.Inputs)
}

func (n *number) whole(in *fill.Inputs) (int64, error) {
	value, err := n.value(in)
	if err != nil {
		return 0, err
	}
	whole, ok := value.Whole()
	if !ok {
		return 0, diag.At(n.written.Pos, "%s is %s, and must be a whole number below 2^63", n.role, value)
	}
	return whole, nil
}

func allConstant(numbers ...*number) bool {
	for _, n := range numbers {
		if !n.isConstant {
			return false
		}
	}
	return true
}

// Numbers is formulas with one value each, such as a condition or the bounds of a range.
type Numbers struct {
	numbers []*number
	Reads   []formula.Read
}

// CompileNumbers compiles formulas, of which any may be nil for 0. role names them in errors.
func CompileNumbers(scope *formula.Scope, role string, written ...*plan.Formula) (*Numbers, error) {
	c := compiler{scope: scope}
	numbers := c.numbers(written, role)
	return &Numbers{numbers, c.reads}, c.problems.Err()
}

// Value evaluates the nth formula.
func (n *Numbers) Value(nth int, in *fill.Inputs) (dtype.Number, error) {
	return n.numbers[nth].value(in)
}

// Whole evaluates the nth formula, which must give an integer.
func (n *Numbers) Whole(nth int, in *fill.Inputs) (int64, error) { return n.numbers[nth].whole(in) }

// Constant returns the nth formula's value, if it needs no inputs.
func (n *Numbers) Constant(nth int) (dtype.Number, bool) {
	return n.numbers[nth].constant, n.numbers[nth].isConstant
}
