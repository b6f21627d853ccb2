package loader

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// parse reads a scalar as a formula, without expanding it.
func (p *planner) parse(n *node) *formula.Expr {
	text, locate, ok := p.substitute(n, asFormula)
	if !ok || !p.withoutDir(text, n) {
		return nil
	}
	expr, err := formula.Parse(text, locate)
	if err != nil {
		mistakes := diag.All(err)
		if hint := n.CommentHint(); hint != "" {
			mistakes[0].Hint = hint
		}
		p.add(mistakes)
		return nil
	}
	return expr
}

// expand puts `let`, params and device facts into a formula.
func (p *planner) expand(e *formula.Expr) *formula.Expr {
	if e == nil {
		return nil
	}
	whole := true
	expanded, err := formula.Expand(e, func(name string, at diag.Pos) (*formula.Expr, error) {
		for _, lets := range slices.Backward(p.lets) {
			if meaning, found := lets[name]; found {
				whole = whole && meaning != nil
				return meaning, nil
			}
		}
		if named := p.arrays[name]; named != nil {
			whole = named.get(p, at) != nil && whole
			return nil, nil
		}
		meaning, ok, err := p.jobName(name, at)
		whole = whole && ok && !p.inDoubt(name)
		return meaning, err
	})
	if !p.add(err) || !whole {
		return nil
	}
	p.planTypesIn(expanded)
	return expanded
}

// formula reads a scalar as a formula. Its names and types are checked by whatever compiles it.
func (p *planner) formula(n *node) *plan.Formula {
	if n == nil {
		return nil
	}
	return p.expanded(p.parse(n), n)
}

// expanded is formula for an expression that is all or part of a scalar.
func (p *planner) expanded(e *formula.Expr, n *node) *plan.Formula {
	if e = p.expand(e); e == nil {
		p.incomplete++
		return nil
	}
	made := &plan.Formula{Text: strings.TrimSpace(n.Text), Pos: n.Pos(), Expr: e}
	p.pending = append(p.pending, made)
	if len(p.variables) > 0 && !p.guarded {
		p.guarded = contains(e, branches)
	}
	return made
}

func contains(e *formula.Expr, wanted func(*formula.Expr) bool) bool {
	return wanted(e) || slices.ContainsFunc(e.Args, func(arg *formula.Expr) bool { return contains(arg, wanted) })
}

// branches reports whether an expression may leave some of its parts unevaluated.
func branches(e *formula.Expr) bool {
	return e.Op == formula.Conditional || e.Op == formula.Generator || e.Op == formula.Call && e.Text == "select" ||
		e.Op == formula.Binary && (e.Text == "&&" || e.Text == "||")
}

func (p *planner) scope(shapes layout) *formula.Scope {
	return &formula.Scope{Arrays: shapes, Types: p.job.Types, Variables: p.variables, Dormant: p.dormant || p.conditional}
}

// compile runs a check in each layout that the arrays may have, until it passes in one. over is the array whose
// elements the formulas range over, if any.
func (p *planner) compile(over string, check func(*formula.Scope) ([]formula.Read, error)) ([]formula.Read, bool) {
	attempt := func(shapes layout, expanded []string) ([]formula.Read, error) {
		scope := p.scope(shapes)
		if arrayType, found := shapes[over]; found {
			scope.Over = &arrayType
		}
		scope.Expanded = expanded
		return check(scope)
	}
	for _, shapes := range p.layouts {
		if reads, err := attempt(shapes, nil); err == nil {
			return reads, true
		}
	}
	// Only a mistake needs the names to suggest.
	expanded := p.paramNames()
	for _, lets := range p.lets {
		expanded = slices.AppendSeq(expanded, maps.Keys(lets))
	}
	for _, a := range p.arrayOrder {
		if a.value == nil {
			expanded = append(expanded, a.name)
		}
	}
	_, err := attempt(p.layouts[0], expanded)
	p.add(err)
	return nil, false
}

// whole runs build, which reads formulas, and then check, unless some part could not be read or the step never runs.
// Then the formulas are checked one by one, for what shows without the rest. It returns what check reads.
func (p *planner) whole(over string, build func(), check func(*formula.Scope) ([]formula.Read, error)) []formula.Read {
	outer, incomplete := p.pending, p.incomplete
	p.pending = nil
	build()
	formulas := p.pending
	p.pending = outer
	target, known := p.layouts[0][over]
	if known && p.incomplete == incomplete && !p.dormant {
		reads, _ := p.compile(over, check)
		return reads
	}
	if !known {
		target = formula.ArrayType{Type: dtype.F64.Type(), Shape: slices.Repeat(dtype.Shape{2}, mostAxes)}
	}
	for _, f := range formulas {
		if !p.flooded() && (known || !contains(f.Expr, isName("actual"))) {
			p.checkNames(f, &target)
		}
	}
	return nil
}

func isName(name string) func(*formula.Expr) bool {
	return func(e *formula.Expr) bool { return e.Op == formula.Name && e.Text == name }
}

// checkNames reports the mistakes of a formula that do not depend on its values.
func (p *planner) checkNames(f *plan.Formula, over *formula.ArrayType) {
	p.compile("", func(scope *formula.Scope) ([]formula.Read, error) {
		scope.Over, scope.Actual, scope.Random = over, over != nil, over != nil
		_, err := formula.Compile(f.Expr, scope)
		return nil, err
	})
}

// value checks a formula for a single value, and returns its program.
func (p *planner) value(f *plan.Formula) (program *formula.Program) {
	if f == nil {
		return nil
	}
	reads, ok := p.compile("", func(scope *formula.Scope) (reads []formula.Read, err error) {
		if program, err = formula.Compile(f.Expr, scope); err != nil {
			return nil, err
		}
		return program.Reads(), nil
	})
	if !ok {
		return nil
	}
	p.checkReads(reads)
	return program
}

// known returns the value of a formula if it is the same whenever its step runs.
func (p *planner) known(f *plan.Formula) (dtype.Number, bool) {
	program := p.value(f)
	if program == nil || p.dormant || len(p.layouts) > 1 && contains(f.Expr, p.isArray) {
		return dtype.Number{}, false
	}
	return program.Constant()
}

func (p *planner) isArray(e *formula.Expr) bool {
	return e.Op == formula.Name && p.arrays[e.Text] != nil
}

// scalar reads and checks a formula for a single value.
func (p *planner) scalar(n *node) *plan.Formula {
	f := p.formula(n)
	p.value(f)
	return f
}

// wholeScalar is scalar for a whole number, which is checked now if it is known.
func (p *planner) wholeScalar(n *node, what string, least int64) *plan.Formula {
	f := p.formula(n)
	if value, ok := p.known(f); ok {
		p.atLeast(value, f.Pos, what, least)
	}
	return f
}

func (p *planner) atLeast(value dtype.Number, pos diag.Pos, what string, least int64) (int64, bool) {
	whole, ok := value.Whole()
	switch {
	case !ok && value.Float() >= 1<<63:
		p.fail(pos, "%s is too large: %s", what, value)
	case !ok || whole < least:
		p.fail(pos, "%s must be a whole number, %d or more, not %s", what, least, value)
	}
	return whole, ok && whole >= least
}

// constant reads a formula that must be known before the job runs.
func (p *planner) constant(n *node, what string) (dtype.Number, bool) {
	f := p.formula(n)
	if f == nil {
		return dtype.Number{}, false
	}
	var value dtype.Number
	_, ok := p.compile("", func(scope *formula.Scope) ([]formula.Read, error) {
		program, err := formula.Compile(f.Expr, scope)
		if err != nil {
			return nil, err
		}
		if len(program.Reads()) > 0 || slices.ContainsFunc(p.variables, func(name string) bool { return contains(f.Expr, isName(name)) }) {
			return nil, diag.At(f.Pos, "%s must be known before the job runs, so it cannot use an array's contents or a loop variable", what)
		}
		value, err = program.Early()
		return nil, diag.Place(err, f.Pos)
	})
	return value, ok
}

func (p *planner) wholeConstant(n *node, what string, least int64) (int64, bool) {
	value, ok := p.constant(n, what)
	if !ok || p.dormant {
		return 0, false
	}
	return p.atLeast(value, n.Pos(), what, least)
}
