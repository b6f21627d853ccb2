package cuda

import "github.com/gpujob/gpujob/internal/driver/launchargs"

// launchParamEnd is CU_LAUNCH_PARAM_END. HIP's is 3.
const launchParamEnd = 0

// Dim3 is an extent.
type Dim3 struct{ X, Y, Z uint32 }

// Config is the shape of a launch.
type Config struct {
	Grid, Block Dim3
	SharedBytes uint32
	Stream      Stream
	Cooperative bool // only for LaunchEx and a graph's node, as is Cluster
	Cluster     Dim3 // zero for none
}

// Launch queues the kernel with a pointer to each argument, which are at these offsets in args (cuLaunchKernel).
func (f Function) Launch(config Config, args []byte, offsets []int) error {
	frame := launchargs.New(args)
	defer frame.Release()
	return f.launch(config, frame.Params(offsets), 0)
}

// LaunchPacked queues the kernel with its arguments as one buffer, without padding after the last (cuLaunchKernel).
func (f Function) LaunchPacked(config Config, args []byte) error {
	frame := launchargs.New(args)
	defer frame.Release()
	return f.launch(config, 0, frame.Extra(launchParamEnd))
}

func (f Function) launch(c Config, params, extra uintptr) error {
	return c.Stream.callHot("cuLaunchKernel", f.handle, uintptr(c.Grid.X), uintptr(c.Grid.Y), uintptr(c.Grid.Z),
		uintptr(c.Block.X), uintptr(c.Block.Y), uintptr(c.Block.Z), uintptr(c.SharedBytes), c.Stream.handle, params, extra)
}

// CanLaunchGrid reports whether LaunchGrid can do a launch: it has no z axis, and NVIDIA has deprecated it.
func (f Function) CanLaunchGrid(grid Dim3) bool {
	return grid.Z == 1 && f.context.device.driver.functions.Has("cuLaunchGrid")
}

// LaunchGrid queues the kernel after setting each argument at its offset (cuParamSetv, cuLaunchGrid).
func (f Function) LaunchGrid(c Config, args []byte, offsets []int) error {
	frame := launchargs.New(args)
	defer frame.Release()
	if err := c.Stream.callHot("cuFuncSetBlockShape", f.handle, uintptr(c.Block.X), uintptr(c.Block.Y), uintptr(c.Block.Z)); err != nil {
		return err
	}
	if err := c.Stream.callHot("cuFuncSetSharedSize", f.handle, uintptr(c.SharedBytes)); err != nil {
		return err
	}
	if err := c.Stream.callHot("cuParamSetSize", f.handle, uintptr(uint32(len(args)))); err != nil {
		return err
	}
	for n, offset := range offsets {
		end := len(args)
		if n+1 < len(offsets) {
			end = offsets[n+1]
		}
		if err := c.Stream.callHot("cuParamSetv", f.handle, uintptr(int32(offset)), frame.At(offset), uintptr(uint32(end-offset))); err != nil {
			return err
		}
	}
	if c.Stream.handle != 0 {
		return c.Stream.callHot("cuLaunchGridAsync", f.handle, uintptr(c.Grid.X), uintptr(c.Grid.Y), c.Stream.handle)
	}
	return c.Stream.callHot("cuLaunchGrid", f.handle, uintptr(c.Grid.X), uintptr(c.Grid.Y))
}
