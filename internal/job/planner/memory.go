package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

var memoryKinds = map[string]device.Memory{
	"pinned": device.PinnedMemory, "host": device.HostMemory, "managed": device.ManagedMemory, "fine": device.FineMemory, "pool": device.PoolMemory,
	"registered": device.RegisteredMemory, "noncoherent": device.NoncoherentMemory, "managed_host": device.ManagedHostMemory,
	"mapped": device.MappedMemory, "compressible": device.CompressibleMemory,
}

// Uses notes that the job needs a feature of the device.
func (r *formulaReader) Uses(feature device.Feature, at diag.Pos) {
	if !r.dormant && !slices.ContainsFunc(r.job.Needs, func(need plan.Need) bool { return need.Feature == feature }) {
		r.job.Needs = append(r.job.Needs, plan.Need{Feature: feature, Pos: at})
	}
}

// ArrayOf returns an array's declaration, or nil if that has a mistake.
func (r *arrayReader) ArrayOf(name string) *plan.Array {
	if a := r.arrays[name]; a != nil {
		return a.value
	}
	return nil
}

// placement reads where and how a buffer lies in memory, once its type and shape are known.
func (r *arrayReader) placement(keys *node, made *plan.Array) {
	memory := keys.Find("memory")
	kind, _ := r.Choice(memory, "device", "pinned", "host", "managed", "fine", "pool", "array",
		"registered", "noncoherent", "managed_host", "mapped", "compressible")
	made.Memory, made.Device = memoryKinds[kind], r.deviceNumber(keys.Get("device"), 0)
	switch gaps := r.AtMostOne(keys, "`pitch` is short for the strides of padded rows", "strides", "pitch"); {
	case gaps.Key == nil:
	case kind == "array":
		r.Fail(gaps.Key.Pos(), "`memory: array` has no `%s`: the runtime lays it out", gaps.Key.Text)
	case gaps.Key.Text == "pitch":
		made.Strides = r.pitch(gaps, made)
	default:
		made.Strides = r.strides(gaps, made)
	}
	switch kind {
	case "managed", "managed_host":
		r.Uses(device.Managed, memory.Value.Pos())
	case "array":
		r.Uses(device.Textures, memory.Value.Pos())
		made.Image = r.imageLayout(made, memory.Value.Pos())
	}
}

func (r *arrayReader) pitch(entry yamldoc.Entry, a *plan.Array) []int64 {
	axes, size := len(a.Shape), int64(a.Type.Size)
	if axes < 2 {
		r.Fail(entry.Key.Pos(), "`pitch` needs a `shape` with rows")
		return nil
	}
	row, pitch := a.Shape[axes-1]*size, int64(0)
	if text, ok := r.Text(entry.Value); !ok {
		return nil
	} else if strings.EqualFold(text, "auto") && r.declared[text].what == "" {
		alignment := max(r.device().PitchAlignment, 1)
		for pitch = (row + alignment - 1) / alignment * alignment; pitch%size != 0; {
			pitch += alignment
		}
	} else if pitch, ok = r.WholeConstant(entry.Value, "`pitch`", 0); !ok {
		return nil
	}
	if pitch < row || pitch%size != 0 {
		r.Fail(entry.Value.Pos(), "`pitch` is %d bytes, and must be whole elements of %d bytes, and at least a row's %d", pitch, size, row)
		return nil
	}
	padded := append(slices.Clone(a.Shape[:axes-1]), pitch/size)
	if !fitsLimit(padded) {
		r.Fail(entry.Value.Pos(), "with this `pitch`, %q takes more room than the limit of 2^40 elements", a.Name)
		return nil
	}
	return formula.ArrayType{Shape: padded}.Steps()
}

func fitsLimit(extents []int64) bool {
	product := 1.0
	for _, extent := range extents {
		product *= float64(max(extent, 1))
	}
	return product <= mostElements
}

func (r *arrayReader) strides(entry yamldoc.Entry, a *plan.Array) []int64 {
	var strides []int64
	for _, item := range entry.Value.Elements() {
		stride, ok := r.WholeConstant(item, "a stride", 1)
		if !ok {
			return nil
		}
		strides = append(strides, stride)
	}
	if len(strides) != len(a.Shape) {
		r.Fail(entry.Value.Pos(), "`strides` needs a number for each axis: it has %d, and %q has %d", len(strides), a.Name, len(a.Shape))
		return nil
	}
	for axis, stride := range strides {
		if !fitsLimit([]int64{stride, a.Shape[axis]}) {
			r.Fail(entry.Value.Pos(), "with these `strides`, %q takes more room than the limit of 2^40 elements", a.Name)
			return nil
		}
	}
	if sharesPlaces(a.Shape, strides) {
		r.Fail(entry.Value.Pos(), "with these `strides`, two elements of %q may share a place", a.Name).
			Hint("each stride must step over all of the axes that have smaller ones")
		return nil
	}
	return strides
}

// sharesPlaces reports whether two elements have one offset. It takes a large array with interleaved axes to have such.
func sharesPlaces(shape dtype.Shape, strides []int64) bool {
	const mostListed = 1 << 20
	axes := make([]int, len(shape))
	for axis := range axes {
		axes[axis] = axis
	}
	slices.SortFunc(axes, func(a, b int) int { return cmp.Compare(strides[a], strides[b]) })
	last, nested := int64(0), true
	for _, axis := range axes {
		nested = nested && (shape[axis] < 2 || strides[axis] > last)
		last += max(shape[axis]-1, 0) * strides[axis]
	}
	if nested || shape.Count() == 0 || shape.Count() > mostListed {
		return !nested && shape.Count() > 0
	}
	offsets := []int64{0}
	for axis, stride := range strides {
		inner := offsets
		for index := int64(1); index < shape[axis]; index++ {
			for _, offset := range inner {
				offsets = append(offsets, offset+index*stride)
			}
		}
	}
	slices.Sort(offsets)
	return int64(len(slices.Compact(offsets))) < shape.Count()
}

func (r *arrayReader) imageLayout(a *plan.Array, at diag.Pos) *device.ImageLayout {
	layout := &device.ImageLayout{Format: r.texelFormat(a, at), Rank: len(a.Shape), Extent: device.Dim3{1, 1, 1}}
	if len(a.Shape) > len(layout.Extent) || a.Shape.Count() == 0 {
		r.Fail(at, "`memory: array` takes one to three axes, none of them empty")
		return layout
	}
	for axis, extent := range a.Shape {
		layout.Extent[len(a.Shape)-1-axis] = extent
	}
	return layout
}

func (r *arrayReader) texelFormat(a *plan.Array, at diag.Pos) device.Format {
	leaves := a.Type.Leaves()
	var format device.Format
	if len(leaves) > 0 {
		format = device.Format{Kind: leaves[0].Kind, Channels: len(leaves)}
	}
	isChannel := format.Kind.IsInteger() && format.Kind.Size() <= 4 || format.Kind == dtype.F16 || format.Kind == dtype.F32
	isMixed := slices.ContainsFunc(leaves, func(leaf dtype.Leaf) bool { return leaf.Kind != format.Kind })
	if !isChannel || isMixed || !slices.Contains([]int{1, 2, 4}, format.Channels) {
		r.Fail(at, "%s holds %s, which cannot be a texel", a.Name, a.Type.Name).
			Hint("a texel is f32, f16 or an integer of up to 32 bits, or a vector of two or four of one of those")
	}
	return format
}
