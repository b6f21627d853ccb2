// Package result is what running jobs gives. Its JSON form is the report that `gpujob run --json` writes, which
// schemas/report.schema.json describes.
package result

import (
	"slices"
	"time"
)

// Version is that of the report's format.
const Version = 1

// Status is a verdict on a run, a job, a step or a check.
type Status string

// The statuses.
const (
	Passed       Status = "passed"
	Failed       Status = "failed" // the code under test is wrong
	Error        Status = "error"  // the job is wrong, or the machine cannot play it
	Skipped      Status = "skipped"
	KnownFailure Status = "known_failure" // jobs only
)

// The exit statuses of the gpujob command. Where several apply, it gives the lowest that is not 0.
const (
	ExitPassed      = 0
	ExitFailed      = 1
	ExitBadJob      = 2
	ExitMachine     = 3
	ExitInterrupted = 130
)

// Report is a whole run.
type Report struct {
	Version     int       `json:"version"`
	Status      Status    `json:"status"`
	ExitStatus  int       `json:"exit_status"`
	Message     string    `json:"message"` // one line that sums the run up
	Gpujob      string    `json:"gpujob"`  // the build that wrote it
	Started     time.Time `json:"started"`
	Seconds     float64   `json:"seconds"`
	Shard       *Shard    `json:"shard,omitempty"`
	Interrupted bool      `json:"interrupted,omitempty"`
	Unfinished  bool      `json:"unfinished,omitempty"`  // it was written during the run, which is still going or was killed
	Problems    []Problem `json:"problems,omitempty"`    // those that belong to no job
	Notes       []string  `json:"notes,omitempty"`       // such as flaky jobs, and devices unlike their twins
	PassedOver  []string  `json:"passed_over,omitempty"` // YAML files that are not jobs
	Unlisted    int       `json:"unlisted,omitempty"`    // runs of a timed --repeat that ended like many listed ones
	Tunings     []Tuning  `json:"tunings,omitempty"`
	Jobs        []Job     `json:"jobs"`
}

// Shard says which part of a suite a report covers.
type Shard struct {
	Index int    `json:"index"` // from 1
	Count int    `json:"count"`
	Suite string `json:"suite"` // a hash of the whole suite's job list, the same in all of its shards
}

// Problem is a mistake, a fault or something that the machine lacks.
type Problem struct {
	ExitStatus int    `json:"exit_status"`
	Code       Code   `json:"code,omitempty"`
	File       string `json:"file,omitempty"`
	Line       int    `json:"line,omitempty"`
	Column     int    `json:"column,omitempty"`
	Message    string `json:"message"`
	Hint       string `json:"hint,omitempty"`
	Source     string `json:"source,omitempty"` // the text of that line
}

// Warning says that a pass may mean less than it seems to. It changes no status.
type Warning struct {
	Code    Code   `json:"code,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Job is one run of one job on one device.
type Job struct {
	Name       string           `json:"name"`             // "job[T=float,N=1023]"
	Family     string           `json:"family,omitempty"` // "job"
	Matrix     []string         `json:"matrix,omitempty"` // the params that tell it from the rest of its family
	File       string           `json:"file"`
	Line       int              `json:"line,omitempty"`
	Order      int              `json:"order"` // its place in the suite, by which merged reports are sorted
	Tags       []string         `json:"tags,omitempty"`
	Params     map[string]Value `json:"params"`
	Seed       uint64           `json:"seed"`
	Repeat     int              `json:"repeat,omitempty"` // from 0
	Device     Device           `json:"device"`
	Peers      []Device         `json:"peers,omitempty"` // each GPU of a job that had several; Device is then the first, with all of their IDs
	Status     Status           `json:"status"`
	ExitStatus int              `json:"exit_status"`
	Message    string           `json:"message"` // one line: why it did not pass
	Problems   []Problem        `json:"problems,omitempty"`
	Output     string           `json:"output,omitempty"` // what was printed outside any step
	Flaky      bool             `json:"flaky,omitempty"`  // it both passed and failed on this device
	Seconds    float64          `json:"seconds"`
	Modules    []Module         `json:"modules,omitempty"`
	Steps      []Step           `json:"steps"`
	Empty      bool             `json:"empty,omitempty"` // all of its checks were of empty arrays
	Warnings   []Warning        `json:"warnings,omitempty"`
	Telemetry  []Telemetry      `json:"telemetry,omitempty"` // of each device, for a job with `health` or a benchmark
	Updated    []string         `json:"updated,omitempty"`   // golden files that --update changed
	Command    string           `json:"command,omitempty"`   // for a shell: it repeats a job that did not pass
}

// AllProblems returns the job's own problems, then those of its steps.
func (j *Job) AllProblems() []Problem {
	problems := slices.Clone(j.Problems)
	for _, step := range j.Steps {
		problems = append(problems, step.Problems...)
	}
	return problems
}

// Value is a param's value. In JSON it is a number where it is a finite one, and otherwise a string.
type Value struct {
	Text     string
	IsNumber bool
}

// Device is where a job ran.
type Device struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Arch     string `json:"arch"`
	Host     string `json:"host"`
	PCI      string `json:"pci,omitempty"`
	UUID     string `json:"uuid,omitempty"`
	Driver   string `json:"driver,omitempty"`
	Compiler string `json:"compiler,omitempty"`
	WarpSize int    `json:"warp_size,omitempty"`
}

// Module is the code that a job ran.
type Module struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`              // "source", "ir", "asm", "binary", "triton" or "library"
	Variant  string `json:"variant,omitempty"` // the device pattern of the variant that was used
	Hash     string `json:"hash"`              // SHA-256 of the built code
	Compiler string `json:"compiler,omitempty"`
	// MissingHeaders are those that the source includes and that were found nowhere, so that it was built without them.
	MissingHeaders []string `json:"missing_headers,omitempty"`
	// DoubtfulHeaders are those of them that could matter to the kernels.
	DoubtfulHeaders []string `json:"doubtful_headers,omitempty"`
}
