package hip

import (
	"fmt"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// DevicePtr is an address on a device. Add bytes to it to point inside an allocation.
type DevicePtr uint64

// Flags of C's, under their names there.
const (
	memAttachGlobal         = 1
	memAttachHost           = 2
	hostMallocNonCoherent   = 0x80000000
	deviceMallocFinegrained = 1
)

// Bytes returns the memory of a slice, to copy from or into. T must hold no Go pointers.
func Bytes[T any](elements []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)*int(unsafe.Sizeof(one)))
}

// Malloc allocates memory on the current device, aligned to 256 bytes (hipMalloc).
func (r *Runtime) Malloc(bytes int64) (DevicePtr, error) {
	if err := checkSize("hipMalloc", bytes); err != nil {
		return 0, err
	}
	var address DevicePtr
	err := r.call("hipMalloc", uintptr(unsafe.Pointer(&address)), uintptr(bytes))
	return address, err
}

// MallocManaged allocates memory that moves between the host and the devices as they use it (hipMallocManaged).
func (r *Runtime) MallocManaged(bytes int64) (DevicePtr, error) {
	return r.mallocManaged(bytes, memAttachGlobal)
}

// MallocManagedOnHost is [Runtime.MallocManaged] with the flag hipMemAttachHost.
func (r *Runtime) MallocManagedOnHost(bytes int64) (DevicePtr, error) {
	return r.mallocManaged(bytes, memAttachHost)
}

func (r *Runtime) mallocManaged(bytes int64, flags uint32) (DevicePtr, error) {
	if err := checkSize("hipMallocManaged", bytes); err != nil {
		return 0, err
	}
	var address DevicePtr
	err := r.call("hipMallocManaged", uintptr(unsafe.Pointer(&address)), uintptr(bytes), uintptr(flags))
	return address, err
}

// MallocFineGrained allocates device memory that stays coherent with the host while a kernel runs (hipExtMallocWithFlags).
func (r *Runtime) MallocFineGrained(bytes int64) (DevicePtr, error) {
	if err := checkSize("hipExtMallocWithFlags", bytes); err != nil {
		return 0, err
	}
	var address DevicePtr
	err := r.call("hipExtMallocWithFlags", uintptr(unsafe.Pointer(&address)), uintptr(bytes), deviceMallocFinegrained)
	return address, err
}

// MallocPitch allocates rows of width bytes, and returns the bytes from one row's start to the next (hipMallocPitch).
func (r *Runtime) MallocPitch(width, rows int64) (address DevicePtr, pitch int64, err error) {
	if err := checkSize("hipMallocPitch", min(width, rows)); err != nil {
		return 0, 0, err
	}
	err = r.call("hipMallocPitch", uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(&pitch)), uintptr(width), uintptr(rows))
	return address, pitch, err
}

// Free waits for the device and releases what one of the Malloc methods returned (hipFree).
func (r *Runtime) Free(address DevicePtr) error { return r.call("hipFree", uintptr(address)) }

// MemoryInfo returns the current device's free and total bytes (hipMemGetInfo).
func (r *Runtime) MemoryInfo() (free, total int64, err error) {
	err = r.call("hipMemGetInfo", uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total, err
}

// CopyToDevice copies after the default stream's work, and returns when from may be reused (hipMemcpyHtoD).
func (r *Runtime) CopyToDevice(to DevicePtr, from []byte) error {
	if len(from) == 0 {
		return nil
	}
	return r.call("hipMemcpyHtoD", uintptr(to), uintptr(unsafe.Pointer(&from[0])), uintptr(len(from)))
}

// CopyToHost copies after the default stream's work, and returns when to is filled (hipMemcpyDtoH).
func (r *Runtime) CopyToHost(to []byte, from DevicePtr) error {
	if len(to) == 0 {
		return nil
	}
	return r.call("hipMemcpyDtoH", uintptr(unsafe.Pointer(&to[0])), uintptr(from), uintptr(len(to)))
}

// HostBuffer is pinned host memory, which copies are fastest from and to. Only it can be copied in the background.
type HostBuffer struct {
	runtime *Runtime
	bytes   []byte
}

// HostMalloc allocates pinned host memory (hipHostMalloc).
func (r *Runtime) HostMalloc(bytes int) (HostBuffer, error) { return r.hostMalloc(bytes, 0) }

// HostMallocNonCoherent allocates pinned host memory that the device may cache while a kernel runs (hipHostMalloc).
func (r *Runtime) HostMallocNonCoherent(bytes int) (HostBuffer, error) {
	return r.hostMalloc(bytes, hostMallocNonCoherent)
}

func (r *Runtime) hostMalloc(bytes int, flags uint32) (HostBuffer, error) {
	if err := checkSize("hipHostMalloc", int64(bytes)); err != nil {
		return HostBuffer{}, err
	}
	var address uintptr
	if err := r.call("hipHostMalloc", uintptr(unsafe.Pointer(&address)), uintptr(bytes), uintptr(flags)); err != nil {
		return HostBuffer{}, err
	}
	return HostBuffer{r, dynlib.Bytes(address, bytes)}, nil
}

// Bytes returns the memory, which must not be used after Free.
func (b HostBuffer) Bytes() []byte { return b.bytes }

// DevicePtr returns the address at which kernels reach the memory (hipHostGetDevicePointer).
func (b HostBuffer) DevicePtr() (DevicePtr, error) {
	var address DevicePtr
	err := b.runtime.call("hipHostGetDevicePointer", uintptr(unsafe.Pointer(&address)), b.address(), 0)
	return address, err
}

// Slice returns the bytes from start up to end, to copy a part. It panics as slicing does.
func (b HostBuffer) Slice(start, end int) HostBuffer {
	return HostBuffer{b.runtime, b.bytes[start:end]}
}

// Free releases what [Runtime.HostMalloc] returned (hipHostFree).
func (b HostBuffer) Free() error { return b.runtime.call("hipHostFree", b.address()) }

func (b HostBuffer) address() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b.bytes))) }

// checkSize keeps a negative size from reaching the runtime as a huge one.
func checkSize(function string, bytes int64) error {
	if bytes < 0 {
		return fmt.Errorf("%s: %w: %d bytes", function, ErrInvalidValue, bytes)
	}
	return nil
}

// HostRegister pins memory that Go does not manage, until [Runtime.HostUnregister] (hipHostRegister).
func (r *Runtime) HostRegister(memory []byte) error {
	return r.call("hipHostRegister", uintptr(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory)), 0)
}

// HostUnregister makes the memory pageable again (hipHostUnregister).
func (r *Runtime) HostUnregister(memory []byte) error {
	return r.call("hipHostUnregister", uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

// HostDevicePtr returns the address at which kernels reach registered memory (hipHostGetDevicePointer).
func (r *Runtime) HostDevicePtr(memory []byte) (DevicePtr, error) {
	return HostBuffer{r, memory}.DevicePtr()
}
