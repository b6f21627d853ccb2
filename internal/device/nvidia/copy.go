package nvidia

import (
	"fmt"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

// rankOf is that of the driver's function. An array of one dimension is copied as one row of two.
func rankOf(c *device.Copy) int {
	if c.To.Image != nil || c.From.Image != nil {
		return max(c.Rank, 2)
	}
	return c.Rank
}

func (*driver) CopyFunction(c *device.Copy) string {
	switch toHost, fromHost := gpu.OnHost(c.To), gpu.OnHost(c.From); {
	case gpu.Crosses(c):
		return "cuMemcpyPeerAsync"
	case rankOf(c) > 1:
		return fmt.Sprintf("cuMemcpy%dDAsync", rankOf(c))
	case toHost && fromHost:
		return "cuMemcpyAsync"
	case toHost:
		return "cuMemcpyDtoHAsync"
	case fromHost:
		return "cuMemcpyHtoDAsync"
	}
	return "cuMemcpyDtoDAsync"
}

func (s *stream) copyBox(c *device.Copy) error {
	if gpu.Crosses(c) {
		return s.CopyPeer(cuda.Pointer(c.To.Start), gpu.Holder(c.To, s.driver).context, cuda.Pointer(c.From.Start), gpu.Holder(c.From, s.driver).context, c.Width)
	}
	switch rankOf(c) {
	case 1:
		return s.Copy1D(copyOf(c))
	case 2:
		return s.Copy2D(copyOf(c))
	}
	return s.Copy3D(copyOf(c))
}

func copyOf(c *device.Copy) cuda.Copy {
	return cuda.Copy{To: sideOf(c.To), From: sideOf(c.From), Width: c.Width, Height: c.Height, Depth: c.Depth}
}

func sideOf(p device.Place) cuda.Side {
	if p.Image == nil {
		return cuda.Side{Start: cuda.Pointer(p.Start), OnHost: gpu.OnHost(p), Pitch: p.Pitch, Rows: p.Rows}
	}
	return cuda.Side{Array: gpu.OwnArray(p.Image).(cuda.Array), X: p.At[0] * int64(p.Image.Layout().Size()), Y: p.At[1], Z: p.At[2]}
}

func (*driver) FillFunction(fill *device.Fill, _ bool) string {
	switch fill.Rank {
	case 1:
		return fmt.Sprintf("cuMemsetD%dAsync", 8*fill.Size)
	case 2:
		return fmt.Sprintf("cuMemsetD2D%dAsync", 8*fill.Size)
	}
	return ""
}

func (s *stream) fill(fill *device.Fill) error {
	if fill.Rank == 1 {
		return s.Memset1D(memsetOf(fill))
	}
	return s.Memset2D(memsetOf(fill))
}

func memsetOf(f *device.Fill) cuda.Memset {
	return cuda.Memset{
		At: cuda.Pointer(f.To.Start), Pitch: f.To.Pitch, Value: f.Pattern, ElementSize: uint32(f.Size), Width: f.Width / int64(f.Size), Height: f.Height,
	}
}
