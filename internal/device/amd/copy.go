package amd

import (
	"cmp"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
)

// The runtime's functions for more than one row, and between GPUs.
const (
	copy2D        = "hipMemcpy2DAsync"
	copyToArray   = "hipMemcpy2DToArrayAsync"
	copyFromArray = "hipMemcpy2DFromArrayAsync"
	copyPeer      = "hipMemcpyPeerAsync"
	copy3D        = "hipMemcpy3DAsync"
)

func hasArray(c *device.Copy) bool { return c.To.Image != nil || c.From.Image != nil }

func (*driver) CopyFunction(c *device.Copy) string { return copyFunction(c) }

func copyFunction(c *device.Copy) string {
	switch {
	case gpu.Crosses(c):
		return copyPeer
	case c.Rank == 3 || c.To.Image != nil && c.From.Image != nil:
		return copy3D
	case c.To.Image != nil:
		return copyToArray
	case c.From.Image != nil:
		return copyFromArray
	case c.Rank == 2:
		return copy2D
	}
	return [...]string{
		hip.MemcpyHostToHost: "hipMemcpyAsync", hip.MemcpyHostToDevice: "hipMemcpyHtoDAsync",
		hip.MemcpyDeviceToHost: "hipMemcpyDtoHAsync", hip.MemcpyDeviceToDevice: "hipMemcpyDtoDAsync", hip.MemcpyDefault: "hipMemcpyAsync",
	}[rowOf(c).Kind]
}

func (s stream) copyBox(c *device.Copy, captured bool) error {
	to, from := placeOf(c.To), placeOf(c.From)
	switch function := copyFunction(c); {
	case function == copy3D, captured && hasArray(c): // a capture takes the 2D calls' offset in bytes for one in texels
		return s.Copy3D(boxOf(c))
	case function == copyPeer:
		return s.CopyPeer(to.Memory.Start, gpu.Holder(c.To, s.driver).device, from.Memory.Start, gpu.Holder(c.From, s.driver).device, c.Width)
	case function == copyToArray:
		return s.CopyToArray(to.Array, to.X*texelSize(c), to.Y, from.Memory.Start, from.Memory.Pitch, c.Width, c.Height)
	case function == copyFromArray:
		return s.CopyFromArray(to.Memory.Start, to.Memory.Pitch, from.Array, from.X*texelSize(c), from.Y, c.Width, c.Height)
	case function == copy2D:
		return s.Copy2D(to.Memory.Start, to.Memory.Pitch, from.Memory.Start, from.Memory.Pitch, c.Width, c.Height)
	}
	return s.Copy1D(rowOf(c))
}

func rowOf(c *device.Copy) hip.Copy1D {
	kind := hip.MemcpyDeviceToDevice
	switch toHost, fromHost := gpu.OnHost(c.To), gpu.OnHost(c.From); {
	case toHost && fromHost:
		kind = hip.MemcpyHostToHost
	case toHost:
		kind = hip.MemcpyDeviceToHost
	case fromHost:
		kind = hip.MemcpyHostToDevice
	}
	if kind == hip.MemcpyHostToHost && c.To.Memory != c.From.Memory {
		kind = hip.MemcpyDefault // to a graph, pinned memory is the device's
	}
	return hip.Copy1D{To: hip.DevicePtr(c.To.Start), From: hip.DevicePtr(c.From.Start), Bytes: c.Width, Kind: kind}
}

// texelSize is 1 for a copy with no array.
func texelSize(c *device.Copy) int64 {
	if !hasArray(c) {
		return 1
	}
	return int64(cmp.Or(c.To.Image, c.From.Image).Layout().Size())
}

func boxOf(c *device.Copy) hip.Copy3D {
	return hip.Copy3D{To: placeOf(c.To), From: placeOf(c.From), Extent: hip.Extent{Width: c.Width / texelSize(c), Height: c.Height, Depth: c.Depth}}
}

func placeOf(p device.Place) hip.Place {
	if p.Image == nil {
		return hip.Place{Memory: hip.Pitched{Start: hip.DevicePtr(p.Start), Pitch: p.Pitch, Rows: p.Rows}}
	}
	return hip.Place{Array: gpu.OwnArray(p.Image).(hip.Array), X: p.At[0], Y: p.At[1], Z: p.At[2]}
}
