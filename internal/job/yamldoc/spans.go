package yamldoc

import (
	"regexp"
	"strings"
	"sync"
)

// This file reads one line as its author meant it, which is not always how YAML does.

// context is what surrounds a value.
type context uint8

const (
	inBlock context = iota
	inFlowMapping
	inFlowList
)

// span is a value that needs quotes, as offsets in its line.
type span struct {
	start, end int
	context    context
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	keyPattern      = lazyPattern(`^(?:[\pL\pN_$<][\pL\pN_$<*?.-]*|"[^"]*"|'[^']*') *:(?: +|$)`)
	anchorPattern   = lazyPattern(`^&[\w-]+ +`)
	aliasPattern    = lazyPattern(`^\*[\w-]+$`)
	quotedPattern   = lazyPattern(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	templatePattern = lazyPattern(`^<(?:[\w ,*$<>-]|::|\$\{\w+\})*>`)
	tightPattern    = lazyPattern(`((?:^[ -]*|[{,] *)[A-Za-z_]\w*:)([^\s:])`)
)

// lineScanner finds the values of a line that need quotes.
type lineScanner struct {
	line  string
	at    int
	spans []span
}

// unsafeSpans returns the values that need quotes in a line that begins in this context.
func unsafeSpans(line string, within context) []span {
	if len(line) > longestQuoted {
		return nil
	}
	s := lineScanner{line: line}
	if within != inBlock {
		s.collection(within)
		return s.spans
	}
	for s.skipSpaces(); strings.HasPrefix(s.rest(), "- "); s.skipSpaces() {
		s.at++
	}
	s.skip(keyPattern())
	s.value(inBlock)
	return s.spans
}

func (s *lineScanner) rest() string { return s.line[s.at:] }

func (s *lineScanner) skipSpaces() { s.at = len(s.line) - len(strings.TrimLeft(s.rest(), " \t")) }

func (s *lineScanner) skip(pattern *regexp.Regexp) bool {
	length := len(pattern.FindString(s.rest()))
	s.at += length
	return length > 0
}

func (s *lineScanner) collection(within context) {
	for s.skipSpaces(); s.rest() != "" && s.line[s.at] != '#'; s.skipSpaces() {
		switch s.line[s.at] {
		case ']', '}':
			s.at++
			return
		case ',':
			s.at++
		default:
			if within == inFlowMapping {
				s.skip(keyPattern())
			}
			s.value(within)
		}
	}
}

func (s *lineScanner) value(within context) {
	s.skip(anchorPattern())
	if s.rest() == "" || s.line[s.at] == '#' || s.skip(quotedPattern()) {
		return
	}
	if kind := strings.IndexByte("{[", s.line[s.at]); kind >= 0 {
		s.at++
		s.collection([]context{inFlowMapping, inFlowList}[kind])
		return
	}
	length, balanced := valueLength(s.rest(), within)
	if (balanced || within == inBlock) && hazard(s.rest()[:length], within) != "" {
		s.spans = append(s.spans, span{s.at, s.at + length, within})
	}
	s.at += length
}

// valueLength measures the unquoted value with which text begins, taking in what its brackets enclose.
func valueLength(text string, within context) (length int, balanced bool) {
	var closers []byte
	for ; length < len(text) && !strings.HasPrefix(text[length:], " #"); length++ {
		c := text[length]
		if kind := strings.IndexByte("([{", c); kind >= 0 {
			closers = append(closers, ")]}"[kind])
			continue
		}
		if last := len(closers) - 1; last >= 0 && closers[last] == c {
			closers = closers[:last]
			continue
		}
		if within != inBlock && (c == ']' || c == '}' || c == ',' && len(closers) == 0) {
			break
		}
		if c == '<' && within == inFlowMapping && length > 0 && isAnchorRune(rune(text[length-1])) {
			length += max(len(templatePattern().FindString(text[length:]))-1, 0)
		}
	}
	return len(strings.TrimRight(text[:length], " \t")), len(closers) == 0
}

// hazard says how YAML misreads a value that has no quotes, or is empty if it does not.
func hazard(value string, within context) string {
	hasColon := strings.Contains(value+" ", ": ")
	switch {
	case value == "" || aliasPattern().MatchString(value) || strings.ContainsAny(value[:1], `"'`):
		return ""
	case value[0] == '!':
		return `YAML reads a leading "!" as a tag`
	case value[0] == '*':
		return `YAML reads a leading "*" as an alias`
	case value[0] == '&':
		return `YAML reads a leading "&" as an anchor`
	case hasColon && strings.Contains(value, "?"):
		return `YAML reads the " : " of a conditional as the end of a key`
	case hasColon:
		return `YAML reads the ": " in this value as the end of a key`
	case strings.ContainsAny(value[:1], "%@`,"), strings.HasPrefix(value, "- "),
		strings.ContainsAny(value[:1], "|>") && strings.Trim(value[1:], "+-123456789") != "":
		return `YAML does not let a value begin with "` + value[:1] + `"`
	case within == inBlock:
		return ""
	}
	around := map[context]string{inFlowMapping: "{...}", inFlowList: "[...]"}[within]
	if at := strings.IndexAny(value, ",[]{}?"); at >= 0 {
		return "inside " + around + `, YAML ends this value at its "` + value[at:at+1] + `"`
	}
	return ""
}

// withQuotes returns the line with its spans in quotes.
func withQuotes(line string, spans []span) string {
	var fixed strings.Builder
	copied := 0
	for _, s := range spans {
		value := line[s.start:s.end]
		if strings.ContainsAny(value, `"\`) {
			value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		} else {
			value = `"` + value + `"`
		}
		fixed.WriteString(line[copied:s.start] + value)
		copied = s.end
	}
	return fixed.String() + line[copied:]
}

// longestShown is the longest line that a hint repeats.
const longestShown = 300

// shouldRead is a hint that shows a line as it should be written.
func shouldRead(advice, line string) string {
	if len(line) > longestShown {
		return advice
	}
	return advice + ":\n" + strings.TrimRight(line, " \t")
}

// tuplePattern matches (16, 16), which quotes would not mend.
var tuplePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\([^(),]+(,[^(),]+)+\)$`) })

func quoteHint(line string, spans []span) string {
	if len(spans) == 1 && tuplePattern().MatchString(line[spans[0].start:spans[0].end]) {
		start, end := spans[0].start, spans[0].end
		return shouldRead("a list goes in brackets", line[:start]+"["+line[start+1:end-1]+"]"+line[end:])
	}
	return shouldRead("put it in quotes", withQuotes(line, spans))
}

const (
	tightColon    = "YAML needs a space after the colon of a key"
	quoteAllLines = "put the whole value in quotes, from its first line to its last"
)

// spaceHint mends each `key:value` of a line.
func spaceHint(line string) string {
	line = line[:min(len(line), longestQuoted)]
	return shouldRead("add the space (or quote the whole, if it is one word)", tightPattern().ReplaceAllString(line, "$1 $2"))
}
