package cuda

import (
	"runtime"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/hostfunc"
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

// StreamPriorities returns the device's range. A higher priority is a lower number.
func (c *Context) StreamPriorities() (lowest, highest int32, err error) {
	err = c.call("cuCtxGetStreamPriorityRange", uintptr(unsafe.Pointer(&lowest)), uintptr(unsafe.Pointer(&highest)))
	return lowest, highest, err
}

// NewStreamWithPriority is NewStream with one of StreamPriorities.
func (c *Context) NewStreamWithPriority(priority int32) (Stream, error) {
	s := Stream{context: c}
	err := c.call("cuStreamCreateWithPriority", uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking, uintptr(priority))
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

// Handle returns the CUstream, which is also a cudaStream_t.
func (s Stream) Handle() uintptr { return s.handle }

// LaunchHostFunc queues a function of the host's, which must not call the driver.
func (s Stream) LaunchHostFunc(function hostfunc.Key) error {
	key := uintptr(function)
	return s.context.call("cuLaunchHostFunc", s.handle, hostfunc.Entry(), key)
}
