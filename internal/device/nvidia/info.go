package nvidia

import (
	"cmp"
	"fmt"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

func describe(library *cuda.Driver, found cuda.Device, index int) (device.Info, error) {
	name, nameErr := found.Name()
	pci, pciErr := found.PCIAddress()
	uuid, uuidErr := found.UUID()
	memory, memoryErr := found.Memory()
	version, versionErr := library.Version()
	err := cmp.Or(nameErr, pciErr, uuidErr, memoryErr, versionErr)
	ask := func(attribute cuda.DeviceAttribute) int64 {
		value, askErr := found.Attribute(attribute)
		err = cmp.Or(err, askErr)
		return value
	}
	const transfersPerCycle = 2
	info := device.Info{
		ID: gpu.ID(device.CUDA, index), Kind: device.CUDA, Name: name, PCI: pci, UUID: uuid, Driver: "CUDA " + version, Memory: memory,
		Has:            device.DynamicParallelism,
		Arch:           fmt.Sprintf("sm_%d%d", ask(cuda.ComputeCapabilityMajor), ask(cuda.ComputeCapabilityMinor)),
		WarpSize:       int(ask(cuda.WarpSize)),
		ComputeUnits:   int(ask(cuda.MultiprocessorCount)),
		MaxShared:      ask(cuda.MaxSharedMemoryPerBlockOptin),
		MaxThreads:     ask(cuda.MaxThreadsPerBlock),
		MaxBlock:       device.Dim3{ask(cuda.MaxBlockDimX), ask(cuda.MaxBlockDimY), ask(cuda.MaxBlockDimZ)},
		MaxGrid:        device.Dim3{ask(cuda.MaxGridDimX), ask(cuda.MaxGridDimY), ask(cuda.MaxGridDimZ)},
		PitchAlignment: max(ask(cuda.TextureAlignment), ask(cuda.TexturePitchAlignment)), // cuMemAllocPitch rounds to the first
		CacheBytes:     ask(cuda.L2CacheSize),
		ClockRate:      ask(cuda.ClockRate) * 1000,
		PeakBandwidth:  float64(transfersPerCycle * ask(cuda.MemoryClockRate) * 1000 * ask(cuda.GlobalMemoryBusWidth) / 8),
	}
	for attribute, feature := range map[cuda.DeviceAttribute]device.Feature{
		cuda.ManagedMemory: device.Managed, cuda.ConcurrentKernels: device.Overlap, cuda.MaximumTexture1dWidth: device.Textures,
		cuda.CooperativeLaunch: device.Cooperative, cuda.ClusterLaunch: device.Clusters, cuda.TensorMapAccessSupported: device.TensorMaps,
	} {
		if value, unknown := found.Attribute(attribute); unknown == nil && value != 0 { // a driver refuses those newer than itself
			info.Has |= feature
		}
	}
	if err != nil {
		return device.Info{}, diag.New(diag.Machine, "%s cannot be described (%v)", info.ID, err)
	}
	return info, nil
}
