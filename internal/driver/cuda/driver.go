// Package cuda calls the part of NVIDIA's driver, libcuda, that gpujob uses. An error from the driver wraps a Status.
//
// The driver keeps a current context for each thread. A Context's methods see to that, and may be called from any
// goroutine.
package cuda

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// ErrMissingSymbol is the error of a call that the driver is too old, or too new, to have.
var ErrMissingSymbol = errors.New("this NVIDIA driver lacks the function")

// Driver is a loaded libcuda.
type Driver struct {
	functions *dynlib.Functions
	contexts  atomic.Int32 // how many have been made
}

// Open loads the driver from a path, or by a name that the system's loader finds.
func Open(library string) (*Driver, error) {
	handle, err := dynlib.Open(library)
	if err != nil {
		return nil, err
	}
	return &Driver{functions: handle.Functions()}, nil
}

// Init starts the driver, which reads CUDA_VISIBLE_DEVICES now and never again.
func (d *Driver) Init() error { return d.call("cuInit", 0) }

// Version returns the newest release of CUDA that the driver supports, such as "13.0".
func (d *Driver) Version() (string, error) {
	var number int32
	err := d.call("cuDriverGetVersion", uintptr(unsafe.Pointer(&number)))
	return fmt.Sprintf("%d.%d", number/1000, number%1000/10), err
}

// call runs a function. Its arguments may point to Go's memory.
//
//go:uintptrescapes
func (d *Driver) call(function string, args ...uintptr) error { return d.callFast(function, args...) }

// callFast is call without its allocation, for arguments that point only to a launchargs.Frame or to C's memory.
func (d *Driver) callFast(function string, args ...uintptr) error {
	result, found := d.functions.Call(function, args...)
	if !found {
		return fmt.Errorf("%s: %w", function, ErrMissingSymbol)
	}
	if status := Status(int32(result)); status != 0 {
		return fmt.Errorf("%s: %w", function, status)
	}
	return nil
}
