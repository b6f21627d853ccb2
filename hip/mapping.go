package hip

import (
	"cmp"
	"slices"
	"unsafe"
)

// Values of C's, under their names there.
const (
	memAllocationTypePinned         = 1
	memLocationTypeDevice           = 1
	memAccessFlagsProtReadWrite     = 3
	memAllocationGranularityMinimum = 0
)

type memLocation struct {
	kind int32 `c:"type"`
	id   int32
}

type memAccessDesc struct {
	location memLocation
	flags    int32
}

// memAllocationProp is hipMemAllocationProp from ROCm 6 on.
type memAllocationProp struct {
	kind     int32 `c:"type"`
	_        int32
	location memLocation
	_        [2]uint64
}

// memAllocationPropROCm5 has the same size, and another order.
type memAllocationPropROCm5 struct {
	_        int32
	location memLocation
	_        int32
	kind     int32 `c:"type"`
	_        uint64
}

// Mapping is device memory from the virtual memory API.
type Mapping struct {
	address DevicePtr
	undo    []func() error // for each call that made it
}

// Map reserves addresses, and puts new memory of the device behind them, for it to read and write (hipMemAddressReserve,
// hipMemCreate, hipMemMap, hipMemSetAccess). The size is rounded up to the device's granularity.
func (d Device) Map(bytes int64) (*Mapping, error) {
	r, location := d.runtime, memLocation{memLocationTypeDevice, d.ordinal}
	version, err := r.Version()
	if err = cmp.Or(err, checkSize("hipMemCreate", bytes)); err != nil {
		return nil, err
	}
	properties := &memAllocationProp{kind: memAllocationTypePinned, location: location}
	if version.Major < 6 {
		properties = (*memAllocationProp)(unsafe.Pointer(&memAllocationPropROCm5{kind: memAllocationTypePinned, location: location}))
	}
	var granule int64
	err = r.call("hipMemGetAllocationGranularity", uintptr(unsafe.Pointer(&granule)), uintptr(unsafe.Pointer(properties)), memAllocationGranularityMinimum)
	if err != nil {
		return nil, err
	}
	m := &Mapping{}
	if err := m.establish(r, (bytes+granule-1)/granule*granule, properties, &memAccessDesc{location, memAccessFlagsProtReadWrite}); err != nil {
		return nil, cmp.Or(err, m.Free())
	}
	return m, nil
}

func (m *Mapping) establish(r *Runtime, bytes int64, properties *memAllocationProp, access *memAccessDesc) error {
	var memory uintptr
	if err := r.call("hipMemCreate", uintptr(unsafe.Pointer(&memory)), uintptr(bytes), uintptr(unsafe.Pointer(properties)), 0); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return r.call("hipMemRelease", memory) })
	if err := r.call("hipMemAddressReserve", uintptr(unsafe.Pointer(&m.address)), uintptr(bytes), 0, 0, 0); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return r.call("hipMemAddressFree", uintptr(m.address), uintptr(bytes)) })
	if err := r.call("hipMemMap", uintptr(m.address), uintptr(bytes), 0, memory, 0); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return r.call("hipMemUnmap", uintptr(m.address), uintptr(bytes)) })
	return r.call("hipMemSetAccess", uintptr(m.address), uintptr(bytes), uintptr(unsafe.Pointer(access)), 1)
}

// DevicePtr returns the memory's address.
func (m *Mapping) DevicePtr() DevicePtr { return m.address }

// Free releases the memory and its addresses. It does not wait for work that uses them (hipMemUnmap, hipMemAddressFree, hipMemRelease).
func (m *Mapping) Free() (first error) {
	for _, undo := range slices.Backward(m.undo) {
		first = cmp.Or(first, undo())
	}
	m.undo = nil
	return first
}
