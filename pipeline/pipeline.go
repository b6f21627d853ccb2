// Package pipeline loads job files for package executor to play. It checks them in full, and touches no driver.
package pipeline

import (
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/handle"
	"github.com/gpujob/gpujob/internal/job/loader"
)

// Options changes the jobs that are loaded. The zero value changes nothing.
type Options struct {
	// Set overrides params by name, as --set does. For a param of a matrix it picks that one value.
	Set map[string]string

	// Tuned is a file that `gpujob tune --save` wrote. Of each job that it names, only the winners are loaded.
	Tuned string
}

func (o Options) loader() (options loader.Options, err error) {
	options.Set = o.Set
	if o.Tuned != "" {
		options.Winners, err = loader.ReadWinners(o.Tuned)
	}
	return options, err
}

// Job is a checked job: one document of a file, with one combination of its matrix.
type Job struct{ jobHandle }

type jobHandle = handle.To[loader.Job]

// Load returns the jobs of a file, in order. If any is invalid, or Set has a name that none of them has, the error is an
// [*Error] with every mistake.
func Load(path string, options Options) ([]*Job, error) {
	return validJobs(options, func(o loader.Options) *loader.File { return loader.Load(path, o) })
}

// Parse is [Load] for text that is already in memory. No file need exist at path: it names the job and places its
// mistakes, and the files that the job names are found relative to it.
func Parse(path string, text []byte, options Options) ([]*Job, error) {
	return validJobs(options, func(o loader.Options) *loader.File { return loader.Parse(path, text, o) })
}

func validJobs(options Options, load func(loader.Options) *loader.File) ([]*Job, error) {
	loading, err := options.loader()
	if err != nil {
		return nil, public(err)
	}
	file := load(loading)
	var mistakes diag.List
	mistakes.Add(loader.UnknownSets(options.Set, file.Jobs))
	jobs := make([]*Job, len(file.Jobs))
	for n, job := range file.Jobs {
		mistakes.Add(job.Err)
		jobs[n] = &Job{handle.New(job)}
	}
	if mistakes != nil {
		return nil, public(mistakes.Err())
	}
	return jobs, nil
}

func (j *Job) loaded() *loader.Job { return handle.Value(j) }

// Name is the job's name with its combination, such as "saxpy[T=float,N=1023]".
func (j *Job) Name() string { return j.loaded().Name }

// File is the path that the job was loaded from.
func (j *Job) File() string { return j.loaded().Pos.File }

// Tags lists the job's tags.
func (j *Job) Tags() []string { return slices.Clone(j.loaded().Tags) }

// Err is the job's mistakes, as an [*Error], or nil. Only a [Suite] holds jobs that have any.
func (j *Job) Err() error { return public(j.loaded().Err) }
