package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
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
	out, report := newJSONWriter(w), *r
	report.Jobs = r.Jobs[:0]
	out.object(&report, "jobs", len(r.Jobs), func(n int) {
		job := r.Jobs[n]
		job.Steps = job.Steps[:0]
		out.object(&job, "steps", len(r.Jobs[n].Steps), func(step int) { out.value(&r.Jobs[n].Steps[step]) })
	})
	return out.end()
}

// Read reads a JSON report.
func Read(path string) (*result.Report, error) {
	at := diag.Pos{File: path}
	file, err := userfile.Open(path, mostBytes)
	if err != nil {
		return nil, diag.At(at, "cannot read the report: %v", err)
	}
	defer file.Close()
	var r result.Report
	in := jsonReader{decoder: json.NewDecoder(transform.NewReader(bufio.NewReaderSize(file, 64<<10), unicode.BOMOverride(transform.Nop)))}
	in.object(&r, "jobs", func() {
		r.Jobs = readList(&in, func(job *result.Job) {
			in.object(job, "steps", func() { job.Steps = readList(&in, func(step *result.Step) { in.value(step) }) })
		})
	})
	switch err := in.end(); {
	case errors.Is(err, errNotWhole):
		return nil, diag.At(at, "the report is %v", err)
	case err != nil:
		return nil, diag.At(at, "cannot read the report: %v", err)
	case r.Version > result.Version:
		return nil, diag.At(at, "the report has version %d, and this gpujob reads up to %d", r.Version, result.Version)
	case in.misfit || r.Version < 1 || r.Jobs == nil:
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
