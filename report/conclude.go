// Package report gives a run its verdict, and writes it as text, JSON, JUnit XML, HTML or GitHub's annotations. It also
// reads JSON reports, and merges them.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/result"
)

// Conclude sets all that follows from a report's jobs and problems: its status, exit status, message and notes.
func Conclude(r *result.Report) {
	r.Version = result.Version
	if r.Jobs == nil {
		r.Jobs = []result.Job{}
	}
	r.Notes = append(markFlaky(r), compareTwins(r)...)
	if r.Unlisted > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d more runs ended like those listed, and are left out", r.Unlisted))
	}
	r.ExitStatus, r.Message = worstExit(r), tally(r.Jobs)
	if count := len(distinctWarnings(r.Jobs)); count > 0 {
		r.Message += "; " + english.Plural(count, "warning", "")
	}
	if len(r.Problems) > 0 && len(r.Jobs) > 0 {
		r.Message += "; the run itself had " + english.Plural(len(r.Problems), "error", "")
	}
	if r.Interrupted {
		r.Message = "interrupted; " + r.Message
	}
	switch {
	case r.ExitStatus == result.ExitFailed:
		r.Status = result.Failed
	case r.ExitStatus != result.ExitPassed:
		r.Status = result.Error
	case anyRan(r.Jobs):
		r.Status = result.Passed
	case len(r.Jobs) > 0:
		r.Status, r.ExitStatus = result.Error, result.ExitMachine
		r.Message = "every job was skipped, so nothing was tested; " + r.Message
	case r.Shard != nil:
		r.Status, r.Message = result.Passed, "this shard of the suite has no jobs"
	default:
		r.Status, r.ExitStatus = result.Error, result.ExitMachine
	}
}

// worstExit is the lowest exit status in the report that is not 0, if there is one.
func worstExit(r *result.Report) int {
	worst := result.ExitPassed
	lower := func(status int) {
		if status != result.ExitPassed && (worst == result.ExitPassed || status < worst) {
			worst = status
		}
	}
	for n := range r.Jobs {
		lower(r.Jobs[n].ExitStatus)
	}
	for _, problem := range r.Problems {
		lower(problem.ExitStatus)
	}
	if r.Interrupted {
		lower(result.ExitInterrupted)
	}
	return worst
}

func anyRan(jobs []result.Job) bool {
	return slices.ContainsFunc(jobs, func(job result.Job) bool { return job.Status != result.Skipped })
}

// tally counts a run in words: "2 steps passed, 1 failed, in 1 job on hip:0".
func tally(jobs []result.Job) string {
	if len(jobs) == 0 {
		return "no job was run"
	}
	steps, byStatus := map[result.Status]int{}, map[result.Status]int{}
	var devices distinct[string]
	for _, job := range jobs {
		byStatus[job.Status]++
		for _, step := range job.Steps {
			steps[step.Status]++
		}
		for id := range strings.FieldsFuncSeq(job.Device.ID, func(r rune) bool { return r == ',' }) {
			devices.add(id)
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
	if devices.values != nil {
		text += " on " + strings.Join(devices.values, ", ")
	}
	return text
}

func counts(of map[result.Status]int, statuses ...result.Status) []string {
	words := strings.NewReplacer(string(result.Error), "with an error", string(result.KnownFailure), "failed as known")
	var texts []string
	for _, status := range statuses {
		if of[status] > 0 {
			texts = append(texts, humanize.Comma(int64(of[status]))+" "+words.Replace(string(status)))
		}
	}
	return texts
}

// markFlaky marks the jobs that both passed and failed on one device, and returns a note for each.
func markFlaky(r *result.Report) []string {
	type key struct {
		identity
		unit string
	}
	type runs struct{ fine, failed int }
	tallies := map[key]runs{}
	for n := range r.Jobs {
		job := &r.Jobs[n]
		k := key{identityOf(job), unit(job.Device)}
		tally := tallies[k]
		switch job.Status {
		case result.Passed, result.KnownFailure: // a known failure that passes is Failed
			tally.fine++
		case result.Failed:
			tally.failed++
		}
		tallies[k] = tally
	}
	counted := "runs"
	if r.Unlisted > 0 {
		counted = "listed runs"
	}
	var notes []string
	names, noted := newNamer(r.Jobs), map[key]bool{}
	for n := range r.Jobs {
		job := &r.Jobs[n]
		k := key{identityOf(job), unit(job.Device)}
		tally := tallies[k]
		job.Flaky = tally.fine > 0 && tally.failed > 0
		if job.Flaky && !noted[k] {
			noted[k] = true
			notes = append(notes, fmt.Sprintf("%s is flaky on %s: it failed in %d of %d %s",
				job.Name, names.device(job.Device), tally.failed, tally.fine+tally.failed, counted))
		}
	}
	return notes
}
