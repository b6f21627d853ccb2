package nvidia

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

type stream struct {
	cuda.Stream
	driver *driver
}

func (d *driver) DefaultStream() gpu.Stream { return &d.queue }

func (d *driver) NewStream(priority device.Priority) (gpu.Stream, error) {
	if priority == device.NormalPriority {
		made, err := d.context.NewStream()
		return &stream{made, d}, err
	}
	level, highest, err := d.context.StreamPriorities()
	if err != nil {
		return nil, err
	}
	if priority == device.HighPriority {
		level = highest
	}
	made, err := d.context.NewStreamWithPriority(level)
	return &stream{made, d}, err
}

func (s *stream) CopyIn(to device.Pointer, from []byte) error {
	return s.CopyToDevice(cuda.Pointer(to), from)
}
func (s *stream) CopyOut(to []byte, from device.Pointer) error {
	return s.CopyToHost(to, cuda.Pointer(from))
}

func (s *stream) Copy(to, from device.Pointer, bytes int64) error {
	return s.Stream.Copy(cuda.Pointer(to), cuda.Pointer(from), bytes)
}

func (s *stream) Clear(at device.Pointer, bytes int64) error {
	return s.Memset1D(cuda.Memset{At: cuda.Pointer(at), ElementSize: 1, Width: bytes})
}

func (s *stream) Enqueue(work gpu.Work, captured bool) error {
	switch {
	case work.Launch != nil:
		return kernelOf(work.Launch).launch(s.Stream, work.Launch, captured)
	case work.Copy != nil:
		return s.copyBox(work.Copy)
	case work.Fill != nil:
		return s.fill(work.Fill)
	}
	return s.LaunchHostFunc(work.Host)
}

func (*driver) HostFunction() string { return "cuLaunchHostFunc" }

func (s *stream) Record(e gpu.Event, _ bool) error { return e.(event).Record(s.Stream) }
func (s *stream) After(e gpu.Event, _ bool) error  { return s.WaitEvent(e.(event).Event) }

type event struct{ cuda.Event }

func (d *driver) NewEvent() (gpu.Event, error) {
	made, err := d.context.NewEvent()
	return event{made}, err
}

func (e event) Since(start gpu.Event) (time.Duration, error) {
	if err := e.Synchronize(); err != nil {
		return 0, err
	}
	return e.Event.Since(start.(event).Event)
}
