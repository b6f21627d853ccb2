package yamldoc

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpujob/gpujob/internal/diag"
)

const (
	hardSpaces  = "\u00a0\u2007\u202f"
	smartQuotes = "“”„‘’"
)

func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\t' && !isLineBreak(r) || r == 0xFFFE || r == 0xFFFF
}

// checkCharacters refuses the first character that YAML does not allow anywhere.
func checkCharacters(p *page) error {
	pos := diag.Pos{File: p.path, Line: 1}
	for offset, r := range p.text {
		pos.Column++
		switch {
		case ' ' <= r && r <= '~':
		case isLineBreak(r):
			pos.Line, pos.Column = pos.Line+1, 0
		case r == utf8.RuneError && !strings.HasPrefix(p.text[offset:], string(utf8.RuneError)):
			return diag.At(pos, "the file is not UTF-8: it has the byte 0x%02X", p.text[offset]).
				WithHint("save it with the UTF-8 encoding")
		case r == 0:
			return diag.At(pos, "the file has a zero byte: it is binary, or UTF-16 without a byte order mark").
				WithHint("save it with the UTF-8 encoding")
		case isControl(r):
			return diag.At(pos, "YAML does not allow the control character %U", r).WithHint("delete it")
		}
	}
	return nil
}

// lookalike names a character that word processors and web pages put in place of a plain one.
func lookalike(r rune) string {
	switch {
	case r < utf8.RuneSelf:
		return ""
	case strings.ContainsRune(hardSpaces, r):
		return "a non-breaking space"
	case strings.ContainsRune(smartQuotes, r):
		return "a smart quote"
	case unicode.Is(unicode.Zs, r):
		return "an unusual space"
	case unicode.Is(unicode.Cf, r):
		return "an invisible character"
	case unicode.Is(unicode.Pd, r) || r == '−':
		return "a typographic dash"
	}
	return ""
}

// noteLookalike adds to a problem's hint the first lookalike in its line, unless the message names it already.
func noteLookalike(problem *diag.Error) {
	line, _, _ := strings.Cut(problem.Source, " #")
	for column, r := range []rune(line) {
		if name := lookalike(r); name != "" {
			if !strings.Contains(problem.Message, name[strings.Index(name, " ")+1:]) && !strings.Contains(problem.Message, fmt.Sprintf("%U", r)) {
				note := fmt.Sprintf("column %d has %s (%U); type the plain character in its place", column+1, name, r)
				problem.Hint = strings.TrimPrefix(problem.Hint+"\n"+note, "\n")
			}
			return
		}
	}
}

// mendTypography reports the non-breaking spaces and smart quotes that stand where YAML's own were meant,
// and returns the page with those in their place.
func mendTypography(p *page) (*page, diag.List) {
	if p.ascii || !strings.ContainsAny(p.text, hardSpaces+smartQuotes) {
		return p, nil
	}
	var mended strings.Builder
	var mistakes diag.List
	copied := 0
	replace := func(offset int, with rune) {
		_, width := utf8.DecodeRuneInString(p.text[offset:])
		mended.WriteString(p.text[copied:offset] + string(with))
		copied = offset + width
	}
	report := func(m mark, message, hint string) {
		if n := len(mistakes); n == 0 || n < MostErrors && mistakes[n-1].Pos.Line != m.line {
			mistakes = append(mistakes, diag.At(p.at(m.line, m.offset), "%s", message).WithHint("%s", hint))
		}
	}
	for m := range outline(p) {
		offset, rest := p.start(m.line)+m.offset, m.text[m.offset:min(m.offset+longestQuoted, len(m.text))]
		switch r, _ := utf8.DecodeRuneInString(rest); {
		case offset < copied:
		case strings.ContainsRune(hardSpaces, r) && (m.opens || endsValue(rest, m.depth > 0)):
			report(m, fmt.Sprintf("YAML does not take a non-breaking space (%U) for a space", r), "type a plain space in its place")
			replace(offset, ' ')
		case m.opens && strings.ContainsRune(smartQuotes, r):
			if closing := closingSmartQuote(rest, m.depth > 0); closing > 0 {
				report(m, "YAML does not take smart quotes for quotes", shouldRead("use plain quotes", straighten(m.text)))
				replace(offset, '"')
				replace(offset+closing, '"')
			}
		}
	}
	return newPage(p.path, mended.String()+p.text[copied:]), mistakes
}

// closingSmartQuote finds the smart quote that ends the key or value with which text begins, or returns 0.
func closingSmartQuote(text string, inFlow bool) int {
	for offset, r := range text {
		if offset > 0 && strings.ContainsRune(smartQuotes, r) {
			if rest := text[offset+utf8.RuneLen(r):]; endsValue(rest, inFlow) || strings.HasPrefix(rest, ":") {
				return offset
			}
		}
	}
	return 0
}

func endsValue(rest string, inFlow bool) bool {
	rest = strings.TrimSpace(rest)
	return rest == "" || rest[0] == '#' || inFlow && strings.ContainsAny(rest[:1], ",]}")
}

func straighten(line string) string {
	return strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'").Replace(line[:min(len(line), longestQuoted)])
}
