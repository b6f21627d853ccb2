package bind

import (
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Scope returns what a formula outside any loop may name when a job begins.
func Scope(job *plan.Job) formula.Scope {
	arrays := make(map[string]formula.ArrayType, len(job.Arrays))
	for _, array := range job.Arrays {
		arrays[array.Name] = array.ArrayType()
	}
	return formula.Scope{Arrays: arrays, Types: job.Types}
}

// Swapped returns the arrays' shapes after some swaps, and whether any of the swaps changed one.
func Swapped(arrays map[string]formula.ArrayType, swaps ...plan.Swap) (_ map[string]formula.ArrayType, reshaped bool) {
	for _, pair := range swaps {
		if a, b := pair[0], pair[1]; !slices.Equal(arrays[a].Shape, arrays[b].Shape) {
			arrays, reshaped = maps.Clone(arrays), true
			arrays[a], arrays[b] = arrays[b], arrays[a]
		}
	}
	return arrays, reshaped
}

// CheckGlobal holds a declared global to the module's variable.
func CheckGlobal(array *plan.Array, global *device.Global) error {
	size := int64(array.Type.Size)
	if bytes := array.Shape.Count() * size; bytes != global.Bytes {
		problem := diag.At(array.Pos, "%s has %d bytes here, and %d in the module", array.Name, bytes, global.Bytes)
		if global.Bytes%size == 0 {
			return problem.WithHint("of %s, that is a count of %d", array.Type.Name, global.Bytes/size)
		}
		return problem
	}
	if array.Init != nil {
		return CheckWritable(plan.Name{Text: array.Name, Pos: array.Init.Pos}, global)
	}
	return nil
}

// CheckWritable refuses to write a const global. global is nil for a buffer.
func CheckWritable(name plan.Name, global *device.Global) error {
	if global != nil && global.ReadOnly {
		return diag.At(name.Pos, "%s is const in the module, so it cannot be written", name.Text)
	}
	return nil
}
