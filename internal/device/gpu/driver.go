// Package gpu is what the amd and nvidia devices have in common: it makes a device.Device of a vendor's Driver.
package gpu

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/hostfunc"
)

// Driver is one vendor's calls on one GPU. Its errors are the binding's own, or diag errors. Sizes are positive.
type Driver interface {
	// Start makes the context. Only Status and DefaultStream are called before it has succeeded.
	Start() error
	Stop() error
	// Status returns the vendor's number for an error, or 0 if it has none.
	Status(error) int32

	// MakeCurrent makes this GPU the calling thread's, for a library's own calls.
	MakeCurrent() error
	// CanReach and Reach ask for and allow this GPU's access to the memory of another. Both have started.
	CanReach(peer Driver) (bool, error)
	Reach(peer Driver) error

	FreeMemory() (int64, error)
	// Malloc returns memory of any kind but HostMemory and RegisteredMemory, for every stream, and the function that frees it.
	Malloc(bytes int64, kind device.Memory) (address device.Pointer, free func() error, err error)
	MallocHost(bytes int) (memory []byte, free func() error, err error)
	// Pin makes pageable memory pinned, even during a capture, and returns the function that undoes that.
	Pin(memory []byte) (unpin func() error, err error)
	// AddressOf returns where kernels reach memory that Pin has pinned.
	AddressOf(memory []byte) (device.Pointer, error)

	DefaultStream() Stream
	NewStream(device.Priority) (Stream, error)
	NewEvent() (Event, error)
	Synchronize() error // waits for every stream
	NewGraph() (Graph, error)

	// CopyFunction, FillFunction and HostFunction name what Stream.Enqueue calls. FillFunction is empty for a fill that the
	// runtime cannot do in one call, or in one node if inGraph is set. It can do any of rank 1.
	CopyFunction(*device.Copy) string
	FillFunction(fill *device.Fill, inGraph bool) string
	HostFunction() string

	NewArray(device.ImageLayout) (Array, error)
	NewView(*device.ViewOptions) (View, error)

	Load(*device.Image, []device.Via) (Module, error)
	// HasVariables reports whether the code's kernels may keep anything between launches.
	HasVariables(code []byte) bool
}

// Stream is a device.Queue as the vendor has it.
type Stream interface {
	CopyIn(to device.Pointer, from []byte) error
	CopyOut(to []byte, from device.Pointer) error
	Copy(to, from device.Pointer, bytes int64) error
	Clear(at device.Pointer, bytes int64) error
	// Enqueue is told whether the stream is in a capture.
	Enqueue(work Work, captured bool) error
	// Record is told that too, and After whether both the stream and the event already are.
	Record(event Event, captured bool) error
	After(event Event, captured bool) error
	// BeginCapture begins one that any thread may end.
	BeginCapture() error
	EndCapture() (Graph, error)
	Handle() uintptr
	Synchronize() error
	Destroy() error
}

// Work is one call to a stream, or one node of a graph. One field is set.
type Work struct {
	// Launch has the device's features. Unless it is Unchecked, it fits the kernel's Resources and the device's shared memory.
	Launch *device.Launch
	// Copy has the Pitch and Rows of linear memory at every rank. With layers it has rank 3, and they are on the z axis.
	Copy *device.Copy
	Fill *device.Fill // not of HostMemory; in a graph, of rank 1 or 2
	Host hostfunc.Key
}

// Graph is the runtime's description of work.
type Graph interface {
	// Add makes a node. Nodes are numbered from 0.
	Add(work Work, after []int) error
	// Clone returns a copy whose nodes have the same numbers.
	Clone() (Graph, error)
	Instantiate() (Executable, error)
	Destroy() error
}

// Executable is a Graph that is ready to launch. After an error from Set or Update, it is only destroyed.
type Executable interface {
	// Set changes a node to work of the same shape.
	Set(node int, work Work) error
	Update(Graph) error
	Launch(Stream) error
	Destroy() error
}

// Array is the runtime's image array.
type Array interface{ Destroy() error }

// View is the runtime's texture or surface.
type View interface {
	Handle() uint64
	Destroy() error
}

// Event marks a point in a stream's work.
type Event interface {
	// Since waits for the event, and returns the time from an earlier one.
	Since(Event) (time.Duration, error)
	Destroy() error
}

// Module is a loaded image.
type Module interface {
	Kernel(*device.Signature) (device.Kernel, error)
	Global(*device.Global) (address device.Pointer, bytes int64, err error)
	Unload() error
}

// Offsets lists where a kernel's arguments begin.
func Offsets(signature *device.Signature) []int {
	offsets := make([]int, len(signature.Params))
	for n, param := range signature.Params {
		offsets[n] = param.Offset
	}
	return offsets
}

// Resources asks a runtime for a kernel's figures, which it calls by these attributes.
func Resources[A any](ask func(A) (int, error), registers, shared, local, maxThreads A) (device.Resources, error) {
	var figures [4]int64
	for n, attribute := range []A{registers, shared, local, maxThreads} {
		figure, err := ask(attribute)
		if err != nil {
			return device.Resources{}, err
		}
		figures[n] = int64(figure)
	}
	return device.Resources{Registers: figures[0], SharedBytes: figures[1], LocalBytes: figures[2], MaxThreads: figures[3]}, nil
}

// Select returns the nodes that have these numbers.
func Select[N any](nodes []N, numbers []int) (selected []N) {
	for _, n := range numbers {
		selected = append(selected, nodes[n])
	}
	return selected
}

// ClonesOf returns what find gives for each of a graph's nodes.
func ClonesOf[N any](nodes []N, find func(N) (N, error)) (clones []N, err error) {
	clones = make([]N, len(nodes))
	for n, node := range nodes {
		if clones[n], err = find(node); err != nil {
			return nil, err
		}
	}
	return clones, nil
}
