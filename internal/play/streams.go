package play

import (
	"io"

	"github.com/gpujob/gpujob/internal/device"
)

// Stream describes a queue.
type Stream struct {
	Device   int
	Priority device.Priority
}

// Streams is what a step needs to run operations side by side. It lasts as long as the job. An event can be recorded
// only on its own device.
type Streams struct {
	Origin device.Queue // on the step's device, as Fork and Graph are
	Fork   device.Event
	Queues []device.Queue
	Joins  []device.Event // one for each queue
	Ends   []device.Event // one for each operation
	Graph  device.Graph
}

// Streams makes them the first time that the step asks. operations has the device of each.
func (s *Step) Streams(streams []Stream, operations []int, graph bool) (*Streams, error) {
	if s.streams != nil {
		return s.streams, nil
	}
	m := &maker{run: s.run}
	queueOf := func(stream Stream) device.Queue {
		return makeHeld(m, func() (device.Queue, error) { return s.run.targets[stream.Device].device.NewQueue(stream.Priority) })
	}
	eventOn := func(number int) device.Event { return makeHeld(m, s.run.targets[number].device.NewEvent) }
	made := &Streams{}
	for _, stream := range streams {
		made.Queues, made.Joins = append(made.Queues, queueOf(stream)), append(made.Joins, eventOn(stream.Device))
	}
	for _, number := range operations {
		made.Ends = append(made.Ends, eventOn(number))
	}
	made.Origin, made.Fork = queueOf(Stream{Device: s.Device}), eventOn(s.Device)
	if graph {
		made.Graph = makeHeld(m, s.on.device.NewGraph)
	}
	if m.err == nil {
		s.streams = made
	}
	return s.streams, m.err
}

// maker makes nothing after its first error.
type maker struct {
	run *run
	err error
}

func makeHeld[T io.Closer](m *maker, makeOne func() (T, error)) (one T) {
	if m.err == nil {
		if one, m.err = makeOne(); m.err == nil {
			m.run.held = append(m.run.held, one)
		}
	}
	return one
}
