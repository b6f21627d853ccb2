package cuda

import "unsafe"

// TensorType is a CUtensorMapDataType.
type TensorType uint32

// The types.
const (
	TensorUint8    TensorType = 0
	TensorUint16   TensorType = 1
	TensorUint32   TensorType = 2
	TensorInt32    TensorType = 3
	TensorUint64   TensorType = 4
	TensorInt64    TensorType = 5
	TensorFloat16  TensorType = 6
	TensorFloat32  TensorType = 7
	TensorFloat64  TensorType = 8
	TensorBfloat16 TensorType = 9
)

// Swizzle is a CUtensorMapSwizzle. The zero value is none.
type Swizzle uint32

// The swizzles.
const (
	Swizzle32B  Swizzle = 1
	Swizzle64B  Swizzle = 2
	Swizzle128B Swizzle = 3
)

const tensorMapSize, tensorMapAlignment = 128, 128

// Tiles is what a tiled tensor map describes. What lies outside the tensor reads as zero.
type Tiles struct {
	Type    TensorType
	Start   Pointer
	Axes    []TileAxis // the fastest first; at least one
	Swizzle Swizzle
}

// TileAxis is one axis of a tensor.
type TileAxis struct {
	Extent, StrideBytes uint64
	Box                 uint32
}

// EncodeTensorMap returns the bytes of a CUtensorMap.
func (c *Context) EncodeTensorMap(t Tiles) ([]byte, error) {
	rank := len(t.Axes)
	extents, strides, box, steps := make([]uint64, rank), make([]uint64, rank+1), make([]uint32, rank), make([]uint32, rank)
	for n, axis := range t.Axes {
		extents[n], strides[n], box[n], steps[n] = axis.Extent, axis.StrideBytes, axis.Box, 1
	}
	room := make([]byte, tensorMapSize+tensorMapAlignment)
	encoded := (*[tensorMapSize]byte)(room[-uintptr(unsafe.Pointer(&room[0]))%tensorMapAlignment:])
	// The driver takes no stride for the fastest axis. The zeros are for interleaving, L2 promotion and filling with NaN.
	return encoded[:], c.call("cuTensorMapEncodeTiled", uintptr(unsafe.Pointer(encoded)), uintptr(t.Type), uintptr(uint32(rank)), uintptr(t.Start),
		uintptr(unsafe.Pointer(&extents[0])), uintptr(unsafe.Pointer(&strides[1])), uintptr(unsafe.Pointer(&box[0])), uintptr(unsafe.Pointer(&steps[0])),
		0, uintptr(t.Swizzle), 0, 0)
}
