// Package toolchain turns a job's module into an image for a device, with no device, and caches what it builds.
// Compilers can end the process, so only a worker calls it.
package toolchain

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/plan"
)

// Options applies to every module.
type Options struct {
	Toolkit  string
	Options  []string
	Include  []string
	Sanitize bool
}

// Toolchain builds modules. It may be used by several goroutines.
type Toolchain struct{}

// New returns a toolchain. It looks for nothing until it is needed.
func New(options Options) *Toolchain { panic("contract") }

// Build returns a module of any kind as an image for target, which the caller must not change.
func (t *Toolchain) Build(module *plan.Module, target device.Info) (*device.Image, error) {
	panic("contract")
}

// Product is what `gpujob build` makes.
type Product string

// The products.
const (
	Code     Product = "code"
	IR       Product = "ir"
	Assembly Product = "asm"
	Library  Product = "library"
)

// Emit builds a file for `gpujob build`. It holds every kernel that is not a template, and the instances that
// module.Kernels names.
func (t *Toolchain) Emit(module *plan.Module, targets []device.Info, product Product) ([]byte, error) {
	panic("contract")
}

// Close removes any files that images refer to and the cache does not keep.
func (t *Toolchain) Close() { panic("contract") }
