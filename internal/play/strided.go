package play

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// A buffer with strides crosses the bus whole, gaps and all, and the host picks its elements out. The runtime's strided copies
// take no part in that, since they may be what is under test.

// runs yields the offset and the length, in bytes, of each run of adjacent elements, in row-major order.
func (a *array) runs() iter.Seq2[int64, int64] {
	whole := bind.Region{Strides: a.Strides, Start: make([]int64, len(a.shape)), Extent: a.shape}
	return func(yield func(int64, int64) bool) {
		for box, places := range bind.Boxes([]bind.Region{whole}, []bind.Storage{{ElementSize: int64(a.Type.Size)}}) {
			for z, y := range box.Rows() {
				if !yield(int64(places[0].Row(z, y)), box.Width) {
					return
				}
			}
		}
	}
}

// untouched returns the buffer's memory as if it were all gap.
func (a *array) untouched() []byte {
	return bytes.Repeat(a.gaps, int(a.span())/len(a.gaps)+1)[:a.span()]
}

func (a *array) withGaps(start device.Pointer) ([]byte, error) {
	memory, err := contents.Allocate(a.span())
	if err != nil {
		return nil, err
	}
	return memory, a.on.queue.CopyOut(memory, start)
}

func (a *array) gather() (*contents.Array, error) {
	memory, err := a.withGaps(a.start)
	if err != nil {
		return nil, err
	}
	elements := make([]byte, 0, a.bytes())
	for offset, length := range a.runs() {
		elements = append(elements, memory[offset:][:length]...)
	}
	return contents.Held(a.Type, a.shape, elements), nil
}

// scatter leaves the gaps as they are, so that any damage there is still found.
func (a *array) scatter(start device.Pointer, from *contents.Array) error {
	elements, err := from.Whole()
	if err != nil {
		return err
	}
	memory, err := a.withGaps(start)
	if err != nil {
		return err
	}
	for offset, length := range a.runs() {
		elements = elements[copy(memory[offset:][:length], elements):]
	}
	return a.on.queue.CopyIn(start, memory)
}

// checkGaps is checkGuards for the gaps of one buffer.
func (a *array) checkGaps() (diag.List, error) {
	found, err := a.withGaps(a.start)
	if err != nil {
		return nil, err
	}
	sound := a.untouched()
	for offset, length := range a.runs() {
		copy(sound[offset:], found[offset:][:length])
	}
	if bytes.Equal(found, sound) {
		return nil, nil
	}
	first := 0
	for found[first] == sound[first] {
		first++
	}
	var before, nearest, index int64 // the element that the damage follows
	for offset, length := range a.runs() {
		if index += length / int64(a.Type.Size); offset <= int64(first) && offset >= nearest {
			before, nearest = index-1, offset
		}
	}
	place := ""
	for axis := len(a.shape) - 1; axis >= 0; axis-- {
		place, before = fmt.Sprintf("[%d]%s", before%a.shape[axis], place), before/a.shape[axis]
	}
	damage := &diag.Error{Class: diag.UnderTest, Code: result.CodeOutOfBounds,
		Message: fmt.Sprintf("out-of-bounds write in a gap of %s: its guard band changed after %[1]s%s, %d elements from its start", a.Name, place, first/a.Type.Size),
		Hint:    fmt.Sprintf("does the kernel keep inside each row, and step by the strides %v?", a.Strides)}
	return diag.List{damage}, a.on.queue.CopyIn(a.start, sound)
}
