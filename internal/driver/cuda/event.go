package cuda

import (
	"time"
	"unsafe"
)

// Event marks a point in a stream's work.
type Event struct {
	context *Context
	handle  uintptr
}

type eventFlags uint32

const (
	eventDefault       eventFlags = 0
	eventDisableTiming eventFlags = 2
)

// NewEvent makes an event that can be timed.
func (c *Context) NewEvent() (Event, error) { return c.newEvent(eventDefault) }

func (c *Context) newEvent(flags eventFlags) (Event, error) {
	e := Event{context: c}
	err := c.call("cuEventCreate", uintptr(unsafe.Pointer(&e.handle)), uintptr(flags))
	return e, err
}

// awaitQueued waits for the work queued so far, and lets other goroutines queue more meanwhile. Sixteen of them copy
// half as fast again this way as with the driver's blocking copies.
func (s Stream) awaitQueued() error {
	event, err := s.context.borrowEvent()
	if err != nil {
		return err
	}
	defer s.context.returnEvent(event)
	if err := event.Record(s); err != nil {
		return err
	}
	return event.Synchronize()
}

func (c *Context) borrowEvent() (Event, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	last := len(c.spareEvents) - 1
	if last < 0 {
		return c.newEvent(eventDisableTiming)
	}
	event := c.spareEvents[last]
	c.spareEvents = c.spareEvents[:last]
	return event, nil
}

func (c *Context) returnEvent(event Event) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.spareEvents = append(c.spareEvents, event)
}

// Destroy releases the event.
func (e Event) Destroy() error { return e.context.call("cuEventDestroy_v2", e.handle) }

// Record makes the event happen when the stream has finished the work that it has now.
func (e Event) Record(stream Stream) error {
	return stream.callHot("cuEventRecord", e.handle, stream.handle)
}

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
