package hip

import "unsafe"

// Malloc allocates from the device's pool. The memory is there for the stream's later work, and for whatever waits for
// that stream (hipMallocAsync).
func (s Stream) Malloc(bytes int64) (DevicePtr, error) {
	if err := checkSize("hipMallocAsync", bytes); err != nil {
		return 0, err
	}
	var address DevicePtr
	err := s.runtime.call("hipMallocAsync", uintptr(unsafe.Pointer(&address)), uintptr(bytes), s.handle)
	return address, err
}

// Free gives what [Stream.Malloc] returned back to the pool, after the stream's work (hipFreeAsync).
func (s Stream) Free(address DevicePtr) error {
	return s.runtime.call("hipFreeAsync", uintptr(address), s.handle)
}
