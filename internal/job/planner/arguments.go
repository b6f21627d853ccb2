package planner

import (
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// argumentPlace is where an argument stands, which decides the forms that it may take.
type argumentPlace uint8

const (
	ofKernel argumentPlace = iota
	ofFunction
	ofStruct
)

// KernelArguments reads the `args` of a launch.
func (r *Reader) KernelArguments(list *node) []*plan.Argument { return r.arguments(list, ofKernel) }

// FunctionArguments reads the `args` of a call: pointers, and typed scalars other than narrow floats.
func (r *Reader) FunctionArguments(list *node) []*plan.Argument { return r.arguments(list, ofFunction) }

func (r *Reader) arguments(list *node, place argumentPlace) []*plan.Argument {
	if list == nil {
		return nil
	}
	if !r.Is(list, yamldoc.List) {
		r.incomplete++
	}
	var args []*plan.Argument
	for _, item := range list.Items {
		args = append(args, r.argument(item, place))
	}
	return args
}

func (r *Reader) argument(n *node, place argumentPlace) *plan.Argument {
	arg := &plan.Argument{Text: n.String(), Pos: n.Pos()}
	switch {
	case n.Kind == yamldoc.Scalar || n.Kind == yamldoc.Broken:
		r.simpleArgument(arg, n, place)
	case place == ofFunction:
		r.Fail(arg.Pos, "a `call` takes pointers and typed scalars, not %s", n.Kind).Hint("pass a struct in a buffer")
	case n.Kind == yamldoc.Mapping:
		for _, entry := range n.Entries {
			member := r.argument(entry.Value, ofStruct)
			member.Field, arg.Members = entry.Key.Text, append(arg.Members, member)
		}
	case place == ofKernel:
		r.Fail(arg.Pos, "an argument cannot be a list").Hint("a struct is a mapping, such as {x: f32(1), y: f32(2)}, and its fields may be lists")
	case len(n.Items) == 0:
		r.Fail(arg.Pos, "an array field cannot be empty")
	default:
		arg.Members, arg.IsList = r.arguments(n, ofStruct), true
	}
	return arg
}

func (r *Reader) simpleArgument(arg *plan.Argument, n *node, place argumentPlace) {
	f := r.Formula(n)
	if f == nil {
		return
	}
	defer func() {
		if arg.Pointer != nil && (place != ofFunction || arg.Pointer.View != "") { // a library may choose its device
			r.checkReach(arg.Pointer, arg.Pos)
		} else if arg.HeldIn != "" {
			r.checkReach(&plan.Pointer{Array: arg.HeldIn}, arg.Pos)
		}
	}()
	if r.handle(arg, f.Expr, place) {
		return
	}
	arg.Pointer = r.pointer(f.Expr, n)
	if arg.Pointer != nil {
		if a := r.ArrayOf(arg.Pointer.Array); a != nil && a.Memory == device.HostMemory && place != ofFunction && !r.dormant {
			r.Fail(arg.Pos, "%s is pageable host memory, which a kernel cannot reach", a.Name).Hint("give it `memory: pinned`, or `copy` it to the device")
		}
		if offset, ok := r.Known(arg.Pointer.Offset); ok {
			if _, isWhole := offset.Whole(); !isWhole {
				r.Fail(arg.Pos, "a pointer's offset is a whole number of elements, not %s", offset)
			}
		}
		return
	}
	arg.Scalar, arg.Cast = f, castOf(f.Expr)
	if place == ofKernel {
		arg.HeldIn = r.pointerTable(f.Expr)
	}
	if arg.Cast == dtype.Ptr {
		r.incomplete++
		if inner := f.Expr.Args[0]; inner.Op == formula.Name {
			r.unknownArray(plan.Name{Text: inner.Text, Pos: inner.Pos})
		} else {
			r.Fail(arg.Pos, "ptr takes an array's name, with an offset if need be").Hint("for example ptr(A), or ptr(A + 16)")
		}
		return
	}
	switch {
	case r.value(f) == nil:
		r.incomplete++
	case arg.Cast == dtype.None && place != ofKernel:
		what := map[argumentPlace]string{ofFunction: "an argument of a `call`", ofStruct: "a field of a struct argument"}[place]
		r.Fail(arg.Pos, "%s needs a type", what).Hint("write a cast such as i32(%s) or f32(%[1]s)", f.Text)
	case place == ofFunction && arg.Cast.IsFloat() && arg.Cast.Size() < dtype.F32.Size():
		r.Fail(arg.Pos, "a `call` cannot pass %s by value", arg.Cast).Hint("pass f32, or its bits as an integer")
	}
}

// pointerTable returns the array of `ptr` that a formula is an element of, or "".
func (r *Reader) pointerTable(e *formula.Expr) string {
	for e.Op == formula.Index {
		e = e.Args[0]
	}
	if a := r.ArrayOf(e.Text); e.Op == formula.Name && a != nil && a.Type.Kind == dtype.Ptr {
		return a.Name
	}
	return ""
}

// handle reads an argument that is the name of a view, or a call's `stream`.
func (r *Reader) handle(arg *plan.Argument, e *formula.Expr, place argumentPlace) bool {
	switch view := r.viewNamed(e.Text); {
	case e.Op != formula.Name:
		return false
	case view != nil:
		arg.Pointer = &plan.Pointer{Array: view.Buffer, View: view.Name, ReadOnly: !view.Surface && view.Box == nil, TensorMap: view.Box != nil}
	case e.Text == "stream" && place == ofFunction && r.declared[e.Text].what == "":
		arg.Pointer, arg.IsStream = &plan.Pointer{}, true
	}
	return arg.Pointer != nil
}
