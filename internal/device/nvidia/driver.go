package nvidia

import (
	"errors"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

type driver struct {
	device  cuda.Device
	context *cuda.Context
	retired *cuda.Module // the last to be unloaded, which the driver still holds
}

func (d *driver) Start() (err error) {
	d.context, err = d.device.RetainPrimaryContext()
	return err
}

func (d *driver) Stop() error { return d.context.Release() }

func (d *driver) Status(err error) int32 {
	status, _ := errors.AsType[cuda.Status](err)
	return int32(status)
}

func (d *driver) Malloc(bytes int64) (device.Pointer, error) {
	address, err := d.context.Malloc(bytes)
	return device.Pointer(address), err
}

func (d *driver) Free(address device.Pointer) error { return d.context.Free(cuda.Pointer(address)) }

func (d *driver) MallocHost(bytes int) ([]byte, func() error, error) {
	memory, err := d.context.MallocHost(bytes)
	return memory, func() error { return d.context.FreeHost(memory) }, err
}

func (d *driver) CopyIn(to device.Pointer, from []byte) error {
	return d.context.CopyToDevice(cuda.Pointer(to), from)
}

func (d *driver) CopyOut(to []byte, from device.Pointer) error {
	return d.context.CopyToHost(to, cuda.Pointer(from))
}

func (d *driver) Copy(to, from device.Pointer, bytes int64) error {
	return d.context.Copy(cuda.Pointer(to), cuda.Pointer(from), bytes)
}

func (d *driver) Clear(at device.Pointer, bytes int64) error {
	return d.context.Clear(cuda.Pointer(at), bytes)
}

func (d *driver) Synchronize() error { return d.context.Synchronize() }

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
