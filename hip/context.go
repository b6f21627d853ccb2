package hip

import "unsafe"

// Context is a hipCtx_t. On AMD's GPUs it only stands for its device: all of a device's contexts share memory and
// modules. It serves code that comes from CUDA's driver API; other code needs only [Device.Do].
type Context struct {
	runtime *Runtime
	handle  uintptr
}

// NewContext makes a context and pushes it on this thread's stack (hipCtxCreate).
func (d Device) NewContext() (Context, error) {
	c := Context{runtime: d.runtime}
	err := d.runtime.call("hipCtxCreate", uintptr(unsafe.Pointer(&c.handle)), 0, uintptr(d.ordinal))
	return c, err
}

// Destroy releases a context that [Device.NewContext] made (hipCtxDestroy).
func (c Context) Destroy() error { return c.runtime.call("hipCtxDestroy", c.handle) }

// RetainPrimaryContext returns the context that the device's users share (hipDevicePrimaryCtxRetain).
func (d Device) RetainPrimaryContext() (Context, error) {
	c := Context{runtime: d.runtime}
	err := d.runtime.call("hipDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&c.handle)), uintptr(d.ordinal))
	return c, err
}

// ReleasePrimaryContext undoes one [Device.RetainPrimaryContext] (hipDevicePrimaryCtxRelease).
func (d Device) ReleasePrimaryContext() error {
	return d.runtime.call("hipDevicePrimaryCtxRelease", uintptr(d.ordinal))
}

// SetCurrent makes c this thread's context, and its device the current one (hipCtxSetCurrent).
func (c Context) SetCurrent() error { return c.runtime.call("hipCtxSetCurrent", c.handle) }

// CurrentContext returns this thread's context (hipCtxGetCurrent).
func (r *Runtime) CurrentContext() (Context, error) {
	c := Context{runtime: r}
	err := r.call("hipCtxGetCurrent", uintptr(unsafe.Pointer(&c.handle)))
	return c, err
}
