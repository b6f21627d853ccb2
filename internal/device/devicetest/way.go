package devicetest

import (
	"cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/testenv"
)

// way is a way to run operations: on queues, as a graph that is built, or as one that is captured. It keeps its one graph.
type way struct {
	rig
	name   string
	queues []device.Queue // the origin, and then one for each node
	events []device.Event // likewise
	graph  device.Graph
}

const mostNodes = 6

func (r rig) ways() []way {
	var queues []device.Queue
	var events []device.Event
	for range 1 + mostNodes {
		queues, events = append(queues, closing(r.device.NewQueue(device.NormalPriority))(r)), append(events, closing(r.device.NewEvent())(r))
	}
	return []way{
		{r, "streams", queues, events, nil},
		{r, "graph", queues, events, closing(r.device.NewGraph())(r)},
		{r, "clone", queues, events, closing(r.device.NewGraph())(r)},
		{r, "capture", queues, events, closing(r.device.NewGraph())(r)},
	}
}

// start queues the nodes after those of earlier calls, and does not wait.
func (w way) start(nodes ...device.Node) error {
	var err error
	switch w.name {
	case "streams":
		return w.enqueue(nodes)
	case "graph":
		err = w.graph.Build(nodes)
	case "clone":
		err = w.graph.BuildClone(nodes)
	default:
		err = w.graph.Capture(w.queues[0], func() error { return w.enqueue(nodes) })
	}
	if err != nil {
		return err
	}
	return w.graph.Launch(w.queues[0])
}

// enqueue gives each node a queue of its own, between a fork from the origin and a join.
func (w way) enqueue(nodes []device.Node) error {
	err := w.queues[0].Record(w.events[0])
	for n, node := range nodes {
		queue := w.queues[1+n]
		err = cmp.Or(err, queue.After(w.events[0]))
		for _, earlier := range node.After {
			err = cmp.Or(err, queue.After(w.events[1+earlier]))
		}
		err = cmp.Or(err, queue.Enqueue(&node.Operation), queue.Record(w.events[1+n]))
	}
	for n := range nodes {
		err = cmp.Or(err, w.queues[0].After(w.events[1+n]))
	}
	return err
}

// run waits for the default queue's work, runs the operations in order, and waits for them.
func (w way) run(operations ...device.Operation) {
	w.Helper()
	nodes := make([]device.Node, len(operations))
	for n, operation := range operations {
		nodes[n].Operation = operation
		if n > 0 {
			nodes[n].After = []int{n - 1}
		}
	}
	w.runNodes(nodes...)
}

func (w way) runNodes(nodes ...device.Node) {
	w.Helper()
	testenv.Must(w, w.queue.Wait())
	if err := cmp.Or(w.start(nodes...), w.queue.Wait()); err != nil {
		w.Fatalf("%s: %v", w.name, err)
	}
}

func row(bytes int64) device.Box { return device.Box{Rank: 1, Width: bytes, Height: 1, Depth: 1} }

func copyOf(to, from device.Place, box device.Box) device.Operation {
	return device.Operation{Copy: &device.Copy{To: to, From: from, Box: box}}
}

// setInts sets some ints of device memory.
func setInts(at device.Pointer, count int64, value uint32) device.Operation {
	return device.Operation{Fill: &device.Fill{To: device.Place{Start: at}, Box: row(4 * count), Pattern: value, Size: 4}}
}

// sum adds two ints into a third.
func (m module) sum(to, a, b device.Pointer) device.Operation {
	return device.Operation{Launch: m.prepare("add", device.ViaParams, a, b, to, int32(1))}
}
