package hip

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Properties describes a device. Sizes are in bytes, and clock rates in kHz.
type Properties struct {
	Name string
	Arch string // the target id, such as "gfx90a:sramecc+:xnack-"

	GlobalMemory         int64
	ConstantMemory       int64
	SharedMemoryPerBlock int64
	L2CacheSize          int64

	ComputeUnits             int
	WarpSize                 int
	RegistersPerBlock        int
	MaxThreadsPerBlock       int
	MaxThreadsPerComputeUnit int
	MaxBlock, MaxGrid        Dim3

	ClockRate       int
	MemoryClockRate int
	MemoryBusWidth  int // bits
	Integrated      bool
	ManagedMemory   bool
}

// Properties describes the device (hipGetDevicePropertiesR0600, or before ROCm 6 hipGetDeviceProperties).
func (d Device) Properties() (Properties, error) {
	if d.runtime != nil && d.runtime.Has("hipGetDevicePropertiesR0600") {
		var raw [1472]byte
		err := d.runtime.call("hipGetDevicePropertiesR0600", uintptr(unsafe.Pointer(&raw)), uintptr(d.ordinal))
		return layoutROCm6.read(raw[:]), err
	}
	var raw [792]byte
	err := d.runtime.call("hipGetDeviceProperties", uintptr(unsafe.Pointer(&raw)), uintptr(d.ordinal))
	return layoutROCm5.read(raw[:]), err
}

// layout says where the fields of hipDeviceProp_t are, under their names in C. ROCm 6 rearranged them.
type layout struct {
	name, gcnArchName                                textAt
	totalGlobalMem, totalConstMem, sharedMemPerBlock sizeAt
	maxThreadsDim, maxGridSize                       dim3At
	regsPerBlock, warpSize, maxThreadsPerBlock       intAt
	multiProcessorCount, maxThreadsPerMultiProcessor intAt
	clockRate, memoryClockRate, memoryBusWidth       intAt
	l2CacheSize, integrated, managedMemory           intAt
}

var (
	layoutROCm5 = layout{
		name: 0, totalGlobalMem: 256, sharedMemPerBlock: 264, regsPerBlock: 272, warpSize: 276, maxThreadsPerBlock: 280,
		maxThreadsDim: 284, maxGridSize: 296, clockRate: 308, memoryClockRate: 312, memoryBusWidth: 316, totalConstMem: 320,
		multiProcessorCount: 336, l2CacheSize: 340, maxThreadsPerMultiProcessor: 344, gcnArchName: 396, integrated: 652,
		managedMemory: 772,
	}
	layoutROCm6 = layout{
		name: 0, totalGlobalMem: 288, sharedMemPerBlock: 296, regsPerBlock: 304, warpSize: 308, maxThreadsPerBlock: 320,
		maxThreadsDim: 324, maxGridSize: 336, clockRate: 348, totalConstMem: 352, multiProcessorCount: 388, integrated: 396,
		memoryClockRate: 608, memoryBusWidth: 612, l2CacheSize: 616, maxThreadsPerMultiProcessor: 624, gcnArchName: 1160,
		managedMemory: 652,
	}
)

func (l *layout) read(raw []byte) Properties {
	return Properties{
		Name:                     l.name.in(raw),
		Arch:                     l.gcnArchName.in(raw),
		GlobalMemory:             l.totalGlobalMem.in(raw),
		ConstantMemory:           l.totalConstMem.in(raw),
		SharedMemoryPerBlock:     l.sharedMemPerBlock.in(raw),
		L2CacheSize:              int64(l.l2CacheSize.in(raw)),
		ComputeUnits:             l.multiProcessorCount.in(raw),
		WarpSize:                 l.warpSize.in(raw),
		RegistersPerBlock:        l.regsPerBlock.in(raw),
		MaxThreadsPerBlock:       l.maxThreadsPerBlock.in(raw),
		MaxThreadsPerComputeUnit: l.maxThreadsPerMultiProcessor.in(raw),
		MaxBlock:                 l.maxThreadsDim.in(raw),
		MaxGrid:                  l.maxGridSize.in(raw),
		ClockRate:                l.clockRate.in(raw),
		MemoryClockRate:          l.memoryClockRate.in(raw),
		MemoryBusWidth:           l.memoryBusWidth.in(raw),
		Integrated:               l.integrated.in(raw) != 0,
		ManagedMemory:            l.managedMemory.in(raw) != 0,
	}
}

// The offset of a field, by the field's type.
type (
	textAt int // char[256]
	sizeAt int // size_t
	intAt  int // int
	dim3At int // int[3]
)

func (at textAt) in(raw []byte) string { return unix.ByteSliceToString(raw[at : at+256]) }
func (at sizeAt) in(raw []byte) int64  { return int64(binary.NativeEndian.Uint64(raw[at:])) }
func (at intAt) in(raw []byte) int     { return int(int32(binary.NativeEndian.Uint32(raw[at:]))) }
func (at dim3At) in(raw []byte) Dim3 {
	order := binary.NativeEndian
	return Dim3{order.Uint32(raw[at:]), order.Uint32(raw[at+4:]), order.Uint32(raw[at+8:])}
}
