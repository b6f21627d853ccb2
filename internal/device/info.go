package device

import (
	"path"
	"strings"
)

// Kind is a family of devices.
type Kind string

// The kinds.
const (
	HIP  Kind = "hip"
	CUDA Kind = "cuda"
	CPU  Kind = "cpu"
)

// Info is what is known about a device.
type Info struct {
	ID       string // "hip:0", "cuda:1", "cpu"
	Kind     Kind
	Name     string
	Arch     string // "gfx90a", "sm_90"; for cpu, "x86_64" or "aarch64"
	Features string // AMD's settings as they follow Arch in a target id: ":sramecc+:xnack-"
	PCI      string
	UUID     string
	Driver   string // the runtime and its version

	WarpSize       int
	ComputeUnits   int
	Memory         int64
	FreeMemory     int64 // 0 unless it has just been asked for
	MaxShared      int64 // static and dynamic bytes for each block, after opting in
	MaxThreads     int64 // in a block
	MaxBlock       Dim3
	MaxGrid        Dim3
	IsPortable     bool    // it has the limits of both vendors
	PitchAlignment int64   // the bytes to which the runtime rounds a pitch up
	CacheBytes     int64   // the last-level cache
	ClockRate      int64   // of the compute units at their fastest, in hertz; 0 if unknown
	PeakBandwidth  float64 // bytes a second; 0 if unknown

	Has Feature // the set of them
}

// Feature is something that only some devices have. Features combine with |.
type Feature uint32

// The features.
const (
	Managed     Feature = 1 << iota // ManagedMemory
	FineGrained                     // FineMemory that differs from DeviceMemory
	Overlap                         // the work of two queues can run at the same time
	Textures                        // and surfaces
	Cooperative                     // launches
	Clusters
	TensorMaps
	Peer               // a kernel can reach another device's memory
	DynamicParallelism // a kernel can launch kernels
)

// FeatureNames has the features that a job can require.
var FeatureNames = []struct {
	Name string
	Feature
}{
	{"textures", Textures}, {"managed", Managed}, {"cooperative", Cooperative}, {"clusters", Clusters}, {"tensor_maps", TensorMaps}, {"peer", Peer},
	{"dynamic_parallelism", DynamicParallelism},
}

// String lists those of the features that a job can require.
func (f Feature) String() string {
	var names []string
	for _, named := range FeatureNames {
		if f&named.Feature != 0 {
			names = append(names, named.Name)
		}
	}
	return strings.Join(names, ", ")
}

// Dim3 is an extent on the x, y and z axes.
type Dim3 [3]int64

// Volume is the product of the three extents.
func Volume(d Dim3) int64 { return d[0] * d[1] * d[2] }

// Matches reports whether a job's device pattern means this device: a kind, "gpu", or a glob on the architecture.
func (i Info) Matches(pattern string) bool {
	matched, _ := path.Match(pattern, i.Arch) // the loader refuses malformed patterns
	return matched || pattern == string(i.Kind) || pattern == "gpu" && i.Kind != CPU
}

// Target returns the architecture with its features, as compilers spell it: "gfx90a:xnack-".
func (i Info) Target() string { return i.Arch + i.Features }
