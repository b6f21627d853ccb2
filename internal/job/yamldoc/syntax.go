package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/diag"
)

const (
	// blank takes the place of each character of a value that was set aside, so that positions hold.
	blank = "\uE000"
	// rereadBudget is how many bytes may be parsed again to place and mend syntax errors.
	rereadBudget = 4 << 20
)

// failure is the parser's refusal of a text.
type failure struct {
	message string // with the parser's own idea of the line
	line    int    // the last that it had read; the mistake is not after it
	opened  int    // the line on which what it was reading began, if known
}

var parserPrefix = lazyPattern(`^yaml: (line \d+: )?`)

func (f *failure) problem() string { return parserPrefix().ReplaceAllString(f.message, "") }

// lineFeeder hands out a line at a time, and so knows how far the parser came.
type lineFeeder struct {
	page         *page
	offset, line int
	lines        int // how many it may hand out
}

func (f *lineFeeder) Read(to []byte) (int, error) {
	if f.offset == f.page.start(f.lines+1) {
		return 0, io.EOF
	}
	if f.offset == f.page.start(f.line+1) {
		f.line++
	}
	n := copy(to, f.page.text[f.offset:f.page.start(f.line+1)])
	f.offset += n
	return n, nil
}

// decode parses the first lines of a page.
func decode(p *page, lines int) ([]*yaml.Node, *failure) {
	feeder := &lineFeeder{page: p, lines: lines}
	decoder := yaml.NewDecoder(feeder)
	var roots []*yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, &failure{message: err.Error(), line: max(feeder.line, 1)}
		}
		roots = append(roots, document.Content...)
	}
}

// syntaxReader parses a page, setting aside the values that need quotes so that the rest can be checked too.
type syntaxReader struct {
	saved, page *page
	mistakes    diag.List
	budget      int
}

func (r *syntaxReader) read() ([]*yaml.Node, bool) {
	roots, failed := r.attempt(r.page)
	for failed != nil {
		var mended bool
		at := *failed
		roots, failed, mended = r.mend(at.line)
		if !mended {
			r.mistakes = append(r.mistakes, r.explain(at))
			return nil, false
		}
	}
	return roots, true
}

// attempt parses a page. The parser's own line is often wrong, so a failure gets the line that ends the shortest
// beginning of the page which fails in the same way.
func (r *syntaxReader) attempt(p *page) ([]*yaml.Node, *failure) {
	roots, failed := decode(p, len(p.starts))
	if failed == nil {
		return roots, nil
	}
	r.budget -= len(p.text)
	// The parser's message changes its meaning for what begins on the first line.
	shifted := newPage(p.path, "\n"+p.text)
	probe := func(lines int) string {
		r.budget -= shifted.start(lines + 2)
		if _, again := decode(shifted, lines+1); again != nil {
			return again.message
		}
		return ""
	}
	if r.budget < 0 {
		return nil, failed
	}
	message, sound := probe(failed.line), 0
	fmt.Sscanf(message, "yaml: line %d:", &failed.opened) //nolint:errcheck // some messages have no line
	for stride := 1; failed.line-sound > 1 && r.budget > 0; stride *= 2 {
		if line := max(failed.line-stride, (failed.line+sound)/2); probe(line) == message {
			failed.line = line
		} else {
			sound = line
		}
	}
	return nil, failed
}

// mend sets aside the values of a line that need quotes, if that lets the parser past it.
func (r *syntaxReader) mend(number int) (roots []*yaml.Node, next *failure, mended bool) {
	line := r.page.line(number)
	spans := unsafeSpans(line, r.contextOf(number))
	if len(spans) == 0 || strings.HasPrefix(line, "%") || len(r.mistakes) >= MostErrors || r.tightLine(number) > 0 {
		return nil, nil, false
	}
	page := r.page.withLine(number, withBlanks(line, spans))
	roots, next = r.attempt(page)
	if next != nil && (next.line <= number || r.budget <= 0) {
		return nil, nil, false
	}
	r.mistakes = append(r.mistakes, r.needsQuotes(number, spans))
	r.page = page
	return roots, next, true
}

// contextOf says what surrounds the beginning of a line.
func (r *syntaxReader) contextOf(number int) context {
	for m := range outline(r.page) {
		switch {
		case m.line < number:
		case m.depth == 0:
			return inBlock
		case keyPattern().MatchString(m.text[m.offset:]):
			return inFlowMapping
		default:
			return inFlowList
		}
	}
	return inBlock
}

func withBlanks(line string, spans []span) string {
	for n := len(spans) - 1; n >= 0; n-- {
		s := spans[n]
		line = line[:s.start] + strings.Repeat(blank, utf8.RuneCountInString(line[s.start:s.end])) + line[s.end:]
	}
	return line
}

func (r *syntaxReader) needsQuotes(number int, spans []span) *diag.Error {
	line, first := r.page.line(number), spans[0]
	value := line[first.start:first.end]
	mistake := diag.At(r.page.at(number, first.start), "%s", hazard(value, first.context))
	switch {
	case first.context == inBlock && first.start == indentation(line):
		mistake.Hint = quoteAllLines
	case strings.Contains(value, ": ") && !strings.Contains(value, "?"):
		mistake.Hint = quoteHint(line, spans) + "\nif a new key begins there, it needs a line of its own, or a comma inside {...}"
	default:
		mistake.Hint = quoteHint(line, spans)
	}
	return mistake
}

// tightLine returns the line with a `key:value` that is why the parser stopped at this one, or 0.
func (r *syntaxReader) tightLine(number int) int {
	for _, candidate := range []int{number, number - 1} {
		line := r.page.line(max(candidate, 1))
		line = line[:min(len(line), longestQuoted)]
		found := tightPattern().FindStringIndex(line)
		if found == nil || strings.ContainsAny(line[:found[0]], `"'#`) {
			continue
		}
		if candidate == number || found[0] == 0 && indentation(line) <= indentation(r.page.line(number)) {
			return candidate
		}
	}
	return 0
}
