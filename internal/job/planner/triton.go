package planner

import (
	"slices"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/triton"
)

// tritonModule reads a Triton kernel's JSON, which decides the module's other files and much of each launch.
func (r *moduleReader) tritonModule(m *module, n *node) {
	description, ok := r.location(n)
	if !ok {
		return
	}
	m.Kind, m.Files = plan.Triton, []plan.Name{description}
	if !r.checkModuleFile(description.Text, n) {
		return
	}
	kernel, err := triton.Read(description.Text)
	if err != nil {
		r.fileMistake(err, n)
		return
	}
	m.Fixed = &kernel.FixedLaunch
	m.Files = []plan.Name{{Text: kernel.BinaryPath, Pos: description.Pos}, {Text: kernel.IRPath, Pos: description.Pos}, description}
}

// MayFixLaunch reports whether a launch's module, which is nil if unknown, gives the kernel and the block on the devices where
// the launch runs.
func (r *Reader) MayFixLaunch(launched *plan.Module) bool {
	if launched != nil && launched.Kind != "" && !r.dormant {
		return launched.Kind == plan.Triton
	}
	isTriton := func(keys *node) bool { return keys.Get(string(plan.Triton)) != nil }
	for name, m := range r.modules {
		keys := m.entry.Value
		if (launched == nil || launched.Name == name) && (isTriton(keys) || slices.ContainsFunc(keys.Get("variants").Elements(), isTriton)) {
			return true
		}
	}
	return false
}

// CheckTilings holds the tensor maps among a launch's arguments to those that its kernel was compiled for. With another box,
// the kernel would wait for bytes that never come.
func (r *Reader) CheckTilings(args []*plan.Argument, compiled []plan.Tiling) {
	maps := slices.DeleteFunc(slices.Clone(args), func(arg *plan.Argument) bool { return arg.Pointer == nil || !arg.Pointer.TensorMap })
	if len(maps) != len(compiled) {
		return // the parameters tell better which argument is wrong
	}
	for n, arg := range maps {
		view := r.viewNamed(arg.Pointer.View)
		if !slices.Equal(view.Box, compiled[n].Box) || view.Swizzle != compiled[n].Swizzle {
			r.Fail(arg.Pos, "Triton compiled the kernel for a tensor map with {%s}, and %s has {%s}", compiled[n], view.Name, plan.Tiling{Box: view.Box, Swizzle: view.Swizzle})
		}
	}
}
