package amd

import (
	"cmp"
	"time"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
)

type stream struct {
	hip.Stream
	driver *driver
}

func (d *driver) DefaultStream() gpu.Stream { return stream{d.runtime.DefaultStream(), d} }

func (d *driver) NewStream(priority device.Priority) (gpu.Stream, error) {
	if priority == device.NormalPriority {
		made, err := d.runtime.NewStream(hip.StreamNonBlocking)
		return stream{made, d}, err
	}
	level, highest, err := d.runtime.StreamPriorities()
	if err != nil {
		return nil, err
	}
	if priority == device.HighPriority {
		level = highest
	}
	made, err := d.runtime.NewStreamWithPriority(hip.StreamNonBlocking, level)
	return stream{made, d}, err
}

// beforeBlockingCopy puts a stream's work before a copy of Go's memory, which only the default stream can make.
func (s stream) beforeBlockingCopy() error {
	if s.Stream == s.driver.runtime.DefaultStream() {
		return nil
	}
	return s.Synchronize()
}

func (s stream) CopyIn(to device.Pointer, from []byte) error {
	if err := s.beforeBlockingCopy(); err != nil {
		return err
	}
	return s.driver.runtime.CopyToDevice(hip.DevicePtr(to), from)
}

func (s stream) CopyOut(to []byte, from device.Pointer) error {
	if err := s.beforeBlockingCopy(); err != nil {
		return err
	}
	return s.driver.runtime.CopyToHost(to, hip.DevicePtr(from))
}

func (s stream) Copy(to, from device.Pointer, bytes int64) error {
	return s.Stream.Copy(hip.DevicePtr(to), hip.DevicePtr(from), bytes)
}

func (s stream) Clear(at device.Pointer, bytes int64) error {
	return s.Memset(hip.DevicePtr(at), 0, bytes)
}

func (s stream) Enqueue(work gpu.Work, captured bool) error {
	switch {
	case work.Launch != nil:
		return kernelOf(work.Launch).launch(s.Stream, work.Launch, captured)
	case work.Copy != nil:
		return s.copyBox(work.Copy, captured)
	case work.Fill != nil:
		return s.fill(work.Fill)
	}
	return s.LaunchHostFunc(hip.HostFunc(work.Host))
}

func (*driver) HostFunction() string { return "hipLaunchHostFunc" }

func (s stream) Record(e gpu.Event, captured bool) (err error) {
	own := e.(*event)
	if captured {
		own.nodes, err = s.CaptureDependencies()
	}
	return cmp.Or(err, own.Record(s.Stream))
}

// After uses the event itself only to bring a stream into a capture. Streams that wait for each other in turn can make
// hipStreamEndCapture recurse without end.
func (s stream) After(e gpu.Event, captured bool) error {
	if captured {
		return s.AddCaptureDependencies(e.(*event).nodes)
	}
	return s.WaitEvent(e.(*event).Event)
}

type event struct {
	hip.Event
	nodes []hip.GraphNode // those that it came after, when it was last recorded in a capture
}

func (d *driver) NewEvent() (gpu.Event, error) {
	made, err := d.runtime.NewEvent(hip.EventDefault)
	return &event{Event: made}, err
}

func (e *event) Since(start gpu.Event) (time.Duration, error) {
	if err := e.Synchronize(); err != nil {
		return 0, err
	}
	return e.Event.Since(start.(*event).Event)
}
