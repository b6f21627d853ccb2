package bind

import (
	"iter"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
)

// Storage is where an array lies.
type Storage struct {
	Memory      device.Memory
	Start       device.Pointer
	Image       device.ImageArray
	Peer        device.Device // see device.Place
	ElementSize int64
}

// Boxes cuts regions of one extent into boxes that a runtime's call can take, each with a place for each region. That is one box
// where the strides allow it, and otherwise a series of a lower rank.
func Boxes(regions []Region, storages []Storage) iter.Seq2[device.Box, []device.Place] {
	hasImage := slices.ContainsFunc(storages, func(s Storage) bool { return s.Image != nil })
	isGapped := func(r Region) bool { return r.Strides[len(r.Strides)-1] != 1 }
	if !hasImage && slices.ContainsFunc(regions, isGapped) { // each element is then a row
		regions = slices.Clone(regions)
		for n, r := range regions {
			regions[n] = Region{Strides: append(slices.Clip(r.Strides), 1), Start: append(slices.Clip(r.Start), 0), Extent: append(slices.Clip(r.Extent), 1)}
		}
	}
	extent, inner := regions[0].Extent, len(device.Dim3{})
	for _, r := range regions {
		inner = min(inner, r.regularAxes())
	}
	sides := device.Dim3{1, 1, 1}
	for n := range inner {
		sides[n] = extent[len(extent)-1-n]
	}
	box := device.Box{Rank: max(inner, 1), Width: sides[0] * storages[0].ElementSize, Height: sides[1], Depth: sides[2]}
	if hasImage {
		box.Rank = len(extent)
	}
	return func(yield func(device.Box, []device.Place) bool) {
		index := make([]int64, len(extent))
		for more := !slices.Contains(extent, 0); more; more = advance(index[:len(extent)-inner], extent) {
			places := make([]device.Place, len(regions))
			for n, r := range regions {
				places[n] = r.place(storages[n], index, inner, box)
			}
			if !yield(box, places) {
				return
			}
		}
	}
}

// regularAxes counts the last axes that a width, a pitch and a number of rows can describe.
func (r Region) regularAxes() int {
	last := len(r.Strides) - 1
	switch {
	case r.Strides[last] != 1:
		return 0
	case last < 1 || r.Strides[last-1] < r.Extent[last]:
		return 1
	case last < 2 || r.Strides[last-1] == 0 || r.Strides[last-2]%r.Strides[last-1] != 0 || r.Strides[last-2]/r.Strides[last-1] < r.Extent[last-1]:
		return 2
	}
	return 3
}

func (r Region) place(in Storage, index []int64, inner int, box device.Box) device.Place {
	place, last := device.Place{Memory: in.Memory, Image: in.Image, Peer: in.Peer}, len(index)-1
	if in.Image != nil {
		for axis := range index {
			place.At[last-axis] = r.Start[axis] + index[axis]
		}
		return place
	}
	place.Start, place.Pitch, place.Rows = in.Start, box.Width, box.Height
	for axis := range index {
		place.Start += device.Pointer((r.Start[axis] + index[axis]) * r.Strides[axis] * in.ElementSize)
	}
	if inner >= 2 {
		place.Pitch = r.Strides[last-1] * in.ElementSize
	}
	if inner == 3 {
		place.Rows = r.Strides[last-2] / r.Strides[last-1]
	}
	return place
}

// advance steps an index in row-major order, and reports whether it has not come round.
func advance(index, extent []int64) bool {
	for axis := len(index) - 1; axis >= 0; axis-- {
		if index[axis]++; index[axis] < extent[axis] {
			return true
		}
		index[axis] = 0
	}
	return false
}
