package runner

import (
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

// judgeHealth adds the telemetry to a concluded job, and makes the job the machine's fault where that or `health` says so.
// Steps keep their verdicts, and all that explains them.
func (t Task) judgeHealth(job *result.Job, tallies []telemetry.Tally) {
	verdict := telemetry.Judge(tallies, t.Plan)
	job.Telemetry, job.Warnings = verdict.Telemetry, append(job.Warnings, diag.Warnings(verdict.Unchecked)...)
	faults := verdict.Faults
	if health := t.Plan.Health; health != nil && health.TrustsKernels && job.Status == result.Failed && t.Plan.KnownFailure == "" {
		faults.Add(diag.Place(diag.New(diag.Machine, "a trusted kernel failed: %s", job.Message).WithCode(result.CodeWrongResult), health.Pos))
		blameMachine(job.Problems)
		for _, step := range job.Steps {
			blameMachine(step.Problems)
		}
	}
	if len(faults) > 0 {
		problems := diag.Problems(faults)
		t.quote(problems)
		job.Problems = slices.Concat(problems, job.Problems)
		job.Status, job.ExitStatus, job.Message = result.Error, result.ExitMachine, problems[0].Message
	}
}

func blameMachine(problems []result.Problem) {
	for n := range problems {
		if problems[n].ExitStatus == result.ExitFailed {
			problems[n].ExitStatus = result.ExitMachine
		}
	}
}
