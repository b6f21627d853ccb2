package planner

import (
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// The hardware's limits. The driver would refuse the same, with no word of why.
const (
	mostTensorAxes = 5
	mostBoxExtent  = 256
	tensorUnit     = 16 // bytes
)

func (r *arrayReader) tensorMap(name plan.Name, entry yamldoc.Entry, a *plan.Array) *plan.View {
	keys := entry.Value
	at := keys.Get("tensor_map").Pos()
	r.Uses(device.TensorMaps, at)
	for _, key := range []string{"filter", "address", "normalized", "as_float", "layered"} {
		if other := keys.Find(key); other.Key != nil {
			r.Fail(other.Key.Pos(), "a tensor map has no `%s`", key)
		}
	}
	view := &plan.View{Name: name.Text, Pos: name.Pos, Buffer: a.Name}
	if view.Swizzle, _ = r.WholeConstant(keys.Get("swizzle"), "`swizzle`", 0); !slices.Contains([]int64{0, 32, 64, 128}, view.Swizzle) {
		r.Fail(keys.Get("swizzle").Pos(), "`swizzle` is %d bytes, and must be 0, 32, 64 or 128", view.Swizzle)
		return nil
	}
	box := keys.Get("box")
	if box == nil {
		r.Needs(entry, "a `box`", "for example, box: [64, 64]")
		return nil
	}
	for _, item := range box.Elements() {
		extent, ok := r.WholeConstant(item, "an extent of `box`", 1)
		if !ok {
			return nil
		}
		view.Box = append(view.Box, extent)
	}
	strides, size, last := a.ArrayType().Steps(), int64(a.Type.Size), len(a.Shape)-1
	switch {
	case a.Image != nil || a.Module != "" || a.Memory == device.HostMemory || a.Shape.Count() == 0:
		r.Fail(at, "a tensor map needs a buffer that kernels can reach, and that is not empty")
	case a.Type.Kind == dtype.Struct || len(a.Shape) > mostTensorAxes:
		r.Fail(at, "a tensor map needs single numbers on at most %d axes, and %s has %s on %d", mostTensorAxes, a.Name, a.Type.Name, len(a.Shape))
	case strides[last] != 1 || slices.ContainsFunc(strides[:last], func(stride int64) bool { return stride*size%tensorUnit != 0 }):
		r.Fail(at, "a tensor map needs rows with no gaps that begin at multiples of %d bytes, and those of %s do not", tensorUnit, a.Name).
			Hint("give %s a `pitch`", a.Name)
	case len(view.Box) != len(a.Shape):
		r.Fail(box.Pos(), "`box` needs a number for each axis: it has %d, and %s has %d", len(view.Box), a.Name, len(a.Shape))
	case slices.Max(view.Box) > mostBoxExtent:
		r.Fail(box.Pos(), "an extent of `box` is at most %d, not %d", mostBoxExtent, slices.Max(view.Box))
	case view.Box[last]*size%tensorUnit != 0:
		r.Fail(box.Pos(), "a row of the box has %d bytes, and must have a multiple of %d", view.Box[last]*size, tensorUnit)
	case view.Swizzle != 0 && view.Box[last]*size > view.Swizzle:
		r.Fail(box.Pos(), "a row of the box has %d bytes, and with this `swizzle` may have %d", view.Box[last]*size, view.Swizzle)
	default:
		return view
	}
	return nil
}
