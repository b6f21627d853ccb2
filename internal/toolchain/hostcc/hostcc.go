// Package hostcc builds kernels for the cpu device with the machine's C++ compiler.
//
// A module is one translation unit: the prelude in include/, the user's source, and an entry for each wanted name.
// Its object file is read and adjusted, linked to the runtime in runtime/, and given a manifest.
package hostcc

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// Backend builds modules for the cpu device.
type Backend struct{}

// New returns the backend.
func New() *Backend { return &Backend{} }

// Identity implements backend.Backend.
func (*Backend) Identity(*backend.Request) (string, error) {
	command, err := FindCompiler()
	if err != nil {
		return "", err
	}
	return identity(command) + strings.Join(processorFlags(), " "), nil
}

// Platform implements backend.Backend.
func (*Backend) Platform(request *backend.Request) kernelsource.Platform {
	folders := sync.OnceValue(systemFolders)
	macros := func(names []string) []plan.Define { return askMacros(request, names) }
	return kernelsource.Platform{Kind: device.CPU, Macros: macros, Provides: func(header string) bool {
		return ownHeaders().Has(header) || !vendorHeader().MatchString(header) && backend.FindHeader(header, folders()) != ""
	}}
}

// askMacros knows gpujob's own macros even with no compiler, which `gpujob init` does not need.
func askMacros(request *backend.Request, names []string) []plan.Define {
	var defines []plan.Define
	for _, name := range platformMacros(request.Module) {
		defines = append(defines, plan.Define{Name: name, Value: "1"})
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(platformMacros(request.Module), name) })
	b, err := newBuild(request)
	if err != nil || len(names) == 0 {
		return defines
	}
	return append(defines, backend.AskMacros(names, func(source string) string {
		if os.WriteFile(b.path("macros.cc"), []byte(source), 0o600) != nil {
			return "" // the build will meet the same
		}
		log, _ := b.compiler.run(append(b.compileFlags(), "-fsyntax-only", b.path("macros.cc"))...) // it is meant to fail
		return log
	})...)
}

// platformMacros say that this is a GPU's compiler, but not whose: source then takes its portable path.
func platformMacros(module *plan.Module) []string {
	macros := []string{"__GPUJOB_CPU__", "__HIPCC__", "__CUDACC__"}
	if module.Kind != plan.Library {
		macros = append(macros, "__HIP_DEVICE_COMPILE__")
	}
	return macros
}

// vendorHeader matches what a distribution's HIP or CUDA puts among the system's headers.
var vendorHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(hip|roc|hsa|amd_|cu(da|b|rand|fft|sparse|solver|tlass|te/)|nv|thrust/|mma\.h|cooperative_groups|crt/)`)
})

func systemFolders() []string {
	command, _ := FindCompiler() // `gpujob init` needs none
	return backend.SystemFolders(command[:min(len(command), 1)]...)
}

// Build implements backend.Backend.
func (*Backend) Build(request *backend.Request) (*backend.Output, error) {
	b, err := newBuild(request)
	if err != nil {
		return nil, err
	}
	return b.run()
}

// BuildLibrary implements backend.Backend. The library holds the runtime, so it needs no compiler to be used.
func (b *Backend) BuildLibrary(request *backend.Request, _ []device.Info) (*backend.Output, error) {
	return b.Build(request)
}
