package amd

import (
	"errors"
	"time"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
)

// driver never sets a thread's device: only one is visible.
type driver struct {
	runtime *hip.Runtime
	device  hip.Device
	info    device.Info
}

func (d *driver) Start() error {
	if _, err := d.device.RetainPrimaryContext(); err != nil {
		return err
	}
	_, err := d.runtime.DefaultStream().Done() // the first use of a stream makes its queue, which is the slow part
	return err
}

func (d *driver) Stop() error { return d.device.ReleasePrimaryContext() }

func (d *driver) Status(err error) int32 {
	status, _ := errors.AsType[hip.Status](err)
	return int32(status)
}

func (d *driver) Malloc(bytes int64) (device.Pointer, error) {
	address, err := d.runtime.Malloc(bytes)
	return device.Pointer(address), err
}

func (d *driver) Free(address device.Pointer) error { return d.runtime.Free(hip.DevicePtr(address)) }

func (d *driver) MallocHost(bytes int) ([]byte, func() error, error) {
	buffer, err := d.runtime.HostMalloc(bytes)
	return buffer.Bytes(), buffer.Free, err
}

func (d *driver) CopyIn(to device.Pointer, from []byte) error {
	return d.runtime.CopyToDevice(hip.DevicePtr(to), from)
}

func (d *driver) CopyOut(to []byte, from device.Pointer) error {
	return d.runtime.CopyToHost(to, hip.DevicePtr(from))
}

func (d *driver) Copy(to, from device.Pointer, bytes int64) error {
	return d.runtime.DefaultStream().Copy(hip.DevicePtr(to), hip.DevicePtr(from), bytes)
}

func (d *driver) Clear(at device.Pointer, bytes int64) error {
	return d.runtime.DefaultStream().Memset(hip.DevicePtr(at), 0, bytes)
}

func (d *driver) Synchronize() error { return d.runtime.Synchronize() }

type event struct {
	hip.Event
	stream hip.Stream
}

func (d *driver) NewEvent() (gpu.Event, error) {
	made, err := d.runtime.NewEvent(hip.EventDefault)
	return event{made, d.runtime.DefaultStream()}, err
}

func (e event) Record() error { return e.Event.Record(e.stream) }

func (e event) Since(start gpu.Event) (time.Duration, error) {
	if err := e.Synchronize(); err != nil {
		return 0, err
	}
	return e.Event.Since(start.(event).Event)
}
