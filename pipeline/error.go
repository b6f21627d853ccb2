package pipeline

import (
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Error is why a job cannot be loaded or played. Each problem has its position, where it has one, and the exit status
// that says whose fault it is.
type Error struct {
	Problems []result.Problem
}

// Error gives each problem as the command prints it, with its line of the job and its hint.
func (e *Error) Error() string { return e.Unwrap().Error() }

// Unwrap returns the same problems in the form that the rest of gpujob uses.
func (e *Error) Unwrap() error {
	problems := make(diag.List, len(e.Problems))
	for n, problem := range e.Problems {
		problems[n] = diag.FromProblem(problem)
	}
	return problems
}

func public(err error) error {
	if err == nil {
		return nil
	}
	return &Error{diag.Problems(err)}
}
