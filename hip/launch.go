package hip

import (
	"fmt"
	"math"

	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// launchParamEnd is HIP_LAUNCH_PARAM_END. CUDA's is 0.
const launchParamEnd = 3

// Dim3 is an extent. In a [Config], a Y or Z of 0 means 1.
type Dim3 struct{ X, Y, Z uint32 }

func (d Dim3) filled() Dim3 { return Dim3{d.X, max(d.Y, 1), max(d.Z, 1)} }

// xy is the first of the two words that a dim3 is passed as; Z is the second. Passing the struct itself through purego
// loses Z on arm64.
func (d Dim3) xy() uintptr { return uintptr(d.X) | uintptr(d.Y)<<32 }

// Config is the shape of a launch: what C++ writes between <<< and >>>.
type Config struct {
	Grid        Dim3   // blocks
	Block       Dim3   // threads
	SharedBytes uint32 // dynamic shared memory
	Stream      Stream // the zero value is the default stream
	// Unchecked gives the runtime the extents as they are, to see what it refuses. A Y or Z of 0 then stays 0.
	Unchecked bool
}

// extents refuses 2^32 threads on an axis, which ROCm 5 would silently cut to fewer.
func (c Config) extents() (grid, block Dim3, err error) {
	if c.Unchecked {
		return c.Grid, c.Block, nil
	}
	grid, block = c.Grid.filled(), c.Block.filled()
	return grid, block, checkThreads(grid, block)
}

func checkThreads(grid, block Dim3) error {
	threads := max(uint64(grid.X)*uint64(block.X), uint64(grid.Y)*uint64(block.Y), uint64(grid.Z)*uint64(block.Z))
	if threads > math.MaxUint32 {
		return fmt.Errorf("%w: %d threads on one axis do not fit 32 bits", ErrInvalidConfiguration, threads)
	}
	return nil
}

// Launch queues the kernel, passing a pointer to each argument (hipModuleLaunchKernel). Like the other ways to launch,
// it returns before the kernel has run, and keeps nothing of args.
func (f Function) Launch(config Config, args Args) error {
	if err := args.check(); err != nil {
		return err
	}
	frame := launchargs.New(args.Data)
	defer frame.Release()
	return f.launch(config, frame.Params(args.Offsets), 0)
}

// LaunchPacked queues the kernel, passing args.Data as one buffer in `extra` (hipModuleLaunchKernel).
func (f Function) LaunchPacked(config Config, args Args) error {
	frame := launchargs.New(args.Data)
	defer frame.Release()
	return f.launch(config, 0, frame.Extra(launchParamEnd))
}

func (f Function) launch(config Config, params, extra uintptr) error {
	grid, block, err := config.extents()
	if err != nil {
		return err
	}
	return f.module.live().callFast("hipModuleLaunchKernel", f.handle, uintptr(grid.X), uintptr(grid.Y), uintptr(grid.Z),
		uintptr(block.X), uintptr(block.Y), uintptr(block.Z), uintptr(config.SharedBytes), config.Stream.handle, params, extra)
}

// Launch queues the kernel, passing a pointer to each argument (hipLaunchKernel).
func (k Kernel) Launch(config Config, args Args) error {
	grid, block, err := config.extents()
	if err != nil {
		return err
	}
	if err := args.check(); err != nil {
		return err
	}
	frame := launchargs.New(args.Data)
	defer frame.Release()
	return k.probe.module.live().callFast("hipLaunchKernel", k.key, grid.xy(), uintptr(grid.Z), block.xy(), uintptr(block.Z),
		frame.Params(args.Offsets), uintptr(uint64(config.SharedBytes)), config.Stream.handle)
}

// LaunchByPtr queues the kernel through a [Call], setting up each argument at its offset.
func (k Kernel) LaunchByPtr(config Config, args Args) error {
	if err := args.check(); err != nil {
		return err
	}
	var call Call
	if err := call.configure(k.probe.module.live(), config); err != nil {
		return err
	}
	defer call.Discard()
	for n, offset := range args.Offsets {
		end := len(args.Data)
		if n+1 < len(args.Offsets) {
			end = args.Offsets[n+1]
		}
		if err := call.SetupArgument(args.Data[offset:end], offset); err != nil {
			return err
		}
	}
	return call.LaunchByPtr(k)
}
