package bind

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// parameter is a kernel's parameter, able to name itself in an error.
type parameter struct {
	device.Param
	kernel  string
	ordinal int
}

func (p parameter) String() string {
	return fmt.Sprintf("parameter %d of %s (%s)", p.ordinal, p.kernel, declaration(p.Param))
}

func declaration(p device.Param) string {
	fallback := fmt.Sprintf("%d bytes", p.Size)
	if p.Kind == dtype.Ptr {
		fallback = "pointer"
	}
	return strings.TrimSpace(cmp.Or(p.CType, fallback) + " " + p.Name)
}

func prototype(s *device.Signature) string {
	params := make([]string, len(s.Given()))
	for n, p := range s.Given() {
		params[n] = declaration(p)
	}
	return fmt.Sprintf("%s(%s)", s.Name, strings.Join(params, ", "))
}

// accept checks an argument against the parameter, and gives it the parameter's place and type.
func (p parameter) accept(a *argument) error {
	a.offset = p.Offset
	switch {
	case a.Pointer != nil && a.Pointer.TensorMap:
		if a.byValue = p.Size == device.TensorMapBytes; !a.byValue && (p.Kind != dtype.Ptr && (p.Kind != dtype.None || p.Size != a.size) || p.Pointee != dtype.None) {
			return diag.At(a.Pos, "%s takes no CUtensorMap, nor a pointer to one, and %s is a tensor map", p, a.Text)
		}
		return nil
	case a.Pointer != nil && a.Pointer.View != "":
		// The handle is an integer on NVIDIA, and on AMD a pointer to a struct.
		if p.Size != a.size || p.Kind.IsFloat() || p.Kind == dtype.Struct || p.Pointee != dtype.None {
			return diag.At(a.Pos, "%s takes no texture or surface object, and %s is one", p, a.Text)
		}
		return nil
	case a.Pointer != nil:
		return p.acceptPointer(a)
	case a.HeldIn != "" && (p.Kind == dtype.Ptr || p.Kind == dtype.None && p.Size == dtype.Ptr.Size()):
		a.kind = dtype.U64
		return nil
	case p.Kind == dtype.Ptr:
		return diag.At(a.Pos, "%s is a pointer, and %s is not", p, a.Text).
			WithHint("pass an array's name, an array plus an offset, an element of an array of `ptr`, or null")
	case a.Scalar != nil:
		return p.acceptScalar(a)
	}
	return p.acceptStruct(a)
}

// pointsToVector matches a pointer such as float4*, through which kernels often read wider structs.
var pointsToVector = regexp.MustCompile(`\bHIP_vector_type<|\bu?(char|short|int|long|longlong|float|double)[1-4]\b`)

func (p parameter) acceptPointer(a *argument) error {
	name := a.Pointer.Array
	if p.Kind != dtype.Ptr && (p.Kind != dtype.None || p.Size != a.size) {
		problem := diag.At(a.Pos, "%s is not a pointer, and %s is one", p, a.Text)
		if name != "" && p.Kind != dtype.Struct {
			problem.Hint = fmt.Sprintf("to pass an element's value, write %s[0]", name)
		}
		if strings.Contains(p.CType, "CUtensorMap") || p.Kind == dtype.U64 {
			problem.Hint = strings.TrimSpace(problem.Hint + "\na texture, a surface or a tensor map of it is declared under `views`")
		}
		return problem
	}
	if a.isOwnStruct && !a.Pointer.Untyped && p.PointeeSize != 0 && p.PointeeSize != a.array.Type.Size && !pointsToVector.MatchString(p.CType) {
		return diag.At(a.Pos, "%s points to a struct of %d bytes, and %s holds %s, which has %d", p, p.PointeeSize, name, a.array.Type.Name, a.array.Type.Size).
			WithHint("give %s the fields of the kernel's struct, with any padding; or write ptr(%s) to pass it as it is", a.array.Type.Name, a.Text)
	}
	if name == "" || a.Pointer.Untyped || p.Pointee == dtype.None || alike(p.Pointee, a.array.Type.Kind) {
		return nil
	}
	return diag.At(a.Pos, "%s points to %s, and %s holds %s", p, p.Pointee, name, a.array.Type.Name).
		WithHint("give %s the type %s, or write ptr(%s) to pass it as it is", name, p.Pointee, a.Text)
}

// alike reports whether two scalar kinds are the same, signedness aside.
func alike(a, b dtype.Kind) bool {
	return a == b || a.IsInteger() && b.IsInteger() && a.Size() == b.Size()
}

func (p parameter) acceptScalar(a *argument) error {
	switch {
	case p.Kind == dtype.Struct:
		return diag.At(a.Pos, "%s is a struct, and %s is a single number", p, a.Text).
			WithHint("write its fields in order, as in {x: f32(1), n: i32(2)}")
	case a.Cast == dtype.None && p.Kind == dtype.None:
		return diag.At(a.Pos, "the module does not tell the type of %s", p).
			WithHint("give the argument its type, as in i%d(%s)", min(p.Size, 8)*8, a.Text)
	case a.Cast == dtype.None:
		a.kind = p.Kind
	case p.Kind == dtype.None && p.Size != a.size:
		return diag.At(a.Pos, "%s has %d bytes, and %s has %d", p, p.Size, a.Text, a.size)
	case p.Kind != dtype.None && !alike(p.Kind, a.Cast):
		return diag.At(a.Pos, "%s takes %s, and %s is %s", p, p.Kind, a.Text, a.Cast).
			WithHint("write %s(...), or leave the type out", p.Kind)
	}
	return nil
}

func (p parameter) acceptStruct(a *argument) error {
	if p.Kind != dtype.Struct && p.Kind != dtype.None {
		return diag.At(a.Pos, "%s takes %s, and this is a struct", p, p.Kind)
	}
	size := a.size
	if p.Align > a.align {
		a.layOut(p.Align)
		size = dtype.RoundUp(a.size, p.Align)
	}
	if !a.takeOffsets(p, "", device.Field{Size: p.Size}) && size != p.Size {
		return diag.At(a.Pos, "%s has %d bytes, and this struct has %d", p, p.Size, a.size).
			WithHint("write every field with its type, in the kernel's order, and any padding that alignas adds as fields too")
	}
	return nil
}
