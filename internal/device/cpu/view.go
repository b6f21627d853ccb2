package cpu

import (
	"encoding/binary"

	"github.com/gpujob/gpujob/internal/device"
)

// view is a texture or a surface. Its handle is the address of a description, which hostcc's views.h reads.
type view struct {
	host        *host
	description device.Pointer
}

func (v view) Handle() uint64 { return uint64(v.description) }
func (v view) Close() error   { return v.host.memory.free(v.description) }

func (h *host) NewView(o *device.ViewOptions) (device.View, error) {
	mode := uint64(o.Addressing)
	described := viewDescriptor{
		texels: texelsOf(o), surface: word(o.Surface), addressing: [3]uint64{mode, mode, mode},
		linear: word(o.Linear), normalized: word(o.Normalized), asFloat: word(o.AsFloat),
	}
	bytes, err := binary.Append(nil, binary.NativeEndian, described)
	if err != nil {
		return nil, err
	}
	start, err := h.memory.allocate(int64(len(bytes)))
	if err != nil {
		return nil, err
	}
	return view{h, start}, h.Queue().CopyIn(start, bytes)
}

func texelsOf(o *device.ViewOptions) texels {
	format, t := o.Format, texels{start: uint64(o.Start), extent: [3]int64{o.Width, max(o.Height, 1), 1}, pitch: o.Pitch}
	if o.Height > 0 {
		t.rank = 2
	}
	if a, isImage := o.Image.(*imageArray); isImage {
		format = a.layout.Format
		t = texels{
			start: uint64(a.start), rank: int64(a.layout.Rank), extent: a.layout.Extent, layered: word(a.layout.Layered),
			pitch: a.layout.Extent[0] * int64(format.Size()),
		}
	}
	const unsignedInteger, float = 1, 2
	if format.Kind.IsFloat() {
		t.kind = float
	} else if !format.Kind.IsSigned() {
		t.kind = unsignedInteger
	}
	t.channels, t.channelBytes = int64(format.Channels), int64(format.Kind.Size())
	return t
}

func word(flag bool) uint64 {
	if flag {
		return 1
	}
	return 0
}
