package nvidia

import (
	"cmp"
	"errors"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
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
	d.queue = stream{d.context.DefaultStream(), d}
	return err
}

func (d *driver) Stop() error { return d.context.Release() }

func (d *driver) Status(err error) int32 {
	status, _ := errors.AsType[cuda.Status](err)
	return int32(status)
}

func (d *driver) MakeCurrent() error { return d.context.SetCurrent() }

func (d *driver) CanReach(peer gpu.Driver) (bool, error) {
	return d.device.CanAccessPeer(peer.(*driver).device)
}

func (d *driver) Reach(peer gpu.Driver) error {
	return d.context.EnablePeerAccess(peer.(*driver).context)
}

func (d *driver) FreeMemory() (int64, error) { return d.context.FreeMemory() }

func (d *driver) Malloc(bytes int64, kind device.Memory) (device.Pointer, func() error, error) {
	allocate := d.context.Malloc
	switch kind {
	case device.PinnedMemory, device.NoncoherentMemory:
		return d.mallocPinned(bytes)
	case device.PoolMemory:
		return d.mallocFromPool(bytes)
	case device.MappedMemory, device.CompressibleMemory:
		return d.mallocMapped(bytes, kind == device.CompressibleMemory && d.has(cuda.GenericCompressionSupported))
	case device.ManagedMemory, device.ManagedHostMemory:
		to := cuda.AttachGlobal
		if kind == device.ManagedHostMemory && d.has(cuda.ConcurrentManagedAccess) {
			to = cuda.AttachHost
		}
		allocate = func(bytes int64) (cuda.Pointer, error) { return d.context.MallocManaged(bytes, to) }
	}
	address, err := allocate(bytes)
	return device.Pointer(address), func() error { return d.context.Free(address) }, err
}

// has is false for an attribute that is newer than the driver.
func (d *driver) has(attribute cuda.DeviceAttribute) bool {
	value, err := d.device.Attribute(attribute)
	return err == nil && value != 0
}

func (d *driver) mallocMapped(bytes int64, compressible bool) (device.Pointer, func() error, error) {
	mapping, err := d.context.Map(d.device, bytes, compressible)
	if err != nil {
		return 0, nil, err
	}
	return device.Pointer(mapping.Address), func() error { return cmp.Or(d.Synchronize(), mapping.Free()) }, nil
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
	address, err := d.AddressOf(memory)
	if err != nil {
		_ = free() // the first error is the one to report
	}
	return address, free, err
}

func (d *driver) MallocHost(bytes int) ([]byte, func() error, error) {
	memory, err := d.context.MallocHost(bytes)
	return memory, func() error { return d.context.FreeHost(memory) }, err
}

func (d *driver) Pin(memory []byte) (func() error, error) {
	return func() error { return d.context.Unpin(memory) }, d.context.Pin(memory)
}

func (d *driver) AddressOf(memory []byte) (device.Pointer, error) {
	address, err := d.context.PointerTo(memory)
	return device.Pointer(address), err
}

func (d *driver) Synchronize() error { return d.context.Synchronize() }
