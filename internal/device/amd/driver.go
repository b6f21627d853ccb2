package amd

import (
	"cmp"
	"errors"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
)

// driver leaves a thread's device to its runtime: either only one is visible, or each call sets it.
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

func (d *driver) MakeCurrent() error { return d.device.SetCurrent() }

func (d *driver) CanReach(peer gpu.Driver) (bool, error) {
	return d.device.CanAccessPeer(peer.(*driver).device)
}

func (d *driver) Reach(peer gpu.Driver) error {
	return d.runtime.EnablePeerAccess(peer.(*driver).device)
}

func (d *driver) FreeMemory() (int64, error) {
	free, _, err := d.runtime.MemoryInfo()
	return free, err
}

func (d *driver) Malloc(bytes int64, kind device.Memory) (device.Pointer, func() error, error) {
	allocate := d.runtime.Malloc
	switch kind {
	case device.PinnedMemory:
		return pinned(d.runtime.HostMalloc(int(bytes)))
	case device.NoncoherentMemory:
		return pinned(d.runtime.HostMallocNonCoherent(int(bytes)))
	case device.MappedMemory, device.CompressibleMemory:
		return d.mallocMapped(bytes)
	case device.ManagedHostMemory:
		allocate = d.runtime.MallocManagedOnHost
	case device.PoolMemory:
		return d.mallocFromPool(bytes)
	case device.ManagedMemory:
		allocate = d.runtime.MallocManaged
	case device.FineMemory:
		allocate = d.runtime.MallocFineGrained
	}
	address, err := allocate(bytes)
	return device.Pointer(address), func() error { return d.runtime.Free(address) }, err
}

func (d *driver) mallocFromPool(bytes int64) (device.Pointer, func() error, error) {
	stream := d.runtime.DefaultStream()
	address, err := stream.Malloc(bytes)
	if err != nil {
		return 0, nil, err
	}
	free := func() error { return stream.Free(address) }
	// Waiting makes it good on other streams too.
	if err = stream.Synchronize(); err != nil {
		_ = free() // the first error is the one to report
	}
	return device.Pointer(address), free, err
}

func (d *driver) mallocMapped(bytes int64) (device.Pointer, func() error, error) {
	mapping, err := d.device.Map(bytes)
	if err != nil {
		return 0, nil, err
	}
	return device.Pointer(mapping.DevicePtr()), func() error { return cmp.Or(d.Synchronize(), mapping.Free()) }, nil
}

func pinned(buffer hip.HostBuffer, err error) (device.Pointer, func() error, error) {
	if err != nil {
		return 0, nil, err
	}
	address, err := buffer.DevicePtr()
	if err != nil {
		_ = buffer.Free() // the first error is the one to report
	}
	return device.Pointer(address), buffer.Free, err
}

func (d *driver) MallocHost(bytes int) ([]byte, func() error, error) {
	buffer, err := d.runtime.HostMalloc(bytes)
	return buffer.Bytes(), buffer.Free, err
}

func (d *driver) Pin(memory []byte) (func() error, error) {
	return func() error { return d.runtime.HostUnregister(memory) }, d.runtime.HostRegister(memory)
}

func (d *driver) AddressOf(memory []byte) (device.Pointer, error) {
	address, err := d.runtime.HostDevicePtr(memory)
	return device.Pointer(address), err
}

func (d *driver) Synchronize() error { return d.runtime.Synchronize() }

// isBeforeROCm7 is also true of a runtime that will not say.
func (d *driver) isBeforeROCm7() bool {
	version, err := d.runtime.Version()
	return err != nil || version.Major < 7
}
