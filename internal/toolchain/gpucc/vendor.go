package gpucc

import (
	"os"
	"path/filepath"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// Vendor is a vendor's compiler for each kind of module. A backend embeds it for the methods that build.
type Vendor struct {
	// CompileIR returns a product of a module's IR, and the compiler's name.
	CompileIR func(*backend.Request, backend.Product) (output []byte, name string, err error)
	// Assemble returns the code of a module's assembly, and the assembler's name. Only AMD has it.
	Assemble  func(*backend.Request) (code []byte, name string, err error)
	ForSource func(*backend.Request, backend.Product) (*Compiler, error)
	// ForLibrary is given the options that its compiler must pass to the linker, with commas between them.
	ForLibrary func(request *backend.Request, targets []device.Info, linker string) (*Compiler, error)
}

// IsOffline reports whether a module needs hipcc or nvcc, in place of a run-time compiler.
func IsOffline(module *plan.Module) bool { return module.Offline || module.Kind == plan.Library }

// Macros returns the function that asks a request's compiler, with gpujob's headers, about macros.
func (v Vendor) Macros(request *backend.Request) func([]string) []plan.Define {
	return func(names []string) []plan.Define {
		compiler, err := v.ForSource(request, backend.Code)
		if err != nil {
			return nil // Build says what is missing
		}
		return backend.AskMacros(names, func(source string) string {
			result, _ := compiler.compile(request, &draft{}, source) // it is meant to fail
			return result.Log
		})
	}
}

// Build implements backend.Backend.
func (v Vendor) Build(request *backend.Request) (*backend.Output, error) {
	switch request.Module.Kind {
	case plan.IR:
		code, name, err := v.CompileIR(request, backend.Code)
		if err != nil {
			return nil, err
		}
		return outputOf(request, code, name)
	case plan.Asm:
		code, name, err := v.Assemble(request)
		if err != nil {
			return nil, err
		}
		return outputOf(request, code, name)
	case plan.Library:
		return v.BuildLibrary(request, []device.Info{request.Target})
	}
	compiler, err := v.ForSource(request, backend.Code)
	if err != nil {
		return nil, err
	}
	return compiler.build(request)
}

// BuildLibrary implements backend.Backend.
func (v Vendor) BuildLibrary(request *backend.Request, targets []device.Info) (*backend.Output, error) {
	// The C++ run-time library never unloads. It would bind to some of the library's C++ symbols, and hold it in memory.
	exports := filepath.Join(request.Scratch, "exports.map")
	if err := os.WriteFile(exports, []byte("{ local: _Z*; };\n"), 0o600); err != nil {
		return nil, err
	}
	compiler, err := v.ForLibrary(request, targets, "--version-script="+exports+",--no-undefined")
	if err != nil {
		return nil, err
	}
	return compiler.buildLibrary(request)
}

// Emit returns a module's code, IR or assembly for one target.
func (v Vendor) Emit(request *backend.Request, product backend.Product) ([]byte, error) {
	if request.Module.Kind == plan.IR {
		output, _, err := v.CompileIR(request, product)
		return output, err
	}
	compiler, err := v.ForSource(request, product)
	if err != nil {
		return nil, err
	}
	return compiler.emit(request)
}

// outputOf describes the wanted kernels and globals from built code alone, as for a module made from IR.
func outputOf(request *backend.Request, code []byte, compiler string) (*backend.Output, error) {
	object, err := objectFor(code, request.Target)
	if err != nil {
		return nil, err
	}
	image, err := backend.ImageOf(request.Module, object)
	if err != nil {
		return nil, err
	}
	image.Compiler = compiler
	return &backend.Output{Image: *image}, nil
}

func objectFor(code []byte, target device.Info) (*codeobject.Object, error) {
	file, err := codeobject.Parse(code)
	if err != nil {
		return nil, diag.New(diag.Job, "the compiler made no module that can be loaded: %v", err).
			WithHint("an option may have changed what it writes")
	}
	return file.For(target)
}
