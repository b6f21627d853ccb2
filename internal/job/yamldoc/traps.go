package yamldoc

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/diag"
)

// This file finds what is valid YAML, but not what its author meant.

var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!seq", "!!map"}

// startsWithTag sees the "!" of `! (x)`, which leaves no trace in the node but its column.
func (c *converter) startsWithTag(from *yaml.Node) bool {
	return strings.HasPrefix(c.page.text[c.cursor.seek(c.page, from.Line, from.Column):], "!")
}

// misread reports a value that YAML takes for a tag, an anchor or a mapping.
func (c *converter) misread(from *yaml.Node, node *Node, within context) bool {
	tagged := from.Style&yaml.TaggedStyle != 0
	switch {
	case tagged && slices.Contains(standardTags, from.Tag):
		return false
	case tagged, from.Kind == yaml.ScalarNode && c.startsWithTag(from):
	case from.Anchor != "" && isPlain(from) && (from.Value == "" || strings.ContainsAny(from.Value[:1], "+/<=^")):
	case from.Kind == yaml.MappingNode && len(from.Content) == 2 && isConditional(from.Content[0]):
	default:
		return false
	}
	c.needsQuotes(node, within)
	return true
}

// isConditional tells the first half of `c ? a : b` from a device pattern such as gfx9?2.
func isConditional(key *yaml.Node) bool {
	return isPlain(key) && strings.Contains(key.Value, "?") && strings.ContainsAny(key.Value, " <>=(")
}

// rest returns the node's line as it was saved, and where in it the node begins.
func (c *converter) rest(node *Node) (line string, start int) {
	line = c.saved.line(int(node.line))
	return line, skipRunes(line, int(node.column)-1)
}

func (c *converter) needsQuotes(node *Node, within context) {
	if len(c.mistakes) >= MostErrors {
		return
	}
	line, start := c.rest(node)
	length, _ := valueLength(line[start:], within)
	own := span{start, start + length, within}
	spans := unsafeSpans(line, inBlock)
	if !slices.Contains(spans, own) {
		spans = []span{own}
	}
	message := hazard(line[own.start:own.end], within)
	if message == "" {
		message = "YAML reads part of this value as its own syntax"
	}
	c.report(diag.At(node.Pos(), "%s", message).WithHint("%s", quoteHint(line, spans)))
}

// splitValue reports a value such as f(a, b) that YAML has split at its commas, and returns how many of the siblings
// it became. The siblings in a mapping are values and keys in turn.
func (c *converter) splitValue(siblings []*yaml.Node, within context) int {
	first := siblings[0]
	if within == inBlock || len(siblings) == 1 || !isPlain(first) {
		return 1
	}
	opensTemplate := within == inFlowMapping && isEmpty(siblings[2]) && strings.Contains(first.Value, "<")
	if !opensTemplate && strings.Count(first.Value, "(") <= strings.Count(first.Value, ")") {
		return 1
	}
	node := c.place(first)
	text := c.page.text[node.offset:min(int(node.offset)+longestQuoted, len(c.page.text))]
	length, balanced := valueLength(strings.ReplaceAll(text, "\n", " "), within)
	if !balanced {
		return 1
	}
	step := 1
	if within == inFlowMapping {
		step = 2
	}
	taken := 1
	for taken < len(siblings) && int(c.place(siblings[taken]).offset-node.offset) < length {
		taken += step
	}
	switch {
	case taken == 1:
	case strings.Contains(text[:length], "\n"):
		c.report(diag.At(node.Pos(), "inside brackets or braces, YAML ends this value at its comma").WithHint(quoteAllLines))
	default:
		c.needsQuotes(node, within)
	}
	return taken
}

// emptyValue describes a key that has no value.
func (c *converter) emptyValue(key *Node, within context, mapping *Node) *diag.Error {
	mistake := diag.At(key.Pos(), "the value of %q is empty", key.Text).WithHint("give it one, or remove the key")
	if len(c.mistakes) >= MostErrors {
		return mistake
	}
	line, start := c.rest(key)
	after, hasColon := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(line[start:], key.Text), " "), ":")
	after = strings.TrimLeft(after, " ")
	switch {
	case !hasColon && key.style == 0 && tightPattern().MatchString(key.Text):
		mistake.Message, mistake.Hint = fmt.Sprintf("%s, and reads %q as one word", tightColon, key.Text), spaceHint(line)
	case hasColon && startsWithHashWord(after):
		mistake.Message += `: YAML reads " #" as the start of a comment`
		mistake.Hint = quoteHint(line, []span{{start: len(line) - len(after), end: len(strings.TrimRight(line, " "))}})
	case within != inBlock && !hasColon && key.style == 0 && len(mapping.Entries) > 0:
		if before := mapping.Entries[len(mapping.Entries)-1].Value; before.Kind == Scalar && before.style == 0 && before.line == key.line && before.column < key.column {
			_, from := c.rest(before)
			fixed := withQuotes(line, []span{{start: from, end: min(start+len(key.Text), len(line))}})
			mistake.Hint = shouldRead("give it one; or, if it is part of the value before the comma, write that as a [list] or in quotes", fixed)
		}
	}
	return mistake
}

// startsWithHashWord tells `#include` and `#2` from a comment as people write one.
func startsWithHashWord(text string) bool {
	return len(text) > 1 && text[0] == '#' && text[1] != ' ' && text[1] != '#'
}

// CommentHint returns, for a scalar that seems to be cut short by " #", a hint that shows its line with quotes.
func (n *Node) CommentHint() string {
	if n.style != 0 || n.line == 0 {
		return ""
	}
	line := n.page.line(int(n.line))
	start := int(n.offset) - n.page.start(int(n.line))
	after, whole := strings.CutPrefix(line[min(start, len(line)):], n.Text)
	if !whole || !startsWithHashWord(strings.TrimLeft(after, " ")) {
		return ""
	}
	fixed := withQuotes(line, []span{{start: start, end: len(strings.TrimRight(line, " "))}})
	return shouldRead(`YAML reads " #" as the start of a comment; if it is none, put the value in quotes`, fixed)
}

// ColonHint returns, for a scalar that was meant as `key: value`, a hint that shows its line with the space.
func (n *Node) ColonHint() string {
	if n.Kind != Scalar || n.style != 0 || n.line == 0 || !tightPattern().MatchString(n.Text) {
		return ""
	}
	return tightColon + "; " + spaceHint(n.page.line(int(n.line)))
}
