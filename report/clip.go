package report

import (
	"fmt"
	"strings"
)

// clip keeps about the given number of bytes of a text: its start, and its end, where a crash leaves its last words.
func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return joinEnds(text[:bytes/2], len(text)-bytes, text[len(text)-bytes/2:])
}

func joinEnds(start string, leftOut int, end string) string {
	return fmt.Sprintf("%s\n[%d bytes are left out; the JSON report has them]\n%s",
		strings.ToValidUTF8(start, ""), leftOut, strings.ToValidUTF8(end, ""))
}

// clipper clips what is written to it, and never holds much more than it keeps.
type clipper struct {
	most, written int
	kept          []byte // the start, then the latest
}

func (c *clipper) Write(text []byte) (int, error) {
	c.kept, c.written = append(c.kept, text...), c.written+len(text)
	if half := c.most / 2; len(c.kept) > 2*c.most {
		c.kept = append(c.kept[:half], c.kept[len(c.kept)-half:]...)
	}
	return len(text), nil
}

func (c *clipper) String() string {
	if c.written <= c.most {
		return string(c.kept)
	}
	return joinEnds(string(c.kept[:c.most/2]), c.written-c.most, string(c.kept[len(c.kept)-c.most/2:]))
}

// shorten cuts a text to that many characters, of which the last is then an ellipsis.
func shorten(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

// share is what each of several texts may take of a budget in bytes. It always leaves room for a few lines.
func share(budget, texts int) int { return min(max(budget/max(texts, 1), 1<<10), 256<<10) }
