package amd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/diag"
)

func describe(runtime *hip.Runtime, found hip.Device, index int) (device.Info, error) {
	id := gpu.ID(device.HIP, index)
	properties, propertiesErr := found.Properties()
	version, versionErr := runtime.Version()
	pci, pciErr := found.PCIAddress()
	uuid, uuidErr := found.UUID()
	if errors.Is(uuidErr, hip.ErrMissingSymbol) { // it came with ROCm 5.2
		uuidErr = nil
	}
	features, featuresErr := featuresOf(found)
	pitch, pitchErr := found.Attribute(hip.DeviceTexturePitchAlignment) // which hipMallocPitch rounds to
	if err := cmp.Or(propertiesErr, versionErr, pciErr, uuidErr, featuresErr, pitchErr); err != nil {
		return device.Info{}, diag.New(diag.Machine, "%s cannot be described (%v)", id, err)
	}
	arch, _, _ := strings.Cut(properties.Arch, ":")
	if properties.ManagedMemory {
		features |= device.Managed
	}
	return device.Info{
		Has: features, PitchAlignment: int64(cmp.Or(pitch, usualPitchAlignment)),
		ID: id, Kind: device.HIP, Name: cmp.Or(properties.Name, "AMD "+arch), Arch: arch, Features: properties.Arch[len(arch):],
		PCI: pci, UUID: uuidText(uuid), Driver: "HIP " + version.String(),
		WarpSize: properties.WarpSize, ComputeUnits: properties.ComputeUnits, Memory: properties.GlobalMemory,
		MaxShared: properties.SharedMemoryPerBlock, MaxThreads: int64(properties.MaxThreadsPerBlock),
		MaxBlock: widen(properties.MaxBlock), MaxGrid: widen(properties.MaxGrid), CacheBytes: max(properties.L2CacheSize, infinityCache(arch)),
		ClockRate:     int64(properties.ClockRate) * 1000,
		PeakBandwidth: transfersPerCycle(arch) * float64(properties.MemoryClockRate) * 1000 * float64(properties.MemoryBusWidth) / 8,
	}, nil
}

// usualPitchAlignment stands in for a GPU with no images, which may report none.
const usualPitchAlignment = 256

func featuresOf(found hip.Device) (device.Feature, error) {
	features := device.FineGrained
	for attribute, feature := range map[hip.DeviceAttribute]device.Feature{
		hip.DeviceConcurrentKernels: device.Overlap, hip.DeviceCooperativeLaunch: device.Cooperative, hip.DeviceImageSupport: device.Textures,
	} {
		value, err := found.Attribute(attribute)
		if err != nil {
			return 0, err
		}
		if value != 0 {
			features |= feature
		}
	}
	return features, nil
}

func widen(d hip.Dim3) device.Dim3 { return device.Dim3{int64(d.X), int64(d.Y), int64(d.Z)} }

// uuidText writes the identity as rocminfo does. It is empty for a GPU that has none, whose digits are "XX".
func uuidText(uuid [16]byte) string {
	if strings.Trim(string(uuid[:]), "0123456789abcdef") != "" {
		return ""
	}
	return fmt.Sprintf("GPU-%s", uuid)
}

// infinityCache is the largest cache behind L2 that a GPU of this family has. The runtime reports only L2.
func infinityCache(arch string) int64 {
	mebibytes := map[string]int64{"gfx94": 256, "gfx95": 256, "gfx103": 128, "gfx110": 96, "gfx115": 32, "gfx120": 64}
	return mebibytes[arch[:max(len(arch)-1, 0)]] << 20
}

// transfersPerCycle is 0 where the architecture does not tell what the memory's clock rate means.
func transfersPerCycle(arch string) float64 {
	switch arch {
	case "gfx900", "gfx906", "gfx908", "gfx90a": // HBM2
		return 2
	case "gfx942", "gfx950": // HBM3
		return 4
	}
	return 0
}
