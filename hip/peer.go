package hip

import "unsafe"

// Runtime returns the runtime as this device's own. Each of its calls, and each call of a stream, event or module that
// it makes, first makes d the thread's device, and leaves it so. That suits a program that uses several devices from any
// goroutine. Before ROCm 7, it makes [Runtime.LastError] useless.
func (d Device) Runtime() *Runtime {
	return &Runtime{path: d.runtime.path, functions: d.runtime.functions, lent: d.runtime.lent, device: &d}
}

// CanAccessPeer reports whether the device's kernels can be given the memory of another (hipDeviceCanAccessPeer).
func (d Device) CanAccessPeer(peer Device) (bool, error) {
	var can int32
	err := d.runtime.call("hipDeviceCanAccessPeer", uintptr(unsafe.Pointer(&can)), uintptr(d.ordinal), uintptr(peer.ordinal))
	return can != 0, err
}

// EnablePeerAccess lets the current device's kernels use the memory of another (hipDeviceEnablePeerAccess).
func (r *Runtime) EnablePeerAccess(peer Device) error {
	return r.call("hipDeviceEnablePeerAccess", uintptr(peer.ordinal), 0)
}

// CopyPeer queues a copy from one device's memory to another's, which needs no peer access (hipMemcpyPeerAsync).
func (s Stream) CopyPeer(to DevicePtr, toDevice Device, from DevicePtr, fromDevice Device, bytes int64) error {
	return s.runtime.call("hipMemcpyPeerAsync", uintptr(to), uintptr(toDevice.ordinal), uintptr(from), uintptr(fromDevice.ordinal), uintptr(bytes), s.handle)
}
