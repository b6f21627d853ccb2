package device

import "github.com/gpujob/gpujob/internal/array/dtype"

// Format is the type of a texel: 1, 2 or 4 channels, each an integer of up to 32 bits, an f16 or an f32.
type Format struct {
	Kind     dtype.Kind
	Channels int
}

// Size is a texel's bytes.
func (f Format) Size() int { return f.Kind.Size() * f.Channels }

// ImageLayout describes an image array.
type ImageLayout struct {
	Format
	Rank    int  // 1, 2 or 3, counting the layers as an axis
	Extent  Dim3 // in texels, the fastest axis first; 1 beyond the rank
	Layered bool // the last axis of its rank is the layer
}

// ImageArray is opaque storage for textures and surfaces, which the vendors call an array. Only a Copy and a View reach it.
type ImageArray interface {
	Layout() ImageLayout
	Close() error
}

// Addressing says what a texture gives for a coordinate outside it.
type Addressing uint8

// The modes, with the vendors' numbers.
const (
	Wrap Addressing = iota
	Clamp
	Mirror
	Border
)

// Sampling is how a texture is read.
type Sampling struct {
	Linear     bool // it filters between texels
	Addressing Addressing
	Normalized bool // coordinates run from 0 to 1
	AsFloat    bool // integers are read as fractions
}

// ViewOptions describes a texture or a surface: of an image array, or for a texture, of linear memory.
type ViewOptions struct {
	Surface bool
	Sampling

	Image ImageArray

	Format        Format
	Start         Pointer
	Width, Height int64 // in texels; Height is 0 for one dimension
	Pitch         int64
}

// View is a texture or a surface.
type View interface {
	// Handle is what a kernel takes for it.
	Handle() uint64
	Close() error
}

// TensorMapBytes is the size of a tensor map, which a kernel takes by value or through a pointer.
const TensorMapBytes = 128

// TensorMap describes the tiles of a buffer for NVIDIA's tensor memory accelerator. Its lists have the slowest axis first.
type TensorMap struct {
	Kind    dtype.Kind
	Start   Pointer
	Shape   []int64
	Strides []int64 // in elements
	Box     []int64
	Swizzle int64 // in bytes; 0 for none
}

// TensorMapper is a device that has the feature TensorMaps.
type TensorMapper interface {
	EncodeTensorMap(*TensorMap) ([]byte, error)
}
