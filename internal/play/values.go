package play

import (
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Values is new contents for an array, compiled.
type Values struct {
	*fill.Recipe
	array      *array
	written    *plan.Values
	repeatable bool // computing them again later gives the same bytes
}

// CompileValues compiles what the step writes to an array.
func (s *Step) CompileValues(write plan.Write) (*Values, error) {
	return compileValues(s.run.arrays[write.Array.Text], write.Values, *s.scope)
}

// Write evaluates values with the step's Inputs, and stores them. Each write of an array draws other random numbers.
func (s *Step) Write(v *Values) error {
	v.array.writes++
	computed, err := s.run.compute(v, &s.actionInputs)
	if err != nil {
		return err
	}
	return s.run.store(v.array, computed, v.repeatable)
}

func compileValues(a *array, written *plan.Values, scope formula.Scope) (*Values, error) {
	over := scope.Arrays[a.Name]
	scope.Over, scope.Random = &over, true
	recipe, err := fill.Compile(written, &scope)
	if err != nil {
		return nil, err
	}
	return &Values{recipe, a, written, len(recipe.Reads()) == 0 && !written.IsWhole() && !hasPointers(over.Type)}, nil
}

// hasPointers matters since an address may change: by `swap`, or when a module is loaded again.
func hasPointers(t *dtype.Type) bool {
	for _, field := range t.Fields {
		if hasPointers(field.Type) {
			return true
		}
	}
	return t.Kind == dtype.Ptr
}

func (r *run) compute(v *Values, from *fill.Inputs) (*contents.Array, error) {
	a, in := v.array, *from
	in.Variables = append([]int64(nil), in.Variables...) // the source may outlive this pass of a loop
	in.Random = formula.RandomKey{Seed: r.job.Seed, Array: a.Name, Writes: a.writes}
	source, err := v.Bind(&in)
	if err != nil {
		return nil, err
	}
	if hasPointers(a.Type) {
		for _, name := range v.written.Targets() {
			if target := r.arrays[name]; target.storage != nil {
				target.pointedAt = true
			}
		}
	}
	return &contents.Array{Type: a.Type, Shape: r.scope.Arrays[a.Name].Shape, Source: source}, nil
}

// store gives an array new contents. Unless they are repeatable, reading them again may give other bytes.
func (r *run) store(a *array, from *contents.Array, repeatable bool) error {
	if err := r.reach(a); err != nil {
		return err
	}
	if from.Bytes() <= smallArray || !repeatable && r.timer.recording() {
		held, err := hold(from)
		if err != nil {
			return err
		}
		from, repeatable = held, true
	}
	to := a.storage
	a.cached, a.given = nil, nil
	if a.poisoned {
		a.poisoned = false
		r.listRegions()
		r.moves++ // so that launches take the new list
	}
	err := r.do(nil, a.on, Setup, WorkFunc(func(queue device.Queue) error {
		if a.Strides != nil {
			return a.scatter(to.start, from)
		}
		if err := a.on.transfer.upload(to.start, from); err != nil || to.image == nil {
			return err
		}
		if err := to.imageCopy(queue, true); err != nil {
			return err
		}
		return queue.Wait()
	}))
	if err == nil && repeatable {
		a.cached, a.cachedAt, a.given = from, r.generation, from
	}
	return err
}
