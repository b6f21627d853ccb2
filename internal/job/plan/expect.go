package plan

import (
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Fails says why a step's action must fail.
type Fails struct {
	Pos   diag.Pos
	Cause result.Code
	Says  string // a regular expression; may be empty
}

// RuinsDevice reports whether nothing more can be played after such a failure.
func (f *Fails) RuinsDevice() bool {
	return f.Cause != result.CodeRefused && f.Cause != result.CodeCompile
}

// Prints says what a step's action must print: some Lines, lines that match a Pattern, or with neither, Text.
type Prints struct {
	Pos     diag.Pos
	Text    string
	Lines   []string
	Pattern string
	Count   int64 // of the lines that match; -1 for at least one
}
