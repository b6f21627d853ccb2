package hip

import (
	"slices"
	"unsafe"
)

// Graph describes work, and the order among its parts. It is built node by node, or captured from streams.
type Graph struct {
	runtime *Runtime
	handle  uintptr
}

// NewGraph makes an empty graph (hipGraphCreate).
func (r *Runtime) NewGraph() (Graph, error) {
	g := Graph{runtime: r}
	err := r.call("hipGraphCreate", uintptr(unsafe.Pointer(&g.handle)), 0)
	return g, err
}

// Destroy releases the graph and its nodes (hipGraphDestroy).
func (g Graph) Destroy() error { return g.runtime.call("hipGraphDestroy", g.handle) }

// Clone makes a copy with nodes of its own (hipGraphClone).
func (g Graph) Clone() (Graph, error) {
	clone := Graph{runtime: g.runtime}
	err := g.runtime.call("hipGraphClone", uintptr(unsafe.Pointer(&clone.handle)), g.handle)
	return clone, err
}

// CloneOf returns a clone's copy of a node of the graph that it was made from (hipGraphNodeFindInClone).
func (g Graph) CloneOf(original GraphNode) (GraphNode, error) {
	var node GraphNode
	err := g.runtime.call("hipGraphNodeFindInClone", uintptr(unsafe.Pointer(&node)), original.handle, g.handle)
	return node, err
}

// CaptureMode says which threads are kept from calls that a capture cannot record, such as [Runtime.Malloc].
type CaptureMode int32

// The modes.
const (
	CaptureGlobal      CaptureMode = 0 // every thread
	CaptureThreadLocal CaptureMode = 1 // the one that began the capture
	CaptureRelaxed     CaptureMode = 2 // none; only this capture may be ended by another thread
)

// BeginCapture makes a stream, not the default one, record its work and not do it. A stream that waits for an event
// recorded in the capture becomes part of it (hipStreamBeginCapture).
func (s Stream) BeginCapture(mode CaptureMode) error {
	return s.runtime.call("hipStreamBeginCapture", s.handle, uintptr(mode))
}

// CaptureDependencies returns the nodes that the stream's next work would wait for, in its capture (hipStreamGetCaptureInfo_v2).
func (s Stream) CaptureDependencies() ([]GraphNode, error) {
	var status int32
	var id uint64
	var graph, count uintptr
	var nodes *GraphNode
	err := s.runtime.call("hipStreamGetCaptureInfo_v2", s.handle, uintptr(unsafe.Pointer(&status)), uintptr(unsafe.Pointer(&id)),
		uintptr(unsafe.Pointer(&graph)), uintptr(unsafe.Pointer(&nodes)), uintptr(unsafe.Pointer(&count)))
	if err != nil || count == 0 {
		return nil, err
	}
	return slices.Clone(unsafe.Slice(nodes, count)), nil
}

// AddCaptureDependencies makes the stream's next work wait for these nodes of its capture too (hipStreamUpdateCaptureDependencies).
// Use it between streams that are already in one: on ROCm 7.2, events that lead from one to another and back can crash EndCapture.
func (s Stream) AddCaptureDependencies(nodes []GraphNode) error {
	if len(nodes) == 0 {
		return nil
	}
	return s.runtime.call("hipStreamUpdateCaptureDependencies", s.handle, uintptr(unsafe.Pointer(&nodes[0])), uintptr(len(nodes)), addCaptureDependencies)
}

// addCaptureDependencies is hipStreamAddCaptureDependencies.
const addCaptureDependencies = 0

// EndCapture returns what was recorded. The stream must first wait for the others in the capture (hipStreamEndCapture).
// After an error, ROCm 6.3 leaves those streams fit only to be destroyed.
func (s Stream) EndCapture() (Graph, error) {
	g := Graph{runtime: s.runtime}
	err := s.runtime.call("hipStreamEndCapture", s.handle, uintptr(unsafe.Pointer(&g.handle)))
	return g, err
}

// GraphExec is a graph that is ready to launch. Its Set methods take the nodes of the [Graph] that it was made of, which
// must not have been destroyed. A change holds for later launches.
type GraphExec struct {
	runtime *Runtime
	handle  uintptr
}

// Instantiate makes the graph ready to launch (hipGraphInstantiate).
func (g Graph) Instantiate() (GraphExec, error) {
	e := GraphExec{runtime: g.runtime}
	err := g.runtime.call("hipGraphInstantiate", uintptr(unsafe.Pointer(&e.handle)), g.handle, 0, 0, 0)
	return e, err
}

// Update takes the parameters of a graph of the same shape, or returns [ErrGraphExecUpdateFailure] (hipGraphExecUpdate).
// ROCm 6.3 compares only how many edges each node has, and not where they lead.
func (e GraphExec) Update(from Graph) error {
	var node GraphNode
	var reason int32
	return e.runtime.call("hipGraphExecUpdate", e.handle, from.handle, uintptr(unsafe.Pointer(&node)), uintptr(unsafe.Pointer(&reason)))
}

// Launch queues the graph's work (hipGraphLaunch).
func (e GraphExec) Launch(stream Stream) error {
	return e.runtime.callFast("hipGraphLaunch", e.handle, stream.handle)
}

// Destroy releases it. Its launches must have finished (hipGraphExecDestroy).
func (e GraphExec) Destroy() error { return e.runtime.call("hipGraphExecDestroy", e.handle) }
