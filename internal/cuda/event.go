package cuda

import (
	"time"
	"unsafe"
)

// Event marks a point in the default stream's work.
type Event struct {
	context *Context
	handle  uintptr
}

// NewEvent makes an event that can be timed.
func (c *Context) NewEvent() (Event, error) {
	e := Event{context: c}
	err := c.call("cuEventCreate", uintptr(unsafe.Pointer(&e.handle)), 0)
	return e, err
}

// Destroy releases the event.
func (e Event) Destroy() error { return e.context.call("cuEventDestroy_v2", e.handle) }

// Record makes the event happen when the work queued so far is finished.
func (e Event) Record() error { return e.context.callHot("cuEventRecord", e.handle, 0) }

// Synchronize waits until the event has happened.
//
//nolint:misspell // the vendor's spelling
func (e Event) Synchronize() error { return e.context.call("cuEventSynchronize", e.handle) }

// Since returns the time from start to e, which have both happened.
func (e Event) Since(start Event) (time.Duration, error) {
	var milliseconds float32
	err := e.context.call("cuEventElapsedTime", uintptr(unsafe.Pointer(&milliseconds)), start.handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
