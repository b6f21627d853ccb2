package nvidia

import (
	"errors"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

type kernel struct {
	function      cuda.Function
	offsets       []int
	resources     device.Resources
	allowedShared int64     // dynamic bytes
	lastGrid      cuda.Dim3 // of a launch by setup_argument
}

func (k *kernel) Resources() device.Resources { return k.resources }

// EntryPoint answers for the latest launch, since setup_argument has a twin only for a flat grid.
func (k *kernel) EntryPoint(launch *device.Launch) string {
	via := launch.Via
	if via == device.ViaSetupArgument && k.function.CanLaunchGrid(k.lastGrid) {
		return "cuLaunchGrid"
	}
	return "cuLaunchKernel"
}

func (k *kernel) launch(stream cuda.Stream, launch *device.Launch) error {
	if launch.Shared > k.allowedShared {
		if err := k.function.SetAttribute(cuda.FuncMaxDynamicSharedSizeBytes, int32(launch.Shared)); err != nil {
			return err
		}
		k.allowedShared = launch.Shared
	}
	config := cuda.Config{Grid: narrow(launch.Grid), Block: narrow(launch.Block), SharedBytes: uint32(launch.Shared), Stream: stream}
	switch launch.Via {
	case device.ViaSetupArgument:
		k.lastGrid = config.Grid
		if k.function.CanLaunchGrid(config.Grid) {
			return k.function.LaunchGrid(config, launch.Args, k.offsets)
		}
		fallthrough
	case device.ViaExtra:
		return k.function.LaunchPacked(config, launch.Args)
	}
	return k.function.Launch(config, launch.Args, k.offsets)
}

func narrow(d device.Dim3) cuda.Dim3 {
	return cuda.Dim3{X: uint32(d[0]), Y: uint32(d[1]), Z: uint32(d[2])}
}

func (k *kernel) Resident(*device.Launch) (int64, error) { return 0, errors.ErrUnsupported }
