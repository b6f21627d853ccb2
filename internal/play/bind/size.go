package bind

import (
	"math"

	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

const axes = "xyz"

// size sets a launch's block, grid and shared memory, and holds them to the device's and the kernel's limits.
func (l *Launch) size(launch *device.Launch, resources *device.Resources, in *fill.Inputs) (err error) {
	const mostStaticOnNVIDIA = 48 << 10
	if l.target.IsPortable && resources.SharedBytes > mostStaticOnNVIDIA {
		return diag.At(l.written.Kernel.Pos, "%s has %d bytes of static shared memory, and %s takes NVIDIA's limit of %d",
			l.written.Kernel.Text, resources.SharedBytes, l.target.ID, mostStaticOnNVIDIA).WithHint("more must be dynamic shared memory")
	}
	if launch.Block, err = l.blockSize(resources, in); err != nil {
		return err
	}
	if launch.Grid, err = l.gridSize(launch.Block, in); err != nil {
		return err
	}
	launch.Shared, err = l.shared.whole(in)
	if err != nil || launch.Shared == 0 {
		return err
	}
	static := max(resources.SharedBytes, 0)
	if launch.Shared < 0 || launch.Shared > l.target.MaxShared-static {
		return diag.At(l.written.Shared.Pos, "shared is %d bytes beside the kernel's own %d, and %s has %d for a block",
			launch.Shared, static, l.target.ID, l.target.MaxShared)
	}
	return nil
}

func (l *Launch) blockSize(resources *device.Resources, in *fill.Inputs) (block device.Dim3, err error) {
	block = device.Dim3{1, 1, 1}
	for axis, n := range l.block {
		if block[axis], err = n.whole(in); err != nil {
			return block, err
		}
		if block[axis] < 1 || block[axis] > l.target.MaxBlock[axis] {
			return block, diag.At(n.written.Pos, "the block has %d threads along %c, and %s takes 1 to %d",
				block[axis], axes[axis], l.target.ID, l.target.MaxBlock[axis])
		}
	}
	switch threads := block[0] * block[1] * block[2]; {
	case threads > l.target.MaxThreads:
		err = diag.At(l.block[0].written.Pos, "the block has %d threads, and %s takes at most %d",
			threads, l.target.ID, l.target.MaxThreads)
	case resources.MaxThreads > 0 && threads > resources.MaxThreads:
		err = diag.At(l.block[0].written.Pos, "the block has %d threads, and %s takes at most %d",
			threads, l.written.Kernel.Text, resources.MaxThreads).
			WithHint("its __launch_bounds__, or the registers that it uses, set this limit")
	}
	return block, err
}

func (l *Launch) gridSize(block device.Dim3, in *fill.Inputs) (grid device.Dim3, err error) {
	grid = device.Dim3{1, 1, 1}
	for axis, n := range l.grid {
		if grid[axis], err = n.whole(in); err != nil {
			return grid, err
		}
		if l.written.InThreads && grid[axis] > 0 {
			grid[axis] = (grid[axis]-1)/block[axis] + 1
		}
		most := l.target.MaxGrid[axis]
		if l.target.Kind == device.HIP || l.target.IsPortable { // HIP counts an axis's threads in 32 bits
			most = min(most, math.MaxUint32/block[axis])
		}
		if grid[axis] < 0 || grid[axis] > most {
			return grid, diag.At(n.written.Pos, "the grid has %d blocks along %c, and %s takes 0 to %d",
				grid[axis], axes[axis], l.target.ID, most)
		}
	}
	return grid, nil
}
