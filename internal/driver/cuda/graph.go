package cuda

import "unsafe"

// Graph is a description of work.
type Graph struct {
	context *Context
	handle  uintptr
}

// NewGraph makes an empty graph.
func (c *Context) NewGraph() (Graph, error) {
	g := Graph{context: c}
	err := c.call("cuGraphCreate", uintptr(unsafe.Pointer(&g.handle)), 0)
	return g, err
}

// Destroy releases the graph.
func (g Graph) Destroy() error { return g.context.call("cuGraphDestroy", g.handle) }

// Clone makes a copy with nodes of its own.
func (g Graph) Clone() (Graph, error) {
	clone := Graph{context: g.context}
	err := g.context.call("cuGraphClone", uintptr(unsafe.Pointer(&clone.handle)), g.handle)
	return clone, err
}

// CloneOf returns a clone's copy of a node of the graph that it was made from.
func (g Graph) CloneOf(original Node) (Node, error) {
	var node Node
	err := g.context.call("cuGraphNodeFindInClone", uintptr(unsafe.Pointer(&node)), uintptr(original), g.handle)
	return node, err
}

// captureModeRelaxed is CU_STREAM_CAPTURE_MODE_RELAXED. The other modes tie a capture to a thread.
const captureModeRelaxed = 2

// BeginCapture makes the stream record its work, and not do it.
func (s Stream) BeginCapture() error {
	return s.context.call("cuStreamBeginCapture_v2", s.handle, captureModeRelaxed)
}

// EndCapture returns what was recorded.
func (s Stream) EndCapture() (Graph, error) {
	g := Graph{context: s.context}
	err := s.context.call("cuStreamEndCapture", s.handle, uintptr(unsafe.Pointer(&g.handle)))
	return g, err
}

// GraphExec is a graph that is ready to launch.
type GraphExec struct {
	context *Context
	handle  uintptr
}

// Instantiate makes the graph ready to launch.
func (g Graph) Instantiate() (GraphExec, error) {
	e := GraphExec{context: g.context}
	err := g.context.call("cuGraphInstantiateWithFlags", uintptr(unsafe.Pointer(&e.handle)), g.handle, 0)
	return e, err
}

// Update takes the parameters of a graph of the same shape.
func (e GraphExec) Update(from Graph) error {
	var node Node
	var reason int32
	return e.context.call("cuGraphExecUpdate", e.handle, from.handle, uintptr(unsafe.Pointer(&node)), uintptr(unsafe.Pointer(&reason)))
}

// Launch queues the graph's work.
func (e GraphExec) Launch(stream Stream) error {
	return e.context.callFast("cuGraphLaunch", e.handle, stream.handle)
}

// Destroy releases it.
func (e GraphExec) Destroy() error { return e.context.call("cuGraphExecDestroy", e.handle) }
