package hip

import (
	"cmp"

	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// LaunchExt queues the kernel, and records the events as it starts and ends. Either may be the zero value
// (hipExtModuleLaunchKernel). The configuration's grid is in blocks, as everywhere, though the C function takes threads.
func (f Function) LaunchExt(config Config, args Args, start, stop Event) error {
	grid, block, err := config.extents()
	if err := cmp.Or(err, checkThreads(grid, block), args.check()); err != nil {
		return err
	}
	frame := launchargs.New(args.Data)
	defer frame.Release()
	return f.module.live().callFast("hipExtModuleLaunchKernel", f.handle, uintptr(grid.X*block.X), uintptr(grid.Y*block.Y), uintptr(grid.Z*block.Z),
		uintptr(block.X), uintptr(block.Y), uintptr(block.Z), uintptr(uint64(config.SharedBytes)), config.Stream.handle,
		frame.Params(args.Offsets), 0, start.handle, stop.handle, 0)
}
