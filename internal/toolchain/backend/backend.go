// Package backend is what the toolchain asks of each kind of device's compilers, and what all three backends share:
// running a compiler and reading its log, the names that a job wants, and the vendors' header names.
package backend

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// Request is one module to build for one target.
type Request struct {
	Module   *plan.Module       // with --option and --include added
	Source   *kernelsource.Unit // for a plan.Source
	Target   device.Info        // only Kind, Arch, Features and WarpSize may affect the result
	Toolkit  string
	Sanitize bool // cpu only
	// Portable code is for a file that other devices of the target's family may load. Other code is for the target
	// alone, and may use what only that has.
	Portable bool
	// Preincludes is directives that go before a library's source.
	Preincludes string
	Scratch     string // an empty folder, removed afterwards
}

// Output is a built module.
type Output struct {
	// Image has a signature for each of the module's Kernels and Globals. Its Code is the shared object where the
	// module is one; the toolchain then moves that to a file and sets Path. The toolchain also sets Hash.
	Image device.Image
	Read  []string // the files that the compiler read, beside those in Source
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

// Backend builds modules for one kind of device. Errors in the source are the job's, each at its file and line;
// a missing compiler is the machine's.
type Backend interface {
	// Identity returns text that changes whenever the result might for a reason outside the request: the compiler's
	// file, its size and time, the variables that it reads, the host's processor. It loads nothing, and starts only a wrapper. Of the
	// module, only Kind, Offline and Options may affect it. Files go in as their FileIdentity.
	Identity(*Request) (string, error)
	// Platform describes the compiler to kernelsource. Only its Macros runs the compiler, in the request's Scratch.
	Platform(*Request) kernelsource.Platform
	// Build makes a module from source or IR, or a library from its source.
	Build(*Request) (*Output, error)
	// BuildLibrary makes a shared library with code for each target.
	BuildLibrary(*Request, []device.Info) (*Output, error)
}
