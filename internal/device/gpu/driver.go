// Package gpu is what the amd and nvidia devices have in common: it makes a device.Device of a vendor's Driver.
package gpu

import (
	"time"

	"github.com/gpujob/gpujob/internal/device"
)

// Driver is one vendor's calls on one GPU. Its errors are the binding's own, or diag errors. Sizes are positive.
type Driver interface {
	// Start makes the context. Only Status and DefaultStream are called before it has succeeded.
	Start() error
	Stop() error
	// Status returns the vendor's number for an error, or 0 if it has none.
	Status(error) int32

	// Malloc returns memory, and the function that frees it.
	Malloc(bytes int64, kind device.Memory) (address device.Pointer, free func() error, err error)
	MallocHost(bytes int) (memory []byte, free func() error, err error)

	DefaultStream() Stream
	NewStream() (Stream, error)
	NewEvent() (Event, error)
	Synchronize() error // waits for every stream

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
	// Launch is given only what fits the kernel's Resources and the device's shared memory.
	Launch(*device.Launch) error
	Record(Event) error
	After(Event) error
	Synchronize() error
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
