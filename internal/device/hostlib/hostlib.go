// Package hostlib loads a job's shared library and calls its functions, the same way for every device.
package hostlib

import "github.com/gpujob/gpujob/internal/device"

// Library is a loaded shared library. Its Call does not wait for a device: each device wraps it to do that.
type Library struct{}

// Open loads the library at path.
func Open(path string) (*Library, error) { panic("contract") }

// Has reports whether the library itself, and not one that it depends on, exports the function.
func (l *Library) Has(function string) bool { panic("contract") }

// Call runs a function. Then, on the same thread, it asks `const char* gpujob_pending_error(void)`, which the
// libraries that gpujob builds export, and returns any text but NULL as the code's fault.
func (l *Library) Call(function string, args []device.Scalar) (int32, error) { panic("contract") }

// Close unloads the library, and fails if it stays in memory.
func (l *Library) Close() error { panic("contract") }
