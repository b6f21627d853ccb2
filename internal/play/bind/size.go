package bind

import (
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

const axes = "xyz"

// size sets a launch's extents and shared memory, and holds them to the device's and the kernel's limits. It returns the
// inputs with any value of `resident`. A launch that has no Kernel is only being checked.
func (l *Launch) size(launch *device.Launch, resources *device.Resources, in *fill.Inputs) (_ *fill.Inputs, err error) {
	if err = l.sizeBlock(launch, resources, in); err != nil {
		return in, err
	}
	if len(l.cluster) > 0 {
		if launch.Cluster, err = extents(l.cluster, 1, in); err != nil {
			return in, err
		}
	}
	var resident int64
	if (l.written.UsesResident || l.written.Cooperative) && launch.Kernel != nil {
		if resident, err = launch.Kernel.Resident(launch); err != nil {
			return in, diag.Place(err, l.written.Pos)
		}
	}
	unit := device.Dim3{1, 1, 1} // the blocks that the job's grid counts as one
	if l.written.GridInClusters && len(l.cluster) > 0 {
		unit = launch.Cluster
	}
	if l.written.UsesResident {
		in = inputsWith(in, resident/(unit[0]*unit[1]*unit[2]))
	}
	if launch.Grid, err = l.gridSize(launch.Block, unit, in); err != nil || l.written.Unchecked {
		return in, err
	}
	for axis, n := range l.cluster {
		if launch.Grid[axis]%launch.Cluster[axis] != 0 {
			return in, diag.At(n.written.Pos, "the grid has %d blocks along %c, which is no multiple of the cluster's %d", launch.Grid[axis], axes[axis], launch.Cluster[axis])
		}
	}
	if blocks := float64(launch.Grid[0]) * float64(launch.Grid[1]) * float64(launch.Grid[2]); l.written.Cooperative && launch.Kernel != nil && blocks > float64(resident) {
		return in, diag.At(l.grid[0].written.Pos, "a cooperative launch has all its blocks at once: these are %.0f, and %s holds %d", blocks, l.target.ID, resident).
			WithCode(result.CodeTooLarge).WithHint("write `grid: resident`, or min(resident, ...), and let the kernel stride over its work")
	}
	return in, nil
}

// inputsWith adds the value of a built-in variable.
func inputsWith(in *fill.Inputs, value int64) *fill.Inputs {
	wider := *in
	wider.Variables = append(slices.Clip(in.Variables), value)
	return &wider
}

// sizeBlock sets the shared memory first, since `best` depends on it.
func (l *Launch) sizeBlock(launch *device.Launch, resources *device.Resources, in *fill.Inputs) (err error) {
	if launch.Shared, err = l.sharedSize(resources, in); err != nil {
		return err
	}
	if l.written.UsesBest {
		best, err := launch.Kernel.BestBlock(launch.Shared)
		if err != nil {
			return diag.Place(err, l.written.Pos)
		}
		in = inputsWith(in, best)
	}
	launch.Block, err = l.blockSize(resources, in)
	return err
}

// extents evaluates up to three numbers, and holds them only to what a runtime can be given.
func extents(numbers []*number, least int64, in *fill.Inputs) (all device.Dim3, err error) {
	all = device.Dim3{1, 1, 1}
	for axis, n := range numbers {
		if all[axis], err = n.whole(in); err != nil {
			return all, err
		}
		if all[axis] < least || all[axis] > math.MaxUint32 {
			return all, diag.At(n.written.Pos, "%s is %d, and must be from %d to 2^32 - 1", n.role, all[axis], least)
		}
	}
	return all, nil
}

// outOfRange is the mistake of a size that is too large for the device, unless it is too small for any.
func outOfRange(tooLarge bool, pos diag.Pos, format string, args ...any) *diag.Error {
	mistake := diag.At(pos, format, args...)
	if tooLarge {
		mistake.Code = result.CodeTooLarge
	}
	return mistake
}

func (l *Launch) sharedSize(resources *device.Resources, in *fill.Inputs) (int64, error) {
	const mostStaticOnNVIDIA = 48 << 10
	if l.written.Unchecked {
		bytes, err := extents([]*number{l.shared}, 0, in)
		return bytes[0], err
	}
	if l.target.IsPortable && resources.SharedBytes > mostStaticOnNVIDIA {
		return 0, diag.At(l.written.Kernel.Pos, "%s has %d bytes of static shared memory, and %s takes NVIDIA's limit of %d",
			l.written.Kernel.Text, resources.SharedBytes, l.target.ID, mostStaticOnNVIDIA).WithCode(result.CodeTooLarge).WithHint("more must be dynamic shared memory")
	}
	bytes, err := l.shared.whole(in)
	if static := max(resources.SharedBytes, 0); err == nil && bytes != 0 && (bytes < 0 || bytes > l.target.MaxShared-static) {
		err = outOfRange(bytes > 0, l.written.Shared.Pos, "shared is %d bytes beside the kernel's own %d, and %s has %d for a block",
			bytes, static, l.target.ID, l.target.MaxShared)
	}
	return bytes, err
}

func (l *Launch) blockSize(resources *device.Resources, in *fill.Inputs) (block device.Dim3, err error) {
	if l.written.Unchecked {
		return extents(l.block, 0, in)
	}
	block = device.Dim3{1, 1, 1}
	for axis, n := range l.block {
		if block[axis], err = n.whole(in); err != nil {
			return block, err
		}
		if block[axis] < 1 || block[axis] > l.target.MaxBlock[axis] {
			return block, outOfRange(block[axis] > 0, n.written.Pos, "the block has %d threads along %c, and %s takes 1 to %d",
				block[axis], axes[axis], l.target.ID, l.target.MaxBlock[axis])
		}
	}
	switch threads := device.Volume(block); {
	case threads > l.target.MaxThreads:
		err = diag.At(l.block[0].written.Pos, "the block has %d threads, and %s takes at most %d",
			threads, l.target.ID, l.target.MaxThreads).WithCode(result.CodeTooLarge)
	case resources.MaxThreads > 0 && threads > resources.MaxThreads:
		err = diag.At(l.block[0].written.Pos, "the block has %d threads, and %s takes at most %d",
			threads, l.written.Kernel.Text, resources.MaxThreads).WithCode(result.CodeTooLarge).
			WithHint("its __launch_bounds__, or the registers that it uses, set this limit")
	}
	return block, err
}

func (l *Launch) gridSize(block, unit device.Dim3, in *fill.Inputs) (grid device.Dim3, err error) {
	grid = device.Dim3{1, 1, 1}
	for axis, n := range l.grid {
		if grid[axis], err = n.whole(in); err != nil {
			return grid, err
		}
		if l.written.InThreads && grid[axis] > 0 {
			grid[axis] = (grid[axis]-1)/max(block[axis], 1) + 1
		}
		most := l.target.MaxGrid[axis]
		if l.written.Unchecked {
			most = math.MaxUint32
		} else if l.target.Kind == device.HIP || l.target.IsPortable { // HIP counts an axis's threads in 32 bits
			most = min(most, math.MaxUint32/block[axis])
		}
		if most /= unit[axis]; grid[axis] < 0 || grid[axis] > most {
			return grid, outOfRange(grid[axis] > 0, n.written.Pos, "the grid has %d blocks along %c, and %s takes 0 to %d",
				grid[axis], axes[axis], l.target.ID, most)
		}
	}
	for axis := range grid {
		grid[axis] *= unit[axis]
	}
	return grid, nil
}
