package toolchain

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// mayFallBack reports whether hipcc or nvcc might build a module that the run-time compiler failed on, or is missing for.
func mayFallBack(module *plan.Module, target device.Info, err error) bool {
	if module.Kind != plan.Source || module.Offline || module.Runtime || target.Kind == device.CPU {
		return false
	}
	return diag.ClassOf(err) == diag.Machine || diag.All(err)[0].Code == result.CodeCompile
}

// buildOffline returns the module with a warning that gives the run-time compiler's error. It is nil if the offline compiler
// is missing or fails too, and that first error then stands.
func (t *Toolchain) buildOffline(module *plan.Module, target device.Info, cause error) *device.Image {
	offline := *module
	offline.Offline = true
	built, err := t.build(t.request(&offline, target))
	if err != nil {
		return nil
	}
	first, image := diag.All(diag.Place(cause, module.Pos))[0], *built
	warning := diag.At(module.Pos, "the run-time compiler could not build the module %s, so %s did", module.Name, image.Compiler).
		WithCode(result.CodeOtherCompiler).
		WithHint("%s: %s\n`compiler: offline` asks for that at once, and `compiler: runtime` forbids it", first.Pos, first.Message)
	image.Warnings = append(slices.Clip(image.Warnings), warning)
	return &image
}
