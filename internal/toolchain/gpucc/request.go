package gpucc

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// UnknownArch is the error for an architecture that a compiler does not list.
func UnknownArch(arch, compiler string, known []string) error {
	return diag.New(diag.Job, "%s does not know the architecture %q", compiler, arch).
		WithHint("it knows %s", strings.Join(known, ", "))
}

// Options returns a module's options after the defaults, with a flag for each of its include folders and then the
// toolkit's. A default standard gives way to the module's.
func Options(request *backend.Request, toolkitIncludes []string, defaults ...string) []string {
	module := request.Module
	options := slices.Clone(defaults)
	if !slices.ContainsFunc(module.Options, func(o string) bool { return strings.HasPrefix(strings.TrimLeft(o, "-"), "std") }) {
		options = append(options, "-std=c++17")
	}
	for _, folder := range module.Include {
		options = append(options, "-I"+folder)
	}
	options = append(options, module.Options...)
	for _, folder := range toolkitIncludes {
		options = append(options, "-I"+folder)
	}
	return options
}
