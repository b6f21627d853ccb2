package slurm

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/runner"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/result"
)

// Vetted is what can be known of a suite without the nodes.
type Vetted struct {
	Jobs       []plannedJob
	PassedOver []string
	Problems   []result.Problem
	Inputs     []string // resolved
}

// plannedJob is a job's result for as long as no task gives one: its mistakes, or a skip.
type plannedJob struct {
	result.Job
	Hash     uint64 // its shard follows from this
	Withheld bool   `json:",omitempty"` // it is valid alone, so the tasks have to be told to leave it out
}

func (j *plannedJob) isValid() bool { return j.Status != result.Error }

// Vet holds the whole suite to the rules for files written, which no task can do from its own shard. It also returns the
// reports that would destroy an input.
func Vet(jobs *suite.Suite, request Request, reports []suite.Report) (*Vetted, map[suite.Report]error) {
	v := &Vetted{PassedOver: jobs.PassedOver, Problems: diag.Problems(jobs.Problems.Err())}
	for n, job := range jobs.Unplayed("not run: nothing was submitted") {
		v.Jobs = append(v.Jobs, plannedJob{Job: job, Hash: shardHash(jobs.Entries[n])})
	}
	refused, inputs := map[suite.Report]error{}, map[string]bool{}
	for _, info := range request.Devices.standIns() {
		plans := make([]bool, len(jobs.Entries)) // a mistake that is the stand-in's is left for the real device to show
		for n, entry := range jobs.Entries {
			if planned, err := entry.Plan(info); err == nil {
				plans[n] = true
				maps.Insert(inputs, planned.Inputs())
			}
		}
		for _, out := range request.outFolders(reports) {
			options := suite.Options{Reports: reports}
			options.Out = out
			results, refusedHere := rehearse(jobs, info, options)
			maps.Copy(refused, refusedHere)
			for n, job := range results {
				if plans[n] && job.Status == result.Error && v.Jobs[n].isValid() {
					v.Jobs[n].withhold(job.Problems)
				}
			}
		}
	}
	v.withholdNamesakes()
	for _, path := range slices.Sorted(maps.Keys(inputs)) {
		v.Inputs = append(v.Inputs, suite.Resolve(path))
	}
	return v, refused
}

// shardHash is the hash by which `run --shard` cuts a suite.
func shardHash(entry suite.Entry) uint64 {
	hash := sha256.Sum256([]byte(filepath.Base(entry.Pos.File) + "\x00" + entry.Name))
	return binary.BigEndian.Uint64(hash[:])
}

// outFolders returns the folders for saved files that need checking. The nodes' are alike, unless one holds a report.
func (r Request) outFolders(reports []suite.Report) []string {
	if r.Nodes == nil {
		return []string{r.Out}
	}
	var folders []string
	for n, node := range r.Nodes {
		folder := filepath.Join(r.Out, node)
		holds := func(report suite.Report) bool {
			return strings.HasPrefix(suite.Resolve(report.Path), suite.Resolve(folder)+"/")
		}
		if n == 0 || slices.ContainsFunc(reports, holds) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// rehearse makes a run that is interrupted from the start: it plays nothing, and lists each job with its mistakes.
func rehearse(jobs *suite.Suite, info device.Info, options suite.Options) ([]result.Job, map[suite.Report]error) {
	ended, end := context.WithCancel(context.Background())
	end()
	var listed result.Report
	run := jobs.Prepare([]*runner.Runner{{Info: info}}, options)
	run.Play(ended, &listed, func(*result.Job) {})
	return listed.Jobs, run.Refused
}

func (j *plannedJob) withhold(problems []result.Problem) {
	j.Withheld, j.Problems = true, problems
	j.Status, j.ExitStatus, j.Message = result.Error, problems[0].ExitStatus, problems[0].Message
}

// withholdNamesakes accounts for the jobs that --skip cannot tell from a withheld one.
func (v *Vetted) withholdNamesakes() {
	files := map[string]string{}
	for _, job := range v.Jobs {
		if job.Withheld {
			files[job.Name] = job.File
		}
	}
	for n := range v.Jobs {
		if job := &v.Jobs[n]; job.isValid() && files[job.Name] != "" {
			job.withhold(diag.Problems(diag.At(diag.Pos{File: job.File, Line: job.Line},
				"not submitted: it has the same name as a job in %s, which has to be left out", files[job.Name])))
		}
	}
}

// Valid counts the jobs that are to run.
func (v *Vetted) Valid() int { return len(v.Jobs) - len(v.Unsubmitted().Jobs) }

// Unsubmitted returns the part of the report that no task has a say in.
func (v *Vetted) Unsubmitted() *result.Report {
	part := v.Unplayed()
	part.Jobs = slices.DeleteFunc(part.Jobs, func(job result.Job) bool { return job.Status != result.Error })
	return part
}

// Unplayed returns the report of a suite of which nothing is submitted.
func (v *Vetted) Unplayed() *result.Report {
	r := &result.Report{PassedOver: v.PassedOver, Problems: slices.Clone(v.Problems)}
	for _, job := range v.Jobs {
		r.Jobs = append(r.Jobs, job.Job)
	}
	return r
}
