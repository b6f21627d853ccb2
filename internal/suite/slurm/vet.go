package slurm

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/userfile"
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
func Vet(jobs *suite.Suite, request Request, reports []outputs.Report) (*Vetted, map[outputs.Report]error) {
	v := &Vetted{PassedOver: jobs.PassedOver, Problems: diag.Problems(jobs.Problems.Err())}
	for n, job := range jobs.Unplayed("not run: nothing was submitted") {
		v.Jobs = append(v.Jobs, plannedJob{Job: job, Hash: jobs.Entries[n].ShardHash()})
	}
	refused, inputs := map[outputs.Report]error{}, map[string]bool{}
	for _, info := range request.Devices.standIns() {
		tasks := jobs.Tasks(info)
		for _, out := range request.outFolders(reports) {
			maps.Copy(refused, outputs.Check(&outputs.Options{Out: out, Reports: reports}, tasks))
		}
		for n, task := range tasks {
			if task.Plan == nil { // a mistake that is the stand-in's is left for the real device to show
				continue
			}
			maps.Insert(inputs, task.Plan.Inputs())
			if task.Err != nil && v.Jobs[n].isValid() {
				v.Jobs[n].withhold(diag.Problems(task.Job.Quote(task.Err)))
			}
		}
	}
	v.withholdNamesakes()
	for _, path := range slices.Sorted(maps.Keys(inputs)) {
		v.Inputs = append(v.Inputs, userfile.Resolve(path))
	}
	return v, refused
}

// outFolders returns the folders for saved files that need checking. The nodes' are alike, unless one holds a report.
func (r Request) outFolders(reports []outputs.Report) []string {
	if r.Nodes == nil {
		return []string{r.Out}
	}
	var folders []string
	for n, node := range r.Nodes {
		folder := filepath.Join(r.Out, node)
		holds := func(report outputs.Report) bool {
			return strings.HasPrefix(userfile.Resolve(report.Path), userfile.Resolve(folder)+"/")
		}
		if n == 0 || slices.ContainsFunc(reports, holds) {
			folders = append(folders, folder)
		}
	}
	return folders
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
