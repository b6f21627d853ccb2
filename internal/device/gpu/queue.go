package gpu

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// queue is a stream of a GPU. A call that is given a pointer, a kernel or an event need not wait for the context: they
// came from it.
type queue struct {
	gpu    *gpu
	stream Stream
}

func (g *gpu) NewQueue() (device.Queue, error) {
	if err := g.ready(); err != nil {
		return nil, err
	}
	stream, err := g.driver.NewStream()
	if err != nil {
		return nil, g.explain(err, "make a stream")
	}
	return &queue{g, stream}, nil
}

func (q *queue) isDefault() bool { return q == q.gpu.queue }

func (q *queue) Close() error {
	if q.isDefault() {
		return nil
	}
	return q.gpu.explain(q.stream.Destroy(), "release a stream")
}

func (q *queue) CopyIn(to device.Pointer, from []byte) error {
	if len(from) == 0 {
		return nil
	}
	return q.gpu.explain(q.stream.CopyIn(to, from), "copy from the host")
}

func (q *queue) CopyOut(to []byte, from device.Pointer) error {
	if len(to) == 0 {
		return nil
	}
	return q.gpu.explain(q.stream.CopyOut(to, from), "copy to the host")
}

func (q *queue) Copy(to, from device.Pointer, bytes int64) error {
	if bytes == 0 {
		return nil
	}
	return q.gpu.explain(q.stream.Copy(to, from, bytes), "copy")
}

func (q *queue) Clear(at device.Pointer, bytes int64) error {
	if bytes == 0 {
		return nil
	}
	return q.gpu.explain(q.stream.Clear(at, bytes), "clear a buffer")
}

// Launch first refuses what AMD's runtime would report as a fault, or let through to one.
func (q *queue) Launch(launch *device.Launch) error {
	g, uses := q.gpu, launch.Kernel.Resources()
	if threads := launch.Block[0] * launch.Block[1] * launch.Block[2]; threads > uses.MaxThreads {
		return diag.New(diag.Job, "a block of %d threads is more than this kernel allows: at most %d", threads, uses.MaxThreads).
			WithHint("the limit comes from its __launch_bounds__, or from the registers that it uses")
	}
	if launch.Shared > g.info.MaxShared-uses.SharedBytes {
		return diag.New(diag.Job, "%d bytes of dynamic shared memory and the kernel's own %d are more than the %d that %s has for a block",
			launch.Shared, uses.SharedBytes, g.info.MaxShared, g.info.ID)
	}
	return g.explainLaunch(q.stream.Launch(launch))
}

func (q *queue) Record(e device.Event) error {
	return q.gpu.explain(q.stream.Record(e.(event).own), "record an event")
}

func (q *queue) After(e device.Event) error {
	return q.gpu.explain(q.stream.After(e.(event).own), "wait for an event")
}

func (q *queue) Wait() error {
	if err := q.gpu.ready(); err != nil {
		return err
	}
	synchronise := q.stream.Synchronize
	if q.isDefault() {
		synchronise = q.gpu.driver.Synchronize
	}
	err := synchronise()
	dynlib.FlushOutput()
	return q.gpu.explain(err, "finish its work")
}

type event struct {
	gpu *gpu
	own Event
}

func (g *gpu) NewEvent() (device.Event, error) {
	if err := g.ready(); err != nil {
		return nil, err
	}
	own, err := g.driver.NewEvent()
	if err != nil {
		return nil, g.explain(err, "make an event")
	}
	return event{g, own}, nil
}

func (e event) Since(start device.Event) (time.Duration, error) {
	elapsed, err := e.own.Since(start.(event).own)
	return elapsed, e.gpu.explain(err, "time its work")
}

func (e event) Close() error { return e.gpu.explain(e.own.Destroy(), "release an event") }
