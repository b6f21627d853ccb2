package yamldoc

import (
	"fmt"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
)

const (
	alignHint   = "the keys of a mapping, and the dashes of a list, all begin in the same column"
	bracketHint = "a value that has brackets or commas of its own goes in quotes"
)

// refusals puts the parser's messages in plain words. at is the character of the line to point at.
var refusals = []struct{ problem, at, message, hint string }{
	{"did not find expected ',' or ']'", "[", `this list lacks a comma or its closing "]"`, bracketHint},
	{"did not find expected ',' or '}'", "{", `this mapping lacks a comma or its closing "}"`, bracketHint},
	{"found unexpected end of stream", `"'`, "this quote is never closed", ""},
	{"found unexpected document indicator", `"'`, "this quote is never closed", ""},
	{"found unknown escape character", `\`, "inside double quotes a backslash begins an escape", `write \\ for a backslash, or use single quotes`},
	{"did not find expected hexdecimal number", `\`, "inside double quotes a backslash begins an escape", `write \\ for a backslash, or use single quotes`},
	{"could not find expected ':'", "", `this line is not "key: value"`, "add the colon and a space, or indent the line if it continues the one above"},
	{"mapping values are not allowed", "", "a key cannot begin here: the line above has a value already, or lacks its colon", alignHint},
	{"block sequence entries are not allowed", "-", "a list cannot begin on the line of its key", "begin it on the next line, or write it in [...]"},
	{"did not find expected key", "", "the indentation of this line fits nothing above it, or text follows a closing quote or bracket", alignHint},
	{"did not find expected '-' indicator", "", `the indentation of this line fits nothing above it, or it lacks its "- "`, alignHint},
	{"did not find expected node content", "", `a value is missing here, or a "[" or "{" is never closed`, ""},
	{"found incompatible YAML document", "", "the %YAML directive names a version that is not read", "remove the line; a job needs none"},
	{"did not find expected <document start>", "", "this line is indented less than the first, or follows the end of the document", `jobs in one file are separated by a line of "---"`},
}

var (
	unknownAnchor = lazyPattern(`^unknown anchor '(.*)' referenced$`)
	anyAnchor     = lazyPattern(`[\s\[{,]&([\w-]+)`)
)

// explain describes a failure that could not be mended.
func (r *syntaxReader) explain(failed failure) *diag.Error {
	number, problem := failed.line, failed.problem()
	line := r.page.line(number)
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]
	if tab := strings.IndexByte(margin, '\t'); tab >= 0 {
		return diag.At(r.page.at(number, tab), "YAML does not allow a tab in indentation").WithHint("indent with spaces")
	}
	if strings.HasPrefix(problem, "exceeded max depth") {
		return tooDeep(diag.Pos{File: r.page.path, Line: number})
	}
	if found := unknownAnchor().FindStringSubmatch(problem); found != nil {
		return r.explainAlias(number, found[1])
	}
	if tight := r.tightLine(number); tight > 0 {
		line = r.page.line(tight)
		colon := tightPattern().FindStringSubmatchIndex(line)[3] - 1
		return diag.At(r.page.at(tight, colon), tightColon).WithHint("%s", spaceHint(line))
	}
	if quote := unclosedQuote(r.page, number); quote.Line > 0 {
		return diag.At(quote, "this quote is never closed")
	}
	for _, refusal := range refusals {
		if strings.HasPrefix(problem, refusal.problem) {
			at := max(strings.IndexAny(line, refusal.at), indentation(line))
			mistake := diag.At(r.page.at(number, at), "%s", refusal.message).WithHint("%s", refusal.hint)
			if refusal.hint == bracketHint && failed.opened > 0 && failed.opened < number {
				mistake.Hint = fmt.Sprintf("it opens on line %d; %s", failed.opened, bracketHint)
			}
			return mistake
		}
	}
	return diag.At(r.page.at(number, indentation(line)), "this is not valid YAML: %s", problem).
		WithHint("a value that has YAML's own punctuation goes in quotes")
}

var opensQuote = lazyPattern(`^[ -]*(?:\w+: +)?("[^"]*|'[^']*)$`)

// unclosedQuote finds a quote, at or shortly before a line that has one, which the parser took to end on that line.
func unclosedQuote(p *page, number int) diag.Pos {
	const reach = 50
	for earlier := number - 1; earlier > max(number-reach, 0); earlier-- {
		line := p.line(earlier)
		if !strings.ContainsAny(line, `"'`) {
			continue
		}
		if found := opensQuote().FindStringSubmatchIndex(line); found != nil && strings.Contains(p.line(number), line[found[2]:found[2]+1]) {
			return p.at(earlier, found[2])
		}
		break
	}
	return diag.Pos{}
}

func (r *syntaxReader) explainAlias(number int, name string) *diag.Error {
	line := r.page.line(number)
	start := max(strings.Index(line, "*"+name), 0)
	mistake := diag.At(r.page.at(number, start), `YAML reads a leading "*" as an alias, and no anchor &%s comes before it`, name)
	var anchors []string
	for _, found := range anyAnchor().FindAllStringSubmatch(r.page.text[:r.page.start(number+1)], mostNodes/1000) {
		anchors = append(anchors, found[1])
	}
	if nearest, ok := diag.Nearest(name, anchors); ok && nearest != name {
		return mistake.WithHint("did you mean *%s? If it is no alias, put it in quotes", nearest)
	}
	within := inBlock
	if strings.ContainsAny(line[:start], "[{") {
		within = inFlowList
	}
	length, _ := valueLength(line[start:], within)
	return mistake.WithHint("%s", quoteHint(line, []span{{start: start, end: start + length}}))
}
