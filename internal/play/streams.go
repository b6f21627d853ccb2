package play

import (
	"io"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
)

// Streams is what a step needs to run operations side by side. It lasts as long as the job.
type Streams struct {
	Queues []device.Queue
	Events []device.Event
	Graph  device.Graph
}

// Streams makes them the first time that the step asks: a queue for each priority, and a last one from which to fork them.
func (s *Step) Streams(priorities []device.Priority, events int, graph bool) (_ *Streams, err error) {
	if s.streams != nil {
		return s.streams, nil
	}
	var made Streams
	for _, priority := range append(slices.Clip(priorities), device.NormalPriority) {
		queue, err := s.on.device.NewQueue(priority)
		if err != nil {
			return nil, err
		}
		made.Queues, s.run.held = append(made.Queues, queue), append(s.run.held, queue)
	}
	if made.Events, err = makeAll(s.run, events, s.on.device.NewEvent); err != nil {
		return nil, err
	}
	if graph {
		graphs, err := makeAll(s.run, 1, s.on.device.NewGraph)
		if err != nil {
			return nil, err
		}
		made.Graph = graphs[0]
	}
	s.streams = &made
	return s.streams, nil
}

func makeAll[T io.Closer](r *run, count int, makeOne func() (T, error)) (all []T, _ error) {
	for range count {
		one, err := makeOne()
		if err != nil {
			return nil, err
		}
		all, r.held = append(all, one), append(r.held, one)
	}
	return all, nil
}
