package cuda

import (
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Pointer is an address on the device.
type Pointer uint64

// Malloc allocates device memory, aligned to 256 bytes.
func (c *Context) Malloc(bytes int64) (Pointer, error) {
	var address Pointer
	err := c.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&address)), uintptr(bytes))
	return address, err
}

// Attachment says who may use managed memory at first.
type Attachment uint32

// The attachments. Only a device with ConcurrentManagedAccess can reach what is attached to the host.
const (
	AttachGlobal Attachment = 1
	AttachHost   Attachment = 2
)

// MallocManaged allocates memory that moves between the host and the device as they use it.
func (c *Context) MallocManaged(bytes int64, to Attachment) (Pointer, error) {
	var address Pointer
	err := c.call("cuMemAllocManaged", uintptr(unsafe.Pointer(&address)), uintptr(bytes), uintptr(to))
	return address, err
}

// FreeMemory returns the bytes of the device's memory that nothing uses.
func (c *Context) FreeMemory() (int64, error) {
	var free, total int64
	err := c.call("cuMemGetInfo_v2", uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

// Free releases what Malloc or MallocManaged returned.
func (c *Context) Free(address Pointer) error { return c.call("cuMemFree_v2", uintptr(address)) }

// Malloc allocates from the device's pool, for the stream's later work.
func (s Stream) Malloc(bytes int64) (Pointer, error) {
	var address Pointer
	err := s.context.call("cuMemAllocAsync", uintptr(unsafe.Pointer(&address)), uintptr(bytes), s.handle)
	return address, err
}

// Free gives memory back to the pool after the stream's work.
func (s Stream) Free(address Pointer) error {
	return s.context.call("cuMemFreeAsync", uintptr(address), s.handle)
}

// MallocHost allocates pinned host memory.
func (c *Context) MallocHost(bytes int) ([]byte, error) {
	var address uintptr
	if err := c.call("cuMemAllocHost_v2", uintptr(unsafe.Pointer(&address)), uintptr(bytes)); err != nil {
		return nil, err
	}
	return dynlib.Bytes(address, bytes), nil
}

// PointerTo returns the address at which kernels reach pinned memory.
func (c *Context) PointerTo(memory []byte) (Pointer, error) {
	var address Pointer
	err := c.call("cuMemHostGetDevicePointer_v2", uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(unsafe.SliceData(memory))), 0)
	return address, err
}

// FreeHost releases what MallocHost returned.
func (c *Context) FreeHost(memory []byte) error {
	return c.call("cuMemFreeHost", uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

// Pin pins memory that Go does not manage.
func (c *Context) Pin(memory []byte) error {
	return c.call("cuMemHostRegister_v2", uintptr(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory)), 0)
}

// Unpin undoes Pin.
func (c *Context) Unpin(memory []byte) error {
	return c.call("cuMemHostUnregister", uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}
