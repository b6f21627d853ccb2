package formula

import (
	"errors"
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// The work, in nodes times terms, that is spent on a constant.
const (
	constantBudget = 1 << 18 // by Compile: about a millisecond
	earlyBudget    = 1 << 28 // by Early: about a second
)

// mostFolded bounds the nodes that are worked out again for each operator above them.
const mostFolded = 64

var errNotConstant = errors.New("not a constant, or too costly to work out now")

// Compile checks a formula's names and types, and reports all of its mistakes. A formula that is a constant is worked
// out, and so may fail here; any other fails only when it is evaluated.
func Compile(e *Expr, scope *Scope) (*Program, error) {
	c := newCompiler(scope)
	p := c.program
	p.root = c.compile(e)
	if len(c.problems) > 0 {
		return nil, c.problems.Err()
	}
	switch value, err := constant(p.root, constantBudget); {
	case err == nil && !p.perElement && !p.root.isLiteral():
		p.root = literal(value)
	case err != nil && !errors.Is(err, errNotConstant) && p.over.Count() > 0 && !scope.Dormant:
		return nil, explain(err, "")
	}
	return p, nil
}

func constant(n *node, budget float64) (dtype.Number, error) {
	if n.isLiteral() {
		return n.literal, nil
	}
	if n.uses != 0 || n.hasInputs {
		return dtype.Number{}, errNotConstant
	}
	m := startMachine(nil, contents.Span{})
	defer m.stop()
	m.budget = budget
	value := n.value(m)
	return value, m.err
}

// compiler turns expressions into nodes. A nil node stands for one whose mistake is already reported.
type compiler struct {
	scope       *Scope
	program     *Program
	problems    diag.List
	variables   []string // of the enclosing reductions: level 1 first
	slots       int
	randomCalls uint64
}

func newCompiler(scope *Scope) *compiler {
	c := &compiler{scope: scope, program: new(Program)}
	if scope.Over != nil {
		c.program.over = scope.Over.Shape
	}
	return c
}

// compiler returns one that reads names as the program's did, inside reductions with these variables.
func (p *Program) compiler(scope *Scope, variables []string) *compiler {
	return &compiler{scope: scope, program: &Program{over: p.over, axisNames: p.axisNames}, variables: variables}
}

func (c *compiler) refuse(problem *diag.Error) *node {
	c.problems = append(c.problems, problem)
	return nil
}

func (c *compiler) newSlot() int {
	c.slots++
	return c.slots - 1
}

func (c *compiler) site(pos diag.Pos, args ...*node) site {
	s := site{pos: pos, variables: slices.Clone(c.variables)}
	for _, arg := range args {
		s.uses |= arg.uses
	}
	return s
}

func (c *compiler) compile(e *Expr) *node {
	randomCalls := c.randomCalls
	n := c.compileForm(e)
	if n == nil {
		return nil
	}
	n.expr, n.isRandom = e, c.randomCalls != randomCalls
	if e.isReduction() {
		c.mayTabulate(n, e)
	} else if n.affine == nil && n.kind != dtype.F64 && n.uses == 0 && n.size < mostFolded {
		if value, err := constant(n, 0); err == nil { // such as N / 2, in an index
			n.affine = &affine{constant: int64(value.Bits)}
		}
	}
	return n
}

func (c *compiler) compileForm(e *Expr) *node {
	switch e.Op {
	case Literal:
		return literal(e.Number)
	case Name:
		return c.name(e)
	case Unary:
		return c.unary(e)
	case Binary:
		return c.binary(e)
	case Conditional:
		return c.conditional(e)
	case Call:
		return c.call(e)
	case Index, Member:
		return c.element(e)
	}
	return c.refuse(diag.At(e.Pos, "\"for %s in range(...)\" belongs alone inside sum, min, max, any or all", e.Text))
}

// all compiles each expression, and returns nil if any has a mistake.
func (c *compiler) all(exprs []*Expr) []*node {
	nodes := make([]*node, len(exprs))
	for n, e := range exprs {
		nodes[n] = c.compile(e)
	}
	if slices.Contains(nodes, nil) {
		return nil
	}
	return nodes
}

// lastIndex finds the innermost of the variables with a name.
func lastIndex(variables []string, name string) int {
	n := len(variables) - 1
	for n >= 0 && variables[n] != name {
		n--
	}
	return n
}

func (c *compiler) name(e *Expr) *node {
	if n := lastIndex(c.variables, e.Text); n >= 0 {
		return reductionVariable(n + 1)
	}
	if n := lastIndex(c.scope.Variables, e.Text); n >= 0 {
		return loopVariable(n)
	}
	if c.isArray(e) {
		return c.element(e)
	}
	if axis := slices.Index(c.program.axisNames, e.Text); axis >= 0 {
		return c.axis(axis)
	}
	if isPosition(e.Text) {
		return c.position(e)
	}
	if e.Text == "item" && c.scope.Item != nil {
		c.program.usesItem = true
		return literal(dtype.Int(*c.scope.Item))
	}
	if value, ok := builtinConstants[e.Text]; ok {
		return literal(value)
	}
	return c.refuse(c.unknownName(e))
}

func reductionVariable(level int) *node {
	n := newNode(dtype.I64, traits{uses: variableAt(level)}, func(m *machine, _ []bool, _ []int64) []int64 {
		return m.variables[level]
	})
	n.isCheap, n.affine = true, affineOf(variableAt(level), 0)
	return n
}

func loopVariable(index int) *node {
	n := newNode(dtype.I64, traits{hasInputs: true}, func(m *machine, _ []bool, _ []int64) []int64 {
		return m.bound.variables[index : index+1]
	})
	n.isCheap, n.affine = true, affineOf(0, index)
	return n
}

func (c *compiler) unknownName(e *Expr) *diag.Error {
	name := brief(e.Text)
	switch e.Text {
	case "null":
		return diag.At(e.Pos, "null is a pointer, and cannot be part of a formula")
	case "device":
		return diag.At(e.Pos, "device is no number").WithHint("write device.warp_size, for example")
	case "item":
		return diag.At(e.Pos, "unknown name %q", name).WithHint("item is the index in a struct's array field, and only that field's formula has it")
	case "threadIdx", "blockIdx", "blockDim", "gridDim":
		return diag.At(e.Pos, "unknown name %q", name).WithHint("formulas run on the host, where i is the element's index")
	}
	known := slices.Concat(c.variables, c.scope.Variables, c.scope.Expanded, slices.Collect(maps.Keys(c.scope.Arrays)))
	if c.scope.Actual {
		known = append(known, actualName)
	}
	if c.scope.Over != nil {
		known = append(known, "i", "row", "col")
	}
	if c.scope.Item != nil {
		known = append(known, "item")
	}
	problem := diag.At(e.Pos, "unknown name %q", name)
	if _, isType := dtype.CastNamed(e.Text); isType || functions()[e.Text].compile != nil {
		return problem.WithHint("as a function it needs parentheses: %s(...)", name)
	}
	if function := otherNames[e.Text]; function == "uniform" || function == "normal" {
		return problem.WithHint("random values come from uniform(lo, hi), normal(mean, sd) and randint(lo, hi)")
	}
	if fix, ok := foreignSyntax[e.Text]; ok {
		return problem.WithHint("%s", fix)
	}
	if _, ok := diag.Nearest(e.Text, known); !ok {
		if nearest, ok := diag.Nearest(e.Text, []string{"true", "false", "nan", "inf", "pi"}); ok && len(e.Text) > 1 {
			known = []string{nearest}
		}
	}
	return problem.WithHint("%s", diag.Suggest(e.Text, "names here", slices.Compact(slices.Sorted(slices.Values(known)))))
}
