package cuda

import "unsafe"

// ArrayFormat is a CUarray_format: the type of a texel's channels.
type ArrayFormat uint32

// The formats.
const (
	FormatUnsignedInt8  ArrayFormat = 0x01
	FormatUnsignedInt16 ArrayFormat = 0x02
	FormatUnsignedInt32 ArrayFormat = 0x03
	FormatSignedInt8    ArrayFormat = 0x08
	FormatSignedInt16   ArrayFormat = 0x09
	FormatSignedInt32   ArrayFormat = 0x0a
	FormatHalf          ArrayFormat = 0x10
	FormatFloat         ArrayFormat = 0x20
)

// ArrayFlags combine with |.
type ArrayFlags uint32

// The flags.
const (
	ArrayLayered     ArrayFlags = 1 // Depth counts layers
	ArraySurfaceLdst ArrayFlags = 2
)

// ArrayLayout is a CUDA_ARRAY3D_DESCRIPTOR. An axis that the array lacks is 0.
type ArrayLayout struct {
	Width, Height, Depth int64
	Format               ArrayFormat
	NumChannels          uint32
	Flags                ArrayFlags
}

// Array is opaque storage for textures and surfaces.
type Array struct {
	context *Context
	handle  uintptr
}

// NewArray allocates an array.
func (c *Context) NewArray(layout ArrayLayout) (Array, error) {
	a := Array{context: c}
	err := c.call("cuArray3DCreate_v2", uintptr(unsafe.Pointer(&a.handle)), uintptr(unsafe.Pointer(&layout)))
	return a, err
}

// Destroy releases the array.
func (a Array) Destroy() error { return a.context.call("cuArrayDestroy", a.handle) }
