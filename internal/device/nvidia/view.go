package nvidia

import (
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

var formats = [...]cuda.ArrayFormat{
	dtype.U8: cuda.FormatUnsignedInt8, dtype.U16: cuda.FormatUnsignedInt16, dtype.U32: cuda.FormatUnsignedInt32,
	dtype.I8: cuda.FormatSignedInt8, dtype.I16: cuda.FormatSignedInt16, dtype.I32: cuda.FormatSignedInt32,
	dtype.F16: cuda.FormatHalf, dtype.F32: cuda.FormatFloat,
}

func (d *driver) NewArray(layout device.ImageLayout) (gpu.Array, error) {
	own := cuda.ArrayLayout{Format: formats[layout.Kind], NumChannels: uint32(layout.Channels), Flags: cuda.ArraySurfaceLdst}
	own.Width, own.Height, own.Depth = gpu.ArrayExtent(layout)
	if layout.Layered {
		own.Flags |= cuda.ArrayLayered
	}
	return d.context.NewArray(own)
}

func (d *driver) NewView(o *device.ViewOptions) (gpu.View, error) {
	if o.Surface {
		return gpu.OwnArray(o.Image).(cuda.Array).NewSurface()
	}
	mode := cuda.AddressMode(o.Addressing)
	sampling := cuda.Sampling{Address: [3]cuda.AddressMode{mode, mode, mode}}
	if o.Image != nil { // the hardware reads one axis as two, and would blend the only row with the border above it
		if layout := o.Image.Layout(); layout.Rank == 1 || layout.Rank == 2 && layout.Layered {
			sampling.Address[1] = cuda.AddressClamp
		}
	}
	if o.Linear {
		sampling.Filter = cuda.FilterLinear
	}
	if o.Normalized {
		sampling.Flags |= cuda.TextureNormalizedCoordinates
	}
	if o.Format.Kind.IsInteger() && !o.AsFloat {
		sampling.Flags |= cuda.TextureReadAsInteger
	}
	return d.context.NewTexture(resourceOf(o), sampling)
}

func resourceOf(o *device.ViewOptions) cuda.Resource {
	start, format, channels := cuda.Pointer(o.Start), formats[o.Format.Kind], uint32(o.Format.Channels)
	switch {
	case o.Image != nil:
		return gpu.OwnArray(o.Image).(cuda.Array).Resource()
	case o.Height == 0:
		return cuda.Linear(start, format, channels, o.Width*int64(o.Format.Size()))
	}
	return cuda.Pitched(start, format, channels, o.Width, o.Height, o.Pitch)
}
