package cpu

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
)

// work is something for a stream to do.
type work struct {
	name string
	run  func() ([]touch, error) // returns what it accessed, beside what the sanitizer sees for itself
	keep func() work             // returns a copy that outlasts the call that gave it; nil if it does already
}

func (w work) kept() work {
	if w.keep != nil {
		return w.keep()
	}
	return w
}

type node struct {
	work
	after  []*node
	stream stream
	origin *node // in an instantiated graph, the node that it is a copy of
}

// graph is a device.Graph, or one of a library's.
type graph struct {
	host  *host
	nodes []*node
}

func (h *host) NewGraph() (device.Graph, error) { return &graph{host: h}, nil }
func (g *graph) Close() error                   { return nil }

func (g *graph) add(w work, after []*node) *node {
	g.nodes = append(g.nodes, &node{work: w.kept(), after: slices.Clone(after)})
	return g.nodes[len(g.nodes)-1]
}

func (g *graph) Build(nodes []device.Node) error {
	g.nodes = nil
	for _, written := range nodes {
		var after []*node
		for _, n := range written.After {
			after = append(after, g.nodes[n])
		}
		g.add(g.host.workOf(&written.Operation), after)
	}
	return nil
}

// BuildClone is Build: here a graph is its own clone.
func (g *graph) BuildClone(nodes []device.Node) error { return g.Build(nodes) }

func (g *graph) Capture(origin device.Queue, enqueue func() error) error {
	c := beginCapture(origin.(queue).stream, g.host)
	err := enqueue()
	c.end() // a graph ends with all its nodes, so queues need not be joined to the origin again
	g.nodes = c.nodes
	return err
}

func (g *graph) Launch(on device.Queue) (err error) {
	g.host.beginWatching()
	g.host.locked(func() { err = g.launch(on.(queue).stream) })
	return err
}

// launch runs each node as a stream of its own, between a fork and a join.
func (g *graph) launch(s *stream) error {
	t := &g.host.order
	var ended clock
	t.catchUp(s)
	for _, n := range g.nodes {
		if t.watching {
			n.stream.clock.join(s.clock)
			for _, earlier := range n.after {
				n.stream.clock.join(earlier.stream.clock)
			}
		}
		if err := g.host.submit(&n.stream, n.work); err != nil {
			return err
		}
		ended.join(n.stream.clock)
	}
	s.clock.join(ended)
	return nil
}

// sorted returns a copy in which each node comes after those that it follows, or nil if they form a cycle.
func (g *graph) sorted() *graph {
	sorted, copies := &graph{host: g.host}, map[*node]*node{}
	var visit func(n *node) *node
	visit = func(n *node) *node {
		if copied, seen := copies[n]; seen {
			return copied
		}
		copies[n] = nil
		after := make([]*node, len(n.after))
		for k, earlier := range n.after {
			if after[k] = visit(earlier); after[k] == nil {
				return nil
			}
		}
		copies[n] = sorted.add(n.work, after)
		copies[n].origin = n
		return copies[n]
	}
	if slices.ContainsFunc(g.nodes, func(n *node) bool { return visit(n) == nil }) {
		return nil
	}
	return sorted
}

// capture gathers the work of some streams into a graph.
type capture struct {
	*graph
	streams []*stream // the first is where it began
	ended   bool
}

func beginCapture(origin *stream, h *host) *capture {
	c := &capture{graph: &graph{host: h}}
	c.join(origin, nil)
	return c
}

func (c *capture) join(s *stream, tails []*node) {
	if s.capture != c {
		s.capture, s.tails, c.streams = c, nil, append(c.streams, s)
	}
	s.tails = slices.Concat(s.tails, tails)
}

// end reports whether the first stream follows all of the work.
func (c *capture) end() bool {
	followed := map[*node]bool{}
	for _, n := range c.streams[0].tails {
		followed[n] = true
	}
	for _, n := range slices.Backward(c.nodes) {
		for _, earlier := range n.after {
			followed[earlier] = followed[earlier] || followed[n]
		}
	}
	for _, s := range c.streams {
		s.capture, s.tails = nil, nil
	}
	c.ended = true
	return !slices.ContainsFunc(c.nodes, func(n *node) bool { return !followed[n] })
}
