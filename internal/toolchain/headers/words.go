package headers

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Words is a text's distinct identifiers, one to a line, which are much quicker to search than the text.
type Words string

// WordsOf returns a text's words.
func WordsOf(text string) Words {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
	})
	slices.Sort(words)
	return Words(strings.Join(slices.Compact(words), "\n"))
}

// Has reports whether a regular expression matches the whole of some word.
func (w Words) Has(pattern string) bool {
	return regexp.MustCompile(`(?m)^(?:` + pattern + `)$`).MatchString(string(w))
}
