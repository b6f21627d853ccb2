package runner

import (
	"cmp"
	"slices"

	"github.com/gpujob/gpujob/result"
)

// conclude sets a job's status, exit status and message from its steps and problems.
func conclude(job *result.Job, checked bool, knownFailure string) {
	failure, mistake := worst(job)
	switch {
	case failure != "" && (knownFailure == "" || mistake == nil):
		job.Status, job.ExitStatus, job.Message = result.Failed, result.ExitFailed, failure
		if knownFailure != "" {
			job.Status, job.ExitStatus, job.Message = result.KnownFailure, result.ExitPassed, knownFailure
		}
	case mistake != nil:
		job.Status, job.ExitStatus, job.Message = result.Error, mistake.ExitStatus, mistake.Message
	case !checked:
		job.Status, job.Message = result.Skipped, "it made no check, call or save"
	case knownFailure != "":
		job.Status, job.ExitStatus = result.Failed, result.ExitFailed
		job.Message = "it passed, and is marked as a known_failure: " + knownFailure
	default:
		job.Status = result.Passed
	}
	if isWrong(job) {
		for n := range job.Steps {
			job.Steps[n].Benches = nil // a wrong kernel has no time
		}
	}
}

// worst returns the first failure's message, and the error with the lowest exit status.
func worst(job *result.Job) (failure string, mistake *result.Problem) {
	for _, step := range job.Steps {
		if step.Status == result.Failed && failure == "" {
			failure = step.Name + ": " + step.Message
		}
	}
	for _, problem := range job.AllProblems() {
		if problem.ExitStatus == result.ExitFailed {
			failure = cmp.Or(failure, problem.Message)
		} else if mistake == nil || problem.ExitStatus < mistake.ExitStatus {
			mistake = &problem
		}
	}
	return failure, mistake
}

// isWrong reports whether a step failed for another reason than a limit of its bench.
func isWrong(job *result.Job) bool {
	return slices.ContainsFunc(job.Steps, func(step result.Step) bool {
		failedCheck := slices.ContainsFunc(step.Checks, func(c result.Check) bool { return c.Status == result.Failed })
		return step.Status == result.Failed && (step.Benches == nil || failedCheck)
	})
}
