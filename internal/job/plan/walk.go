package plan

import (
	"iter"
	"math"
	"time"
)

// Walk yields every step, a loop before those inside it.
func Walk(steps []*Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, yield) }
}

func walk(steps []*Step, yield func(*Step) bool) bool {
	for _, step := range steps {
		if !yield(step) || step.For != nil && !walk(step.For.Steps, yield) {
			return false
		}
	}
	return true
}

// During is how long the loops in a step, and the step itself, are told to last.
func (s *Step) During() (total time.Duration) {
	for step := range Walk([]*Step{s}) {
		if step.For != nil {
			total += min(step.For.During, math.MaxInt64/2-total)
		}
	}
	return total
}

// Golden returns the file that --update writes for this rule, or nil.
func (r *Rule) Golden() *File {
	if r.Equals != nil && r.Equals.File != nil && r.Equals.File.Golden {
		return r.Equals.File
	}
	return nil
}

// Inputs yields the paths that the job names for reading, and whether each is a golden file.
func (j *Job) Inputs() iter.Seq2[string, bool] {
	var files []File
	add := func(values *Values) {
		if values != nil && values.File != nil {
			files = append(files, *values.File)
		} else if values != nil && values.Python != nil {
			files = append(files, File{Path: values.Python.Path})
		}
	}
	for _, array := range j.Arrays {
		add(array.Init)
	}
	for _, module := range j.Modules {
		for _, name := range module.Files {
			files = append(files, File{Path: name.Text})
		}
	}
	effects := EffectsOf(j.Steps...)
	for _, write := range effects.Writes {
		add(write.Values)
	}
	for _, path := range effects.Opens {
		files = append(files, File{Path: path})
	}
	for step := range Walk(j.Steps) {
		for _, rule := range step.Verify {
			add(rule.Equals)
		}
	}
	return func(yield func(string, bool) bool) {
		for _, file := range files {
			if !yield(file.Path, file.Golden) {
				return
			}
		}
	}
}

// Devices is how many devices the job is given.
func (j *Job) Devices() int { return 1 + j.Peers }
