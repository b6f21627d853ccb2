package amd

import (
	"errors"
	"math"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

type kernel struct {
	function   hip.Function // for params and extra
	registered hip.Kernel   // for launch_kernel and setup_argument
	offsets    []int
	resources  device.Resources
}

func (k *kernel) Resources() device.Resources { return k.resources }

func (k *kernel) EntryPoint(launch *device.Launch) string {
	via := launch.Via
	switch via {
	case device.ViaLaunchKernel:
		return "hipLaunchKernel"
	case device.ViaSetupArgument:
		return "hipLaunchByPtr"
	}
	return "hipModuleLaunchKernel"
}

func (k *kernel) launch(stream hip.Stream, launch *device.Launch) error {
	for axis, blocks := range launch.Grid {
		if threads := blocks * launch.Block[axis]; threads > math.MaxUint32 {
			return diag.New(diag.Job, "grid × block is %d threads on the %c axis, and AMD GPUs take at most %d",
				threads, "xyz"[axis], uint32(math.MaxUint32)).WithHint("use fewer blocks and a grid-stride loop")
		}
	}
	config := hip.Config{Grid: narrow(launch.Grid), Block: narrow(launch.Block), SharedBytes: uint32(launch.Shared), Stream: stream}
	args := hip.Args{Data: launch.Args, Offsets: k.offsets}
	switch launch.Via {
	case device.ViaExtra:
		return k.function.LaunchPacked(config, args)
	case device.ViaLaunchKernel:
		return k.registered.Launch(config, args)
	case device.ViaSetupArgument:
		return k.registered.LaunchByPtr(config, args)
	}
	return k.function.Launch(config, args)
}

func narrow(d device.Dim3) hip.Dim3 {
	return hip.Dim3{X: uint32(d[0]), Y: uint32(d[1]), Z: uint32(d[2])}
}

func (k *kernel) Resident(*device.Launch) (int64, error) { return 0, errors.ErrUnsupported }
