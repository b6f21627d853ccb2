package cuda

// Memset is rows of elements to set. It is laid out as CUDA_MEMSET_NODE_PARAMS.
type Memset struct {
	At          Pointer `c:"dst"`
	Pitch       int64   `c:"pitch"`
	Value       uint32  `c:"value"`
	ElementSize uint32  `c:"elementSize"` // 1, 2 or 4
	Width       int64   `c:"width"`       // in elements
	Height      int64   `c:"height"`
}

// Memset1D queues setting one row.
func (s Stream) Memset1D(m Memset) error {
	switch m.ElementSize {
	case 1:
		return s.context.call("cuMemsetD8Async", uintptr(m.At), uintptr(uint8(m.Value)), uintptr(m.Width), s.handle)
	case 2:
		return s.context.call("cuMemsetD16Async", uintptr(m.At), uintptr(uint16(m.Value)), uintptr(m.Width), s.handle)
	}
	return s.context.call("cuMemsetD32Async", uintptr(m.At), uintptr(m.Value), uintptr(m.Width), s.handle)
}

// Memset2D queues setting all the rows.
func (s Stream) Memset2D(m Memset) error {
	switch m.ElementSize {
	case 1:
		return s.context.call("cuMemsetD2D8Async", uintptr(m.At), uintptr(m.Pitch), uintptr(uint8(m.Value)), uintptr(m.Width), uintptr(m.Height), s.handle)
	case 2:
		return s.context.call("cuMemsetD2D16Async", uintptr(m.At), uintptr(m.Pitch), uintptr(uint16(m.Value)), uintptr(m.Width), uintptr(m.Height), s.handle)
	}
	return s.context.call("cuMemsetD2D32Async", uintptr(m.At), uintptr(m.Pitch), uintptr(m.Value), uintptr(m.Width), uintptr(m.Height), s.handle)
}
