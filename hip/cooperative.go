package hip

import (
	"cmp"

	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// LaunchCooperative queues the kernel with all its blocks resident at once, so that it can synchronise its grid. With too many
// it returns [ErrCooperativeLaunchTooLarge] (hipModuleLaunchCooperativeKernel, from ROCm 5.5). ROCm 6.3 does not capture
// such a launch, but runs it at once.
func (f Function) LaunchCooperative(config Config, args Args) error {
	grid, block, err := config.extents()
	if err := cmp.Or(err, args.check()); err != nil {
		return err
	}
	frame := launchargs.New(args.Data)
	defer frame.Release()
	return f.module.live().callFast("hipModuleLaunchCooperativeKernel", f.handle, uintptr(grid.X), uintptr(grid.Y), uintptr(grid.Z),
		uintptr(block.X), uintptr(block.Y), uintptr(block.Z), uintptr(config.SharedBytes), config.Stream.handle, frame.Params(args.Offsets))
}

// LaunchCooperative is [Function.LaunchCooperative] for a registered kernel (hipLaunchCooperativeKernel).
func (k Kernel) LaunchCooperative(config Config, args Args) error {
	grid, block, err := config.extents()
	if err := cmp.Or(err, args.check()); err != nil {
		return err
	}
	frame := launchargs.New(args.Data)
	defer frame.Release()
	return k.probe.module.live().callFast("hipLaunchCooperativeKernel", k.key, grid.xy(), uintptr(grid.Z), block.xy(), uintptr(block.Z),
		frame.Params(args.Offsets), uintptr(config.SharedBytes), config.Stream.handle)
}
