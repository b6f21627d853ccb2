// Package loader reads job files, checks them against the schema and by meaning, and makes their plans.
package loader

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/plan"
)

// Options changes the jobs that are loaded.
type Options struct {
	Set map[string]string // overrides params, in the jobs that have them
}

// File is a loaded job file.
type File struct {
	// Jobs has one entry for each document and combination, in order. A document that is wrong before its matrix can
	// be expanded is one job with an Err, and so is a file that cannot be read or parsed.
	Jobs []*Job
	// NotJobs says that the file parses, and that no document has steps, buffers or modules. Jobs then holds the
	// error to report if the file was asked for by name.
	NotJobs bool
}

// Load reads a file. It may be called by several goroutines.
func Load(path string, options Options) *File { panic("contract") }

// Job is one document with one combination of its matrix.
type Job struct {
	Name   string // "job[T=float,N=1023]"
	Family string // "job"
	Pos    diag.Pos
	Tags   []string
	Matrix []string // the params that its combination sets, in the order written
	Params []string // every name that --set may give; nil if the document is too wrong to tell
	// Err is all the mistakes that show whatever the device, with their Source.
	Err error
}

// Plan returns the job for a device, or its mistakes with their Source. It may be called by several goroutines.
func (j *Job) Plan(target device.Info) (*plan.Job, error) { panic("contract") }

// Quote returns the problems in err, with Source filled in for those that lie in the job's file.
func (j *Job) Quote(err error) diag.List { panic("contract") }
