package gpu

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// A call that is given a device's pointer or kernel need not wait for the context: they came from it.

func (g *gpu) CopyIn(to device.Pointer, from []byte) error {
	if len(from) == 0 {
		return nil
	}
	return g.explain(g.driver.CopyIn(to, from), "copy from the host")
}

func (g *gpu) CopyOut(to []byte, from device.Pointer) error {
	if len(to) == 0 {
		return nil
	}
	return g.explain(g.driver.CopyOut(to, from), "copy to the host")
}

func (g *gpu) Copy(to, from device.Pointer, bytes int64) error {
	if bytes == 0 {
		return nil
	}
	return g.explain(g.driver.Copy(to, from, bytes), "copy")
}

func (g *gpu) Clear(at device.Pointer, bytes int64) error {
	if bytes == 0 {
		return nil
	}
	return g.explain(g.driver.Clear(at, bytes), "clear a buffer")
}

// Launch first refuses what AMD's runtime would report as a fault, or let through to one.
func (g *gpu) Launch(launch *device.Launch) error {
	kernel := launch.Kernel.(Kernel)
	uses := kernel.Resources()
	if threads := launch.Block[0] * launch.Block[1] * launch.Block[2]; threads > uses.MaxThreads {
		return diag.New(diag.Job, "a block of %d threads is more than this kernel allows: at most %d", threads, uses.MaxThreads).
			WithHint("the limit comes from its __launch_bounds__, or from the registers that it uses")
	}
	if launch.Shared > g.info.MaxShared-uses.SharedBytes {
		return diag.New(diag.Job, "%d bytes of dynamic shared memory and the kernel's own %d are more than the %d that %s has for a block",
			launch.Shared, uses.SharedBytes, g.info.MaxShared, g.info.ID)
	}
	return g.explainLaunch(kernel.Launch(launch))
}

func (g *gpu) Wait() error {
	if err := g.ready(); err != nil {
		return err
	}
	err := g.driver.Synchronize()
	dynlib.FlushOutput()
	return g.explain(err, "finish its work")
}

func (g *gpu) Time(enqueue func() error) (time.Duration, error) {
	const action = "time its work"
	if err := g.ready(); err != nil {
		return 0, err
	}
	for n := range g.clock {
		if g.clock[n] == nil {
			event, err := g.driver.NewEvent()
			if err != nil {
				return 0, g.explain(err, action)
			}
			g.clock[n] = event
		}
	}
	start, stop := g.clock[0], g.clock[1]
	if err := start.Record(); err != nil {
		return 0, g.explain(err, action)
	}
	if err := enqueue(); err != nil {
		return 0, err
	}
	if err := stop.Record(); err != nil {
		return 0, g.explain(err, action)
	}
	elapsed, err := stop.Since(start)
	return elapsed, g.explain(err, action)
}
