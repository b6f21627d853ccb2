package bind

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// argument is a compiled argument, or a member of one.
type argument struct {
	*plan.Argument
	kind        dtype.Kind // of the bytes that are passed
	offset      int        // in what holds it
	size, align int
	members     []*argument
	number      *number // a scalar's value, or a pointer's offset
	array       formula.ArrayType
	isOwnStruct bool         // the array's type is one of the job's `types`
	byValue     bool         // it is a tensor map, and not the address of one
	last        dtype.Number // what number gave when the argument was last packed
}

func (c *compiler) argument(written *plan.Argument) *argument {
	a := &argument{Argument: written, kind: dtype.Struct}
	switch {
	case written.Pointer != nil:
		a.kind, a.array = dtype.Ptr, c.scope.Arrays[written.Pointer.Array]
		a.isOwnStruct = a.array.Type != nil && c.scope.Types[a.array.Type.Name] != nil
		a.number = c.number(written.Pointer.Offset, "the offset")
	case written.Scalar != nil:
		a.kind, a.number = written.Cast, c.number(written.Scalar, "the argument")
	default:
		for _, member := range written.Members {
			a.members = append(a.members, c.argument(member))
			a.members[len(a.members)-1].byValue = member.Pointer != nil && member.Pointer.TensorMap
		}
	}
	a.layOut(0)
	return a
}

// layOut places a struct's members as C does. Members that look like a vector type, such as float4, take that type's
// alignment if it is at most vectorAlign.
func (a *argument) layOut(vectorAlign int) {
	if a.byValue {
		a.size, a.align = device.TensorMapBytes, tensorMapAlign
		return
	}
	if a.kind != dtype.Struct {
		a.size, a.align = a.kind.Size(), max(a.kind.Size(), 1)
		return
	}
	end := 0
	a.align = 1
	for _, member := range a.members {
		member.layOut(vectorAlign)
		member.offset = dtype.RoundUp(end, member.align)
		end, a.align = member.offset+member.size, max(a.align, member.align)
	}
	if a.looksLikeVector() && min(end, widestVectorAlign) <= vectorAlign {
		a.align = min(end, widestVectorAlign)
	}
	a.size = max(dtype.RoundUp(end, a.align), 1)
}

const (
	widestVectorAlign = 16
	tensorMapAlign    = 64
)

func (a *argument) looksLikeVector() bool {
	for _, member := range a.members {
		if member.Scalar == nil || member.kind != a.members[0].kind {
			return false
		}
	}
	return !a.IsList && (len(a.members) == 2 || len(a.members) == 4)
}

// pack writes the argument at its offset in holder. With no inputs, it only checks the parts that are constant.
func (a *argument) pack(holder []byte, in *fill.Inputs) error {
	to := holder[a.offset:]
	for _, member := range a.members {
		if err := member.pack(to, in); err != nil {
			return err
		}
	}
	if a.kind == dtype.Struct || in == nil && !a.number.isConstant {
		return nil
	}
	if a.Pointer != nil {
		return a.packPointer(to, in)
	}
	var err error
	if a.last, err = a.number.value(in); err != nil {
		return err
	}
	if a.Cast == dtype.None && !a.kind.Holds(a.last) {
		return diag.At(a.Pos, "the argument is %s, which does not fit a parameter of type %s", a.last, a.kind).
			WithHint("to convert it all the same, write %s(%s)", a.kind, a.Text)
	}
	a.kind.Store(to, a.last)
	return nil
}

func (a *argument) packPointer(to []byte, in *fill.Inputs) error {
	if a.Pointer.Array == "" {
		return nil
	}
	offset, err := a.number.whole(in)
	if err != nil {
		return err
	}
	if count := a.array.Span(); offset < 0 || offset > count {
		return diag.At(a.Pos, "the offset %d lies outside %s, which has %d elements", offset, a.Pointer.Array, count)
	}
	a.last = dtype.Int(offset)
	if in == nil {
		return nil
	}
	if a.byValue {
		encoded, err := in.TensorMap(a.Pointer.View)
		copy(to, encoded)
		return err
	}
	start, err := in.Address(cmp.Or(a.Pointer.View, a.Pointer.Array))
	binary.LittleEndian.PutUint64(to, start+uint64(offset)*uint64(a.array.Type.Size))
	return err
}

// String gives the argument as it was last packed.
func (a *argument) String() string {
	switch {
	case a.Scalar != nil:
		var stored [8]byte
		a.kind.Store(stored[:], a.last)
		return fmt.Sprintf("%s(%s)", a.kind, a.kind.Format(stored[:]))
	case a.Pointer == nil:
		return "{" + strings.Join(describe(a.members), ", ") + "}"
	case a.IsStream:
		return "stream"
	case a.Pointer.View != "":
		return a.Pointer.View
	case a.Pointer.Array == "":
		return "null"
	case a.last.IsTrue():
		return fmt.Sprintf("%s + %s", a.Pointer.Array, a.last)
	}
	return a.Pointer.Array
}

func describe(arguments []*argument) []string {
	texts := make([]string, len(arguments))
	for n, a := range arguments {
		texts[n] = a.String()
	}
	return texts
}
