package gpu

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/driver/hostfunc"
)

// queue is a stream of a GPU. A call that is given a pointer, a kernel or an event need not wait for the context: they
// came from it.
type queue struct {
	gpu    *gpu
	stream Stream
}

func (g *gpu) NewQueue(priority device.Priority) (device.Queue, error) {
	if err := g.ready(); err != nil {
		return nil, err
	}
	stream, err := g.driver.NewStream(priority)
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

func (q *queue) Handle() uint64 { return uint64(q.stream.Handle()) }

func (q *queue) CopyIn(to device.Pointer, from []byte) error {
	switch {
	case len(from) == 0:
		return nil
	case q.gpu.pool.pageable.holds(to):
		return q.onHost(func() { copy(hostBytes(to, int64(len(from))), from) })
	}
	return q.gpu.explain(q.stream.CopyIn(to, from), "copy from the host")
}

func (q *queue) CopyOut(to []byte, from device.Pointer) error {
	switch {
	case len(to) == 0:
		return nil
	case q.gpu.pool.pageable.holds(from):
		return q.onHost(func() { copy(to, hostBytes(from, int64(len(to)))) })
	}
	return q.gpu.explain(q.stream.CopyOut(to, from), "copy to the host")
}

func (q *queue) Copy(to, from device.Pointer, bytes int64) error {
	pageable := q.gpu.pool.pageable
	switch {
	case bytes == 0:
		return nil
	case pageable.holds(to) || pageable.holds(from):
		return q.Enqueue(&device.Operation{Copy: &device.Copy{To: pageable.place(to), From: pageable.place(from), Box: row(bytes)}})
	}
	return q.gpu.explain(q.stream.Copy(to, from, bytes), "copy")
}

func (q *queue) Clear(at device.Pointer, bytes int64) error {
	switch {
	case bytes == 0:
		return nil
	case !q.gpu.pool.pageable.holds(at):
		return q.gpu.explain(q.stream.Clear(at, bytes), "clear a buffer")
	case q.gpu.capture.has(q):
		return q.Enqueue(&device.Operation{Fill: &device.Fill{To: q.gpu.pool.pageable.place(at), Box: row(bytes), Size: 1}})
	}
	return q.onHost(func() { clear(hostBytes(at, bytes)) })
}

// onHost does something here and now, after the queue's work.
func (q *queue) onHost(work func()) error {
	if err := q.stream.Synchronize(); err != nil {
		return q.gpu.explain(err, "finish its work")
	}
	work()
	return nil
}

func (q *queue) Launch(launch *device.Launch) error {
	if err := q.gpu.checkLaunch(launch); err != nil {
		return err
	}
	return q.submit(Work{Launch: launch})
}

func (q *queue) Enqueue(operation *device.Operation) error {
	if operation.Launch != nil {
		return q.Launch(operation.Launch)
	}
	g, captured := q.gpu, q.gpu.capture.has(q)
	if function := hostFunction(operation, captured); function != nil {
		return q.call(function)
	}
	if err := g.keepInOrder(operation.Copy); err != nil {
		return err
	}
	for _, work := range split(operation, func(fill *device.Fill) bool { return g.driver.FillFunction(fill, captured) != "" }) {
		if err := q.submit(work); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) call(function func()) error {
	q.gpu.hostWrites = true
	if c := q.gpu.capture; c.has(q) {
		c.keys = append(c.keys, hostfunc.Register(function))
		return q.submit(Work{Host: c.keys[len(c.keys)-1]})
	}
	key := hostfunc.RegisterOnce(function)
	err := q.submit(Work{Host: key})
	if err != nil {
		key.Release()
	}
	return err
}

func (q *queue) submit(work Work) error {
	captured := q.gpu.capture.has(q)
	if captured {
		q.gpu.capture.noteWork(q, work)
	}
	return q.gpu.explainWork(q.stream.Enqueue(work, captured), work)
}

func (q *queue) Record(e device.Event) error {
	if err := q.stream.Record(e.(event).own, q.gpu.capture.has(q)); err != nil {
		return q.gpu.explain(err, "record an event")
	}
	q.gpu.capture.noteRecord(q, e.(event))
	return nil
}

func (q *queue) After(e device.Event) error {
	c := q.gpu.capture
	if err := q.stream.After(e.(event).own, c.has(q) && c.recorded[e.(event)] != 0); err != nil {
		return q.gpu.explain(err, "wait for an event")
	}
	c.noteWait(q, e.(event))
	return nil
}

func (q *queue) Wait() error {
	if err := q.gpu.ready(); err != nil {
		return err
	}
	synchronise := q.stream.Synchronize
	if q.isDefault() {
		synchronise, q.gpu.hostWrites = q.gpu.driver.Synchronize, false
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
