// Package launchargs lays out a kernel's arguments in the two forms that both vendors' launch calls take.
package launchargs

import (
	"sync"
	"unsafe"
)

// The keys of an `extra` list. The vendors differ only in the one that ends it.
const (
	BufferPointer = 1
	BufferSize    = 2
)

// Frame holds a copy of the arguments on the heap, where their addresses stay good during a call.
type Frame struct {
	data     []byte
	size     uintptr
	pointers []uintptr
	extra    [5]uintptr
}

var frames = sync.Pool{New: func() any { return new(Frame) }}

// New returns a frame that holds data until Release. Frames are reused, so that a launch allocates nothing.
func New(data []byte) *Frame {
	f := frames.Get().(*Frame)
	f.data = append(append(f.data[:0], data...), 0) // the extra byte gives an empty last argument an address
	f.size = uintptr(len(data))
	return f
}

// Release ends the use of the frame and of the addresses that it gave.
func (f *Frame) Release() { frames.Put(f) }

// At returns the address of the byte at offset.
func (f *Frame) At(offset int) uintptr { return uintptr(unsafe.Pointer(&f.data[offset])) }

// Params returns the address of an array of pointers to the arguments at these offsets, or 0 if there are none.
func (f *Frame) Params(offsets []int) uintptr {
	if len(offsets) == 0 {
		return 0
	}
	f.pointers = f.pointers[:0]
	for _, offset := range offsets {
		f.pointers = append(f.pointers, f.At(offset))
	}
	return uintptr(unsafe.Pointer(&f.pointers[0]))
}

// Extra returns the address of a list that names the arguments as one buffer, or 0 if there are none.
func (f *Frame) Extra(end uintptr) uintptr {
	if f.size == 0 {
		return 0
	}
	f.extra = [...]uintptr{BufferPointer, f.At(0), BufferSize, uintptr(unsafe.Pointer(&f.size)), end}
	return uintptr(unsafe.Pointer(&f.extra))
}
