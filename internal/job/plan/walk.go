package plan

import (
	"iter"
	"path/filepath"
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

// Golden returns the file that --update writes for this rule, or nil.
func (r *Rule) Golden() *File {
	if r.Equals != nil && r.Equals.File != nil && r.Equals.File.Golden {
		return r.Equals.File
	}
	return nil
}

// Inputs yields the paths that the job names for reading, and whether each is a golden file. Any word of an exec
// command may be one.
func (j *Job) Inputs() iter.Seq2[string, bool] {
	var files []File
	add := func(values *Values) {
		if values != nil && values.File != nil {
			files = append(files, *values.File)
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
	for step := range Walk(j.Steps) {
		for _, write := range step.Write {
			add(write.Values)
		}
		for _, rule := range step.Verify {
			add(rule.Equals)
		}
		files = append(files, step.Exec.files()...)
	}
	return func(yield func(string, bool) bool) {
		for _, file := range files {
			if !yield(file.Path, file.Golden) {
				return
			}
		}
	}
}

func (e *Exec) files() []File {
	if e == nil {
		return nil
	}
	var files []File
	for _, pieces := range e.Command {
		if word := pieces[0]; len(pieces) == 1 && filepath.IsAbs(word) {
			files = append(files, File{Path: word})
		} else if len(pieces) == 1 {
			files = append(files, File{Path: filepath.Join(e.Folder, word)})
		}
	}
	return files
}
