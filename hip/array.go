package hip

import (
	"fmt"
	"runtime"
	"unsafe"
)

// ChannelKind is the kind of number in a texel's channels.
type ChannelKind int32

// The kinds.
const (
	ChannelSigned   ChannelKind = 0
	ChannelUnsigned ChannelKind = 1
	ChannelFloat    ChannelKind = 2
)

// Format is the type of a texel.
type Format struct {
	Kind     ChannelKind
	Bits     int // of each channel: 8, 16 or 32
	Channels int // 1, 2 or 4
}

// channelFormatDesc is hipChannelFormatDesc.
type channelFormatDesc struct {
	x, y, z, w int32
	f          ChannelKind
}

func (f Format) desc() channelFormatDesc {
	var bits [4]int32
	if f.Channels <= len(bits) { // the runtime refuses a format with no channels
		for n := range f.Channels {
			bits[n] = int32(f.Bits)
		}
	}
	return channelFormatDesc{bits[0], bits[1], bits[2], bits[3], f.Kind}
}

// ArrayFlags says what an array is for. They combine with |.
type ArrayFlags uint32

// The flags.
const (
	ArrayDefault          ArrayFlags = 0
	ArrayLayered          ArrayFlags = 1 // its depth counts layers
	ArraySurfaceLoadStore ArrayFlags = 2 // it can have a [Surface]
)

// Array is opaque storage for textures and surfaces. It needs [DeviceImageSupport].
type Array struct {
	runtime *Runtime
	handle  uintptr
}

// NewArray allocates an array on the current device. The extent is in texels, and 0 on an axis that the array lacks (hipMalloc3DArray).
func (r *Runtime) NewArray(format Format, extent Extent, flags ArrayFlags) (Array, error) {
	const function = "hipMalloc3DArray"
	if min(extent.Width, extent.Height, extent.Depth) < 0 {
		return Array{}, fmt.Errorf("%s: %w: the extent %v", function, ErrInvalidValue, extent)
	}
	a, desc := Array{runtime: r}, format.desc()
	var err error
	if runtime.GOARCH == "amd64" { // the extent goes by value, as in Memset3D
		err = r.call(function, uintptr(unsafe.Pointer(&a.handle)), uintptr(unsafe.Pointer(&desc)), uintptr(flags), 0, 0, 0,
			uintptr(extent.Width), uintptr(extent.Height), uintptr(extent.Depth))
	} else {
		err = r.call(function, uintptr(unsafe.Pointer(&a.handle)), uintptr(unsafe.Pointer(&desc)), uintptr(unsafe.Pointer(&extent)), uintptr(flags))
	}
	return a, err
}

// Destroy releases the array, after its textures and surfaces (hipFreeArray).
func (a Array) Destroy() error { return a.runtime.call("hipFreeArray", a.handle) }
