package nvidia

import (
	"errors"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/cuda"
)

type driver struct {
	device          cuda.Device
	multiprocessors int64
	context         *cuda.Context
	queue           stream       // the default one, from Start on
	retired         *cuda.Module // the last to be unloaded, which the driver still holds
}

func (d *driver) Start() (err error) {
	d.context, err = d.device.RetainPrimaryContext()
	d.queue.Stream = d.context.DefaultStream()
	return err
}

func (d *driver) Stop() error { return d.context.Release() }

func (d *driver) Status(err error) int32 {
	status, _ := errors.AsType[cuda.Status](err)
	return int32(status)
}

func (d *driver) Malloc(bytes int64, kind device.Memory) (device.Pointer, func() error, error) {
	allocate := d.context.Malloc
	switch kind {
	case device.PinnedMemory:
		return d.mallocPinned(bytes)
	case device.PoolMemory:
		return d.mallocFromPool(bytes)
	case device.ManagedMemory:
		allocate = d.context.MallocManaged
	}
	address, err := allocate(bytes)
	return device.Pointer(address), func() error { return d.context.Free(address) }, err
}

func (d *driver) mallocFromPool(bytes int64) (device.Pointer, func() error, error) {
	address, err := d.queue.Malloc(bytes)
	if err == nil { // waiting makes it good on other streams too
		err = d.queue.Synchronize()
	}
	return device.Pointer(address), func() error { return d.queue.Free(address) }, err
}

func (d *driver) mallocPinned(bytes int64) (device.Pointer, func() error, error) {
	memory, free, err := d.MallocHost(int(bytes))
	if err != nil {
		return 0, nil, err
	}
	address, err := d.context.PointerTo(memory)
	if err != nil {
		_ = free() // the first error is the one to report
	}
	return device.Pointer(address), free, err
}

func (d *driver) MallocHost(bytes int) ([]byte, func() error, error) {
	memory, err := d.context.MallocHost(bytes)
	return memory, func() error { return d.context.FreeHost(memory) }, err
}

func (d *driver) Pin(memory []byte) (func() error, error) {
	return func() error { return d.context.Unpin(memory) }, d.context.Pin(memory)
}

func (d *driver) Synchronize() error { return d.context.Synchronize() }
