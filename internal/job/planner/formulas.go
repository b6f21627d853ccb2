package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// formulaReader reads formulas, and checks them against the names and shapes that are in scope.
type formulaReader struct {
	paramReader
	stepScope
	arrays     map[string]*array
	arrayOrder []*array
	layouts    layouts

	reads []plan.Read // since the latest takeReads
	// pending has the formulas read since the latest whole began, and incomplete counts the values that could not be read.
	pending    []*plan.Formula
	incomplete int
}

// stepScope is what surrounds the step being planned.
type stepScope struct {
	lets           []map[string]*formula.Expr // outermost first; nil for a name whose formula is wrong
	variables      []string                   // of the enclosing loops
	dormant        bool                       // an `if` that is always false, or an empty range, keeps the step from running
	conditional    bool                       // an `if` may keep it from running
	guarded        bool                       // in a loop, its formulas may go unevaluated on the first pass
	expectsRefusal bool
	onDevice       int
	extras         []string // built-in variables that follow the loops' own
	checking       bool     // the `verify` after an action is being planned
}

// Unreachable reports whether the step being read never runs on this device, so that its values need make no sense.
func (r *formulaReader) Unreachable() bool { return r.dormant }

// noteReads keeps what a formula reads for the flow analysis.
func (r *formulaReader) noteReads(reads []formula.Read) {
	for _, read := range reads {
		r.reads = append(r.reads, plan.Read{Read: read, InCheck: r.checking, MayWait: len(r.variables) > 0 && r.guarded})
	}
}

// NoteRead says that the step's action reads an array's contents.
func (r *formulaReader) NoteRead(array plan.Name) {
	r.noteReads([]formula.Read{{Array: array.Text, Pos: array.Pos}})
}

// WithVariable lets the formulas that read reads use a built-in variable, unless the job has that name itself. It reports whether any did.
func (r *formulaReader) WithVariable(name string, read func()) bool {
	first := len(r.pending)
	if r.declared[name].what != "" {
		read()
		return false
	}
	r.extras = []string{name}
	read()
	r.extras = nil
	return slices.ContainsFunc(r.pending[first:], func(f *plan.Formula) bool { return contains(f.Expr, isName(name)) })
}

// Hold reports the mistakes that check finds with the arrays' shapes, if the step is sure to run and has been read whole.
func (r *Reader) Hold(check func(*formula.Scope) error) {
	if !r.dormant && !r.conditional && !r.current.Incomplete && len(r.mistakes) == 0 && !r.input.HasMistakes {
		r.compile("", func(scope *formula.Scope) ([]formula.Read, error) { return nil, check(scope) })
	}
}

func (r *formulaReader) takeReads() []plan.Read {
	reads := r.reads
	r.reads = nil
	return reads
}

// parse reads a scalar as a formula, without expanding it.
func (r *formulaReader) parse(n *node) *formula.Expr {
	text, locate, ok := r.substitute(n, asFormula)
	if !ok || !r.withoutDir(text, n) {
		return nil
	}
	expr, err := formula.Parse(text, locate)
	if err != nil {
		mistakes := diag.All(err)
		if hint := n.CommentHint(); hint != "" {
			mistakes[0].Hint = hint
		}
		r.add(mistakes)
		return nil
	}
	return expr
}

// expand puts `let`, params and device facts into a formula.
func (r *formulaReader) expand(e *formula.Expr) *formula.Expr {
	if e == nil {
		return nil
	}
	whole := true
	expanded, err := formula.Expand(e, func(name string, at diag.Pos) (*formula.Expr, error) {
		for _, lets := range slices.Backward(r.lets) {
			if meaning, found := lets[name]; found {
				whole = whole && meaning != nil
				return meaning, nil
			}
		}
		if named := r.arrays[name]; named != nil {
			whole = named.get(&r.formReader, at) != nil && whole
			return nil, nil
		}
		meaning, ok, err := r.jobName(name, at)
		whole = whole && ok && !r.inDoubt(name)
		return meaning, err
	})
	if !r.add(err) || !whole {
		return nil
	}
	r.planTypesIn(expanded)
	return expanded
}

// Formula reads a scalar as a formula. Its names and types are checked by whatever compiles it.
func (r *formulaReader) Formula(n *node) *plan.Formula {
	if n == nil {
		return nil
	}
	return r.expanded(r.parse(n), n)
}

// expanded is formula for an expression that is all or part of a scalar.
func (r *formulaReader) expanded(e *formula.Expr, n *node) *plan.Formula {
	e = r.expand(e)
	if e == nil {
		r.incomplete++
		return nil
	}
	made := &plan.Formula{Text: strings.TrimSpace(n.Text), Pos: n.Pos(), Expr: e}
	r.pending = append(r.pending, made)
	if len(r.variables) > 0 && !r.guarded {
		r.guarded = contains(e, branches)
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

func (r *formulaReader) scope(shapes layout) *formula.Scope {
	return &formula.Scope{Arrays: shapes, Types: r.job.Types, Variables: slices.Concat(r.variables, r.extras), Dormant: r.dormant || r.conditional}
}

// compile runs a check in each layout that the arrays may have, until it passes in one. over is the array whose
// elements the formulas range over, if any.
func (r *formulaReader) compile(over string, check func(*formula.Scope) ([]formula.Read, error)) ([]formula.Read, bool) {
	attempt := func(shapes layout, expanded []string) ([]formula.Read, error) {
		scope := r.scope(shapes)
		if arrayType, found := shapes[over]; found {
			scope.Over = &arrayType
		}
		scope.Expanded = expanded
		return check(scope)
	}
	for _, shapes := range r.layouts {
		if reads, err := attempt(shapes, nil); err == nil {
			return reads, true
		}
	}
	// Only a mistake needs the names to suggest.
	expanded := r.paramNames()
	for _, lets := range r.lets {
		expanded = slices.AppendSeq(expanded, maps.Keys(lets))
	}
	for _, a := range r.arrayOrder {
		if a.value == nil {
			expanded = append(expanded, a.name)
		}
	}
	_, err := attempt(r.layouts[0], expanded)
	r.add(err)
	return nil, false
}

// whole runs build, which reads formulas, and then check, unless some part could not be read or the step never runs.
// Then the formulas are checked one by one, for what shows without the rest. It returns what check reads.
func (r *formulaReader) whole(over string, build func(), check func(*formula.Scope) ([]formula.Read, error)) []formula.Read {
	outer, incomplete := r.pending, r.incomplete
	r.pending = nil
	build()
	formulas := r.pending
	r.pending = outer
	target, known := r.layouts[0][over]
	if known && r.incomplete == incomplete && !r.dormant {
		reads, _ := r.compile(over, check)
		return reads
	}
	if !known {
		target = formula.ArrayType{Type: dtype.F64.Type(), Shape: slices.Repeat(dtype.Shape{2}, mostAxes)}
	}
	for _, f := range formulas {
		if !r.flooded() && (known || !contains(f.Expr, isName("actual"))) {
			r.checkNames(f, &target)
		}
	}
	return nil
}

func isName(name string) func(*formula.Expr) bool {
	return func(e *formula.Expr) bool { return e.Op == formula.Name && e.Text == name }
}

// checkNames reports the mistakes of a formula that do not depend on its values.
func (r *formulaReader) checkNames(f *plan.Formula, over *formula.ArrayType) {
	r.compile("", func(scope *formula.Scope) ([]formula.Read, error) {
		scope.Over, scope.Actual, scope.Random = over, over != nil, over != nil
		_, err := formula.Compile(f.Expr, scope)
		return nil, err
	})
}

// value checks a formula for a single value, and returns its program.
func (r *formulaReader) value(f *plan.Formula) (program *formula.Program) {
	if f == nil {
		return nil
	}
	reads, ok := r.compile("", func(scope *formula.Scope) (reads []formula.Read, err error) {
		if program, err = formula.Compile(f.Expr, scope); err != nil {
			return nil, err
		}
		return program.Reads(), nil
	})
	if !ok {
		return nil
	}
	r.noteReads(reads)
	return program
}

// Known returns the value of a formula if it is the same whenever its step runs.
func (r *formulaReader) Known(f *plan.Formula) (dtype.Number, bool) {
	program := r.value(f)
	if program == nil || r.dormant || len(r.layouts) > 1 && contains(f.Expr, r.isArray) {
		return dtype.Number{}, false
	}
	return program.Constant()
}

// scalar reads and checks a formula for a single value.
func (r *formulaReader) scalar(n *node) *plan.Formula {
	f := r.Formula(n)
	r.value(f)
	return f
}

// WholeScalar is scalar for a whole number, which is checked now if it is known.
func (r *formulaReader) WholeScalar(n *node, what string, least int64) *plan.Formula {
	f := r.Formula(n)
	if value, ok := r.Known(f); ok {
		r.atLeast(value, f.Pos, what, least)
	}
	return f
}

func (r *formulaReader) atLeast(value dtype.Number, pos diag.Pos, what string, least int64) (int64, bool) {
	whole, ok := value.Whole()
	switch {
	case !ok && value.Float() >= 1<<63:
		r.Fail(pos, "%s is too large: %s", what, value)
	case !ok || whole < least:
		r.Fail(pos, "%s must be a whole number, %d or more, not %s", what, least, value)
	}
	return whole, ok && whole >= least
}

// constant reads a formula that must be known before the job runs.
func (r *formulaReader) constant(n *node, what string) (dtype.Number, bool) {
	f := r.Formula(n)
	if f == nil {
		return dtype.Number{}, false
	}
	var value dtype.Number
	_, ok := r.compile("", func(scope *formula.Scope) ([]formula.Read, error) {
		program, err := formula.Compile(f.Expr, scope)
		if err != nil {
			return nil, err
		}
		if len(program.Reads()) > 0 || slices.ContainsFunc(r.variables, func(name string) bool { return contains(f.Expr, isName(name)) }) {
			return nil, diag.At(f.Pos, "%s must be known before the job runs, so it cannot use an array's contents or a loop variable", what)
		}
		value, err = program.Early()
		return nil, diag.Place(err, f.Pos)
	})
	return value, ok
}

// WholeConstant reads a whole number that must be known before the job runs.
func (r *formulaReader) WholeConstant(n *node, what string, least int64) (int64, bool) {
	value, ok := r.constant(n, what)
	if !ok || r.dormant {
		return 0, false
	}
	return r.atLeast(value, n.Pos(), what, least)
}

// Extents reads one whole number, or a list of them.
func (r *formulaReader) Extents(entry yamldoc.Entry, least int64) []*plan.Formula {
	var extents []*plan.Formula
	for _, item := range entry.Value.Elements() {
		extents = append(extents, r.WholeScalar(item, "`"+entry.Key.Text+"`", least))
	}
	return extents
}

// Constant is the formula for a number that the job leaves unsaid.
func Constant(number dtype.Number, at diag.Pos) *plan.Formula {
	return &plan.Formula{Text: number.String(), Pos: at, Expr: literal(number, at)}
}
