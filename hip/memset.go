package hip

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Memset queues setting each of some bytes to value (hipMemsetD8Async).
func (s Stream) Memset(at DevicePtr, value byte, bytes int64) error {
	if err := checkSize("hipMemsetD8Async", bytes); err != nil || bytes == 0 {
		return err
	}
	return s.runtime.call("hipMemsetD8Async", uintptr(at), uintptr(value), uintptr(bytes), s.handle)
}

// Fill is rows of elements to set to one value.
type Fill struct {
	At          DevicePtr `c:"dst"`
	ElementSize uint32    `c:"elementSize"` // 1, 2 or 4
	Rows        int64     `c:"height"`
	Pitch       int64     `c:"pitch"` // the bytes from one row to the next
	Value       uint32    `c:"value"`
	Width       int64     `c:"width"` // in elements
}

func (f Fill) check() error {
	if f.ElementSize != 1 && f.ElementSize != 2 && f.ElementSize != 4 || min(f.Rows, f.Pitch, f.Width) < 0 {
		return fmt.Errorf("%w: a fill of %d by %d elements of %d bytes, with a pitch of %d", ErrInvalidValue, f.Rows, f.Width, f.ElementSize, f.Pitch)
	}
	return nil
}

// Memset1D queues setting one row. It reads neither Rows nor Pitch (hipMemsetD8Async, hipMemsetD16Async or hipMemsetD32Async).
func (s Stream) Memset1D(f Fill) error {
	if err := f.check(); err != nil {
		return err
	}
	switch f.ElementSize {
	case 1:
		return s.Memset(f.At, byte(f.Value), f.Width)
	case 2:
		return s.runtime.call("hipMemsetD16Async", uintptr(f.At), uintptr(uint16(f.Value)), uintptr(f.Width), s.handle)
	}
	return s.runtime.call("hipMemsetD32Async", uintptr(f.At), uintptr(f.Value), uintptr(f.Width), s.handle)
}

// Memset2D queues setting all the rows (hipMemset2DAsync, hipMemsetD2D16Async or hipMemsetD2D32Async). ROCm 5 and 6 have only
// the first, which is for elements of one byte. ROCm 7.2 captures the others as the first.
func (s Stream) Memset2D(f Fill) error {
	if err := f.check(); err != nil {
		return err
	}
	switch f.ElementSize {
	case 1:
		return s.runtime.call("hipMemset2DAsync", uintptr(f.At), uintptr(f.Pitch), uintptr(f.Value), uintptr(f.Width), uintptr(f.Rows), s.handle)
	case 2:
		return s.runtime.call("hipMemsetD2D16Async", uintptr(f.At), uintptr(f.Pitch), uintptr(uint16(f.Value)), uintptr(f.Width), uintptr(f.Rows), s.handle)
	}
	return s.runtime.call("hipMemsetD2D32Async", uintptr(f.At), uintptr(f.Pitch), uintptr(f.Value), uintptr(f.Width), uintptr(f.Rows), s.handle)
}

// Memset3D queues setting each byte of a box (hipMemset3DAsync). ROCm 6.3 takes the slices to follow each other with no
// gap if the pitch equals the width, and in a capture.
func (s Stream) Memset3D(at Pitched, value byte, extent Extent) error {
	const function = "hipMemset3DAsync"
	if err := checkSize(function, min(at.Pitch, at.Rows, extent.Width, extent.Height, extent.Depth)); err != nil {
		return err
	}
	// It takes two large structs by value. On amd64 they follow the six registers, on the stack; elsewhere they go by address.
	if runtime.GOARCH == "amd64" {
		return s.runtime.call(function, uintptr(value), s.handle, 0, 0, 0, 0,
			uintptr(at.Start), uintptr(at.Pitch), uintptr(extent.Width), uintptr(at.Rows),
			uintptr(extent.Width), uintptr(extent.Height), uintptr(extent.Depth))
	}
	place := &pitchedPtr{at.Start, at.Pitch, extent.Width, at.Rows}
	return s.runtime.call(function, uintptr(unsafe.Pointer(place)), uintptr(value), uintptr(unsafe.Pointer(&extent)), s.handle)
}
