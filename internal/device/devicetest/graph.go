package devicetest

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/testenv"
)

func testGraphVias(r rig) {
	ways := r.ways()
	for _, via := range slices.Concat(Vias, []device.Via{device.ViaExt}) {
		m, sum := r.module(via), r.ints(0)
		for n, w := range ways {
			launch := m.prepare("mixed", via, sum, int8(-1), int16(10), int32(n), triple{C: 2, S: 20, I: 200}, 1000.0, int8(3))
			w.run(device.Operation{Launch: m.prepare("nothing", via)}, device.Operation{Launch: launch})
			r.expect(fmt.Sprint(via, " by ", w.name), sum, int32(1234+n))
			if w.graph == nil {
				continue
			}
			clear(launch.Args) // the graph has its own
			r.write(sum, 0)
			testenv.Must(r, w.graph.Launch(r.queue))
			r.expect(fmt.Sprint(via, " by ", w.name, ", launched again"), sum, int32(1234+n))
		}
	}
}

func testDiamond(r rig) {
	m := r.module(device.ViaParams)
	for _, w := range r.ways() {
		a := r.ints(0, 0, 0, 0)
		b, c, d := a+4, a+8, a+12
		w.runNodes(
			device.Node{Operation: setInts(a, 1, 7)},
			device.Node{Operation: m.sum(b, a, a), After: []int{0}},
			device.Node{Operation: copyOf(device.Place{Start: c}, device.Place{Start: a}, row(4)), After: []int{0}},
			device.Node{Operation: m.sum(d, b, c), After: []int{1, 2, 1}},
		)
		r.expect(w.name, a, 7, 14, 7, 21)
	}
}

// testRing captures three queues that wait for each other in turn, twice round.
func testRing(r rig) {
	m, w, data := r.module(device.ViaParams), r.ways()[2], r.ints(1)
	testenv.Must(r, w.graph.Capture(w.queues[0], func() error {
		err := w.queues[0].Record(w.events[0])
		for n := range 6 {
			queue := w.queues[1+n%3]
			err = cmp.Or(err, queue.After(w.events[n]), queue.Enqueue(new(m.sum(data, data, data))), queue.Record(w.events[n+1]))
		}
		return err
	}))
	testenv.Must(r, cmp.Or(w.graph.Launch(w.queues[0]), w.queues[0].Wait()))
	r.expect("after six doublings", data, 64)
}

// testUpdates changes every kind of node in each pass, through the same values in place, and never waits between passes.
func testUpdates(r rig) {
	const passes = 70
	m := r.module(device.ViaParams)
	for _, w := range r.ways() {
		want := make([]int32, passes)
		scratch, sums, copies := r.ints(0, 0), r.ints(want...), r.ints(want...)
		var total atomic.Int32
		add := m.sum(0, 0, 0)
		testenv.Must(r, r.queue.Wait())
		for pass := range int32(passes) {
			at := device.Pointer(4 * pass)
			copy(add.Launch.Args, m.sum(sums+at, scratch, scratch).Launch.Args)
			nodes := []device.Node{
				{Operation: setInts(scratch, int64(1+pass/40), uint32(pass))},
				{Operation: add, After: []int{0}},
				{Operation: copyOf(device.Place{Start: copies + at}, device.Place{Start: sums + at}, row(4)), After: []int{1}},
				{Operation: device.Operation{Callback: func() { total.Add(pass) }}, After: []int{2}},
			}
			if pass%30 == 29 { // which no update can do
				nodes = append(nodes, device.Node{Operation: setInts(scratch, 2, 0), After: []int{3}})
			}
			testenv.Must(r, w.start(nodes...))
			want[pass] = 2 * pass
		}
		testenv.Must(r, r.queue.Wait())
		r.expect(w.name, copies, want...)
		if got := total.Load(); got != passes*(passes-1)/2 {
			r.Errorf("%s: the callbacks added up to %d", w.name, got)
		}
	}
}

// testMovedEdge changes a graph in a way that leaves each node its kind, and its number of edges.
func testMovedEdge(r rig) {
	m := r.module(device.ViaParams)
	for _, w := range r.ways() {
		for source := range 2 {
			data := r.ints(1, 2, 0)
			from := data + device.Pointer(4*source)
			w.runNodes(device.Node{Operation: m.sum(data, data, data)}, device.Node{Operation: m.sum(data+4, data+4, data+4)},
				device.Node{Operation: m.sum(data+8, from, from), After: []int{source}})
			r.expect(w.name, data, 2, 4, int32(4+4*source))
		}
	}
}

func testEmptyGraph(r rig) {
	data := r.ints(0)
	for _, w := range r.ways()[1:] {
		testenv.Must(r, w.graph.Launch(w.queues[0]))
		w.run(setInts(data, 1, 1))
		r.write(data, 2)
		w.run()
		r.expect(w.name, data, 2)
	}
}

func testFailedCapture(r rig) {
	w, data, mine := r.ways()[2], r.ints(1), errors.New("mine")
	origin, side := w.queues[0], w.queues[1]
	err := w.graph.Capture(origin, func() error {
		done := make(chan error)
		go func() { // a capture belongs to no thread
			runtime.LockOSThread()
			done <- cmp.Or(origin.Record(w.events[0]), side.After(w.events[0]), side.Enqueue(new(setInts(data, 1, 2))))
		}()
		return cmp.Or(<-done, mine)
	})
	if !errors.Is(err, mine) {
		r.Errorf("got %v, want the error of the function that was captured", err)
	}
	testenv.Must(r, r.queue.Wait())
	r.expect("after work that was only captured", data, 1)
	r.checkUsable(w, data)
}

// checkUsable checks that a way's queues are in no capture, and can be in another.
func (r rig) checkUsable(w way, data device.Pointer) {
	for n, queue := range w.queues[:2] {
		testenv.Must(r, cmp.Or(queue.Enqueue(new(setInts(data, 1, uint32(10+n)))), queue.Wait()))
		r.expect("after a failed capture", data, int32(10+n))
	}
	w.run(setInts(data, 1, 20))
	r.expect("after the next capture", data, 20)
}

// testLauncher gives a queue to a library's function.
func testLauncher(r rig) {
	library := closing(r.device.OpenLibrary(libraryImage(r, r.device.Info())))(r)
	w, data := r.ways()[2], r.ints(0, 0)
	origin := w.queues[0]
	stream := func() device.Scalar { return device.Scalar{Kind: dtype.Ptr, Bits: origin.Handle()} }
	enqueue := func() error {
		err := origin.Enqueue(new(setInts(data, 2, 3)))
		_, startErr := library.Start("twice_on", []device.Scalar{stream(), {Kind: dtype.Ptr, Bits: uint64(data)}, {Kind: dtype.I32, Bits: 1}})
		return cmp.Or(err, startErr)
	}
	testenv.Must(r, cmp.Or(enqueue(), origin.Wait()))
	r.expect("on the queue", data, 6, 3)

	r.write(data, 0, 0)
	testenv.Must(r, cmp.Or(w.graph.Capture(origin, enqueue), r.queue.Wait()))
	r.expect("captured", data, 0, 0)
	testenv.Must(r, cmp.Or(w.graph.Launch(origin), origin.Wait()))
	r.expect("captured and launched", data, 6, 3)

	err := w.graph.Capture(origin, func() error {
		testenv.Must(r, cmp.Or(origin.Record(w.events[0]), w.queues[1].After(w.events[0])))
		_, err := library.Start("wait_for", []device.Scalar{stream()})
		return err
	})
	if err == nil {
		r.Error("a function waited for a stream in a capture")
	}
	r.checkUsable(w, data)
}
