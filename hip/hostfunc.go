package hip

import "github.com/gpujob/gpujob/internal/driver/hostfunc"

// HostFunc is a Go function that the runtime can run in a stream's order. It runs in a goroutine of its own, and must not
// call the runtime, or panic.
type HostFunc uintptr

// NewHostFunc keeps a function until it is released. There may be any number of them.
func NewHostFunc(function func()) HostFunc { return HostFunc(hostfunc.Register(function)) }

// Release lets the function go. It may be called by the function itself. Streams and graphs then skip it.
func (f HostFunc) Release() { hostfunc.Key(f).Release() }

// LaunchHostFunc queues the function, and holds the stream's later work until it returns (hipLaunchHostFunc, from ROCm 5.3).
func (s Stream) LaunchHostFunc(function HostFunc) error {
	return s.runtime.call("hipLaunchHostFunc", s.handle, hostfunc.Entry(), uintptr(function))
}
