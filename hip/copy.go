package hip

import (
	"fmt"
	"unsafe"
)

// CopyToDevice queues a copy from pinned memory (hipMemcpyHtoDAsync).
func (s Stream) CopyToDevice(to DevicePtr, from HostBuffer) error {
	return s.runtime.call("hipMemcpyHtoDAsync", uintptr(to), from.address(), uintptr(len(from.bytes)), s.handle)
}

// CopyToHost queues a copy to pinned memory (hipMemcpyDtoHAsync).
func (s Stream) CopyToHost(to HostBuffer, from DevicePtr) error {
	return s.runtime.call("hipMemcpyDtoHAsync", to.address(), uintptr(from), uintptr(len(to.bytes)), s.handle)
}

// Copy queues a copy between places in device memory (hipMemcpyDtoDAsync).
func (s Stream) Copy(to, from DevicePtr, bytes int64) error {
	if err := checkSize("hipMemcpyDtoDAsync", bytes); err != nil || bytes == 0 {
		return err
	}
	return s.runtime.call("hipMemcpyDtoDAsync", uintptr(to), uintptr(from), uintptr(bytes), s.handle)
}

// Copy2D queues a copy of some rows of width bytes. A pitch is the bytes from one row's start to the next (hipMemcpy2DAsync).
func (s Stream) Copy2D(to DevicePtr, toPitch int64, from DevicePtr, fromPitch, width, rows int64) error {
	if err := checkSize("hipMemcpy2DAsync", min(toPitch, fromPitch, width, rows)); err != nil || width == 0 || rows == 0 {
		return err
	}
	return s.runtime.call("hipMemcpy2DAsync", uintptr(to), uintptr(toPitch), uintptr(from), uintptr(fromPitch),
		uintptr(width), uintptr(rows), uintptr(MemcpyDefault), s.handle)
}

// MemcpyKind is the direction of a copy.
type MemcpyKind int32

// The directions.
const (
	MemcpyHostToHost     MemcpyKind = 0
	MemcpyHostToDevice   MemcpyKind = 1
	MemcpyDeviceToHost   MemcpyKind = 2
	MemcpyDeviceToDevice MemcpyKind = 3
	MemcpyDefault        MemcpyKind = 4 // the runtime tells from the addresses
)

// Copy1D is a run of bytes to copy. An address on the host must not be of memory that Go manages.
type Copy1D struct {
	To, From DevicePtr
	Bytes    int64
	Kind     MemcpyKind
}

// Copy1D queues a copy by the function for its direction (hipMemcpyHtoDAsync, hipMemcpyDtoHAsync, hipMemcpyDtoDAsync, or else
// hipMemcpyAsync). With pageable memory it may wait for the stream, or read its source before an earlier [HostFunc] has run.
func (s Stream) Copy1D(c Copy1D) error {
	if err := checkSize("hipMemcpyAsync", c.Bytes); err != nil || c.Bytes == 0 {
		return err
	}
	switch c.Kind {
	case MemcpyHostToDevice:
		return s.runtime.call("hipMemcpyHtoDAsync", uintptr(c.To), uintptr(c.From), uintptr(c.Bytes), s.handle)
	case MemcpyDeviceToHost:
		return s.runtime.call("hipMemcpyDtoHAsync", uintptr(c.To), uintptr(c.From), uintptr(c.Bytes), s.handle)
	case MemcpyDeviceToDevice:
		return s.Copy(c.To, c.From, c.Bytes)
	}
	return s.runtime.call("hipMemcpyAsync", uintptr(c.To), uintptr(c.From), uintptr(c.Bytes), uintptr(c.Kind), s.handle)
}

// CopyToArray queues a copy of rows of width bytes to an array, starting at byte x of its row y (hipMemcpy2DToArrayAsync).
func (s Stream) CopyToArray(to Array, x, y int64, from DevicePtr, pitch, width, rows int64) error {
	if err := checkSize("hipMemcpy2DToArrayAsync", min(x, y, pitch, width, rows)); err != nil {
		return err
	}
	return s.runtime.call("hipMemcpy2DToArrayAsync", to.handle, uintptr(x), uintptr(y), uintptr(from), uintptr(pitch),
		uintptr(width), uintptr(rows), uintptr(MemcpyDefault), s.handle)
}

// CopyFromArray is the reverse of [Stream.CopyToArray] (hipMemcpy2DFromArrayAsync).
func (s Stream) CopyFromArray(to DevicePtr, pitch int64, from Array, x, y, width, rows int64) error {
	if err := checkSize("hipMemcpy2DFromArrayAsync", min(x, y, pitch, width, rows)); err != nil {
		return err
	}
	return s.runtime.call("hipMemcpy2DFromArrayAsync", uintptr(to), uintptr(pitch), from.handle, uintptr(x), uintptr(y),
		uintptr(width), uintptr(rows), uintptr(MemcpyDefault), s.handle)
}

// Extent is the size of a box.
type Extent struct {
	Width  int64 `c:"width"`
	Height int64 `c:"height"`
	Depth  int64 `c:"depth"`
}

// Pitched is a box's place in linear memory.
type Pitched struct {
	Start DevicePtr
	Pitch int64 // the bytes from one row to the next
	Rows  int64 // the rows from one slice to the next
}

// Place is one side of a [Copy3D]: an array and a texel of it, or else linear memory.
type Place struct {
	Array   Array
	X, Y, Z int64
	Memory  Pitched
}

// Copy3D is a box to copy. Its width is in texels if either side is an array, and otherwise in bytes.
type Copy3D struct {
	To, From Place
	Extent   Extent
}

// Copy3D queues a copy of a box (hipMemcpy3DAsync).
func (s Stream) Copy3D(c Copy3D) error {
	params, err := c.params()
	if err != nil {
		return err
	}
	return s.runtime.call("hipMemcpy3DAsync", uintptr(unsafe.Pointer(params)), s.handle)
}

// pitchedPtr is hipPitchedPtr.
type pitchedPtr struct {
	ptr                 DevicePtr
	pitch, xsize, ysize int64
}

// memcpy3DParms is hipMemcpy3DParms.
type memcpy3DParms struct {
	srcArray uintptr
	srcPos   [3]int64
	srcPtr   pitchedPtr
	dstArray uintptr
	dstPos   [3]int64
	dstPtr   pitchedPtr
	extent   Extent
	kind     MemcpyKind
}

func (c Copy3D) params() (*memcpy3DParms, error) {
	from, to := c.From, c.To
	if min(c.Extent.Width, c.Extent.Height, c.Extent.Depth, from.least(), to.least()) < 0 {
		return nil, fmt.Errorf("%w: a copy has a negative size or position", ErrInvalidValue)
	}
	// Given an xsize, the runtime would refuse a box whose last slice is not whole inside its allocation.
	return &memcpy3DParms{
		from.Array.handle, [3]int64{from.X, from.Y, from.Z}, pitchedPtr{from.Memory.Start, from.Memory.Pitch, 0, from.Memory.Rows},
		to.Array.handle, [3]int64{to.X, to.Y, to.Z}, pitchedPtr{to.Memory.Start, to.Memory.Pitch, 0, to.Memory.Rows},
		c.Extent, MemcpyDefault,
	}, nil
}

func (p Place) least() int64 { return min(p.X, p.Y, p.Z, p.Memory.Pitch, p.Memory.Rows) }
