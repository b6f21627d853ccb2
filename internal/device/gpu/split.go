package gpu

import (
	"math"

	"github.com/gpujob/gpujob/internal/device"
)

// widestPitch is the most that the runtimes' calls of rank 2 and 3 take.
const widestPitch = math.MaxInt32 - 1

func (g *gpu) EntryPoint(operation *device.Operation) string {
	switch {
	case operation.Launch != nil:
		return operation.Launch.Kernel.EntryPoint(operation.Launch)
	case hostFunction(operation, false) != nil:
		return g.driver.HostFunction()
	}
	first := split(operation, func(fill *device.Fill) bool { return g.driver.FillFunction(fill, false) != "" })[0]
	if first.Copy != nil {
		return g.driver.CopyFunction(first.Copy)
	}
	return g.driver.FillFunction(first.Fill, false)
}

// OnHost reports whether a place is in the host's memory, which decides a copy's direction.
func OnHost(place device.Place) bool { return place.Memory.IsHosts() && place.Image == nil }

func isPageable(place device.Place) bool {
	return place.Image == nil && place.Memory == device.HostMemory
}

func row(bytes int64) device.Box { return device.Box{Rank: 1, Width: bytes, Height: 1, Depth: 1} }

// hostFunction returns the function that does an operation on the host, or nil if the runtime has a call for it. Neither runtime
// sets pageable memory, and AMD's graphs copy within it without regard to pitches.
func hostFunction(operation *device.Operation, inGraph bool) func() {
	switch {
	case operation.Fill != nil && isPageable(operation.Fill.To):
		fill := *operation.Fill
		return func() {
			for z, y := range fill.Rows() {
				fill.Apply(hostBytes(fill.To.Row(z, y), fill.Width))
			}
		}
	case inGraph && operation.Copy != nil && isPageable(operation.Copy.To) && isPageable(operation.Copy.From):
		c := *operation.Copy
		return func() {
			for z, y := range c.Rows() {
				copy(hostBytes(c.To.Row(z, y), c.Width), hostBytes(c.From.Row(z, y), c.Width))
			}
		}
	}
	return operation.Callback
}

// split returns the calls that do a copy or a fill. They share nothing with the operation.
func split(operation *device.Operation, isOneCall func(*device.Fill) bool) []Work {
	if operation.Copy != nil {
		return splitCopy(nil, *operation.Copy)
	}
	return splitFill(nil, *operation.Fill, isOneCall)
}

func splitFill(calls []Work, fill device.Fill, isOneCall func(*device.Fill) bool) []Work {
	if fill.Rank == 1 || fill.To.Pitch <= widestPitch && isOneCall(&fill) {
		fill.To = completed(fill.To, fill.Box)
		fill.Pattern &= math.MaxUint32 >> (32 - 8*fill.Size)
		return append(calls, Work{Fill: &fill})
	}
	part, count := lowered(fill.Box)
	for n := range count {
		calls = splitFill(calls, device.Fill{To: advanced(fill.To, fill.Rank, n), Box: part, Pattern: fill.Pattern, Size: fill.Size}, isOneCall)
	}
	return calls
}

func splitCopy(calls []Work, c device.Copy) []Work {
	// The layers of a one-dimensional array are on the runtimes' z axis, and the rows of a two-dimensional one are not.
	axesDiffer := c.Rank == 2 && c.To.Image != nil && c.From.Image != nil && isLayered(c.To) != isLayered(c.From)
	if c.Rank == 1 || !axesDiffer && !Crosses(&c) && max(c.To.Pitch, c.From.Pitch) <= widestPitch {
		return append(calls, Work{Copy: asRuntimesTakeIt(c)})
	}
	part, count := lowered(c.Box)
	for n := range count {
		calls = splitCopy(calls, device.Copy{To: advanced(c.To, c.Rank, n), From: advanced(c.From, c.Rank, n), Box: part})
	}
	return calls
}

// lowered returns one part of a box along its slowest axis, and how many there are.
func lowered(box device.Box) (part device.Box, count int64) {
	if box.Rank == 3 {
		return device.Box{Rank: 2, Width: box.Width, Height: box.Height, Depth: 1}, box.Depth
	}
	return row(box.Width), box.Height
}

// advanced moves a place n steps along the slowest axis of a rank.
func advanced(place device.Place, rank int, n int64) device.Place {
	switch {
	case place.Image != nil:
		place.At[rank-1] += n
	case rank == 3:
		place.Start = place.Row(n, 0)
	default:
		place.Start = place.Row(0, n)
	}
	return place
}

func isLayered(place device.Place) bool { return place.Image != nil && place.Image.Layout().Layered }

func isLayeredRows(place device.Place) bool {
	return isLayered(place) && place.Image.Layout().Rank == 2
}

func asRuntimesTakeIt(c device.Copy) *device.Copy {
	c.To, c.From = completed(c.To, c.Box), completed(c.From, c.Box)
	if isLayeredRows(c.To) || isLayeredRows(c.From) {
		c.Height, c.Depth, c.To.Rows, c.From.Rows = 1, c.Height, 1, 1
	}
	for _, place := range []*device.Place{&c.To, &c.From} {
		if isLayeredRows(*place) {
			place.At = device.Dim3{place.At[0], 0, place.At[1]}
		}
		if place.Image != nil {
			*place = device.Place{Image: place.Image, At: place.At}
			if layout := place.Image.Layout(); layout.Layered || layout.Rank == 3 {
				c.Rank = 3
			}
		}
	}
	return &c
}

// completed gives a place the steps that its box's rank leaves open.
func completed(place device.Place, box device.Box) device.Place {
	if box.Rank < 2 {
		place.Pitch = box.Width
	}
	if box.Rank < 3 {
		place.Rows = box.Height
	}
	return place
}
