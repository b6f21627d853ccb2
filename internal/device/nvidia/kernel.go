package nvidia

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

// portableCluster is the blocks that a cluster may have without opting in.
const portableCluster = 8

type kernel struct {
	function        cuda.Function
	multiprocessors int64
	offsets         []int
	resources       device.Resources
	allowedShared   int64 // dynamic bytes
}

func kernelOf(launch *device.Launch) *kernel { return gpu.OwnKernel(launch).(*kernel) }

func (k *kernel) Resources() device.Resources { return k.resources }

func (k *kernel) EntryPoint(launch *device.Launch) string {
	switch {
	case launch.Cluster != device.Dim3{}:
		return "cuLaunchKernelEx"
	case launch.Cooperative:
		return "cuLaunchCooperativeKernel"
	case launch.Via == device.ViaSetupArgument && k.function.CanLaunchGrid(narrow(launch.Grid)):
		return "cuLaunchGrid"
	}
	return "cuLaunchKernel"
}

// configure opts the kernel in to what a launch needs beyond the default limits.
func (k *kernel) configure(launch *device.Launch) (cuda.Config, error) {
	if launch.Shared > k.allowedShared {
		if err := k.function.SetAttribute(cuda.FuncMaxDynamicSharedSizeBytes, int32(launch.Shared)); err != nil {
			return cuda.Config{}, err
		}
		k.allowedShared = launch.Shared
	}
	if device.Volume(launch.Cluster) > portableCluster {
		if err := k.function.SetAttribute(cuda.FuncNonPortableClusterSizeAllowed, 1); err != nil {
			return cuda.Config{}, err
		}
	}
	return cuda.Config{
		Grid: narrow(launch.Grid), Block: narrow(launch.Block), SharedBytes: uint32(launch.Shared),
		Cooperative: launch.Cooperative, Cluster: narrow(launch.Cluster),
	}, nil
}

func isPacked(via device.Via) bool { return via == device.ViaExtra || via == device.ViaSetupArgument }

func (k *kernel) launch(stream cuda.Stream, launch *device.Launch, captured bool) error {
	config, err := k.configure(launch)
	config.Stream = stream
	switch {
	case err != nil:
		return err
	case launch.Cluster != device.Dim3{}:
		return k.function.LaunchEx(config, launch.Args, k.offsets)
	case launch.Cooperative:
		return k.function.LaunchCooperative(config, launch.Args, k.offsets)
	// cuLaunchGrid is older than captures.
	case launch.Via == device.ViaSetupArgument && !captured && k.function.CanLaunchGrid(config.Grid):
		return k.function.LaunchGrid(config, launch.Args, k.offsets)
	case isPacked(launch.Via):
		return k.function.LaunchPacked(config, launch.Args)
	}
	return k.function.Launch(config, launch.Args, k.offsets)
}

func (k *kernel) node(launch *device.Launch) (cuda.KernelNode, error) {
	config, err := k.configure(launch)
	return cuda.KernelNode{Function: k.function, Config: config, Args: launch.Args, Offsets: k.offsets, Packed: isPacked(launch.Via)}, err
}

func (k *kernel) Resident(launch *device.Launch) (int64, error) {
	config, err := k.configure(launch)
	if err != nil {
		return 0, err
	}
	if launch.Cluster != (device.Dim3{}) {
		config.Grid = config.Cluster
		clusters, err := k.function.ActiveClusters(config)
		return clusters * device.Volume(launch.Cluster), err
	}
	blocks, err := k.function.BlocksPerMultiprocessor(int32(device.Volume(launch.Block)), launch.Shared)
	return blocks * k.multiprocessors, err
}

func (k *kernel) BestBlock(shared int64) (int64, error) {
	if _, err := k.configure(&device.Launch{Shared: shared}); err != nil {
		return 0, err
	}
	return k.function.BestBlockSize(shared)
}

func narrow(d device.Dim3) cuda.Dim3 {
	return cuda.Dim3{X: uint32(d[0]), Y: uint32(d[1]), Z: uint32(d[2])}
}
