package cpu

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// request is what a library asks for through host.h. The comments give its handle, its argument and its answer.
type request uint64

const (
	createStream  request = iota // none, whether it is non-blocking, the stream
	waitForStream                // the stream
	createEvent                  // none, none, the event
	recordEvent                  // the stream, the event
	waitEvent                    // the stream, the event
	waitForEvent                 // the event
	elapsed                      // the first event, the second, nanoseconds
	waitForDevice
	destroy      // a stream, an event or a graph
	submit       // the stream, the work
	forget       // the start and the end of new memory
	startCapture // the stream
	endCapture   // the stream, none, the graph
	isCapturing  // the stream, none, 1 or 0
	createGraph  // none, none, the graph
	addNode      // the graph, the work, the node
	addEdge      // the graph, the earlier node; the answer brings the later one
	setNode      // an instantiated graph or none, the node; the answer brings one that has the new work
	countNodes   // the graph, none, their number
	copyGraph    // the graph, none, the copy
	updateGraph  // the copy, the graph
	launchGraph  // the stream, the copy
)

// status is one of HIP's errors.
type status int32

const (
	success           status = 0
	invalidValue      status = 1
	invalidHandle     status = 400
	launchFailure     status = 719
	notPermitted      status = 800
	whileCapturing    status = 900
	unjoinedCapture   status = 904
	graphUpdateFailed status = 910
)

func (s status) Error() string {
	return fmt.Sprintf("a library's operation in the graph failed with error %d", int32(s))
}

// handles has what a library can name. No two share a number.
type handles struct {
	last    uint64
	streams map[uint64]*stream
	events  map[uint64]*event
	graphs  map[uint64]*graph
	nodes   map[uint64]*node
}

const perThreadStream = 2

func newHandles() handles {
	null := &stream{name: "the default stream"}
	return handles{
		last: 1 << 12, streams: map[uint64]*stream{0: null, 1: null, perThreadStream: {name: "the thread's stream", blocking: true}},
		events: map[uint64]*event{}, graphs: map[uint64]*graph{}, nodes: map[uint64]*node{},
	}
}

func register[T any](all *handles, kind map[uint64]*T, object *T) uint64 {
	all.last++
	kind[all.last] = object
	return all.last
}

// locked runs a function that uses the timeline or the handles.
func (h *host) locked(use func()) {
	runtime.LockOSThread()
	h.order.mutex.Lock()
	h.order.owner.Store(int64(unix.Gettid()))
	defer func() {
		h.order.owner.Store(0)
		h.order.mutex.Unlock()
		runtime.UnlockOSThread()
	}()
	use()
}

func (h *host) answer(r request, handle, argument uint64, answer *uint64) (outcome status) {
	if h.order.owner.Load() == int64(unix.Gettid()) { // from a callback, which may not use the device
		return notPermitted
	}
	h.locked(func() {
		h.checkHost()
		if outcome = h.answerLocked(r, handle, argument, answer); h.fault != nil {
			outcome = launchFailure
		}
	})
	return outcome
}

func (h *host) answerLocked(r request, handle, argument uint64, answer *uint64) status {
	all, t := &h.handles, &h.order
	switch first, second := all.events[handle], all.events[argument]; {
	case r == createStream:
		made := &stream{name: "one of the library's streams", blocking: argument == 0}
		*answer = register(all, all.streams, made)
	case r == createEvent:
		*answer = register(all, all.events, &event{})
	case r == createGraph:
		*answer = register(all, all.graphs, &graph{host: h})
	case r == waitForDevice:
		t.waitForAll()
	case r == forget:
		t.forget(handle, argument)
	case r == waitForEvent && first != nil:
		t.waitFor(first.clock)
	case r == elapsed && first != nil && second != nil && !first.happened.IsZero() && !second.happened.IsZero():
		*answer = uint64(second.happened.Sub(first.happened))
	case r == destroy && handle > perThreadStream && (all.streams[handle] != nil || first != nil || all.graphs[handle] != nil):
		delete(all.streams, handle)
		delete(all.events, handle)
		delete(all.graphs, handle)
	case r >= addNode && r <= updateGraph:
		return h.answerForGraph(r, all.graphs[handle], argument, answer)
	case all.streams[handle] != nil:
		return h.answerForStream(r, all.streams[handle], argument, answer)
	default:
		return invalidHandle
	}
	return success
}

func (h *host) answerForStream(r request, s *stream, argument uint64, answer *uint64) status {
	all, t := &h.handles, &h.order
	switch e := all.events[argument]; {
	case r == submit:
		return statusOf(h.submit(s, foreign(uintptr(argument), s.name)))
	case r == recordEvent && e != nil:
		t.record(s, e)
	case r == waitEvent && e != nil:
		t.after(s, e)
	case r == isCapturing:
		if *answer = 0; s.capture != nil {
			*answer = 1
		}
	case r == endCapture && s.capture != nil && s.capture.streams[0] == s:
		captured := s.capture
		if !captured.end() {
			return unjoinedCapture
		}
		*answer = register(all, all.graphs, captured.graph)
	case s.capture != nil || r == startCapture && s == t.null:
		return whileCapturing
	case r == startCapture:
		beginCapture(s, h)
	case r == waitForStream:
		t.catchUp(s)
		t.waitFor(s.clock)
	case r == launchGraph && all.graphs[argument] != nil:
		return statusOf(all.graphs[argument].launch(s))
	default:
		return invalidHandle
	}
	return success
}

func (h *host) answerForGraph(r request, g *graph, argument uint64, answer *uint64) status {
	all := &h.handles
	switch named, brought := all.nodes[argument], all.nodes[*answer]; {
	case r == setNode && named != nil && brought != nil:
		if g != nil {
			n := slices.IndexFunc(g.nodes, func(n *node) bool { return n.origin == named })
			if n < 0 {
				return invalidValue
			}
			named = g.nodes[n]
		}
		named.work = brought.work
		delete(all.nodes, *answer)
	case g == nil:
		return invalidValue
	case r == addNode:
		*answer = register(all, all.nodes, g.add(foreign(uintptr(argument), "the library's graph"), nil))
	case r == addEdge && slices.Contains(g.nodes, named) && slices.Contains(g.nodes, brought):
		brought.after = append(brought.after, named)
	case r == countNodes:
		*answer = uint64(len(g.nodes))
	case r == copyGraph && g.sorted() != nil:
		*answer = register(all, all.graphs, g.sorted())
	case r == updateGraph && all.graphs[argument] != nil:
		updated := all.graphs[argument].sorted()
		if updated == nil || !slices.EqualFunc(g.nodes, updated.nodes, func(a, b *node) bool { return len(a.after) == len(b.after) }) {
			return graphUpdateFailed
		}
		for n, own := range g.nodes {
			own.work = updated.nodes[n].work
		}
	default:
		return invalidValue
	}
	return success
}

func statusOf(err error) status {
	if own, ok := errors.AsType[status](err); ok || err == nil {
		return own
	}
	return launchFailure
}

// foreign returns a library's work, which lies at an address until the request that brought it is answered.
func foreign(address uintptr, where string) work {
	fields := *(*foreignWork)(unsafe.Pointer(&dynlib.Bytes(address, 1)[0]))
	run := func(address uintptr) func() ([]touch, error) {
		return func() ([]touch, error) {
			if result, _, _ := purego.SyscallN(fields.run, address); status(result) != success {
				return nil, status(result)
			}
			return nil, nil
		}
	}
	name := dynlib.String(fields.name) + " on " + where
	return work{name: name, run: run(address), keep: func() work {
		copied, _, _ := purego.SyscallN(fields.copy, address) // it goes with the process, which plays no other job after a library
		return work{name: name, run: run(copied)}
	}}
}
