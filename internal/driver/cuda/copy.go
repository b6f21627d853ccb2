package cuda

import "unsafe"

// Side is where a copy reads or writes: in an array, or else in linear memory.
type Side struct {
	Array   Array
	X, Y, Z int64 // in the array; X is in bytes

	Start       Pointer
	OnHost      bool
	Pitch, Rows int64 // bytes from one row to the next, and rows from one slice to the next
}

// Copy is a box to copy.
type Copy struct {
	To, From             Side
	Width, Height, Depth int64 // Width is in bytes
}

// Copy queues a copy within the device.
func (s Stream) Copy(to, from Pointer, bytes int64) error {
	return s.context.call("cuMemcpyDtoDAsync_v2", uintptr(to), uintptr(from), uintptr(bytes), s.handle)
}

// Copy1D queues a copy of one row of linear memory, by the function for its direction.
func (s Stream) Copy1D(c Copy) error {
	to, from := c.To.Start, c.From.Start
	switch {
	case c.To.OnHost && c.From.OnHost:
		return s.context.call("cuMemcpyAsync", uintptr(to), uintptr(from), uintptr(c.Width), s.handle)
	case c.To.OnHost:
		return s.context.call("cuMemcpyDtoHAsync_v2", uintptr(to), uintptr(from), uintptr(c.Width), s.handle)
	case c.From.OnHost:
		return s.context.call("cuMemcpyHtoDAsync_v2", uintptr(to), uintptr(from), uintptr(c.Width), s.handle)
	}
	return s.Copy(to, from, c.Width)
}

// Copy2D queues a copy of one slice.
func (s Stream) Copy2D(c Copy) error {
	from, to := c.From, c.To
	request := memcpy2D{
		srcXInBytes: from.X, srcY: from.Y, srcMemoryType: from.memoryType(), srcHost: from.Start, srcDevice: from.Start,
		srcArray: from.Array.handle, srcPitch: from.Pitch,
		dstXInBytes: to.X, dstY: to.Y, dstMemoryType: to.memoryType(), dstHost: to.Start, dstDevice: to.Start,
		dstArray: to.Array.handle, dstPitch: to.Pitch,
		WidthInBytes: c.Width, Height: c.Height,
	}
	return s.context.call("cuMemcpy2DAsync_v2", uintptr(unsafe.Pointer(&request)), s.handle)
}

// Copy3D queues a copy of any box.
func (s Stream) Copy3D(c Copy) error {
	return s.context.call("cuMemcpy3DAsync_v2", uintptr(unsafe.Pointer(c.params())), s.handle)
}

func (c Copy) params() *memcpy3D {
	from, to := c.From, c.To
	return &memcpy3D{
		srcXInBytes: from.X, srcY: from.Y, srcZ: from.Z, srcMemoryType: from.memoryType(), srcHost: from.Start, srcDevice: from.Start,
		srcArray: from.Array.handle, srcPitch: from.Pitch, srcHeight: from.Rows,
		dstXInBytes: to.X, dstY: to.Y, dstZ: to.Z, dstMemoryType: to.memoryType(), dstHost: to.Start, dstDevice: to.Start,
		dstArray: to.Array.handle, dstPitch: to.Pitch, dstHeight: to.Rows,
		WidthInBytes: c.Width, Height: c.Height, Depth: c.Depth,
	}
}

type memoryType uint32

const (
	memoryHost    memoryType = 1
	memoryArray   memoryType = 3
	memoryUnified memoryType = 4 // the driver tells from an address where the memory is
)

func (s Side) memoryType() memoryType {
	switch {
	case s.Array.handle != 0:
		return memoryArray
	case s.OnHost:
		return memoryHost
	}
	return memoryUnified
}

// memcpy2D is CUDA_MEMCPY2D.
type memcpy2D struct {
	srcXInBytes, srcY  int64
	srcMemoryType      memoryType
	srcHost, srcDevice Pointer
	srcArray           uintptr
	srcPitch           int64

	dstXInBytes, dstY  int64
	dstMemoryType      memoryType
	dstHost, dstDevice Pointer
	dstArray           uintptr
	dstPitch           int64

	WidthInBytes, Height int64
}

// memcpy3D is CUDA_MEMCPY3D.
type memcpy3D struct {
	srcXInBytes, srcY, srcZ, _ int64
	srcMemoryType              memoryType
	srcHost, srcDevice         Pointer
	srcArray, _                uintptr
	srcPitch, srcHeight        int64

	dstXInBytes, dstY, dstZ, _ int64
	dstMemoryType              memoryType
	dstHost, dstDevice         Pointer
	dstArray, _                uintptr
	dstPitch, dstHeight        int64

	WidthInBytes, Height, Depth int64
}
