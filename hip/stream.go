package hip

import (
	"errors"
	"unsafe"
)

// Stream is a queue of work that a device does in order. Its copies and Memset return before they are done.
type Stream struct {
	runtime *Runtime
	handle  uintptr
}

// StreamFlags changes how a stream behaves.
type StreamFlags uint32

// The flags.
const (
	StreamDefault     StreamFlags = 0 // it and the default stream wait for each other
	StreamNonBlocking StreamFlags = 1 // it runs beside the default stream
)

// DefaultStream returns the current device's null stream.
func (r *Runtime) DefaultStream() Stream { return Stream{runtime: r} }

// NewStream makes a stream on the current device (hipStreamCreateWithFlags).
func (r *Runtime) NewStream(flags StreamFlags) (Stream, error) {
	s := Stream{runtime: r}
	err := r.call("hipStreamCreateWithFlags", uintptr(unsafe.Pointer(&s.handle)), uintptr(flags))
	return s, err
}

// Destroy releases the stream (hipStreamDestroy).
func (s Stream) Destroy() error { return s.runtime.call("hipStreamDestroy", s.handle) }

// Synchronize waits for the stream's work (hipStreamSynchronize).
//
//nolint:misspell // the vendor's spelling
func (s Stream) Synchronize() error { return s.runtime.call("hipStreamSynchronize", s.handle) }

// Done reports whether the stream's work is finished (hipStreamQuery).
func (s Stream) Done() (bool, error) { return done(s.runtime.call("hipStreamQuery", s.handle)) }

func done(err error) (bool, error) {
	if errors.Is(err, ErrNotReady) {
		return false, nil
	}
	return err == nil, err
}

// WaitEvent holds the stream's later work until the event has happened (hipStreamWaitEvent).
func (s Stream) WaitEvent(event Event) error {
	return s.runtime.call("hipStreamWaitEvent", s.handle, event.handle, 0)
}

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
		uintptr(width), uintptr(rows), memcpyDefault, s.handle)
}

// Memset queues setting each of some bytes to value (hipMemsetD8Async).
func (s Stream) Memset(at DevicePtr, value byte, bytes int64) error {
	if err := checkSize("hipMemsetD8Async", bytes); err != nil || bytes == 0 {
		return err
	}
	return s.runtime.call("hipMemsetD8Async", uintptr(at), uintptr(value), uintptr(bytes), s.handle)
}
