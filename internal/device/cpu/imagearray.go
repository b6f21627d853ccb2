package cpu

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// imageArray is texels in row-major order, with no gaps.
type imageArray struct {
	host   *host
	layout device.ImageLayout
	start  device.Pointer
}

// longestImageAxis is the most texels along an axis that any GPU allows.
const longestImageAxis = 1 << 17

func (h *host) NewImageArray(layout device.ImageLayout) (device.ImageArray, error) {
	if longest := slices.Max(layout.Extent[:]); longest > longestImageAxis {
		return nil, diag.New(diag.Job, "an array has at most %d texels along an axis, not %d", longestImageAxis, longest).WithCode(result.CodeRefused)
	}
	start, err := h.memory.allocate(device.Volume(layout.Extent) * int64(layout.Size()))
	if err != nil {
		return nil, err
	}
	return &imageArray{h, layout, start}, nil
}

func (a *imageArray) Layout() device.ImageLayout { return a.layout }
func (a *imageArray) Close() error               { return a.host.memory.free(a.start) }

// linear returns a place in an image array as one in linear memory.
func linear(p device.Place) device.Place {
	a, isImage := p.Image.(*imageArray)
	if !isImage {
		return p
	}
	size := int64(a.layout.Size())
	whole := device.Place{Start: a.start, Pitch: a.layout.Extent[0] * size, Rows: a.layout.Extent[1]}
	whole.Start = whole.Row(p.At[2], p.At[1]) + device.Pointer(p.At[0]*size)
	return whole
}

// inImages moves the buffers that are image arrays to where kernels and copies reach them.
func inImages(buffers []device.Region) []device.Region {
	if !slices.ContainsFunc(buffers, func(b device.Region) bool { return b.Image != nil }) {
		return buffers
	}
	buffers = slices.Clone(buffers)
	for n, buffer := range buffers {
		if a, isImage := buffer.Image.(*imageArray); isImage {
			buffers[n].Start = a.start
		}
	}
	return buffers
}
