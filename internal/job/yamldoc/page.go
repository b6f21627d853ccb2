package yamldoc

import (
	"strings"
	"unicode/utf8"

	"github.com/gpujob/gpujob/internal/diag"
)

// lineBreaks are those that yaml.v3 counts, once carriage returns are gone.
const lineBreaks = "\n\u0085\u2028\u2029"

// page is a file's text, by line.
type page struct {
	path   string
	text   string
	starts []int32
	ascii  bool
}

func newPage(path, text string) *page {
	p := &page{path: path, text: text, starts: make([]int32, 1, strings.Count(text, "\n")+1), ascii: true}
	for offset, r := range text {
		p.ascii = p.ascii && r < utf8.RuneSelf
		if isLineBreak(r) {
			p.starts = append(p.starts, int32(offset+utf8.RuneLen(r)))
		}
	}
	return p
}

func isLineBreak(r rune) bool {
	return r == '\n' || r >= utf8.RuneSelf && strings.ContainsRune(lineBreaks, r)
}

// start is the offset of a line, or the text's length for one past the last.
func (p *page) start(line int) int {
	if line > len(p.starts) {
		return len(p.text)
	}
	return int(p.starts[max(line, 1)-1])
}

// line returns a line without its break.
func (p *page) line(number int) string {
	return strings.TrimRight(p.text[p.start(number):p.start(number+1)], lineBreaks)
}

// at is the position of a byte of a line.
func (p *page) at(line, offset int) diag.Pos {
	return diag.Pos{File: p.path, Line: line, Column: utf8.RuneCountInString(p.line(line)[:offset]) + 1}
}

// withLine returns the page with one line replaced.
func (p *page) withLine(number int, line string) *page {
	start := p.start(number)
	return newPage(p.path, p.text[:start]+line+p.text[start+len(p.line(number)):])
}

// skipRunes returns the offset of the character that follows the first count of text.
func skipRunes(text string, count int) int {
	for offset := range text {
		if count <= 0 {
			return offset
		}
		count--
	}
	return len(text)
}

// cursor finds the offsets of positions, cheaply if they come in order along a line.
type cursor struct{ line, column, offset int }

func (c *cursor) seek(p *page, line, column int) int {
	if p.ascii {
		return min(p.start(line)+column-1, len(p.text))
	}
	if line != c.line || column < c.column {
		*c = cursor{line, 1, p.start(line)}
	}
	c.offset += skipRunes(p.text[c.offset:], column-c.column)
	c.column = column
	return c.offset
}
