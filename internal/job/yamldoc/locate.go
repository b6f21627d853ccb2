package yamldoc

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/diag"
)

// Locator returns a function that gives the place in the file of a byte of a scalar's text, or of its end.
func (n *Node) Locator() func(offset int) diag.Pos {
	if n.line == 0 {
		return func(int) diag.Pos { return n.Pos() }
	}
	start := n.textStart()
	if n.page.ascii && strings.HasPrefix(start.rest, n.Text) && !strings.Contains(n.Text, "\n") {
		pos := start.pos
		return func(offset int) diag.Pos {
			return diag.Pos{File: pos.File, Line: pos.Line, Column: pos.Column + offset}
		}
	}
	// Quotes, escapes and folding change spaces, but keep the other characters and their order.
	at, done := start, 0
	return func(offset int) diag.Pos {
		offset = min(offset, len(n.Text))
		if offset < done {
			at, done = start, 0
		}
		for _, r := range n.Text[done:offset] {
			if !unicode.IsSpace(r) {
				at.skipSpaces()
				at.advance(at.width())
			}
		}
		done = offset
		next := at
		if strings.TrimLeftFunc(n.Text[offset:], unicode.IsSpace) != "" {
			next.skipSpaces()
		}
		return next.pos
	}
}

// TextPos is the place of the first character of a scalar's text. For a block, that is on the line after its `|`,
// in the column where each of its lines begins.
func (n *Node) TextPos() diag.Pos {
	start := n.textStart()
	pos := start.pos
	if n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		lead := n.Text[:len(n.Text)-len(strings.TrimLeft(n.Text, " \n"))]
		start.skipSpaces()
		pos.Column = max(start.pos.Column-(len(lead)-strings.LastIndexByte(lead, '\n')-1), 1)
	}
	return pos
}

// walker moves through a scalar as it is written.
type walker struct {
	rest  string
	pos   diag.Pos
	style yaml.Style
}

// textStart returns a walker that is past the scalar's anchor, tag, and opening quote or block header.
func (n *Node) textStart() walker {
	w := walker{n.page.text[n.offset:], n.Pos(), 0}
	for strings.HasPrefix(w.rest, "&") || strings.HasPrefix(w.rest, "!") {
		w.advance(strings.IndexAny(w.rest, " \t\n") + 1)
		w.skipSpaces()
		if !strings.ContainsAny(w.rest, " \t\n") {
			break
		}
	}
	switch w.style = n.style; {
	case n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		w.advance(1)
	case n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		w.advance(strings.IndexByte(w.rest, '\n') + 1)
	}
	return w
}

func (w *walker) advance(bytes int) {
	bytes = min(bytes, len(w.rest))
	for _, r := range w.rest[:bytes] {
		w.pos.Column++
		if isLineBreak(r) {
			w.pos.Line, w.pos.Column = w.pos.Line+1, 1
		}
	}
	w.rest = w.rest[bytes:]
}

func (w *walker) atEscape() bool {
	return w.style&yaml.DoubleQuotedStyle != 0 && len(w.rest) > 1 && w.rest[0] == '\\'
}

// width is how many bytes the next character of the text takes in the file.
func (w *walker) width() int {
	switch {
	case w.atEscape():
		return 2 + map[byte]int{'x': 2, 'u': 4, 'U': 8}[w.rest[1]]
	case w.style&yaml.SingleQuotedStyle != 0 && strings.HasPrefix(w.rest, "''"):
		return 2
	}
	_, width := utf8.DecodeRuneInString(w.rest)
	return width
}

func (w *walker) skipSpaces() {
	for {
		r, _ := utf8.DecodeRuneInString(w.rest)
		if !unicode.IsSpace(r) && (!w.atEscape() || !strings.ContainsRune("ntr_ \n", rune(w.rest[1]))) {
			return
		}
		w.advance(w.width())
	}
}
