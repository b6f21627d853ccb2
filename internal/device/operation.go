package device

// Operation is one piece of work for a queue or a graph. One of Launch, Copy, Fill and Callback is set.
type Operation struct {
	Name     string // the job's, for a device that can find a race between two operations
	Launch   *Launch
	Copy     *Copy
	Fill     *Fill
	Callback func() // runs on the host, on any thread, and must not use the device
}

// Box is the size of a copy or a fill. It is never empty, and the extents beyond its rank are 1.
type Box struct {
	Rank          int   // 1, 2 or 3, which chooses the runtime's function
	Width         int64 // in bytes
	Height, Depth int64
}

// Place is where a box lies: in linear memory, or else in an image array.
type Place struct {
	Memory Memory
	Start  Pointer // of the box
	Pitch  int64   // from rank 2, the bytes from one row to the next: at least the width
	Rows   int64   // at rank 3, the rows from one slice to the next: at least the height

	// Peer is the device that holds the memory, if that is not the queue's own. Then the other side of the copy is the
	// queue's own linear memory, and no graph or capture has it.
	Peer Device

	Image ImageArray // the box then has the image's rank, in which layers count as an axis
	At    Dim3       // in the image's elements, the fastest axis first; layers are on the last axis of its rank
}

// Copy copies a box between two places that do not overlap.
type Copy struct {
	To, From Place
	Box
}

// Fill repeats a pattern of 1, 2 or 4 bytes over a box of linear memory, whose start, width and pitch are multiples of that size.
type Fill struct {
	To Place
	Box
	Pattern uint32
	Size    int
}

// Node is an operation of a graph, and the earlier nodes that must end first.
type Node struct {
	Operation
	After []int
}

// Graph is operations that are launched as one. Build and Capture may be called again and again, even while an earlier launch is
// still running. Each time, the runtime's graph is updated where the runtime can do that, and otherwise it is made afresh.
type Graph interface {
	// Build makes the graph node by node.
	Build([]Node) error
	// BuildClone is Build, but what is launched and updated is the runtime's clone of that graph.
	BuildClone([]Node) error
	// Capture makes it of the work that enqueue gives to origin, which is not the default queue, and to the queues that events
	// join to origin. None of that work runs, and those queues need not lead back to origin.
	Capture(origin Queue, enqueue func() error) error
	Launch(Queue) error
	// Close is called when no launch is running.
	Close() error
}
