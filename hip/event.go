package hip

import (
	"time"
	"unsafe"
)

// Event marks a point in a stream's work.
type Event struct {
	runtime *Runtime
	handle  uintptr
}

// EventFlags changes how an event behaves. They combine with |.
type EventFlags uint32

// The flags.
const (
	EventDefault       EventFlags = 0
	EventBlockingSync  EventFlags = 1 // a thread that waits for it sleeps, and does not spin
	EventDisableTiming EventFlags = 2 // cheaper, but of no use to Since
)

// NewEvent makes an event on the current device (hipEventCreateWithFlags).
func (r *Runtime) NewEvent(flags EventFlags) (Event, error) {
	e := Event{runtime: r}
	err := r.call("hipEventCreateWithFlags", uintptr(unsafe.Pointer(&e.handle)), uintptr(flags))
	return e, err
}

// Destroy releases the event (hipEventDestroy).
func (e Event) Destroy() error { return e.runtime.call("hipEventDestroy", e.handle) }

// Record makes the event happen when the stream finishes the work that it has now (hipEventRecord).
func (e Event) Record(stream Stream) error {
	return e.runtime.call("hipEventRecord", e.handle, stream.handle)
}

// Synchronize waits until the event has happened (hipEventSynchronize).
//
//nolint:misspell // the vendor's spelling
func (e Event) Synchronize() error { return e.runtime.call("hipEventSynchronize", e.handle) }

// Done reports whether the event has happened (hipEventQuery).
func (e Event) Done() (bool, error) { return done(e.runtime.call("hipEventQuery", e.handle)) }

// Since returns the time from start to e by the device's clock. Both must have happened (hipEventElapsedTime).
func (e Event) Since(start Event) (time.Duration, error) {
	var milliseconds float32
	err := e.runtime.call("hipEventElapsedTime", uintptr(unsafe.Pointer(&milliseconds)), start.handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
