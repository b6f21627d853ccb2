package hip

import "unsafe"

type resourceType int32

const (
	resourceArray   resourceType = 0
	resourceLinear  resourceType = 2
	resourcePitch2D resourceType = 3
)

// Resource is what a texture reads: a hipResourceDesc. It comes from [Array.Resource], [LinearResource] or [PitchedResource].
type Resource struct {
	resType resourceType
	// The other members of C's union lie over the pitched one.
	start  uint64            `c:"res.pitch2D.devPtr"`
	format channelFormatDesc `c:"res.pitch2D.desc"`
	width  int64             `c:"res.pitch2D.width"`
	height int64             `c:"res.pitch2D.height"`
	pitch  int64             `c:"res.pitch2D.pitchInBytes"`
}

// Resource returns the array as a resource.
func (a Array) Resource() Resource { return Resource{resType: resourceArray, start: uint64(a.handle)} }

// LinearResource returns a row of memory, for tex1Dfetch. Its start is a multiple of [DeviceTextureAlignment].
func LinearResource(start DevicePtr, format Format, bytes int64) Resource {
	return Resource{resType: resourceLinear, start: uint64(start), format: format.desc(), width: bytes}
}

// PitchedResource returns rows of width texels, for tex2D. Its pitch is a multiple of [DeviceTexturePitchAlignment].
func PitchedResource(start DevicePtr, format Format, width, rows, pitch int64) Resource {
	return Resource{resourcePitch2D, uint64(start), format.desc(), width, rows, pitch}
}

// AddressMode says what a texture gives for a coordinate outside it.
type AddressMode int32

// The modes.
const (
	AddressWrap   AddressMode = 0
	AddressClamp  AddressMode = 1
	AddressMirror AddressMode = 2
	AddressBorder AddressMode = 3 // zero
)

// Sampling is how a texture is read.
type Sampling struct {
	Address    [3]AddressMode // on each axis
	Linear     bool           // it filters between texels
	Normalized bool           // coordinates run from 0 to 1
	AsFloat    bool           // integers are read as fractions
}

// textureDesc is hipTextureDesc.
type textureDesc struct {
	addressMode          [3]AddressMode
	filterMode, readMode int32
	_                    [5]int32
	normalizedCoords     int32
	_                    [5]int32
}

func flag(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

// Texture is a texture object.
type Texture struct {
	runtime *Runtime
	handle  uint64
}

// NewTexture makes a texture on the current device (hipCreateTextureObject).
func (r *Runtime) NewTexture(resource Resource, sampling Sampling) (Texture, error) {
	t := Texture{runtime: r}
	desc := textureDesc{
		addressMode: sampling.Address, filterMode: flag(sampling.Linear), readMode: flag(sampling.AsFloat), normalizedCoords: flag(sampling.Normalized),
	}
	err := r.call("hipCreateTextureObject", uintptr(unsafe.Pointer(&t.handle)), uintptr(unsafe.Pointer(&resource)), uintptr(unsafe.Pointer(&desc)), 0)
	return t, err
}

// Handle returns what a kernel takes as a hipTextureObject_t.
func (t Texture) Handle() uint64 { return t.handle }

// Destroy releases the texture, whose kernels must have finished (hipDestroyTextureObject).
func (t Texture) Destroy() error { return t.runtime.call("hipDestroyTextureObject", uintptr(t.handle)) }

// Surface is a surface object, through which kernels write an array.
type Surface struct {
	runtime *Runtime
	handle  uint64
}

// NewSurface makes a surface of an array that has [ArraySurfaceLoadStore] (hipCreateSurfaceObject).
func (a Array) NewSurface() (Surface, error) {
	s, resource := Surface{runtime: a.runtime}, a.Resource()
	err := a.runtime.call("hipCreateSurfaceObject", uintptr(unsafe.Pointer(&s.handle)), uintptr(unsafe.Pointer(&resource)))
	return s, err
}

// Handle returns what a kernel takes as a hipSurfaceObject_t.
func (s Surface) Handle() uint64 { return s.handle }

// Destroy releases the surface, whose kernels must have finished (hipDestroySurfaceObject).
func (s Surface) Destroy() error { return s.runtime.call("hipDestroySurfaceObject", uintptr(s.handle)) }
