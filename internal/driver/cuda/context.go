package cuda

import (
	"runtime"
	"sync"
	"unsafe"
)

// Context is a device's primary context: the one that CUDA's runtime uses, and so a job's libraries too.
type Context struct {
	device Device
	handle uintptr

	mutex       sync.Mutex
	spareEvents []Event // they go with the context
}

// RetainPrimaryContext makes the context, which is the slow part of starting.
func (d Device) RetainPrimaryContext() (*Context, error) {
	c := &Context{device: d}
	if err := d.driver.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&c.handle)), uintptr(d.handle)); err != nil {
		return nil, err
	}
	d.driver.contexts.Add(1)
	return c, nil
}

// Release gives the context up.
func (c *Context) Release() error {
	return c.device.driver.call("cuDevicePrimaryCtxRelease_v2", uintptr(c.device.handle))
}

// SetCurrent makes the context the calling thread's, for calls that others make.
func (c *Context) SetCurrent() error { return c.device.driver.callFast("cuCtxSetCurrent", c.handle) }

// Synchronize waits for all of the context's work.
//
//nolint:misspell // the vendor's spelling
func (c *Context) Synchronize() error { return c.call("cuCtxSynchronize") }

// call runs a function with the context current. Its arguments may point to Go's memory.
//
//go:uintptrescapes
func (c *Context) call(function string, args ...uintptr) error { return c.callFast(function, args...) }

func (c *Context) callFast(function string, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := c.SetCurrent(); err != nil {
		return err
	}
	return c.device.driver.callFast(function, args...)
}

// callHot is callFast for a function that does nothing when it fails. A thread nearly always has the context already,
// so it is set only after a failure. A failure spoils a capture, which only the default stream is never in.
// With a second context, the call might succeed in the wrong one.
func (s Stream) callHot(function string, args ...uintptr) error {
	if driver := s.context.device.driver; s.handle == 0 && driver.contexts.Load() == 1 && driver.callFast(function, args...) == nil {
		return nil
	}
	return s.context.callFast(function, args...)
}
