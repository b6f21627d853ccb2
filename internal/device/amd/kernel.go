package amd

import (
	"math"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/diag"
)

type kernel struct {
	driver     *driver
	function   hip.Function // for params, extra and ext
	registered hip.Kernel   // for launch_kernel and setup_argument
	offsets    []int
	resources  device.Resources
}

func kernelOf(launch *device.Launch) *kernel { return gpu.OwnKernel(launch).(*kernel) }

func (k *kernel) Resources() device.Resources { return k.resources }

func (k *kernel) EntryPoint(launch *device.Launch) string {
	switch {
	case launch.Cooperative:
		return "hipModuleLaunchCooperativeKernel"
	case launch.Via == device.ViaLaunchKernel:
		return "hipLaunchKernel"
	case launch.Via == device.ViaSetupArgument:
		return "hipLaunchByPtr"
	case launch.Via == device.ViaExt:
		return "hipExtModuleLaunchKernel"
	}
	return "hipModuleLaunchKernel"
}

func configOf(launch *device.Launch) (hip.Config, error) {
	for axis, blocks := range launch.Grid {
		if threads := blocks * launch.Block[axis]; threads > math.MaxUint32 && !launch.Unchecked {
			return hip.Config{}, diag.New(diag.Job, "grid × block is %d threads on the %c axis, and AMD GPUs take at most %d",
				threads, "xyz"[axis], uint32(math.MaxUint32)).WithHint("use fewer blocks and a grid-stride loop")
		}
	}
	return hip.Config{Grid: narrow(launch.Grid), Block: narrow(launch.Block), SharedBytes: uint32(launch.Shared), Unchecked: launch.Unchecked}, nil
}

func (k *kernel) launch(stream hip.Stream, launch *device.Launch, captured bool) error {
	config, err := configOf(launch)
	config.Stream = stream
	args := hip.Args{Data: launch.Args, Offsets: k.offsets}
	switch {
	case err != nil:
		return err
	case launch.Cooperative:
		return k.launchCooperative(config, args, captured)
	case launch.Via == device.ViaExtra:
		return k.function.LaunchPacked(config, args)
	case launch.Via == device.ViaLaunchKernel:
		return k.registered.Launch(config, args)
	case launch.Via == device.ViaSetupArgument:
		return k.registered.LaunchByPtr(config, args)
	case launch.Via == device.ViaExt:
		return k.function.LaunchExt(config, args, hip.Event{}, hip.Event{})
	}
	return k.function.Launch(config, args)
}

func (k *kernel) launchCooperative(config hip.Config, args hip.Args, captured bool) error {
	if captured && k.driver.isBeforeROCm7() { // it would run the kernel now, and leave it out of the graph
		return k.noCooperativeNode()
	}
	return k.function.LaunchCooperative(config, args)
}

func (k *kernel) noCooperativeNode() error {
	return diag.New(diag.Machine, "%s cannot put a cooperative launch in this graph", k.driver.info.Driver).
		WithHint("launch it on a stream; ROCm 7 can also capture it")
}

func (k *kernel) node(launch *device.Launch) (hip.KernelNode, error) {
	if launch.Cooperative { // the runtime takes a node's attribute for that, and ignores it
		return hip.KernelNode{}, k.noCooperativeNode()
	}
	config, err := configOf(launch)
	node := hip.KernelNode{Config: config, Args: hip.Args{Data: launch.Args, Offsets: k.offsets}, Packed: launch.Via == device.ViaExtra}
	if needsRegistering(launch.Via) {
		node.Kernel = k.registered
	} else {
		node.Function = k.function
	}
	return node, err
}

func (k *kernel) Resident(launch *device.Launch) (int64, error) {
	ask := k.function.BlocksPerComputeUnit
	if k.function == (hip.Function{}) {
		ask = k.registered.BlocksPerComputeUnit
	}
	blocks, err := ask(int(device.Volume(launch.Block)), uint32(launch.Shared))
	return int64(blocks * k.driver.info.ComputeUnits), err
}

func (k *kernel) BestBlock(shared int64) (int64, error) {
	ask := k.function.BestBlockSize
	if k.function == (hip.Function{}) {
		ask = k.registered.BestBlockSize
	}
	threads, err := ask(uint32(shared), int(k.resources.MaxThreads))
	return int64(threads), err
}

func narrow(d device.Dim3) hip.Dim3 {
	return hip.Dim3{X: uint32(d[0]), Y: uint32(d[1]), Z: uint32(d[2])}
}
