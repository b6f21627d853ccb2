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

// StreamPriorities returns the current device's range. A higher priority is a lower number (hipDeviceGetStreamPriorityRange).
func (r *Runtime) StreamPriorities() (lowest, highest int, err error) {
	var least, greatest int32
	err = r.call("hipDeviceGetStreamPriorityRange", uintptr(unsafe.Pointer(&least)), uintptr(unsafe.Pointer(&greatest)))
	return int(least), int(greatest), err
}

// NewStreamWithPriority makes a stream with one of [Runtime.StreamPriorities] (hipStreamCreateWithPriority).
func (r *Runtime) NewStreamWithPriority(flags StreamFlags, priority int) (Stream, error) {
	s := Stream{runtime: r}
	err := r.call("hipStreamCreateWithPriority", uintptr(unsafe.Pointer(&s.handle)), uintptr(flags), uintptr(int32(priority)))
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

// Handle returns the hipStream_t, to pass to C code that uses the same runtime.
func (s Stream) Handle() uintptr { return s.handle }
