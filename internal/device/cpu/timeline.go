package cpu

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The device does work as it is queued, so every order that streams and events ask for holds already. The timeline keeps which
// orders they do ask for, in vector clocks. Two operations that it leaves unordered could have run either way on a GPU.

// clock has, for each stream, how many of its operations are sure to have ended.
type clock map[*stream]int

func (c *clock) join(other clock) {
	for s, count := range other {
		if *c == nil {
			*c = clock{}
		}
		(*c)[s] = max((*c)[s], count)
	}
}

// stream is a queue, one of a library's streams, or a node of a graph.
type stream struct {
	name     string
	blocking bool // it and the null stream wait for each other
	clock    clock
	count    int          // of its operations
	pending  []*operation // its last, for which the host has not waited

	capture *capture // while it is in one
	tails   []*node  // what its next operation in the capture follows
}

type event struct {
	happened time.Time
	clock    clock
	capture  *capture
	tails    []*node
}

// timeline is the order of the work for which the host has not waited. It is kept only while the sanitizer watches.
type timeline struct {
	mutex sync.Mutex   // a library may have threads
	owner atomic.Int64 // the system's thread that holds it

	watching bool
	null     *stream
	host     clock
	active   []*stream // those whose clock is set
}

// catchUp gives a stream's clock all that its next operation follows.
func (t *timeline) catchUp(s *stream) {
	if !t.watching {
		return
	}
	if !slices.Contains(t.active, s) {
		t.active = append(t.active, s)
	}
	s.clock.join(t.host)
	for _, other := range t.active {
		if s == t.null && other.blocking || s.blocking && other == t.null {
			s.clock.join(other.clock)
		}
	}
}

// unordered returns the operations that need not have ended by a clock.
func (t *timeline) unordered(now clock) (all []*operation) {
	for _, s := range t.active {
		all = append(all, s.pending[max(len(s.pending)-(s.count-now[s]), 0):]...)
	}
	return all
}

// add makes an operation the last of a stream that has caught up.
func (t *timeline) add(s *stream, o *operation) {
	s.count++
	s.pending = append(s.pending, o)
	s.clock.join(clock{s: s.count})
}

func (t *timeline) record(s *stream, e *event) {
	t.catchUp(s)
	*e = event{happened: time.Now(), clock: maps.Clone(s.clock), capture: s.capture, tails: s.tails}
}

func (t *timeline) after(s *stream, e *event) {
	if e.capture != nil && !e.capture.ended {
		e.capture.join(s, e.tails)
		return
	}
	t.catchUp(s)
	if t.watching {
		s.clock.join(e.clock)
	}
}

// waitFor notes that the host has waited, and lets go of what can race no longer.
func (t *timeline) waitFor(ended clock) {
	t.host.join(ended)
	for _, s := range t.active {
		s.pending = s.pending[max(len(s.pending)-(s.count-t.host[s]), 0):]
	}
}

func (t *timeline) waitForAll() {
	for _, s := range t.active {
		s.clock, s.pending = nil, nil
	}
	t.host, t.active = nil, nil
}

// forget is for addresses that are allocated anew.
func (t *timeline) forget(start, end uint64) {
	for _, o := range t.unordered(nil) {
		for act, touches := range o.footprint {
			o.footprint[act] = slices.DeleteFunc(touches, func(t touch) bool { return t.start < end && start < t.end })
		}
	}
}
