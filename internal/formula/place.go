package formula

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

const actualName = "actual"

// place is a part of an array, as far as indices and fields have narrowed it down.
type place struct {
	array *arrayRef
	pos   diag.Pos
	label string // "P[...].trail"

	t    *dtype.Type
	left dtype.Shape // the axes that still need an index

	// The place's offset in bytes is the sum of these.
	atOwnElement bool // that of element i
	fixed        int64
	offsets      []*node

	subscripts []subscript // the offsets again, as far as they are affine
	adjacent   varying
}

func (c *compiler) isArray(e *Expr) bool {
	if e.Op == Call {
		return e.Text == "cumsum" || e.Text == "sorted"
	}
	if e.Op != Name || slices.Contains(c.variables, e.Text) || slices.Contains(c.scope.Variables, e.Text) {
		return false
	}
	_, declared := c.scope.Arrays[e.Text]
	return declared || e.Text == actualName
}

// path splits A[j].x into A and the steps from there.
func path(e *Expr) (base *Expr, steps []*Expr) {
	for ; e.Op == Index || e.Op == Member; e = e.Args[0] {
		steps = append(steps, e)
	}
	slices.Reverse(steps)
	return e, steps
}

func (c *compiler) isPlace(e *Expr) bool {
	base, _ := path(e)
	return c.isArray(base)
}

// StructAt returns the type of a formula that is one whole struct of an array, such as P[i] or P[j].pos, and otherwise nil.
func StructAt(e *Expr, scope *Scope) *dtype.Type {
	c := newCompiler(scope)
	if !c.isPlace(e) {
		return nil
	}
	if p := c.place(e); p != nil && p.left.Count() == 1 && p.t.Kind == dtype.Struct {
		return p.t
	}
	return nil
}

// LengthAt returns the length of the array field that a formula such as P[i].trail names whole, and 0 for any other formula.
func LengthAt(e *Expr, scope *Scope) int64 {
	c := newCompiler(scope)
	if e.Op != Member || !c.isPlace(e) {
		return 0
	}
	if p := c.place(e); p != nil && len(p.left) == 1 {
		return p.left[0]
	}
	return 0
}

// element compiles whatever has an index or a field, or is an array's name.
func (c *compiler) element(e *Expr) *node {
	base, steps := path(e)
	switch {
	case c.isArray(base):
		if p := c.place(e); p != nil && c.isScalar(p) {
			return c.load(p, p.t.Kind)
		}
		return nil
	case isDeviceFact(steps[0]):
		facts := []string{"warp_size", "compute_units", "memory", "max_shared", "free_memory", "clock_rate"}
		if slices.Contains(facts, steps[0].Text) {
			return c.refuse(diag.At(base.Pos, "device.%s cannot be used here", steps[0].Text))
		}
		return c.refuse(diag.At(steps[0].Pos, "unknown device fact %q", brief(steps[0].Text)).
			WithHint("%s", diag.Suggest(steps[0].Text, "facts", facts)))
	case base.Op == Call && len(steps) == 1 && e.Op == Index && base.Text == "bincount":
		return c.bincount(base, e.Args[1])
	case base.Op == Call && len(steps) == 1 && e.Op == Index && base.Text == "permutation":
		return c.permutation(base, e.Args[1])
	}
	if c.compile(base) != nil {
		c.refuse(diag.At(steps[0].Pos, "this is a number, and only an array has an index or a field"))
	}
	for _, step := range steps {
		c.all(step.Args[1:])
	}
	return nil
}

// place compiles an expression for which isPlace holds.
func (c *compiler) place(e *Expr) *place {
	base, steps := path(e)
	array := c.array(base)
	if array == nil {
		return nil
	}
	p := &place{array: array, pos: base.Pos, label: array.name, t: array.Type, left: array.Shape}
	if len(p.left) == 0 {
		p.left = dtype.Shape{1}
	}
	for len(steps) > 0 {
		var indices []*Expr
		for ; len(steps) > 0 && steps[0].Op == Index; steps = steps[1:] {
			indices = append(indices, steps[0].Args[1])
		}
		if indices != nil && !c.index(p, indices) {
			return nil
		}
		if len(steps) > 0 {
			if !c.field(p, steps[0]) {
				return nil
			}
			steps = steps[1:]
		}
	}
	return p
}

// index takes one flat index, or one for each axis.
func (c *compiler) index(p *place, exprs []*Expr) bool {
	extents, inArray := p.left, p.label == p.array.name
	switch {
	case len(extents) == 0:
		c.refuse(diag.At(exprs[0].Pos, "%s is no array, and takes no index", p.label))
		return false
	case len(exprs) == 1:
		extents = dtype.Shape{extents.Count()}
	case len(exprs) != len(extents):
		c.refuse(diag.At(p.pos, "%s has %s, and is given %d indices", p.label, count(len(extents), "axis", "axes"), len(exprs)).
			WithHint("give one index for each axis of %s, or one flat index", extents))
		return false
	}
	indices := c.indices(exprs)
	if indices == nil {
		return false
	}
	if inArray {
		p.adjacent = adjacent(indices[len(indices)-1])
	}
	if inArray && c.isOwnElement(indices, extents) {
		p.atOwnElement = true
	} else {
		for axis, index := range indices {
			c.addOffset(p, index, extents, axis)
		}
	}
	p.label, p.left = p.label+strings.Repeat("[...]", len(exprs)), nil
	return true
}

// indices compiles integers. A constant with a whole value will do, but a float that varies is a mistake.
func (c *compiler) indices(exprs []*Expr) []*node {
	indices := c.all(exprs)
	for n, index := range indices {
		value, err := constant(index, constantBudget)
		if whole, isWhole := value.Whole(); err == nil && isWhole {
			indices[n] = literal(dtype.Int(whole))
		} else if index.kind == dtype.F64 {
			indices[n] = c.refuse(diag.At(exprs[n].Pos, "an index must be an integer, and this is a float").
				WithHint("convert it with i64(x), which truncates"))
		}
	}
	if slices.Contains(indices, nil) {
		return nil
	}
	return indices
}

// isOwnElement reports whether the indices always pick element i, and the array has it.
func (c *compiler) isOwnElement(indices []*node, extents dtype.Shape) bool {
	if len(indices) == 1 {
		return indices[0].isPosition && indices[0].uses == flatIndex && extents[0] >= c.program.over.Count()
	}
	for axis, index := range indices {
		if !index.isPosition || index.uses != axisAt(axis) {
			return false
		}
	}
	return slices.Equal(extents, c.program.over)
}

func (c *compiler) addOffset(p *place, index *node, extents dtype.Shape, axis int) {
	label := p.label
	limits := allowed{count: uint64(extents[axis]), scale: extents[axis+1:].Count() * int64(p.t.Size)}
	offset := c.guard(index, p.pos, limits, func(index dtype.Number) *diag.Error {
		if len(extents) > 1 {
			return diag.New(diag.Job, "index %s is out of range for axis %d of %s, whose shape is %s", index, axis, label, extents)
		}
		return diag.New(diag.Job, "index %s is out of range for %s, which has %s", index, label, count(int(extents[0]), "element", "elements"))
	})
	if offset.isLiteral() {
		p.fixed += int64(offset.literal.Bits)
	} else {
		p.offsets = append(p.offsets, offset)
		if index.affine != nil {
			p.subscripts = append(p.subscripts, subscript{index.affine, limits})
		}
	}
}

func (c *compiler) field(p *place, e *Expr) bool {
	field, ok := p.t.Field(e.Text)
	switch {
	case p.t.Kind != dtype.Struct:
		c.refuse(diag.At(e.Pos, "%s is of type %s, and has no field %q", p.label, p.t.Name, brief(e.Text)))
	case !c.isOneElement(p):
	case !ok:
		c.refuse(diag.At(e.Pos, "%s has no field %q", p.t.Name, brief(e.Text)).
			WithHint("%s", diag.Suggest(e.Text, "fields", p.t.FieldNames())))
	default:
		p.label, p.t, p.left, p.fixed = p.label+"."+e.Text, field.Type, nil, p.fixed+int64(field.Offset)
		if field.Count > 0 {
			p.left = dtype.Shape{int64(field.Count)}
		}
		return true
	}
	return false
}

func (c *compiler) isOneElement(p *place) bool {
	if p.left.Count() == 1 {
		return true
	}
	index := "0"
	if c.scope.Over != nil && p.label == p.array.name {
		index = "i"
	}
	c.refuse(diag.At(p.pos, "%s has %d elements, and needs an index", p.label, p.left.Count()).
		WithHint("write %[1]s[%[2]s] for one element, or sum(%[1]s[k] for k in range(len(%[1]s))) or the like for all", p.label, index))
	return false
}

func (c *compiler) isScalar(p *place) bool {
	if !c.isOneElement(p) {
		return false
	}
	if p.t.Kind == dtype.Struct {
		c.refuse(diag.At(p.pos, "%s is a %s, and a formula needs one of its fields", p.label, p.t.Name).
			WithHint("the fields are: %s", strings.Join(p.t.FieldNames(), ", ")))
	}
	return p.t.Kind != dtype.Struct
}

func (c *compiler) length(e *Expr) *node {
	if c.isPlace(e.Args[0]) {
		p := c.place(e.Args[0])
		if p == nil {
			return nil
		}
		if p.left != nil {
			return literal(dtype.Int(p.left.Count()))
		}
	} else if c.compile(e.Args[0]) == nil {
		return nil
	}
	return c.refuse(diag.At(e.Pos, "len takes an array, or an array field"))
}
