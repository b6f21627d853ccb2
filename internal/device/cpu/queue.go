package cpu

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// queue does its work as that is queued.
type queue struct {
	host   *host
	stream *stream
	handle uint64
}

func (h *host) Queue() device.Queue { return queue{h, h.order.null, 0} }

// NewQueue has no use for a priority, since no work waits to start.
func (h *host) NewQueue(device.Priority) (device.Queue, error) {
	made := &stream{name: "the job's stream"}
	return queue{h, made, register(&h.handles, h.handles.streams, made)}, nil
}

func (q queue) Handle() uint64 { return q.handle }

func (q queue) Close() error {
	if q.handle != 0 {
		delete(q.host.handles.streams, q.handle)
	}
	return nil
}

func (q queue) bytes(start device.Pointer, length int64) ([]byte, error) {
	if q.host.fault != nil {
		return nil, q.host.fault
	}
	return q.host.memory.bytes(start, length)
}

func (q queue) CopyIn(to device.Pointer, from []byte) error {
	target, err := q.bytes(to, int64(len(from)))
	copy(target, from)
	return err
}

func (q queue) CopyOut(to []byte, from device.Pointer) error {
	source, err := q.bytes(from, int64(len(to)))
	copy(to, source)
	return err
}

func (q queue) Copy(to, from device.Pointer, bytes int64) error {
	source, err := q.bytes(from, bytes)
	if err != nil {
		return err
	}
	return q.CopyIn(to, source)
}

func (q queue) Clear(at device.Pointer, bytes int64) error {
	target, err := q.bytes(at, bytes)
	clear(target)
	return err
}

func (q queue) Launch(l *device.Launch) error {
	if q.handle == 0 && !q.host.order.watching {
		return q.host.launch(l)
	}
	return q.Enqueue(&device.Operation{Launch: l})
}

func (q queue) Enqueue(o *device.Operation) (err error) {
	q.watch()
	q.host.locked(func() { err = q.host.submit(q.stream, q.host.workOf(o)) })
	return err
}

// watch begins with the first use of another queue. Until then, all work has been in order.
func (q queue) watch() {
	if q.handle != 0 {
		q.host.beginWatching()
	}
}

func (q queue) Record(e device.Event) error {
	q.watch()
	q.host.order.record(q.stream, e.(*event))
	return q.host.fault
}

func (q queue) After(e device.Event) error {
	q.watch()
	q.host.order.after(q.stream, e.(*event))
	return q.host.fault
}

func (q queue) Wait() error {
	dynlib.FlushOutput()
	if t := &q.host.order; q.handle != 0 {
		t.catchUp(q.stream)
		t.waitFor(q.stream.clock)
	} else if t.watching {
		q.host.locked(q.host.endWatching)
	}
	return q.host.fault
}

func (*host) NewEvent() (device.Event, error) { return &event{}, nil }

func (e *event) Since(start device.Event) (time.Duration, error) {
	return e.happened.Sub(start.(*event).happened), nil
}

func (*event) Close() error { return nil }
