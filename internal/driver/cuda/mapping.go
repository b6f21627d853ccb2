package cuda

import (
	"cmp"
	"slices"
	"unsafe"
)

// memValue is a value of one of the virtual memory API's enums.
type memValue uint8

const (
	memAllocationTypePinned     memValue = 1
	memAllocationCompGeneric    memValue = 1
	memLocationTypeDevice       memValue = 1
	memAccessFlagsProtReadwrite memValue = 3
	memAllocGranularityMinimum  memValue = 0
)

// memLocation is CUmemLocation.
type memLocation struct {
	kind int32 `c:"type"`
	id   int32
}

// memAccessDesc is CUmemAccessDesc.
type memAccessDesc struct {
	location memLocation
	flags    int32
}

// memAllocationProp is CUmemAllocationProp.
type memAllocationProp struct {
	kind        int32 `c:"type"`
	_           int32
	location    memLocation
	_           uintptr
	compression memValue `c:"allocFlags.compressionType"`
}

// Mapping is device memory from the virtual memory API.
type Mapping struct {
	Address Pointer
	undo    []func() error // for each call that made it
}

// Map reserves addresses, and puts new memory of the context's device behind them. Compression needs GenericCompressionSupported.
func (c *Context) Map(on Device, bytes int64, compressible bool) (*Mapping, error) {
	properties := &memAllocationProp{kind: int32(memAllocationTypePinned), location: memLocation{int32(memLocationTypeDevice), on.handle}}
	if compressible {
		properties.compression = memAllocationCompGeneric
	}
	var granule int64
	err := c.call("cuMemGetAllocationGranularity", uintptr(unsafe.Pointer(&granule)), uintptr(unsafe.Pointer(properties)), uintptr(int32(memAllocGranularityMinimum)))
	if err != nil {
		return nil, err
	}
	m := &Mapping{}
	if err := m.establish(c, (bytes+granule-1)/granule*granule, properties); err != nil {
		return nil, cmp.Or(err, m.Free())
	}
	return m, nil
}

func (m *Mapping) establish(c *Context, bytes int64, properties *memAllocationProp) error {
	var memory uintptr
	if err := c.call("cuMemCreate", uintptr(unsafe.Pointer(&memory)), uintptr(bytes), uintptr(unsafe.Pointer(properties)), 0); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return c.call("cuMemRelease", memory) })
	if err := c.call("cuMemAddressReserve", uintptr(unsafe.Pointer(&m.Address)), uintptr(bytes), 0, 0, 0); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return c.call("cuMemAddressFree", uintptr(m.Address), uintptr(bytes)) })
	if err := c.call("cuMemMap", uintptr(m.Address), uintptr(bytes), 0, memory, 0); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return c.call("cuMemUnmap", uintptr(m.Address), uintptr(bytes)) })
	access := memAccessDesc{properties.location, int32(memAccessFlagsProtReadwrite)}
	return c.call("cuMemSetAccess", uintptr(m.Address), uintptr(bytes), uintptr(unsafe.Pointer(&access)), 1)
}

// Free releases the memory and its addresses. It does not wait for work that uses them.
func (m *Mapping) Free() (first error) {
	for _, undo := range slices.Backward(m.undo) {
		first = cmp.Or(first, undo())
	}
	m.undo = nil
	return first
}
