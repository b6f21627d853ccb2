package hip

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Device is a GPU.
type Device struct {
	runtime *Runtime
	ordinal int32
}

// Devices returns the visible GPUs, or [ErrNoDevice] (hipGetDeviceCount).
func (r *Runtime) Devices() ([]Device, error) {
	var count int32
	if err := r.call("hipGetDeviceCount", uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	if count <= 0 {
		return nil, ErrNoDevice
	}
	devices := make([]Device, count)
	for n := range devices {
		devices[n] = Device{r, int32(n)}
	}
	return devices, nil
}

// CurrentDevice returns this thread's device (hipGetDevice).
func (r *Runtime) CurrentDevice() (Device, error) {
	d := Device{runtime: r}
	err := r.call("hipGetDevice", uintptr(unsafe.Pointer(&d.ordinal)))
	return d, err
}

// Ordinal returns the device's place among the visible ones.
func (d Device) Ordinal() int { return int(d.ordinal) }

// SetCurrent makes d this thread's device (hipSetDevice). [Device.Do] is easier to get right.
func (d Device) SetCurrent() error { return d.runtime.call("hipSetDevice", uintptr(d.ordinal)) }

// Do runs work on one thread with d as its device, and then restores the device that the thread had.
// Goroutines that work starts are not on that thread.
func (d Device) Do(work func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	previous, err := d.runtime.CurrentDevice()
	if err != nil {
		return err
	}
	if err := d.SetCurrent(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, previous.SetCurrent()) }()
	return work()
}

// PCIAddress returns an address such as "0000:c1:00.0" (hipDeviceGetPCIBusId).
func (d Device) PCIAddress() (string, error) {
	var text [32]byte
	err := d.runtime.call("hipDeviceGetPCIBusId", uintptr(unsafe.Pointer(&text[0])), uintptr(int32(len(text))), uintptr(d.ordinal))
	return unix.ByteSliceToString(text[:]), err
}

// UUID returns the device's identity (hipDeviceGetUuid). On AMD's GPUs the bytes are hexadecimal digits.
func (d Device) UUID() ([16]byte, error) {
	var uuid [16]byte
	err := d.runtime.call("hipDeviceGetUuid", uintptr(unsafe.Pointer(&uuid)), uintptr(d.ordinal))
	return uuid, err
}

// DeviceAttribute is a figure that the runtime knows about a device, beyond its [Properties].
type DeviceAttribute int32

// The attributes. Those that say whether the device can do something are 0 or 1.
const (
	DeviceConcurrentKernels     DeviceAttribute = 8
	DeviceCooperativeLaunch     DeviceAttribute = 10
	DeviceTextureAlignment      DeviceAttribute = 81 // of the start of a texture's linear memory
	DeviceTexturePitchAlignment DeviceAttribute = 82
	DeviceMemoryPoolsSupported  DeviceAttribute = 88
	DeviceImageSupport          DeviceAttribute = 10014 // arrays, textures and surfaces
)

// Attribute returns one of the device's figures (hipDeviceGetAttribute).
func (d Device) Attribute(attribute DeviceAttribute) (int, error) {
	var value int32
	err := d.runtime.call("hipDeviceGetAttribute", uintptr(unsafe.Pointer(&value)), uintptr(attribute), uintptr(d.ordinal))
	return int(value), err
}
