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
		arrays[array.Name] = formula.ArrayType{Type: array.Type, Shape: array.Shape}
	}
	return formula.Scope{Arrays: arrays, Types: job.Types}
}

// Swapped returns arrays with the shapes of two exchanged, and whether that changed anything.
func Swapped(arrays map[string]formula.ArrayType, a, b string) (map[string]formula.ArrayType, bool) {
	if slices.Equal(arrays[a].Shape, arrays[b].Shape) {
		return arrays, false
	}
	arrays = maps.Clone(arrays)
	arrays[a], arrays[b] = arrays[b], arrays[a]
	return arrays, true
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
		return checkWritable(plan.Name{Text: array.Name, Pos: array.Init.Pos}, global)
	}
	return nil
}

func checkWritable(name plan.Name, global *device.Global) error {
	if global != nil && global.ReadOnly {
		return diag.At(name.Pos, "%s is const in the module, so it cannot be written", name.Text)
	}
	return nil
}

// CheckJob holds a job's globals and launches to its built modules, as far as it can without playing the job.
// It returns the mistakes of each top-level step, and those of the globals.
func CheckJob(job *plan.Job, images map[string]*device.Image, target *device.Info) (steps []error, globals error) {
	c := jobChecker{images: images, target: target, scope: Scope(job), globals: map[string]*device.Global{}}
	var problems diag.List
	for _, array := range job.Arrays {
		if array.Module != "" {
			c.globals[array.Name] = images[array.Module].Globals[array.Symbol]
			problems.Add(CheckGlobal(array, c.globals[array.Name]))
		}
	}
	for _, step := range job.Steps {
		c.problems = nil
		c.step(step, true)
		steps = append(steps, c.problems.Err())
	}
	return steps, problems.Err()
}

type jobChecker struct {
	images   map[string]*device.Image
	globals  map[string]*device.Global
	target   *device.Info
	scope    formula.Scope
	reshaped bool // a swap may have changed shapes, so what depends on them is left to the run
	problems diag.List
}

// step checks one step. certain says that no condition stands before it: a value that a condition keeps from the
// device is no mistake.
func (c *jobChecker) step(step *plan.Step, certain bool) {
	if step.If != nil {
		condition := (&compiler{scope: &c.scope}).number(step.If, "if")
		known := condition.isConstant && !c.reshaped
		if known && !condition.constant.IsTrue() {
			return
		}
		certain = certain && known
	}
	c.scope.Dormant = !certain
	for _, write := range step.Write {
		c.problems.Add(checkWritable(write.Array, c.globals[write.Array.Text]))
	}
	switch {
	case step.Exec != nil:
		for _, name := range step.Exec.Out {
			c.problems.Add(checkWritable(name, c.globals[name.Text]))
		}
	case step.Swap != nil:
		_, reshaped := Swapped(c.scope.Arrays, step.Swap[0].Text, step.Swap[1].Text)
		c.reshaped = c.reshaped || reshaped
	case step.Launch != nil && !c.reshaped:
		signature := c.images[step.Launch.Module].Kernels[step.Launch.Kernel.Text]
		launch, err := CompileLaunch(step.Launch, signature, c.target, &c.scope)
		if err == nil && certain {
			err = launch.checkConstants()
		}
		c.problems.Add(err)
	case step.For != nil:
		outer := c.scope.Variables
		c.scope.Variables = append(slices.Clip(outer), step.For.Variable)
		for _, inner := range step.For.Steps {
			c.step(inner, certain)
		}
		c.scope.Variables = outer
	}
}
