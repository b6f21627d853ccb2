package cuda

import (
	"runtime"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// smallCopy is the size up to which the driver's blocking copy is quicker than waiting for an event.
const smallCopy = 64 << 10

// Pointer is an address on the device.
type Pointer uint64

// Malloc allocates device memory, aligned to 256 bytes.
func (c *Context) Malloc(bytes int64) (Pointer, error) {
	var address Pointer
	err := c.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&address)), uintptr(bytes))
	return address, err
}

// Free releases what Malloc returned.
func (c *Context) Free(address Pointer) error { return c.call("cuMemFree_v2", uintptr(address)) }

// MallocHost allocates pinned host memory.
func (c *Context) MallocHost(bytes int) ([]byte, error) {
	var address uintptr
	if err := c.call("cuMemAllocHost_v2", uintptr(unsafe.Pointer(&address)), uintptr(bytes)); err != nil {
		return nil, err
	}
	return dynlib.Bytes(address, bytes), nil
}

// FreeHost releases what MallocHost returned.
func (c *Context) FreeHost(memory []byte) error {
	return c.call("cuMemFreeHost", uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

// CopyToDevice returns when the copy is complete.
func (c *Context) CopyToDevice(to Pointer, from []byte) error {
	defer runtime.KeepAlive(from)
	if err := c.call("cuMemcpyHtoDAsync_v2", uintptr(to), uintptr(unsafe.Pointer(unsafe.SliceData(from))), uintptr(len(from)), 0); err != nil {
		return err
	}
	return c.awaitQueued()
}

// CopyToHost returns when the copy is complete.
func (c *Context) CopyToHost(to []byte, from Pointer) error {
	defer runtime.KeepAlive(to)
	if len(to) <= smallCopy {
		return c.call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(from), uintptr(len(to)))
	}
	if err := c.call("cuMemcpyDtoHAsync_v2", uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(from), uintptr(len(to)), 0); err != nil {
		return err
	}
	return c.awaitQueued()
}

// Copy queues a copy within the device.
func (c *Context) Copy(to, from Pointer, bytes int64) error {
	return c.call("cuMemcpyDtoDAsync_v2", uintptr(to), uintptr(from), uintptr(bytes), 0)
}

// Clear queues setting bytes to zero.
func (c *Context) Clear(at Pointer, bytes int64) error {
	return c.call("cuMemsetD8Async", uintptr(at), 0, uintptr(bytes), 0)
}
