package cuda

import "unsafe"

// CanAccessPeer reports whether the device's kernels can be given the memory of another.
func (d Device) CanAccessPeer(peer Device) (bool, error) {
	var can int32
	err := d.driver.call("cuDeviceCanAccessPeer", uintptr(unsafe.Pointer(&can)), uintptr(d.handle), uintptr(peer.handle))
	return can != 0, err
}

// EnablePeerAccess gives them that.
func (c *Context) EnablePeerAccess(peer *Context) error {
	return c.call("cuCtxEnablePeerAccess", peer.handle, 0)
}

// CopyPeer queues a copy from one context's memory to another's, which needs no peer access.
func (s Stream) CopyPeer(to Pointer, toContext *Context, from Pointer, fromContext *Context, bytes int64) error {
	return s.context.call("cuMemcpyPeerAsync", uintptr(to), toContext.handle, uintptr(from), fromContext.handle, uintptr(bytes), s.handle)
}
