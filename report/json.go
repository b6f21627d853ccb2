package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/userfile"
	"github.com/gpujob/gpujob/result"
)

// mostBytes is the report of about a million jobs.
const mostBytes = 1 << 30

// JSON writes the report in the form that Read reads.
func JSON(w io.Writer, r *result.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Read reads a JSON report.
func Read(path string) (*result.Report, error) {
	at := diag.Pos{File: path}
	text, err := userfile.Read(path, mostBytes)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, diag.At(at, "cannot read the report: %v", err)
	}
	var r result.Report
	err = json.Unmarshal(text, &r)
	switch {
	case r.Version > result.Version:
		return nil, diag.At(at, "the report has version %d, and this gpujob reads up to %d", r.Version, result.Version)
	case err != nil && !json.Valid(text):
		return nil, diag.At(at, "the report is not whole JSON: %v", err)
	case err != nil || r.Version < 1 || r.Jobs == nil:
		return nil, diag.At(at, "this is not a report that gpujob wrote with --json")
	}
	if err := checkVerdicts(&r); err != nil {
		return nil, diag.At(at, "the report contradicts itself: %v", err)
	}
	return &r, nil
}

// checkVerdicts refuses a report from which a failure could come out as a pass. It fills in the exit status of a job
// that has only a status.
func checkVerdicts(r *result.Report) error {
	for n := range r.Jobs {
		job := &r.Jobs[n]
		switch job.Status {
		case result.Failed:
			job.ExitStatus = cmp.Or(job.ExitStatus, result.ExitFailed)
		case result.Error:
			job.ExitStatus = cmp.Or(job.ExitStatus, result.ExitBadJob)
		case result.Passed, result.Skipped, result.KnownFailure:
		default:
			return fmt.Errorf("the job %q has the unknown status %q", job.Name, job.Status)
		}
		if job.ExitStatus != result.ExitPassed && (!isBad(job.Status) || !isBadExit(job.ExitStatus)) {
			return fmt.Errorf("the job %q has the status %q and the exit status %d", job.Name, job.Status, job.ExitStatus)
		}
		if job.Status == result.Passed && slices.ContainsFunc(job.Steps, func(s result.Step) bool { return isBad(s.Status) }) {
			return fmt.Errorf("the job %q passed, and one of its steps did not", job.Name)
		}
	}
	for _, problem := range r.Problems {
		if !isBadExit(problem.ExitStatus) {
			return fmt.Errorf("the problem %q has the exit status %d", problem.Message, problem.ExitStatus)
		}
	}
	if s := r.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return fmt.Errorf("there is no shard %d/%d", s.Index, s.Count)
	}
	if nothingRan := r.Status == result.Error && !anyRan(r.Jobs); isBad(r.Status) && worstExit(r) == result.ExitPassed && !nothingRan {
		return fmt.Errorf("its status is %q, and nothing in it went wrong", r.Status)
	}
	return nil
}

func isBadExit(status int) bool {
	return status >= result.ExitFailed && status <= result.ExitMachine || status == result.ExitInterrupted
}
