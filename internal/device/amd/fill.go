package amd

import (
	"fmt"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
)

func (d *driver) FillFunction(fill *device.Fill, inGraph bool) string {
	switch {
	case fill.Rank == 1:
		return fmt.Sprintf("hipMemsetD%dAsync", 8*fill.Size)
	case fill.Rank == 2 && fill.Size == 1:
		return "hipMemset2DAsync"
	// In a graph, rows of wider elements come out too long, or if they were captured, as bytes.
	case fill.Rank == 2 && !inGraph:
		if function := fmt.Sprintf("hipMemsetD2D%dAsync", 8*fill.Size); d.runtime.Has(function) {
			return function
		}
	// In a capture, and where the pitch is the width, hipMemset3DAsync leaves no gap between slices.
	case fill.Size == 1 && !inGraph && (fill.To.Pitch > fill.Width || fill.To.Rows == fill.Height):
		return "hipMemset3DAsync"
	}
	return ""
}

func (s stream) fill(f *device.Fill) error {
	switch f.Rank {
	case 1:
		return s.Memset1D(fillOf(f))
	case 2:
		return s.Memset2D(fillOf(f))
	}
	return s.Memset3D(placeOf(f.To).Memory, byte(f.Pattern), hip.Extent{Width: f.Width, Height: f.Height, Depth: f.Depth})
}

func fillOf(f *device.Fill) hip.Fill {
	return hip.Fill{
		At: hip.DevicePtr(f.To.Start), Pitch: f.To.Pitch, Value: f.Pattern, ElementSize: uint32(f.Size), Width: f.Width / int64(f.Size), Rows: f.Height,
	}
}
