package play

import (
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// Unplayed is the report of a step that was skipped.
func Unplayed(s *plan.Step, why string) *result.Step {
	return &result.Step{Name: s.Name, Line: s.Pos.Line, Status: result.Skipped, Message: why}
}

// record adds problems to a step's report.
func record(report *result.Step, err error) {
	problems := diag.Problems(err)
	report.Problems = append(report.Problems, problems...)
	if diag.ClassOf(err) == diag.UnderTest {
		fail(report, problems[0].Message)
	} else if report.Status != result.Failed {
		report.Status, report.Message = result.Error, problems[0].Message
	}
}

func fail(report *result.Step, why string) {
	if report.Status != result.Failed {
		report.Status, report.Message = result.Failed, why
	}
}

func note(report *result.Step, text string) {
	if !slices.Contains(report.Notes, text) {
		report.Notes = append(report.Notes, text)
	}
}
