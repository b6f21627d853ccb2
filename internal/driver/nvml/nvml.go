// Package nvml calls the part of NVIDIA's management library that reads a GPU's telemetry. It changes no setting. An
// error from the library wraps a Status.
package nvml

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Status is an error of the library's.
type Status int32

// The statuses that a user may meet.
const (
	NotSupported         Status = 3
	NoPermission         Status = 4
	NotFound             Status = 6
	DriverNotLoaded      Status = 9
	FunctionNotFound     Status = 13
	GpuIsLost            Status = 15
	ResetRequired        Status = 16
	LibRmVersionMismatch Status = 18
	GpuNotFound          Status = 28
)

var statusWords = map[Status]string{
	NotSupported: "the GPU does not support it", NoPermission: "permission is denied", NotFound: "there is no such GPU",
	DriverNotLoaded: "the driver is not loaded", FunctionNotFound: "the library lacks the function", GpuIsLost: "the GPU has fallen off the bus",
	ResetRequired: "the GPU needs a reset", LibRmVersionMismatch: "the library and the kernel's module are of different versions",
	GpuNotFound: "there is no GPU",
}

func (s Status) Error() string { return cmp.Or(statusWords[s], fmt.Sprintf("error %d", int32(s))) }

// Library is a loaded and started libnvidia-ml.
type Library struct {
	functions *dynlib.Functions
	// Newer drivers deprecate the older forms of these two, which are all that older drivers have.
	hasTemperatureV, hasEventReasons bool
}

// Open loads the library from a path, or by a name that the system's loader finds.
func Open(library string) (*Library, error) {
	handle, err := dynlib.Open(library)
	if err != nil {
		return nil, err
	}
	l := &Library{functions: handle.Functions()}
	l.hasTemperatureV = l.functions.Has("nvmlDeviceGetTemperatureV")
	l.hasEventReasons = l.functions.Has("nvmlDeviceGetCurrentClocksEventReasons")
	return l, l.call("nvmlInit_v2")
}

// DeviceAt finds a GPU by its PCI address. The library's indices are not CUDA's.
func (l *Library) DeviceAt(pci string) (Device, error) {
	var handle uintptr
	err := l.call("nvmlDeviceGetHandleByPciBusId_v2", uintptr(unsafe.Pointer(dynlib.CString(pci))), uintptr(unsafe.Pointer(&handle)))
	return Device{l, handle}, err
}

// DeviceWith finds a GPU by its UUID.
func (l *Library) DeviceWith(uuid string) (Device, error) {
	var handle uintptr
	err := l.call("nvmlDeviceGetHandleByUUID", uintptr(unsafe.Pointer(dynlib.CString(uuid))), uintptr(unsafe.Pointer(&handle)))
	return Device{l, handle}, err
}

// call runs a function. Its arguments may point to Go's memory.
//
//go:uintptrescapes
func (l *Library) call(function string, args ...uintptr) error {
	result, found := l.functions.Call(function, args...)
	status := Status(int32(result))
	if !found {
		status = FunctionNotFound
	}
	if status != 0 {
		return fmt.Errorf("%s: %w", function, status)
	}
	return nil
}
