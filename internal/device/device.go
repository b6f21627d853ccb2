// Package device is the interface that hip, cuda and cpu each implement, and the data that crosses it.
//
// Errors carry a diag.Class: Code for a kernel's fault, after which the device is unusable; Job for a launch or an
// image that the device refuses; Machine for the rest, such as running out of memory.
package device

import (
	"time"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// Pointer is an address on a device.
type Pointer uint64

// Options says how to open a device.
type Options struct {
	Toolkit  string // take the runtime from this folder alone
	WarpSize int    // cpu only; 0 is 32
	Sanitize bool   // cpu only
	// Concurrent asks that work on different queues really overlap, which makes a GPU slower to open.
	Concurrent bool
	// ExactSizes has a GPU get each allocation from its driver at the size asked for, so that a memory checker knows its bounds.
	ExactSizes bool
}

// Device is an open device. Its methods, and those of what they return, may be called from any goroutine, one at a time;
// only AllocateHost, CopyIn and CopyOut may be called by several at once.
type Device interface {
	// Info does not wait for the context, which is made in the background so that compiling can begin.
	Info() Info
	// FreeMemory is the bytes that nothing uses now.
	FreeMemory() (int64, error)
	// Allocate returns memory aligned to 256 bytes. Queues take every kind alike, and kernels every kind but HostMemory.
	Allocate(bytes int64, kind Memory) (Pointer, error)
	// Free may be called while the default queue still has work that uses the memory, but not while another queue has.
	Free(Pointer) error
	// AllocateHost returns host memory that copies are fastest from and to. It lasts until Close.
	AllocateHost(bytes int) ([]byte, error)
	// Load makes a fresh instance of a module, with its own globals. Its kernels will be launched only in these ways.
	Load(image *Image, vias []Via) (Module, error)
	// OpenLibrary loads the shared library at image.Path. This device is its current one, among those opened with it.
	OpenLibrary(image *Image) (Library, error)

	// Queue returns the default queue, which needs no closing. Its Wait waits for all of the device's work, that of
	// other queues and of a library's own streams included.
	Queue() Queue
	// NewQueue returns a queue whose work only events put in order with that of other queues.
	NewQueue(Priority) (Queue, error)
	NewEvent() (Event, error)
	// NewGraph returns a graph with nothing in it yet.
	NewGraph() (Graph, error)
	// EntryPoint names the runtime's function that Enqueue calls for a copy or a fill, such as "hipMemcpy2DAsync".
	EntryPoint(*Operation) string

	// NewImageArray and NewView need the feature Textures.
	NewImageArray(ImageLayout) (ImageArray, error)
	NewView(*ViewOptions) (View, error)

	Close() error
}

// Memory is a kind of memory.
type Memory uint8

// The kinds.
const (
	DeviceMemory  Memory = iota
	PinnedMemory         // the host's, which the device reaches over its bus
	ManagedMemory        // moves to whoever uses it; needs the feature Managed
	FineMemory           // AMD's fine-grained memory; without the feature FineGrained, it is DeviceMemory
	HostMemory           // pageable; its Pointer is the host's own address, as those of pinned and managed memory are
	PoolMemory           // from the stream-ordered allocator

	RegisteredMemory   // the host's, pinned after it was allocated; its Pointer is the device's address for it
	NoncoherentMemory  // PinnedMemory that an AMD GPU may cache while a kernel runs
	ManagedHostMemory  // ManagedMemory that is attached to the host
	MappedMemory       // the device's, from the virtual memory API
	CompressibleMemory // MappedMemory that an NVIDIA GPU may compress
)

// IsManaged reports whether the kind needs the feature Managed.
func (m Memory) IsManaged() bool { return m == ManagedMemory || m == ManagedHostMemory }

// IsHosts reports whether the kind lies in the host's memory, whichever device it was allocated for.
func (m Memory) IsHosts() bool {
	return m == HostMemory || m == PinnedMemory || m == RegisteredMemory || m == NoncoherentMemory
}

// Priority says whose work a GPU starts first. It puts nothing in order.
type Priority uint8

// The priorities: the runtime's default, and the two ends of its range.
const (
	NormalPriority Priority = iota
	LowPriority
	HighPriority
)

// Queue does work in order. The vendors call it a stream.
type Queue interface {
	// CopyIn and CopyOut return when the copy is complete.
	CopyIn(to Pointer, from []byte) error
	CopyOut(to []byte, from Pointer) error

	// These may return before their work is done.
	Copy(to, from Pointer, bytes int64) error
	Clear(at Pointer, bytes int64) error
	Launch(*Launch) error
	Enqueue(*Operation) error
	// Record makes the event happen when the queue has done the work that it has now.
	Record(Event) error
	// After holds the queue's later work until the event, as it was last recorded, has happened.
	After(Event) error

	// Handle is the queue as a library's code takes a stream.
	Handle() uint64
	// Wait returns when the queue is idle and what kernels printed has reached C's standard output.
	Wait() error
	Close() error
}

// Event marks a point in a queue's work.
type Event interface {
	// Since waits for the event, and returns the time from an earlier one by the device's own clock.
	Since(Event) (time.Duration, error)
	Close() error
}

// Module is a loaded image.
type Module interface {
	Kernel(*Signature) (Kernel, error)
	Global(*Global) (Pointer, error)
	Unload() error
}

// Kernel is a kernel of a loaded module.
type Kernel interface {
	Resources() Resources
	// EntryPoint names the runtime's function that makes a launch of this kernel, such as "hipLaunchByPtr".
	EntryPoint(*Launch) string
	// Resident is how many blocks of a launch the device can hold at once. It reads Block, Shared and Cluster.
	Resident(*Launch) (int64, error)
	// BestBlock is the threads in a block with which the kernel fills the device best, given its dynamic shared memory.
	BestBlock(shared int64) (int64, error)
}

// Library is a loaded shared library.
type Library interface {
	// Has reports whether the library itself exports the function.
	Has(function string) bool
	// Call runs an extern "C" function and returns its int result. It then waits for the device; an error that the
	// function left pending is returned as the code's fault.
	Call(function string, args []Scalar) (int32, error)
	// Start is Call without the waits before and after, for a function that only queues work. It may be used in a capture.
	Start(function string, args []Scalar) (int32, error)
	// Callback is for an Operation's Callback. It only calls the function, and may be used from any thread.
	Callback(function string, args []Scalar) (int32, error)
	// Close fails if the library stays in memory.
	Close() error
}

// Scalar is an argument of a library's function: an integer, bool or pointer extended to 64 bits, or the bits of an f32 or f64.
type Scalar struct {
	Kind dtype.Kind
	Bits uint64
}

// Via is a way for arguments to reach the runtime.
type Via string

// The ways, as a job names them.
const (
	ViaParams        Via = "params"
	ViaExtra         Via = "extra"
	ViaLaunchKernel  Via = "launch_kernel"
	ViaSetupArgument Via = "setup_argument"
	ViaExt           Via = "ext" // hipExtModuleLaunchKernel; on other devices, as ViaParams
)

// Launch is one run of a kernel. Unless it is Unchecked, its extents are positive and inside Info's limits.
type Launch struct {
	Kernel      Kernel
	Via         Via
	Grid, Block Dim3
	Shared      int64    // dynamic bytes; the device opts in above its default limit
	Args        []byte   // each at its parameter's offset, without padding after the last
	Buffers     []Region // the job's buffers, for a device that can check accesses or name a fault's address
	Cooperative bool     // only with ViaParams, and the feature Cooperative
	Cluster     Dim3     // zero for none; only with ViaParams, and the feature Clusters
	Unchecked   bool     // the runtime is meant to refuse it, with the code "refused", so the device must not do so first
	Seed        uint64   // for a device that chooses the order of blocks and warps; it differs from launch to launch
}

// Region is the memory of one buffer, without its guard bands.
type Region struct {
	Name        string
	Start       Pointer
	Bytes       int64
	ElementSize int
	Image       ImageArray // if the buffer is one; Start is then only the host's way to it
	// Poison is the pattern that an output began as, repeated from its start. It is nil once the host has filled the buffer.
	Poison []byte
}

// Watcher is a device that can check the accesses of a library or a copy, and name what they touch.
type Watcher interface {
	// Watch gives it the job's buffers, whenever they change.
	Watch([]Region)
}

// Warner is a device that notices things in the code under test that are doubtful, but no fault.
type Warner interface {
	// TakeWarnings returns those since it was last called.
	TakeWarnings() diag.List
	// TakeClue returns what may explain a wrong result since it was last called, and means nothing beside a right one; or "".
	TakeClue() string
}
