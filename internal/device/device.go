// Package device is the interface that hip, cuda and cpu each implement, and the data that crosses it.
//
// Errors carry a diag.Class: Code for a kernel's fault, after which the device is unusable; Job for a launch or an
// image that the device refuses; Machine for the rest, such as running out of memory.
package device

import (
	"time"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// Pointer is an address on a device.
type Pointer uint64

// Options says how to open a device.
type Options struct {
	Toolkit  string // take the runtime from this folder alone
	WarpSize int    // cpu only; 0 is 32
	Sanitize bool   // cpu only
}

// Device is an open device. A process opens at most one. Its methods, and those of what they return, may be called
// from any goroutine, one at a time; only AllocateHost, CopyIn and CopyOut may be called by several at once.
type Device interface {
	// Info does not wait for the context, which is made in the background so that compiling can begin.
	Info() Info
	// Allocate returns memory aligned to 256 bytes.
	Allocate(bytes int64) (Pointer, error)
	Free(Pointer) error
	// AllocateHost returns host memory that copies are fastest from and to. It lasts until Close.
	AllocateHost(bytes int) ([]byte, error)
	// Load makes a fresh instance of a module, with its own globals. Its kernels will be launched only in these ways.
	Load(image *Image, vias []Via) (Module, error)
	// OpenLibrary loads the shared library at image.Path. It sees this device as device 0.
	OpenLibrary(image *Image) (Library, error)
	// Queue returns the device's default queue.
	Queue() Queue
	Close() error
}

// Queue does work in order.
type Queue interface {
	// CopyIn and CopyOut return when the copy is complete.
	CopyIn(to Pointer, from []byte) error
	CopyOut(to []byte, from Pointer) error
	// Copy, Clear and Launch may return before their work is done.
	Copy(to, from Pointer, bytes int64) error
	Clear(at Pointer, bytes int64) error
	Launch(*Launch) error
	// Wait returns when the queue is idle and what kernels printed has reached C's standard output.
	Wait() error
	// Time returns how long the device took over the work that enqueue gives it, by the device's own clock.
	Time(enqueue func() error) (time.Duration, error)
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
	// EntryPoint names the runtime's function that launches this kernel in that way, such as "hipLaunchByPtr".
	EntryPoint(Via) string
}

// Library is a loaded shared library.
type Library interface {
	// Has reports whether the library itself exports the function.
	Has(function string) bool
	// Call runs an extern "C" function and returns its int result. It then waits for the device; an error that the
	// function left pending is returned as the code's fault.
	Call(function string, args []Scalar) (int32, error)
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
)

// Launch is one run of a kernel. Its extents are positive and inside Info's limits.
type Launch struct {
	Kernel      Kernel
	Via         Via
	Grid, Block Dim3
	Shared      int64    // dynamic bytes; the device opts in above its default limit
	Args        []byte   // each at its parameter's offset, without padding after the last
	Buffers     []Region // the job's buffers, for a device that can check accesses or name a fault's address
}

// Region is the memory of one buffer, without its guard bands.
type Region struct {
	Name        string
	Start       Pointer
	Bytes       int64
	ElementSize int
}
