package bind

import (
	"encoding/binary"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// checkCount holds a launch to one argument for each parameter that is not hidden.
func checkCount(written *plan.Launch, signature *device.Signature) error {
	params := signature.Given()
	if len(written.Args) == len(params) {
		return nil
	}
	hint := "the kernel is " + prototype(signature)
	switch last := len(params) - 1; {
	case len(written.Args) == last && params[last].Assumes.BytesPerBlock > 0:
		hint += fmt.Sprintf("\nits last argument is a buffer for its own use, with %d bytes for each block", params[last].Assumes.BytesPerBlock)
	case signature.Specialised:
		hint += "\nwhat Triton compiled in is no parameter: a constexpr, None, or an integer that was 1"
	}
	return diag.At(written.ArgsPos, "%s takes %s, and the launch gives %d", written.Kernel.Text,
		english.Plural(len(params), "argument", ""), len(written.Args)).WithHint("%s", hint)
}

// checkAssumptions holds the packed arguments to what the compiler took for granted. With no inputs, it checks those that are
// constant. A grid that is not known is zero.
func (l *Launch) checkAssumptions(grid device.Dim3, in *fill.Inputs) error {
	var problems diag.List
	for _, n := range l.assuming {
		a, p := l.arguments[n], l.parameter(n)
		switch {
		case a.number == nil || in == nil && !a.number.isConstant:
		case a.Pointer != nil:
			problems.Add(p.checkAddress(a, binary.LittleEndian.Uint64(l.packed[a.offset:]), grid))
		case a.kind.IsInteger():
			problems.Add(p.checkMultiple(a))
		}
	}
	return problems.Err()
}

const compileAgain = "Triton compiles a kernel for the arguments that it is called with: call it with ones like these, and use that JSON"

func (p parameter) checkMultiple(a *argument) error {
	if unit := p.Assumes.MultipleOf; unit > 1 && a.kind.ToBits(a.last)%uint64(unit) != 0 {
		return diag.At(a.Pos, "%s was compiled for a multiple of %d, and the argument is %s", p, unit, a.kind.Cast(a.last)).WithHint(compileAgain)
	}
	return nil
}

// checkAddress takes an address of 0 for one that is not known yet.
func (p parameter) checkAddress(a *argument, address uint64, grid device.Dim3) error {
	var bytes, offset int64
	if a.Pointer.Array != "" {
		elements, _ := a.last.Whole()
		bytes, offset = a.array.Span()*int64(a.array.Type.Size), elements*int64(a.array.Type.Size)
	}
	if address == 0 {
		address = uint64(offset)
	}
	blocks := float64(grid[0]) * float64(grid[1]) * float64(grid[2])
	switch assumed := p.Assumes; {
	case assumed.Element != dtype.None && !alike(assumed.Element, a.array.Type.Kind):
		return diag.At(a.Pos, "%s is a map of %s, and %s holds %s", p, assumed.Element, a.Pointer.Array, a.array.Type.Name)
	case assumed.MultipleOf > 1 && address%uint64(assumed.MultipleOf) != 0:
		return diag.At(a.Pos, "%s was compiled for an address that is a multiple of %d bytes, and %s lies %d past one",
			p, assumed.MultipleOf, a, address%uint64(assumed.MultipleOf)).WithHint(compileAgain)
	case assumed.MostBytes > 0 && bytes > assumed.MostBytes:
		return diag.At(a.Pos, "%s was compiled for an array of at most %d bytes, and %s has %d", p, assumed.MostBytes, a.Pointer.Array, bytes).
			WithHint(compileAgain)
	case blocks*float64(assumed.BytesPerBlock) > float64(bytes-offset):
		return diag.At(a.Pos, "%s needs %d bytes for each block, so %.0f for this grid, and %s has %d",
			p, assumed.BytesPerBlock, blocks*float64(assumed.BytesPerBlock), a, bytes-offset)
	}
	return nil
}
