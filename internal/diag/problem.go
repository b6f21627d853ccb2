package diag

import (
	"errors"
	"os/exec"
	"syscall"

	"github.com/gpujob/gpujob/result"
)

// Problems returns the problems in err as a report holds them.
func Problems(err error) []result.Problem {
	var problems []result.Problem
	for _, e := range All(err) {
		problems = append(problems, result.Problem{
			ExitStatus: int(e.Class), Code: e.Code, File: e.Pos.File, Line: e.Pos.Line, Column: e.Pos.Column,
			Message: e.Message, Hint: e.Hint, Source: e.Source,
		})
	}
	return problems
}

// FromProblem is the reverse of Problems, for printing.
func FromProblem(p result.Problem) *Error {
	return &Error{Class(p.ExitStatus), p.Code, Pos{p.File, p.Line, p.Column}, p.Message, p.Hint, p.Source}
}

// CodeOfExit returns the code for the error of a process that did not end well.
func CodeOfExit(err error) result.Code {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, _ := exit.Sys().(syscall.WaitStatus); status.Signaled() && status.Signal() == syscall.SIGTERM {
			return result.CodeTerminated
		}
	}
	return ""
}
