package devicetest

import (
	"encoding/binary"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/testenv"
)

// increment adds 1 to an int of the host's.
func increment(at device.Pointer) device.Operation {
	return device.Operation{Callback: func() {
		word := dynlib.Bytes(uintptr(at), 4)
		binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)+1)
	}}
}

func testCallbacks(r rig) {
	m, data := r.module(device.ViaParams), r.memory(4, device.PinnedMemory)
	ways := r.ways()
	for _, w := range ways {
		r.write(data, 5)
		w.run(m.sum(data, data, data), increment(data), m.sum(data, data, data), increment(data))
		r.expect(w.name, data, 23)
	}
	r.named(increment(data))

	var got, want []int
	for n := range 50 {
		want = append(want, n)
		testenv.Must(r, ways[0].queues[0].Enqueue(&device.Operation{Callback: func() { got = append(got, n) }}))
	}
	testenv.Must(r, r.queue.Wait())
	if !slices.Equal(got, want) {
		r.Errorf("one queue's callbacks ran in the order %v", got)
	}
}

// testStaging copies from pageable memory that earlier work writes, and that a runtime would read as the copy is queued.
func testStaging(r rig) {
	data, out := r.ints(0), r.ints(0)
	host := device.Place{Memory: device.HostMemory, Start: r.memory(4, device.HostMemory)}
	for n, w := range r.ways() {
		r.write(host.Start, 0)
		w.run(setInts(data, 1, uint32(10*n+10)), copyOf(host, device.Place{Start: data}, row(4)), increment(host.Start),
			copyOf(device.Place{Start: out}, host, row(4)))
		r.expect(w.name, out, int32(10*n+11))
	}
}
