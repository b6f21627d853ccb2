// Package diag describes what went wrong, where, whose fault it is and how to mend it.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gpujob/gpujob/result"
)

// Class says whose fault an error is. Its value is the exit status that it leads to.
type Class int

// The classes, most telling first.
const (
	UnderTest Class = 1 // the code under test is wrong
	Job       Class = 2 // the job or the command is wrong
	Machine   Class = 3 // the machine cannot do it
)

// Pos is a place in a file. Line and Column count from 1, Column in characters; 0 is unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error is one problem.
type Error struct {
	Class   Class
	Code    result.Code // empty for a problem of no listed kind
	Pos     Pos
	Message string // one line
	Hint    string // the fix, or further detail; may have several lines
	Source  string // the text of the line at Pos, once someone who has the file fills it in
}

// At returns a mistake in a job.
func At(pos Pos, format string, args ...any) *Error {
	return &Error{Class: Job, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// New returns an error that has no position yet.
func New(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets the fix and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithCode sets the code and returns e.
func (e *Error) WithCode(code result.Code) *Error {
	e.Code = code
	return e
}

// Error gives "file:line:column: message", then the line with a caret and the hint, where known.
func (e *Error) Error() string {
	var text strings.Builder
	if e.Pos.File != "" {
		text.WriteString(e.Pos.String() + ": ")
	}
	text.WriteString(e.Message)
	if e.Source != "" {
		text.WriteString(excerpt(e.Source, e.Pos))
	}
	if e.Hint != "" {
		text.WriteString("\n  " + strings.ReplaceAll(e.Hint, "\n", "\n  "))
	}
	return Printable(text.String())
}

// Printable replaces what could drive a terminal or reorder its text, one character for one. Lines and tabs stay.
func Printable(text string) string {
	return strings.Map(func(letter rune) rune {
		if letter != '\n' && letter != '\t' && unicode.IsControl(letter) || unicode.Is(unicode.Bidi_Control, letter) {
			return unicode.ReplacementChar
		}
		return letter
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// excerptWidth keeps a line of a generated file from flooding the terminal.
const excerptWidth = 160

func excerpt(source string, pos Pos) string {
	line := []rune(strings.ReplaceAll(strings.TrimRight(source, "\r\n"), "\t", " "))
	caret := min(max(pos.Column-1, 0), len(line))
	if len(line) > excerptWidth {
		start := max(caret-excerptWidth/2, 0)
		line, caret = line[start:min(start+excerptWidth, len(line))], caret-start
	}
	number := fmt.Sprint(pos.Line)
	text := fmt.Sprintf("\n  %s | %s", number, string(line))
	if pos.Column > 0 {
		text += fmt.Sprintf("\n  %*s | %*s^", len(number), "", caret, "")
	}
	return text
}

// List is several problems, reported at once.
type List []*Error

func (l List) Error() string {
	texts := make([]string, len(l))
	for n, e := range l {
		texts[n] = e.Error()
	}
	return strings.Join(texts, "\n")
}

// Add appends the problems in err, which may be nil.
func (l *List) Add(err error) { *l = append(*l, All(err)...) }

// Err returns the problems in file order without repeats, or nil if there are none.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	seen := map[Error]bool{}
	distinct := slices.DeleteFunc(slices.Clone(l), func(e *Error) bool {
		repeated := seen[*e]
		seen[*e] = true
		return repeated
	})
	slices.SortStableFunc(distinct, func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return distinct
}

// All returns the problems in err. An error from outside this package counts as the machine's.
func All(err error) List {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok && holdsProblem(err) {
		var all List
		for _, part := range joined.Unwrap() {
			all.Add(part)
		}
		return all
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if one, ok := errors.AsType[*Error](err); ok {
		return List{one}
	}
	return List{{Class: Machine, Message: err.Error()}}
}

func holdsProblem(err error) bool { return errors.As(err, new(List)) || errors.As(err, new(*Error)) }

// ClassOf returns the lowest class among the problems in err, which is not nil.
func ClassOf(err error) Class {
	class := Machine
	for _, e := range All(err) {
		class = min(class, e.Class)
	}
	return class
}

// Place returns err with pos given to each problem that has no position.
func Place(err error, pos Pos) error {
	var placed List
	for _, e := range All(err) {
		copied := *e
		if copied.Pos.File == "" {
			copied.Pos = pos
		}
		placed = append(placed, &copied)
	}
	return placed.Err()
}
