package device

import (
	"cmp"
	"math"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/diag"
)

// archName matches an AMD architecture and its features, or else an NVIDIA one.
var archName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(gfx[0-9a-f]{3,4}|gfx[0-9]{1,2}(?:-[0-9])?-generic)((?::(?:sramecc|xnack)[+-])*)|sm_[0-9]{2,3}[af]?)$`)
})

// HostArch is the cpu device's architecture.
func HostArch() string {
	return strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH)
}

// Assumed returns typical facts for an architecture, or for "cpu", to check and build jobs with no device.
func Assumed(arch string) (Info, error) {
	arch = strings.ToLower(arch)
	info := Info{
		ID: arch, Name: arch, Arch: arch, WarpSize: 32, ComputeUnits: 64, ClockRate: 1.5e9, Memory: 64 << 30,
		MaxThreads: 1024, MaxBlock: Dim3{1024, 1024, 1024}, MaxGrid: Dim3{math.MaxInt32, math.MaxInt32, math.MaxInt32},
	}
	switch match := archName().FindStringSubmatch(arch); {
	case arch == string(CPU):
		info.Kind, info.Arch = CPU, HostArch()
	case match != nil && match[1] != "":
		info.Kind, info.Arch, info.Features = HIP, match[1], match[2]
		if !strings.HasPrefix(info.Arch, "gfx1") {
			info.WarpSize = 64
		}
	case match != nil:
		info.Kind = CUDA
		info.MaxBlock[2], info.MaxGrid[1], info.MaxGrid[2] = 64, 65535, 65535
	default:
		return Info{}, diag.New(diag.Job, "unknown architecture %q", arch).
			WithHint("name an AMD one such as gfx90a, an NVIDIA one such as sm_90, or cpu")
	}
	info.Has, info.PitchAlignment = assumedFeatures(info), 256
	if info.Kind != HIP {
		info.PitchAlignment = 512
	}
	info.MaxShared = sharedKiB(info.Arch) << 10
	return info, nil
}

func assumedFeatures(info Info) Feature {
	has := Managed | Cooperative | Textures
	if info.Kind == CUDA {
		has |= DynamicParallelism
	}
	generation, _ := strconv.Atoi(strings.TrimRight(strings.TrimPrefix(info.Arch, "sm_"), "af"))
	switch {
	case generation >= 90:
		has |= Clusters | TensorMaps
	case strings.HasPrefix(info.Arch, "gfx94") || strings.HasPrefix(info.Arch, "gfx95") || info.Arch == "gfx9-4-generic":
		has &^= Textures // these have no image instructions
	}
	return has
}

// sharedKiB is the most shared memory that a block can have, by the vendors' tables.
func sharedKiB(arch string) int64 {
	if !strings.HasPrefix(arch, "sm_") {
		return cmp.Or(map[string]int64{"gfx950": 160, "gfx1250": 320, "gfx1251": 320}[arch], 64)
	}
	switch strings.TrimRight(arch[len("sm_"):], "af") {
	case "35", "37", "50", "52", "53", "60", "61", "62":
		return 48
	case "75":
		return 64
	case "70", "72":
		return 96
	case "86", "88", "89", "120", "121":
		return 99
	case "80", "87":
		return 163
	}
	return 227
}

// Portable returns the same device with the launch limits of both vendors' GPUs.
func (i Info) Portable() Info {
	nvidia, _ := Assumed("sm_90") // a known architecture
	i.ID, i.MaxBlock, i.MaxGrid, i.IsPortable = i.ID+" under --strict", nvidia.MaxBlock, nvidia.MaxGrid, true
	return i
}
