package nvidia

import (
	"slices"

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

// tensorTypes has the kinds whose type matters to a reduction. Any other is moved as an unsigned integer of its size.
var tensorTypes = map[dtype.Kind]cuda.TensorType{
	dtype.U8: cuda.TensorUint8, dtype.U16: cuda.TensorUint16, dtype.U32: cuda.TensorUint32, dtype.I32: cuda.TensorInt32,
	dtype.U64: cuda.TensorUint64, dtype.I64: cuda.TensorInt64,
	dtype.F16: cuda.TensorFloat16, dtype.BF16: cuda.TensorBfloat16, dtype.F32: cuda.TensorFloat32, dtype.F64: cuda.TensorFloat64,
}

func (d *driver) EncodeTensorMap(m *device.TensorMap) ([]byte, error) {
	element, found := tensorTypes[m.Kind]
	if !found {
		element = tensorTypes[m.Kind.Unsigned()]
	}
	tiles := cuda.Tiles{
		Type: element, Start: cuda.Pointer(m.Start),
		Swizzle: map[int64]cuda.Swizzle{32: cuda.Swizzle32B, 64: cuda.Swizzle64B, 128: cuda.Swizzle128B}[m.Swizzle],
	}
	for axis, extent := range slices.Backward(m.Shape) {
		tiles.Axes = append(tiles.Axes, cuda.TileAxis{Extent: uint64(extent), StrideBytes: uint64(m.Strides[axis]) * uint64(m.Kind.Size()), Box: uint32(m.Box[axis])})
	}
	return d.context.EncodeTensorMap(tiles)
}
