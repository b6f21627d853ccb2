package cuda

import (
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Device is a GPU.
type Device struct {
	driver *Driver
	handle int32
}

// Devices returns the visible GPUs.
func (d *Driver) Devices() ([]Device, error) {
	var count int32
	if err := d.call("cuDeviceGetCount", uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	devices := make([]Device, count)
	for n := range count {
		devices[n].driver = d
		if err := d.call("cuDeviceGet", uintptr(unsafe.Pointer(&devices[n].handle)), uintptr(n)); err != nil {
			return nil, err
		}
	}
	return devices, nil
}

// Name returns the product's name.
func (d Device) Name() (string, error) {
	var text [256]byte
	err := d.driver.call("cuDeviceGetName", uintptr(unsafe.Pointer(&text[0])), uintptr(int32(len(text))), uintptr(d.handle))
	return unix.ByteSliceToString(text[:]), err
}

// PCIAddress returns an address such as "0000:c1:00.0".
func (d Device) PCIAddress() (string, error) {
	var text [32]byte
	err := d.driver.call("cuDeviceGetPCIBusId", uintptr(unsafe.Pointer(&text[0])), uintptr(int32(len(text))), uintptr(d.handle))
	return strings.ToLower(unix.ByteSliceToString(text[:])), err
}

// UUID returns the device's identity as nvidia-smi writes it.
func (d Device) UUID() (string, error) {
	var id [16]byte
	err := d.driver.call("cuDeviceGetUuid_v2", uintptr(unsafe.Pointer(&id)), uintptr(d.handle))
	return fmt.Sprintf("GPU-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), err
}

// Memory returns the device's bytes.
func (d Device) Memory() (int64, error) {
	var bytes int64
	err := d.driver.call("cuDeviceTotalMem_v2", uintptr(unsafe.Pointer(&bytes)), uintptr(d.handle))
	return bytes, err
}

// DeviceAttribute is a CUdevice_attribute.
type DeviceAttribute int32

// The attributes.
const (
	MaxThreadsPerBlock           DeviceAttribute = 1
	MaxBlockDimX                 DeviceAttribute = 2
	MaxBlockDimY                 DeviceAttribute = 3
	MaxBlockDimZ                 DeviceAttribute = 4
	MaxGridDimX                  DeviceAttribute = 5
	MaxGridDimY                  DeviceAttribute = 6
	MaxGridDimZ                  DeviceAttribute = 7
	WarpSize                     DeviceAttribute = 10
	ClockRate                    DeviceAttribute = 13 // kHz
	TextureAlignment             DeviceAttribute = 14
	MultiprocessorCount          DeviceAttribute = 16
	MaximumTexture1dWidth        DeviceAttribute = 21
	ConcurrentKernels            DeviceAttribute = 31
	MemoryClockRate              DeviceAttribute = 36 // kHz
	GlobalMemoryBusWidth         DeviceAttribute = 37 // bits
	L2CacheSize                  DeviceAttribute = 38
	TexturePitchAlignment        DeviceAttribute = 51
	ComputeCapabilityMajor       DeviceAttribute = 75
	ComputeCapabilityMinor       DeviceAttribute = 76
	ManagedMemory                DeviceAttribute = 83
	ConcurrentManagedAccess      DeviceAttribute = 89
	CooperativeLaunch            DeviceAttribute = 95
	MaxSharedMemoryPerBlockOptin DeviceAttribute = 97
	GenericCompressionSupported  DeviceAttribute = 107
	ClusterLaunch                DeviceAttribute = 120
	TensorMapAccessSupported     DeviceAttribute = 127 // from CUDA 12
)

// Attribute returns one of the device's figures.
func (d Device) Attribute(attribute DeviceAttribute) (int64, error) {
	var value int32
	err := d.driver.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&value)), uintptr(attribute), uintptr(d.handle))
	return int64(value), err
}
