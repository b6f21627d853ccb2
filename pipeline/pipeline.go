// Package pipeline loads job files for package executor to play. It checks them in full, and touches no driver.
package pipeline

import (
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/loader"
)

// Options changes the jobs that are loaded. The zero value changes nothing.
type Options struct {
	// Set overrides params by name, as --set does. For a param of a matrix it picks that one value.
	Set map[string]string
}

// Job is a checked job: one document of a file, with one combination of its matrix.
type Job loader.Handle

// Load returns the jobs of a file, in order. If any is invalid, or Set has a name that none of them has, the error
// gives every mistake with its file, line and column.
func Load(path string, options Options) ([]*Job, error) {
	loaded := loader.Load(path, loader.Options{Set: options.Set}).Jobs
	var mistakes diag.List
	mistakes.Add(loader.UnknownSets(options.Set, loaded))
	jobs := make([]*Job, len(loaded))
	for n, job := range loaded {
		mistakes.Add(job.Err)
		jobs[n] = (*Job)(loader.NewHandle(job))
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return jobs, nil
}

func (j *Job) loaded() *loader.Job { return (*loader.Handle)(j).Job() }

// Name is the job's name with its combination, such as "saxpy[T=float,N=1023]".
func (j *Job) Name() string { return j.loaded().Name }

// File is the path that the job was loaded from.
func (j *Job) File() string { return j.loaded().Pos.File }

// Tags lists the job's tags.
func (j *Job) Tags() []string { return slices.Clone(j.loaded().Tags) }
