package verify

import (
	"cmp"
	"sort"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Check is a compiled rule.
type Check struct {
	rule  *plan.Rule
	over  formula.ArrayType
	scope formula.Scope // with `actual`
	reads []formula.Read

	holds, of, where *formula.Program
	atol             *formula.Program // if it varies from element to element
	unrounded        *dtype.Type      // of the expected values, under `round: false`
	equals           *fill.Recipe
	equalsVaries     bool        // from element to element
	compared         *dtype.Type // the array's type, or with `of` a 64-bit one
	leaves           []leaf      // of compared, that the rule names; see listLeaves
	numbers          []number
	explains         []*formula.Program // for each phrase of `explain`; nil where it has no value
}

// Compile reports all that is wrong with a rule for the array scope.Over. hasAction says whether the rule's step has
// an action: without one, an expected value may not read the array being checked. It opens no file.
func Compile(rule *plan.Rule, scope *formula.Scope, hasAction bool) (*Check, error) {
	c := &compiler{Check: &Check{rule: rule, over: *scope.Over, scope: *scope, compared: scope.Over.Type}}
	c.scope.Actual, c.scope.Random = true, false
	c.checkKeys()
	c.holds = c.overActual("holds", rule.Holds)
	c.of = c.overActual("of", rule.Of)
	c.where = c.formula(rule.Where, &c.scope)
	c.compileAtol(hasAction)
	c.compileNumbers()
	c.compileExplain()
	if rule.Equals != nil {
		c.compileEquals(hasAction)
	}
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	return c.Check, nil
}

// Reads lists the arrays whose starting contents the check needs.
func (c *Check) Reads() []formula.Read { return c.reads }

// ExpectedType is the element type in which the expected values are given.
func (c *Check) ExpectedType() *dtype.Type { return cmp.Or(c.unrounded, c.compared) }

type compiler struct {
	*Check
	problems   diag.List
	atolVaries bool
}

// checkKeys refuses keys that do not go together, since ignoring one would check something else than was meant.
func (c *compiler) checkKeys() {
	rule := c.rule
	if rule.Equals == nil && rule.Holds == nil {
		c.problems.Add(diag.At(rule.Array.Pos, "the rule for %s has none of `equals`, `file`, `python` and `holds`", rule.Array.Text).
			WithHint("say what the array should hold, as in {equals: 0}"))
		return
	}
	for _, tolerance := range []*plan.Formula{rule.Atol, rule.Rtol, rule.ULP, rule.Norm} {
		switch {
		case tolerance != nil && rule.Equals == nil:
			c.problems.Add(diag.At(tolerance.Pos, "a tolerance needs `equals` or `file`, and does nothing for `holds`").
				WithHint("write it into the condition, as in abs(actual[i] - 1) <= 1e-6"))
		case tolerance != nil && rule.Bits:
			c.problems.Add(diag.At(tolerance.Pos, "`bits` compares bit patterns, and cannot have a tolerance"))
		}
	}
	switch {
	case rule.Equals == nil && rule.Of != nil:
		c.problems.Add(diag.At(rule.Of.Pos, "`of` needs an `equals` to be compared with"))
	case rule.Equals == nil && (rule.Bits || rule.Unordered):
		c.problems.Add(diag.At(rule.Array.Pos, "`bits` and `unordered` need `equals` or `file`, and do nothing for `holds`"))
	case rule.Unrounded && (rule.Equals == nil || rule.Bits || rule.Unordered || rule.Golden() != nil):
		c.problems.Add(diag.At(rule.Array.Pos, "`round: false` needs expected values, and cannot go with `bits`, `unordered` or `golden`"))
	case rule.Unrounded && rule.Of == nil && !c.over.Type.Contains(dtype.Kind.IsFloat):
		c.problems.Add(diag.At(rule.Array.Pos, "`round: false` is for floats, and %s holds %s", rule.Array.Text, c.over.Type.Name).
			WithHint("`of: f64(actual[i])` compares an integer with a fraction"))
	case rule.Of != nil && rule.Equals.Form == plan.FromFile && rule.Equals.File.Golden:
		c.problems.Add(diag.At(rule.Of.Pos, "a golden file holds the array itself, and cannot go with `of`"))
	}
}

// formula returns nil for one that is absent or wrong.
func (c *compiler) formula(f *plan.Formula, scope *formula.Scope) *formula.Program {
	if f == nil {
		return nil
	}
	program, err := formula.Compile(f.Expr, scope)
	if err != nil {
		c.problems.Add(diag.Place(err, f.Pos))
		return nil
	}
	c.reads = append(c.reads, program.Reads()...)
	return program
}

func (c *compiler) overActual(key string, f *plan.Formula) *formula.Program {
	program := c.formula(f, &c.scope)
	if program != nil && !program.UsesActual() {
		name := c.rule.Array.Text
		c.problems.Add(diag.At(f.Pos, "`%s` does not read `actual`, so the step's result cannot change it", key).
			WithHint("%s means the array's contents when the step began: write `actual` for those after the action", name))
	}
	return program
}

func (c *compiler) compileEquals(hasAction bool) {
	values := c.rule.Equals
	if use := findInValues(values, isActual); use != nil {
		c.problems.Add(diag.At(use.Pos, "an expected value cannot use `actual`: the result would be compared with itself").
			WithHint("put a formula over `actual` in `of`, or a condition on it in `holds`"))
		return
	}
	scope := c.scope
	scope.Actual = false
	var err error
	if c.rule.Of == nil {
		if c.rule.Unrounded {
			c.unrounded = c.over.Type.WithFloats(dtype.F64)
			scope.Over = &formula.ArrayType{Type: c.unrounded, Shape: c.over.Shape}
		}
		c.equals, err = fill.Compile(values, &scope)
	} else {
		err = c.compileWide(scope)
	}
	if err != nil {
		c.problems.Add(diag.Place(err, values.Pos))
		return
	}
	for _, read := range c.equals.Reads() {
		if !hasAction && read.Array == c.rule.Array.Text {
			c.problems.Add(diag.At(read.Pos, "this step has no action, so %s would be compared with itself", read.Array).
				WithHint("move the `verify` into the step that changes %s, where its name means the earlier contents", read.Array))
		}
	}
	c.reads = append(c.reads, c.equals.Reads()...)
	c.nameLeaves()
}

// compileWide compiles what `of` is compared with: as integers if both sides are, and otherwise as f64.
func (c *compiler) compileWide(scope formula.Scope) (err error) {
	values, kinds := c.rule.Equals, []dtype.Kind{dtype.F64}
	if c.of != nil && c.of.Kind() != dtype.F64 && !c.rule.Unrounded {
		kinds = []dtype.Kind{c.of.Kind(), dtype.F64}
	}
	for _, kind := range kinds {
		c.compared = kind.Type()
		scope.Over = &formula.ArrayType{Type: c.compared, Shape: c.over.Shape}
		c.equals, err = fill.Compile(values, &scope)
		if err == nil {
			break
		}
	}
	c.equalsVaries = true
	if err == nil && values.Form == plan.FromFormula {
		program, err := formula.Compile(values.Formula.Expr, &scope)
		c.equalsVaries = err != nil || program.PerElement()
	}
	return err
}

// listLeaves lists all the compared scalars, unless some are listed. A check that is only compiled seldom needs them.
func (c *Check) listLeaves() {
	if c.leaves != nil || c.equals == nil {
		return
	}
	c.leaves = leavesOf(c.compared)
	if c.unrounded != nil {
		for n, l := range c.unrounded.Leaves() {
			c.leaves[n].given = l.Offset
		}
	}
}

// nameLeaves keeps the scalars of an element that the expected values name.
func (c *compiler) nameLeaves() {
	values, count := c.rule.Equals, c.over.Shape.Count()
	if c.equals.NamesAll() || count == 0 {
		return
	}
	if values.Form != plan.FromList {
		count = 1 // every element names the same
	}
	c.listLeaves()
	eachNamed := func(visit func(n int, element int64)) {
		for element := range count {
			for _, named := range c.equals.Leaves(element) {
				n, _ := sort.Find(len(c.leaves), func(n int) int { return cmp.Compare(named.Offset, c.leaves[n].given) })
				visit(n, element)
			}
		}
	}
	namers := make([]int64, len(c.leaves))
	eachNamed(func(n int, _ int64) { namers[n]++ })
	eachNamed(func(n int, element int64) {
		if l := &c.leaves[n]; namers[n] < count {
			if l.named == nil {
				l.named = make([]bool, count)
			}
			l.named[element] = true
		}
	})
	kept := c.leaves[:0]
	for n, l := range c.leaves {
		if namers[n] > 0 {
			kept = append(kept, l)
		}
		if l.named != nil && c.rule.Unordered {
			c.problems.Add(diag.At(values.Pos, "with `unordered`, every item must name the same fields, and only some name %s", l.Path()))
		}
	}
	if c.leaves = kept; len(kept) == 0 {
		c.problems.Add(diag.At(values.Pos, "`equals` names no field, so it checks nothing"))
	}
}

func isActual(e *formula.Expr) bool { return e.Op == formula.Name && e.Text == "actual" }

// find returns the first part of a formula that matches. What len is applied to is not read, and is left out.
func find(e *formula.Expr, matches func(*formula.Expr) bool) *formula.Expr {
	if matches(e) {
		return e
	}
	if e.Op == formula.Call && e.Text == "len" {
		return nil
	}
	for _, argument := range e.Args {
		if found := find(argument, matches); found != nil {
			return found
		}
	}
	return nil
}

func findInValues(values *plan.Values, matches func(*formula.Expr) bool) *formula.Expr {
	if values.Form == plan.FromFormula {
		return find(values.Formula.Expr, matches)
	}
	if values.Form == plan.FromPython {
		for _, arg := range values.Python.Args {
			if found := find(arg.Expr, matches); found != nil {
				return found
			}
		}
	}
	for _, item := range values.List {
		if found := findInValues(item, matches); found != nil {
			return found
		}
	}
	for _, field := range values.Fields {
		if found := findInValues(field.Values, matches); found != nil {
			return found
		}
	}
	return nil
}
