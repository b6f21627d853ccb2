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
