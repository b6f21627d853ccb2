// Package report gives a run its verdict, and writes it in each format: a file for each.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/result"
)

// Conclude sets all that follows from a report's jobs and problems: its status, exit status, message and notes.
func Conclude(r *result.Report) {
	r.Version = result.Version
	if r.Jobs == nil {
		r.Jobs = []result.Job{}
	}
	r.Notes = append(markFlaky(r.Jobs), compareTwins(r.Jobs)...)
	if r.Unlisted > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d more runs ended like those listed, and are left out", r.Unlisted))
	}
	r.ExitStatus, r.Message = result.ExitPassed, tally(r.Jobs)
	lower := func(status int) {
		if status != result.ExitPassed && (r.ExitStatus == result.ExitPassed || status < r.ExitStatus) {
			r.ExitStatus = status
		}
	}
	for _, job := range r.Jobs {
		lower(job.ExitStatus)
	}
	for _, problem := range r.Problems {
		lower(problem.ExitStatus)
	}
	if r.Interrupted {
		lower(result.ExitInterrupted)
		r.Message = "interrupted; " + r.Message
	}
	ran := slices.ContainsFunc(r.Jobs, func(job result.Job) bool { return job.Status != result.Skipped })
	switch {
	case r.ExitStatus == result.ExitFailed:
		r.Status = result.Failed
	case r.ExitStatus != result.ExitPassed:
		r.Status = result.Error
	case ran:
		r.Status = result.Passed
	case len(r.Jobs) == 0 && r.Shard != nil:
		r.Status, r.Message = result.Passed, "this shard of the suite has no jobs"
	default:
		r.Status, r.ExitStatus = result.Error, result.ExitMachine
		r.Message = "every job was skipped, so nothing was tested; " + r.Message
	}
}

// tally counts a run in words: "2 steps passed, 1 failed, in 1 job on hip:0".
func tally(jobs []result.Job) string {
	if len(jobs) == 0 {
		return "no job was run"
	}
	steps, byStatus := map[result.Status]int{}, map[result.Status]int{}
	var devices []string
	for _, job := range jobs {
		byStatus[job.Status]++
		for _, step := range job.Steps {
			steps[step.Status]++
		}
		if id := job.Device.ID; id != "" && !slices.Contains(devices, id) {
			devices = append(devices, id)
		}
	}
	text := english.Plural(steps[result.Passed], "step", "") + " passed"
	for _, count := range counts(steps, result.Failed, result.Error, result.Skipped) {
		text += ", " + count
	}
	text += ", in " + english.Plural(len(jobs), "job", "")
	if byStatus[result.Passed] < len(jobs) && len(jobs) > 1 || byStatus[result.KnownFailure] > 0 {
		all := counts(byStatus, result.Passed, result.Failed, result.Error, result.KnownFailure, result.Skipped)
		text += " (" + strings.Join(all, ", ") + ")"
	}
	if devices != nil {
		text += " on " + strings.Join(devices, ", ")
	}
	return text
}

func counts(of map[result.Status]int, statuses ...result.Status) []string {
	words := strings.NewReplacer(string(result.Error), "with an error", string(result.KnownFailure), "failed as known")
	var texts []string
	for _, status := range statuses {
		if of[status] > 0 {
			texts = append(texts, fmt.Sprintf("%d %s", of[status], words.Replace(string(status))))
		}
	}
	return texts
}

// identity is the same for all the runs of one job.
type identity struct {
	file, name string
}

func identityOf(job *result.Job) identity { return identity{job.File, job.Name} }

// unit names one device among those of several machines.
func unit(d result.Device) string {
	if d.Host == "" {
		return d.ID
	}
	return d.ID + " on " + d.Host
}

// markFlaky marks the jobs that both passed and failed on one device, and returns a note for each.
func markFlaky(jobs []result.Job) []string {
	type key struct {
		identity
		unit string
	}
	statuses := map[key]map[result.Status]int{}
	for n := range jobs {
		k := key{identityOf(&jobs[n]), unit(jobs[n].Device)}
		if statuses[k] == nil {
			statuses[k] = map[result.Status]int{}
		}
		statuses[k][jobs[n].Status]++
	}
	var notes []string
	noted := map[key]bool{}
	for n := range jobs {
		job := &jobs[n]
		k := key{identityOf(job), unit(job.Device)}
		passed, failed := statuses[k][result.Passed], statuses[k][result.Failed]
		if job.Flaky = passed > 0 && failed > 0; job.Flaky && !noted[k] {
			noted[k] = true
			notes = append(notes, fmt.Sprintf("%s is flaky on %s: it failed in %d of %d runs",
				job.Name, job.Device.ID, failed, passed+failed))
		}
	}
	return notes
}
