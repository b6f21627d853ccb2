package gpu

import (
	"cmp"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/hostfunc"
)

// capture follows what the runtime is recording. Its methods take nil for no capture.
type capture struct {
	queues   []*queue      // the origin, and then those that events have joined to it
	recorded map[event]int // the step at which each was last recorded
	outline  []step
	keys     []hostfunc.Key
}

// step is a call in a capture, without what an update may change. AMD's update does not notice that an edge has moved, so
// it is tried only for the same steps.
type step struct {
	queue    int
	records  bool
	waitsFor int // the steps up to and including the event's record
	work     shape
	function string // a library's
}

func (c *capture) has(q *queue) bool { return c != nil && slices.Contains(c.queues, q) }

func (c *capture) noteWork(q *queue, work Work) {
	c.outline = append(c.outline, step{queue: slices.Index(c.queues, q), work: shapeOf(work)})
}

func (c *capture) noteCall(function string) {
	if c != nil {
		c.outline = append(c.outline, step{function: function})
	}
}

func (c *capture) noteRecord(q *queue, e event) {
	if c.has(q) {
		c.outline = append(c.outline, step{queue: slices.Index(c.queues, q), records: true})
		c.recorded[e] = len(c.outline)
	} else if c != nil {
		delete(c.recorded, e)
	}
}

func (c *capture) noteWait(q *queue, e event) {
	if c == nil || c.recorded[e] == 0 {
		return
	}
	if !c.has(q) {
		c.queues = append(c.queues, q)
	}
	c.outline = append(c.outline, step{queue: slices.Index(c.queues, q), waitsFor: c.recorded[e]})
}

func (r *graph) Capture(origin device.Queue, enqueue func() error) error {
	return r.change(func() error {
		c := &capture{queues: []*queue{origin.(*queue)}, recorded: map[event]int{}}
		captured, err := r.gpu.record(c, enqueue)
		r.keys = c.keys
		if err != nil {
			return err
		}
		if r.outline != nil && slices.Equal(r.outline, c.outline) && r.executable.Update(captured) == nil {
			return r.gpu.explain(captured.Destroy(), "release a graph")
		}
		r.retireExecutable()
		r.source, r.outline = captured, c.outline
		return r.instantiate()
	})
}

// record returns the graph of what enqueue queues. Whatever fails, it leaves no queue in a capture.
func (g *gpu) record(c *capture, enqueue func() error) (_ Graph, err error) {
	joint, err := g.driver.NewEvent()
	if err != nil {
		return nil, g.explain(err, "make an event")
	}
	origin := c.queues[0].stream
	if err := origin.BeginCapture(); err != nil {
		return nil, g.explain(cmp.Or(err, joint.Destroy()), "begin a capture")
	}
	g.capture = c
	enqueueErr := enqueue()
	g.capture = nil
	for _, q := range c.queues[1:] { // a capture ends only when all its work leads back to the origin
		err = cmp.Or(err, q.stream.Record(joint, true), origin.After(joint, true))
	}
	captured, endErr := origin.EndCapture()
	if endErr != nil {
		g.renew(c.queues)
	}
	if err = cmp.Or(enqueueErr, g.explain(cmp.Or(err, endErr, joint.Destroy()), "capture the work")); err == nil {
		return captured, nil
	}
	if endErr == nil {
		_ = captured.Destroy() // the first error is the one to report
	}
	return nil, err
}

// renew gives queues new streams, since AMD's runtime leaves those of a spoilt capture in it for good. An error here would
// only follow from the capture's, and shows again when the queue is used.
func (g *gpu) renew(queues []*queue) {
	for _, q := range slices.Backward(queues) {
		if fresh, err := g.driver.NewStream(device.NormalPriority); err == nil {
			_ = q.stream.Destroy()
			q.stream = fresh
		}
	}
	_ = g.driver.Synchronize() // what the old streams had before the capture comes before the new ones' work
}
