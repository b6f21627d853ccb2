package play

import (
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// values is a compiled `init` or `write`.
type values struct {
	*fill.Recipe
	repeatable bool // computing them again later gives the same bytes
}

func (r *run) compileValues(name string, written *plan.Values, scope formula.Scope) (values, error) {
	over := scope.Arrays[name]
	scope.Over, scope.Random = &over, true
	recipe, err := fill.Compile(written, &scope)
	if err != nil {
		return values{}, err
	}
	return values{recipe, len(recipe.Reads()) == 0 && written.Form != plan.FromFile && !hasPointers(over.Type)}, nil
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

func (r *run) compute(a *array, v values, from *fill.Inputs) (*contents.Array, error) {
	in := *from
	in.Variables = append([]int64(nil), in.Variables...) // the source may outlive this pass of a loop
	in.Random = formula.RandomKey{Seed: r.job.Seed, Array: a.Name, Writes: a.writes}
	source, err := v.Bind(&in)
	if err != nil {
		return nil, err
	}
	return &contents.Array{Type: a.Type, Shape: r.scope.Arrays[a.Name].Shape, Source: source}, nil
}

// store gives an array new contents.
func (r *run) store(a *array, from *contents.Array, repeatable bool) (err error) {
	if err := r.reach(a); err != nil {
		return err
	}
	if from.Bytes() <= smallArray || !repeatable && r.timer.recording() {
		if from, err = hold(from); err != nil {
			return err
		}
		repeatable = true
	}
	start := a.start
	a.poisoned = false
	if err := r.transfer.upload(start, from); err != nil {
		return err
	}
	r.timer.record(false, func() error { return r.transfer.upload(start, from) })
	if a.known, a.knownEpoch = from, r.epoch; !repeatable {
		a.known = nil
	}
	return nil
}

func (r *run) playWrite(s *step) error {
	computed := make([]*contents.Array, len(s.Write))
	for n, write := range s.Write {
		a := r.arrays[write.Array.Text]
		a.writes++
		var err error
		if computed[n], err = r.compute(a, s.values[n], &s.actionInputs); err != nil {
			return diag.Place(err, write.Values.Pos)
		}
	}
	for n, write := range s.Write {
		if err := r.store(r.arrays[write.Array.Text], computed[n], s.values[n].repeatable); err != nil {
			return diag.Place(err, write.Values.Pos)
		}
	}
	return nil
}
