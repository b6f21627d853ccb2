package loader

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// contents reads and checks what `init` or `write` gives an array.
func (p *planner) contents(n *node, name string) (values *plan.Values, reads []formula.Read) {
	reads = p.whole(name, func() { values = p.arrayValues(n, p.elementOf(name)) }, func(scope *formula.Scope) ([]formula.Read, error) {
		if err := checkNesting(n, name, scope.Over.Shape); err != nil {
			return nil, err
		}
		scope.Random = true
		recipe, err := fill.Compile(values, scope)
		if err != nil {
			return nil, err
		}
		return recipe.Reads(), nil
	})
	return values, reads
}

// elementOf returns an array's type, or nil if that is not known.
func (p *planner) elementOf(name string) *dtype.Type {
	if named := p.arrays[name]; named != nil {
		return named.element
	}
	return nil
}

// listShape is the shape that nested lists have, to judge by their first items.
func listShape(n *node) dtype.Shape {
	var shape dtype.Shape
	for n.Is(yamldoc.List) {
		if shape = append(shape, int64(len(n.Items))); len(n.Items) == 0 {
			break
		}
		n = n.Items[0]
	}
	return shape
}

// checkNesting holds nested lists to an array's shape. A flat list only needs the right length.
func checkNesting(n *node, name string, shape dtype.Shape) error {
	if nested := listShape(n); len(nested) > 1 && !slices.Equal(nested, shape) && (len(shape) > 1 || nested.Count() != shape.Count()) {
		return diag.At(n.Pos(), "these lists have the shape %s, and %s has the shape %s", nested, name, shape)
	}
	return nil
}

// arrayValues reads the values of a whole array, whose type may be unknown.
func (p *planner) arrayValues(n *node, t *dtype.Type) *plan.Values {
	if n.Kind != yamldoc.List {
		return p.values(n, t)
	}
	list := &plan.Values{Form: plan.FromList, Pos: n.Pos()}
	p.flatten(list, n, listShape(n), t)
	return list
}

// flatten appends the elements of nested lists, which should have this shape, and reports whether they do.
func (p *planner) flatten(to *plan.Values, n *node, shape dtype.Shape, t *dtype.Type) bool {
	switch isList := n.Kind == yamldoc.List; {
	case n.Kind == yamldoc.Scalar && t != nil && t.Kind == dtype.Struct:
		p.fail(n.Pos(), "each element of %s in a list is a mapping of its fields", t.Name).hint("for example {%s: %s}", t.Fields[0].Name, n.Text)
	case n.Kind == yamldoc.Broken || len(shape) == 0 && !isList:
		to.List = append(to.List, p.values(n, t))
		return true
	case len(shape) == 0:
		p.fail(n.Pos(), "this is a list, and the first item at its depth is not").hint("nested lists must make a rectangle")
	case !isList || int64(len(n.Items)) != shape[0]:
		p.fail(n.Pos(), "this must be a list of %d, as the first at its depth is", shape[0]).hint("nested lists must make a rectangle")
	default:
		return !slices.ContainsFunc(n.Items, func(item *node) bool { return !p.flatten(to, item, shape[1:], t) })
	}
	p.incomplete++
	return false
}

// values reads one element or field, or a list of an array field's members.
func (p *planner) values(n *node, t *dtype.Type) *plan.Values {
	values := &plan.Values{Pos: n.Pos()}
	switch {
	case n.Kind == yamldoc.List:
		values.Form = plan.FromList
		for _, item := range n.Items {
			values.List = append(values.List, p.values(item, t))
		}
	case n.Kind == yamldoc.Mapping:
		values.Form = plan.FromFields
		for _, entry := range n.Entries {
			var field dtype.Field
			if t != nil {
				field, _ = t.Field(entry.Key.Text)
			}
			values.Fields = append(values.Fields, plan.FieldValues{Name: nameOf(entry.Key), Values: p.values(entry.Value, field.Type)})
		}
	case t != nil && t.Kind == dtype.Ptr:
		values.Form, values.Pointer = plan.FromPointer, p.pointerValue(n)
	case t == nil && n.Text == "null":
		values.Form, values.Pointer = plan.FromPointer, &plan.Pointer{}
	default:
		values.Formula = p.formula(n)
	}
	return values
}

func (p *planner) pointerValue(n *node) *plan.Pointer {
	if e := p.expand(p.parse(n)); e != nil {
		if pointer := p.pointer(e, n); pointer != nil {
			return pointer
		}
		if e.Op == formula.Name {
			p.unknownArray(plan.Name{Text: e.Text, Pos: e.Pos})
		} else {
			p.fail(n.Pos(), "a pointer is an array's name, with an offset in elements if need be, or null").hint("for example A, or A + 16")
		}
	}
	p.incomplete++
	return nil
}

// pointer reads an expanded formula as A, A + 16, null or ptr(A), and is nil for any other.
func (p *planner) pointer(e *formula.Expr, n *node) *plan.Pointer {
	var pointer plan.Pointer
	offset, ok := p.address(e, &pointer)
	if !ok {
		return nil
	}
	if offset != nil {
		pointer.Offset = &plan.Formula{Text: n.Text, Pos: n.Pos(), Expr: offset}
		if pointer.Array == "" {
			p.fail(n.Pos(), "null takes no offset")
		}
	}
	return &pointer
}

// address finds the array in a sum, and returns the rest of it.
func (p *planner) address(e *formula.Expr, pointer *plan.Pointer) (offset *formula.Expr, ok bool) {
	switch {
	case isName("null")(e):
		return nil, true
	case p.isArray(e):
		pointer.Array = e.Text
		return nil, true
	case castOf(e) == dtype.Ptr:
		pointer.Untyped = true
		return p.address(e.Args[0], pointer)
	case e.Op != formula.Binary || e.Text != "+" && e.Text != "-":
		return nil, false
	}
	other := e.Args[1]
	if offset, ok = p.address(e.Args[0], pointer); !ok && e.Text == "+" {
		other = e.Args[0]
		offset, ok = p.address(e.Args[1], pointer)
	}
	switch {
	case !ok:
		return nil, false
	case offset != nil:
		return &formula.Expr{Op: formula.Binary, Text: e.Text, Args: []*formula.Expr{offset, other}, Pos: e.Pos}, true
	case e.Text == "-":
		return &formula.Expr{Op: formula.Unary, Text: "-", Args: []*formula.Expr{other}, Pos: e.Pos}, true
	}
	return other, true
}
