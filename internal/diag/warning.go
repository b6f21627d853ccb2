package diag

import "github.com/gpujob/gpujob/result"

// Warnings gives problems that change no status as a report has them, in file order and without repeats.
func Warnings(list List) []result.Warning {
	var warnings []result.Warning
	for _, e := range All(list.Err()) {
		warnings = append(warnings, result.Warning{
			Code: e.Code, File: e.Pos.File, Line: e.Pos.Line, Column: e.Pos.Column, Message: e.Message, Hint: e.Hint,
		})
	}
	return warnings
}

// FromWarning gives a warning the form in which compilers print one: "job.yaml:3:5: warning: ...".
func FromWarning(w result.Warning) *Error {
	return &Error{Pos: Pos{File: w.File, Line: w.Line, Column: w.Column}, Code: w.Code, Message: "warning: " + w.Message, Hint: w.Hint}
}
