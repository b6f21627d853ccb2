package play

import (
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
)

// stagingBytes is enough for a copy to run at the bus's speed, and little enough to stay in a core's cache.
const stagingBytes = 1 << 20

// transfer streams arrays to and from a device, on all cores, through a few pinned buffers that jobs share.
type transfer struct {
	device device.Device
	mutex  sync.Mutex
	free   [][]byte
}

// staging is a buffer for part of an array.
type staging struct {
	bytes  []byte
	pinned bool
}

// take returns room for at least one block of a span. Pinning costs more than it saves on a small array.
func (t *transfer) take(array *contents.Array, span contents.Span) (staging, error) {
	size := int64(array.Type.Size)
	if array.Bytes() <= smallArray {
		return staging{bytes: make([]byte, (span.End-span.First)*size)}, nil
	}
	if contents.Block*size > stagingBytes {
		bytes, err := contents.Allocate(min(contents.Block, span.End-span.First) * size)
		return staging{bytes: bytes}, err
	}
	t.mutex.Lock()
	if last := len(t.free) - 1; last >= 0 {
		bytes := t.free[last]
		t.free = t.free[:last]
		t.mutex.Unlock()
		return staging{bytes, true}, nil
	}
	t.mutex.Unlock()
	bytes, err := t.device.AllocateHost(stagingBytes)
	return staging{bytes, err == nil}, err
}

func (t *transfer) giveBack(s staging) {
	if s.pinned {
		t.mutex.Lock()
		t.free = append(t.free, s.bytes)
		t.mutex.Unlock()
	}
}

// part returns as much of a span, from first on, as the buffer holds.
func (s staging) part(first, end, size int64) (contents.Span, []byte) {
	room := int64(len(s.bytes)) / size
	if end-first > room {
		end = first + max(room/contents.Block*contents.Block, min(room, contents.Block))
	}
	return contents.Span{First: first, End: end}, s.bytes[:(end-first)*size]
}

func (t *transfer) upload(to device.Pointer, from *contents.Array) error {
	queue, size := t.device.Queue(), int64(from.Type.Size)
	if from.Bytes() <= smallArray {
		bytes, err := from.Whole()
		if err != nil || len(bytes) == 0 {
			return err
		}
		return queue.CopyIn(to, bytes)
	}
	return contents.Parallel(from.Shape.Count(), func(span contents.Span) error {
		buffer, err := t.take(from, span)
		defer t.giveBack(buffer)
		for first := span.First; first < span.End && err == nil; {
			part, bytes := buffer.part(first, span.End, size)
			err = contents.Copy(bytes, from.Source, part)
			if err == nil {
				err = queue.CopyIn(to+device.Pointer(first*size), bytes)
			}
			first = part.End
		}
		return err
	})
}

// stream returns an array that is copied from the device as it is read.
func (t *transfer) stream(start device.Pointer, of *dtype.Type, shape dtype.Shape) *contents.Array {
	array := &contents.Array{Type: of, Shape: shape}
	array.Source = deviceSource{t, start, array}
	return array
}

type deviceSource struct {
	*transfer
	start device.Pointer
	array *contents.Array
}

func (s deviceSource) Open(span contents.Span) contents.Reader {
	return &deviceReader{deviceSource: s, span: span}
}

type deviceReader struct {
	deviceSource
	span    contents.Span
	buffer  staging
	fetched contents.Span
}

func (r *deviceReader) Read(first int64, n int) (bytes []byte, err error) {
	size, end := int64(r.array.Type.Size), first+int64(n)
	if first < r.fetched.First || end > r.fetched.End {
		if r.buffer.bytes == nil {
			if r.buffer, err = r.take(r.array, r.span); err != nil {
				return nil, err
			}
		}
		r.fetched, bytes = r.buffer.part(first, r.span.End, size)
		if err := r.device.Queue().CopyOut(bytes, r.start+device.Pointer(first*size)); err != nil {
			r.fetched = contents.Span{}
			return nil, err
		}
	}
	return r.buffer.bytes[(first-r.fetched.First)*size : (end-r.fetched.First)*size], nil
}

func (r *deviceReader) Close() {
	r.giveBack(r.buffer)
	r.buffer, r.fetched = staging{}, contents.Span{}
}
