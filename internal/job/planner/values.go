package planner

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// Contents reads and checks the values that a step gives an array.
func (r *arrayReader) Contents(n *node, name string) *plan.Values {
	values, reads := r.readContents(n, name)
	r.noteReads(reads)
	return values
}

func (r *arrayReader) readContents(n *node, name string) (values *plan.Values, reads []formula.Read) {
	reads = r.whole(name, func() { values = r.arrayValues(n, r.ElementOf(name)) }, func(scope *formula.Scope) ([]formula.Read, error) {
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

// ElementOf returns an array's type, or nil if that is not known.
func (r *arrayReader) ElementOf(name string) *dtype.Type {
	if named := r.arrays[name]; named != nil {
		return named.element
	}
	return nil
}

// listShape is the shape that nested lists have, to judge by their first items.
func listShape(n *node) dtype.Shape {
	var shape dtype.Shape
	for n.Is(yamldoc.List) {
		shape = append(shape, int64(len(n.Items)))
		if len(n.Items) == 0 {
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
func (r *arrayReader) arrayValues(n *node, t *dtype.Type) *plan.Values {
	if n.Kind != yamldoc.List {
		return r.values(n, t)
	}
	list := &plan.Values{Form: plan.FromList, Pos: n.Pos()}
	r.flatten(list, n, listShape(n), t)
	return list
}

// flatten appends the elements of nested lists, which should have this shape, and reports whether they do.
func (r *arrayReader) flatten(to *plan.Values, n *node, shape dtype.Shape, t *dtype.Type) bool {
	switch isList := n.Kind == yamldoc.List; {
	case n.Kind == yamldoc.Scalar && t != nil && t.Kind == dtype.Struct:
		r.Fail(n.Pos(), "each element of %s in a list is a mapping of its fields", t.Name).Hint("for example {%s: %s}", t.Fields[0].Name, n.Text)
	case n.Kind == yamldoc.Broken || len(shape) == 0 && !isList:
		to.List = append(to.List, r.values(n, t))
		return true
	case len(shape) == 0:
		r.Fail(n.Pos(), "this is a list, and the first item at its depth is not").Hint("nested lists must make a rectangle")
	case !isList || int64(len(n.Items)) != shape[0]:
		r.Fail(n.Pos(), "this must be a list of %d, as the first at its depth is", shape[0]).Hint("nested lists must make a rectangle")
	default:
		return !slices.ContainsFunc(n.Items, func(item *node) bool { return !r.flatten(to, item, shape[1:], t) })
	}
	r.incomplete++
	return false
}

// values reads one element or field, or a list of an array field's members.
func (r *arrayReader) values(n *node, t *dtype.Type) *plan.Values {
	values := &plan.Values{Pos: n.Pos()}
	switch {
	case n.Kind == yamldoc.List:
		values.Form = plan.FromList
		for _, item := range n.Items {
			values.List = append(values.List, r.values(item, t))
		}
	case n.Kind == yamldoc.Mapping:
		values.Form = plan.FromFields
		for _, entry := range n.Entries {
			var field dtype.Field
			if t != nil {
				field, _ = t.Field(entry.Key.Text)
			}
			values.Fields = append(values.Fields, plan.FieldValues{Name: nameOf(entry.Key), Values: r.values(entry.Value, field.Type)})
		}
	case t != nil && t.Kind == dtype.Ptr:
		values.Form, values.Pointer = plan.FromPointer, r.pointerValue(n)
	case t == nil && n.Text == "null":
		values.Form, values.Pointer = plan.FromPointer, &plan.Pointer{}
	default:
		values.Formula = r.Formula(n)
	}
	return values
}

func (r *arrayReader) pointerValue(n *node) *plan.Pointer {
	if e := r.expand(r.parse(n)); e != nil {
		if pointer := r.pointer(e, n); pointer != nil {
			return pointer
		}
		if e.Op == formula.Name {
			r.unknownArray(plan.Name{Text: e.Text, Pos: e.Pos})
		} else {
			r.Fail(n.Pos(), "a pointer is an array's name, with an offset in elements if need be, or null").Hint("for example A, or A + 16")
		}
	}
	r.incomplete++
	return nil
}

// pointer reads an expanded formula as A, A + 16, null or ptr(A), and is nil for any other.
func (r *arrayReader) pointer(e *formula.Expr, n *node) *plan.Pointer {
	var pointer plan.Pointer
	offset, ok := r.address(e, &pointer)
	if !ok {
		return nil
	}
	if a := r.ArrayOf(pointer.Array); a != nil && a.Image != nil {
		r.Fail(n.Pos(), "%s has `memory: array`, and so no address", a.Name).Hint("pass a texture or a surface of it, from `views`")
	}
	if offset != nil {
		pointer.Offset = &plan.Formula{Text: n.Text, Pos: n.Pos(), Expr: offset}
		if pointer.Array == "" {
			r.Fail(n.Pos(), "null takes no offset")
		}
	}
	return &pointer
}

// address finds the array in a sum, and returns the rest of it.
func (r *arrayReader) address(e *formula.Expr, pointer *plan.Pointer) (offset *formula.Expr, ok bool) {
	switch {
	case isName("null")(e):
		return nil, true
	case r.isArray(e):
		pointer.Array = e.Text
		return nil, true
	case castOf(e) == dtype.Ptr:
		pointer.Untyped = true
		return r.address(e.Args[0], pointer)
	case e.Op != formula.Binary || e.Text != "+" && e.Text != "-":
		return nil, false
	}
	other := e.Args[1]
	offset, ok = r.address(e.Args[0], pointer)
	if !ok && e.Text == "+" {
		other = e.Args[0]
		offset, ok = r.address(e.Args[1], pointer)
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
