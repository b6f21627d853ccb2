package backend

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/gpujob/gpujob/internal/diag"
)

// sourceFiles holds the lines of the files that a log names.
type sourceFiles map[string][]string

// locate returns a remark's position and line as an editor shows them. Compilers count columns in bytes, in tab stops
// or not at all, and nvcc quotes lines with their macros expanded, so the caret is carried over to the file's own line.
func (f sourceFiles) locate(r remark) (diag.Pos, string) {
	pos := r.pos
	line, found := f.line(pos)
	if !found {
		if pos.Column == 0 && strings.HasPrefix(r.quote, edgIndent) {
			pos.Column = max(r.caret-len(edgIndent), 0)
			return pos, r.quote[len(edgIndent):]
		}
		return pos, r.quote
	}
	if column, ok := carryCaret([]rune(r.quote), r.caret, []rune(line)); ok {
		pos.Column = column
	}
	return pos, line
}

const edgIndent = "  "

func (f sourceFiles) line(pos diag.Pos) (string, bool) {
	lines, read := f[pos.File]
	if !read {
		if info, err := os.Stat(pos.File); err == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(pos.File) // the log's quotation serves for a file that cannot be read
			lines = strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n")
		}
		f[pos.File] = lines
	}
	if pos.Line > len(lines) {
		return "", false
	}
	return strings.TrimSuffix(lines[pos.Line-1], "\r"), true
}

// carryCaret finds the column of line that matches a column of quote, by the visible characters around it.
func carryCaret(quote []rune, caret int, line []rune) (int, bool) {
	quoted, quotedColumns := visible(quote)
	actual, columns := visible(line)
	at, onCharacter := slices.BinarySearch(quotedColumns, caret)
	past := 0
	if !onCharacter { // as where a semicolon is missing
		at, past = at-1, 1
	}
	if caret == 0 || at < 0 {
		return 0, false
	}
	const context = 8
	for _, span := range [][2]int{
		{0, len(quoted)}, {0, at + 1}, {at, len(quoted)}, {at, min(at+context, len(quoted))}, {max(at-context, 0), at + 1},
	} {
		part, whole := string(quoted[span[0]:span[1]]), string(actual)
		if start := strings.Index(whole, part); start >= 0 && (span[0] == 0 || start == strings.LastIndex(whole, part)) {
			return columns[len([]rune(whole[:start]))+at-span[0]] + past, true
		}
	}
	return 0, false
}

// visible returns the characters of a line that are not spaces, and their columns.
func visible(line []rune) (characters []rune, columns []int) {
	for n, r := range line {
		if !unicode.IsSpace(r) {
			characters, columns = append(characters, r), append(columns, n+1)
		}
	}
	return characters, columns
}
