package yamldoc

import (
	"iter"
	"strings"
	"unicode"
)

// mark is a character that may be part of YAML's structure.
type mark struct {
	line   int
	text   string // the whole line
	offset int    // in text
	depth  int    // of the [...] and {...} around it
	opens  bool   // a key or a value may begin here
}

// outline yields the characters outside comments, quotes and block scalars, plain spaces aside. It is no parser:
// it serves where the parser cannot be asked, and is right for YAML as people write it.
func outline(p *page) iter.Seq[mark] {
	return func(yield func(mark) bool) {
		o := outliner{blockParent: -1}
		for line := 1; line <= len(p.starts); line++ {
			text := p.line(line)
			if o.blockParent >= 0 && (indentation(text) > o.blockParent || strings.TrimSpace(text) == "") {
				continue
			}
			if !o.walk(line, text, yield) {
				return
			}
		}
	}
}

type outliner struct {
	depth       int  // of [...] and {...}
	quote       rune // the one that is open
	escaped     bool
	inAnchor    bool
	blockParent int // the indentation of the key whose block scalar is open, or -1
}

func (o *outliner) walk(line int, text string, yield func(mark) bool) bool {
	o.blockParent = -1
	opens, previous := true, ' '
	for offset, r := range text {
		spaced := unicode.IsSpace(previous)
		previous = r
		switch {
		case o.quote != 0:
			if r == o.quote && !o.escaped {
				o.quote = 0
			}
			o.escaped = r == '\\' && o.quote == '"' && !o.escaped
		case r == ' ' || r == '\t':
		case r == '#' && spaced:
			return true
		case opens && (r == '"' || r == '\''):
			o.quote = r
		case opens && o.depth == 0 && (r == '|' || r == '>'):
			o.blockParent = len(text) - len(strings.TrimLeft(text, " -"))
			if o.blockParent == offset {
				o.blockParent = indentation(text)
			}
			return true
		default:
			if !yield(mark{line, text, offset, o.depth, opens}) {
				return false
			}
			opens = o.pass(text, offset, r, opens)
		}
	}
	return true
}

// pass takes in a character, and reports whether a key or a value may begin after it.
func (o *outliner) pass(text string, offset int, r rune, opens bool) bool {
	switch r {
	case '[', '{':
		if opens || o.depth > 0 {
			o.depth++
			return true
		}
	case ']', '}':
		o.depth = max(o.depth-1, 0)
	case ',':
		return o.depth > 0
	case ':', '-':
		return (opens || r == ':') && strings.IndexFunc(text[offset+1:min(offset+4, len(text))], unicode.IsSpace) == 0
	}
	// An anchor leaves its value still to begin.
	o.inAnchor = opens && (r == '&' || o.inAnchor && isAnchorRune(r) && text[max(offset, 1)-1] != ' ')
	return o.inAnchor || opens && unicode.IsSpace(r)
}

func isAnchorRune(r rune) bool {
	return r == '-' || r == '_' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
