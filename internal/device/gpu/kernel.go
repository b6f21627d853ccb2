package gpu

import (
	"errors"
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// kernel explains the errors of a vendor's.
type kernel struct {
	device.Kernel
	gpu *gpu
}

// OwnKernel returns a launch's kernel as the Driver made it.
func OwnKernel(launch *device.Launch) device.Kernel { return launch.Kernel.(kernel).Kernel }

func (k kernel) Resident(launch *device.Launch) (int64, error) {
	checked := *launch
	checked.Unchecked, checked.Cooperative = false, false
	if err := k.gpu.checkFits(k.Resources(), &checked); err != nil {
		return 0, err
	}
	blocks, err := k.Kernel.Resident(&checked)
	return blocks, k.gpu.explainRequest(err, "the launch", "count the blocks that it can hold")
}

func (k kernel) BestBlock(shared int64) (int64, error) {
	threads, err := k.Kernel.BestBlock(shared)
	return threads, k.gpu.explainRequest(err, "the launch", "suggest a block size")
}

func (g *gpu) checkLaunch(launch *device.Launch) error {
	return g.checkFits(launch.Kernel.Resources(), launch)
}

// checkFits refuses what AMD's runtime would report as a fault, or let through to one.
func (g *gpu) checkFits(uses device.Resources, launch *device.Launch) error {
	switch threads := device.Volume(launch.Block); {
	case launch.Cooperative && g.info.Has&device.Cooperative == 0:
		return g.lacks("cooperative launches")
	case launch.Cluster != device.Dim3{} && g.info.Has&device.Clusters == 0:
		return g.lacks("clusters")
	case launch.Unchecked:
		figures := slices.Concat(launch.Grid[:], launch.Block[:], launch.Cluster[:], []int64{launch.Shared})
		if slices.Min(figures) < 0 || slices.Max(figures) > math.MaxUint32 {
			return g.refusal("the launch", errors.New("the runtime's call takes only 32-bit sizes"))
		}
	case threads > uses.MaxThreads:
		return diag.New(diag.Job, "a block of %d threads is more than this kernel allows: at most %d", threads, uses.MaxThreads).
			WithHint("the limit comes from its __launch_bounds__, or from the registers that it uses")
	case launch.Shared > g.info.MaxShared-uses.SharedBytes:
		return diag.New(diag.Job, "%d bytes of dynamic shared memory and the kernel's own %d are more than the %d that %s has for a block",
			launch.Shared, uses.SharedBytes, g.info.MaxShared, g.info.ID)
	}
	return nil
}
