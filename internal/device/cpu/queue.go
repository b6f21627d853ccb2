package cpu

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// queue does its work as that is queued. Every order that events can ask for therefore holds already.
type queue struct{ host *host }

func (h *host) Queue() device.Queue             { return queue{h} }
func (h *host) NewQueue() (device.Queue, error) { return queue{h}, nil }
func (queue) Close() error                      { return nil }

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

func (q queue) Launch(l *device.Launch) error { return q.host.launch(l) }

func (q queue) Record(e device.Event) error {
	e.(*event).happened = time.Now()
	return q.host.fault
}

func (q queue) After(device.Event) error { return q.host.fault }

func (q queue) Wait() error {
	dynlib.FlushOutput()
	return q.host.fault
}

type event struct{ happened time.Time }

func (*host) NewEvent() (device.Event, error) { return &event{}, nil }

func (e *event) Since(start device.Event) (time.Duration, error) {
	return e.happened.Sub(start.(*event).happened), nil
}

func (*event) Close() error { return nil }
