package cuda

import "unsafe"

type resourceType uint32

const (
	resourceArray   resourceType = 0
	resourceLinear  resourceType = 2
	resourcePitch2d resourceType = 3
)

// Resource is a CUDA_RESOURCE_DESC: what a texture reads. The other members of its union lie over the pitched one.
type Resource struct {
	resType  resourceType
	start    uint64      `c:"res.pitch2D.devPtr"`
	format   ArrayFormat `c:"res.pitch2D.format"`
	channels uint32      `c:"res.pitch2D.numChannels"`
	width    int64       `c:"res.pitch2D.width"`
	height   int64       `c:"res.pitch2D.height"`
	pitch    int64       `c:"res.pitch2D.pitchInBytes"`
	_        [96]byte
}

// Resource returns the array as a resource.
func (a Array) Resource() Resource { return Resource{resType: resourceArray, start: uint64(a.handle)} }

// Linear returns a row of memory as a resource.
func Linear(start Pointer, format ArrayFormat, channels uint32, bytes int64) Resource {
	return Resource{resType: resourceLinear, start: uint64(start), format: format, channels: channels, width: bytes}
}

// Pitched returns rows of width texels as a resource.
func Pitched(start Pointer, format ArrayFormat, channels uint32, width, height, pitch int64) Resource {
	return Resource{resType: resourcePitch2d, start: uint64(start), format: format, channels: channels, width: width, height: height, pitch: pitch}
}

// AddressMode is a CUaddress_mode.
type AddressMode uint32

// The modes.
const (
	AddressWrap   AddressMode = 0
	AddressClamp  AddressMode = 1
	AddressMirror AddressMode = 2
	AddressBorder AddressMode = 3
)

// FilterMode is a CUfilter_mode.
type FilterMode uint32

// The modes.
const (
	FilterPoint  FilterMode = 0
	FilterLinear FilterMode = 1
)

// TextureFlags combine with |.
type TextureFlags uint32

// The flags.
const (
	TextureReadAsInteger         TextureFlags = 1
	TextureNormalizedCoordinates TextureFlags = 2
)

// Sampling is a CUDA_TEXTURE_DESC, without mipmaps or a border's colour.
type Sampling struct {
	Address [3]AddressMode `c:"addressMode"`
	Filter  FilterMode     `c:"filterMode"`
	Flags   TextureFlags   `c:"flags"`
	_       [21]uint32
}

// Texture is a texture object.
type Texture struct {
	context *Context
	handle  uint64
}

// NewTexture makes a texture object.
func (c *Context) NewTexture(resource Resource, sampling Sampling) (Texture, error) {
	t := Texture{context: c}
	err := c.call("cuTexObjectCreate", uintptr(unsafe.Pointer(&t.handle)), uintptr(unsafe.Pointer(&resource)), uintptr(unsafe.Pointer(&sampling)), 0)
	return t, err
}

// Handle is what a kernel takes.
func (t Texture) Handle() uint64 { return t.handle }

// Destroy releases the texture.
func (t Texture) Destroy() error { return t.context.call("cuTexObjectDestroy", uintptr(t.handle)) }

// Surface is a surface object.
type Surface struct {
	context *Context
	handle  uint64
}

// NewSurface makes a surface object of an array that has ArraySurfaceLdst.
func (a Array) NewSurface() (Surface, error) {
	s, resource := Surface{context: a.context}, a.Resource()
	err := a.context.call("cuSurfObjectCreate", uintptr(unsafe.Pointer(&s.handle)), uintptr(unsafe.Pointer(&resource)))
	return s, err
}

// Handle is what a kernel takes.
func (s Surface) Handle() uint64 { return s.handle }

// Destroy releases the surface.
func (s Surface) Destroy() error { return s.context.call("cuSurfObjectDestroy", uintptr(s.handle)) }
