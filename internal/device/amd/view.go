package amd

import (
	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
)

func formatOf(f device.Format) hip.Format {
	format := hip.Format{Kind: hip.ChannelUnsigned, Bits: 8 * f.Kind.Size(), Channels: f.Channels}
	switch {
	case f.Kind.IsSigned():
		format.Kind = hip.ChannelSigned
	case f.Kind.IsFloat():
		format.Kind = hip.ChannelFloat
	}
	return format
}

func (d *driver) NewArray(layout device.ImageLayout) (gpu.Array, error) {
	var extent hip.Extent
	extent.Width, extent.Height, extent.Depth = gpu.ArrayExtent(layout)
	flags := hip.ArraySurfaceLoadStore
	if layout.Layered {
		flags |= hip.ArrayLayered
	}
	return d.runtime.NewArray(formatOf(layout.Format), extent, flags)
}

func (d *driver) NewView(o *device.ViewOptions) (gpu.View, error) {
	if o.Surface {
		return gpu.OwnArray(o.Image).(hip.Array).NewSurface()
	}
	mode := hip.AddressMode(o.Addressing)
	return d.runtime.NewTexture(resourceOf(o), hip.Sampling{
		Address: [3]hip.AddressMode{mode, mode, mode}, Linear: o.Linear, Normalized: o.Normalized, AsFloat: o.AsFloat && o.Format.Kind.IsInteger(),
	})
}

func resourceOf(o *device.ViewOptions) hip.Resource {
	switch {
	case o.Image != nil:
		return gpu.OwnArray(o.Image).(hip.Array).Resource()
	case o.Height == 0:
		return hip.LinearResource(hip.DevicePtr(o.Start), formatOf(o.Format), o.Width*int64(o.Format.Size()))
	}
	return hip.PitchedResource(hip.DevicePtr(o.Start), formatOf(o.Format), o.Width, o.Height, o.Pitch)
}
