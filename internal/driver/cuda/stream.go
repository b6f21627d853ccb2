package cuda

import (
	"runtime"
	"unsafe"
)

// Stream is a queue of work that the device does in order.
type Stream struct {
	context *Context
	handle  uintptr
}

// streamNonBlocking is CU_STREAM_NON_BLOCKING.
const streamNonBlocking = 1

// DefaultStream returns the null stream.
func (c *Context) DefaultStream() Stream { return Stream{context: c} }

// NewStream makes a stream that runs beside the default one.
func (c *Context) NewStream() (Stream, error) {
	s := Stream{context: c}
	err := c.call("cuStreamCreate", uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking)
	return s, err
}

// Destroy releases the stream.
func (s Stream) Destroy() error { return s.context.call("cuStreamDestroy_v2", s.handle) }

// Synchronize waits for the stream's work.
//
//nolint:misspell // the vendor's spelling
func (s Stream) Synchronize() error { return s.context.call("cuStreamSynchronize", s.handle) }

// WaitEvent holds the stream's later work until the event has happened.
func (s Stream) WaitEvent(event Event) error {
	return s.context.call("cuStreamWaitEvent", s.handle, event.handle, 0)
}

// CopyToDevice returns when the copy is complete.
func (s Stream) CopyToDevice(to Pointer, from []byte) error {
	defer runtime.KeepAlive(from)
	if err := s.context.call("cuMemcpyHtoDAsync_v2", uintptr(to), uintptr(unsafe.Pointer(unsafe.SliceData(from))), uintptr(len(from)), s.handle); err != nil {
		return err
	}
	return s.awaitQueued()
}

// smallCopy is the size up to which the driver's blocking copy is quicker than waiting for an event.
const smallCopy = 64 << 10

// CopyToHost returns when the copy is complete.
func (s Stream) CopyToHost(to []byte, from Pointer) error {
	defer runtime.KeepAlive(to)
	if len(to) <= smallCopy && s.handle == 0 {
		return s.context.call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(from), uintptr(len(to)))
	}
	if err := s.context.call("cuMemcpyDtoHAsync_v2", uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(from), uintptr(len(to)), s.handle); err != nil {
		return err
	}
	return s.awaitQueued()
}

// Copy queues a copy within the device.
func (s Stream) Copy(to, from Pointer, bytes int64) error {
	return s.context.call("cuMemcpyDtoDAsync_v2", uintptr(to), uintptr(from), uintptr(bytes), s.handle)
}

// copy2D is CUDA_MEMCPY2D.
type copy2D struct {
	from, to      copySide
	width, height int64
}

type copySide struct {
	x, y       int64
	memoryType uint32
	host       uintptr
	device     Pointer
	array      uintptr
	pitch      int64
}

// memoryTypeUnified is CU_MEMORYTYPE_UNIFIED: the driver tells from an address where the memory is.
const memoryTypeUnified = 4

// Copy2D queues a copy of some rows of width bytes. A pitch is the bytes from one row's start to the next.
func (s Stream) Copy2D(to Pointer, toPitch int64, from Pointer, fromPitch, width, rows int64) error {
	request := copy2D{
		from:  copySide{memoryType: memoryTypeUnified, device: from, pitch: fromPitch},
		to:    copySide{memoryType: memoryTypeUnified, device: to, pitch: toPitch},
		width: width, height: rows,
	}
	return s.context.call("cuMemcpy2DAsync_v2", uintptr(unsafe.Pointer(&request)), s.handle)
}

// Clear queues setting bytes to zero.
func (s Stream) Clear(at Pointer, bytes int64) error {
	return s.context.call("cuMemsetD8Async", uintptr(at), 0, uintptr(bytes), s.handle)
}
