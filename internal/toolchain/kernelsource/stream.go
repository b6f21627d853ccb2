package kernelsource

import (
	"cmp"
	"slices"
	"sort"
)

// span is a half-open range of a stream's tokens.
type span struct{ lo, hi int }

func (s span) isEmpty() bool    { return s.lo >= s.hi }
func (s span) holds(n int) bool { return s.lo <= n && n < s.hi }

// stream is preprocessed code. The main stream follows the branches that the compiler probably takes; every other
// branch that it might take is a side stream, anchored where its conditional begins.
type stream struct {
	tokens  []token
	uses    []*use
	pragmas []pragma
	guesses []guess
	sides   []*stream
	isSide  bool
	anchor  int
	because untaken // for a side stream, the outermost branch around it that is probably skipped

	partner      []int32        // for each bracket, the index of the matching one, or -1
	broken       bool           // some bracket has no partner
	parsed       bool           // as declarations; otherwise a side stream is a part of the declaration at its anchor
	fate         []fate         // of each token
	replacements map[int]string // for each token whose fate is beginsReplaced
}

// pragma is a #pragma before the token at anchor.
type pragma struct {
	line   []token
	anchor int
}

// guess is a macro that stands for a part of a declaration, from the token at anchor on, and may mean something else.
type guess struct {
	name   string
	anchor int
}

// matchBrackets prepares the stream, and its sides, for parsing.
func (s *stream) matchBrackets() {
	s.partner = make([]int32, len(s.tokens))
	var open []int32
	for n := range s.tokens {
		s.partner[n] = -1
		opening := ""
		switch s.tokens[n].text {
		case "(", "[", "{":
			open = append(open, int32(n))
			continue
		case ")":
			opening = "("
		case "]":
			opening = "["
		case "}":
			opening = "{"
			for len(open) > 0 && s.tokens[open[len(open)-1]].text != opening { // a mistake ends with its block
				open, s.broken = open[:len(open)-1], true
			}
		default:
			continue
		}
		if last := len(open) - 1; last >= 0 && s.tokens[open[last]].text == opening {
			s.partner[n], s.partner[open[last]], open = open[last], int32(n), open[:last]
		} else {
			s.broken = true
		}
	}
	s.broken = s.broken || len(open) > 0
	slices.SortStableFunc(s.sides, func(a, b *stream) int { return cmp.Compare(a.anchor, b.anchor) })
	for _, side := range s.sides {
		side.matchBrackets()
	}
}

// text returns the token at n, or nothing beyond the stream's ends.
func (s *stream) text(n int) string {
	if n < 0 || n >= len(s.tokens) {
		return ""
	}
	return s.tokens[n].text
}

func (s *stream) isWord(n int) bool { return n >= 0 && n < len(s.tokens) && s.tokens[n].kind == word }

// isName reports whether the token at n is a word that a program could declare.
func (s *stream) isName(n int) bool { return s.isWord(n) && classify(s.tokens[n].text) == plainName }

// after returns the index after the token at n, and after its brackets if it opens some.
func (s *stream) after(n int) int {
	if n < len(s.partner) && int(s.partner[n]) > n {
		return int(s.partner[n]) + 1
	}
	return n + 1
}

// afterAttributes returns the index after any attributes that begin at n.
func (s *stream) afterAttributes(n int) int {
	for {
		switch {
		case s.text(n) == "[" && s.text(n+1) == "[":
			n = s.after(n)
		case s.text(n) == "__attribute__":
			n = s.after(n + 1)
		default:
			return n
		}
	}
}

// afterAngles returns the index after the template arguments or parameters that open at n, or n+1 if none do.
func (s *stream) afterAngles(n int) int {
	const longest = 4096 // keeps a long run of comparisons from taking quadratic time
	depth := 1
	for at := n + 1; at < min(len(s.tokens), n+longest); at = s.after(at) {
		switch s.text(at) {
		case "<":
			if s.isWord(at-1) && (s.text(at-1) == "template" || !s.looksLikeComparison(at)) {
				depth++
			}
		case ">", ">>":
			depth -= len(s.text(at))
			if depth <= 0 {
				return at + 1
			}
		case "{":
			if s.text(at+1) != "}" {
				return n + 1
			}
		case ";", ")", "]", "}":
			return n + 1
		}
	}
	return n + 1
}

func (s *stream) looksLikeComparison(n int) bool {
	return s.tokens[n].spaced && n+1 < len(s.tokens) && s.tokens[n+1].spaced && classify(s.text(n+1)) != typeWord
}

// split cuts a list at the commas outside brackets and template arguments.
func (s *stream) split(list span) []span {
	var items []span
	for lo := list.lo; lo < list.hi; {
		hi := s.endOfItem(lo, list.hi)
		items, lo = append(items, span{lo, hi}), hi+1
	}
	return items
}

// endOfItem returns the index of the next comma or semicolon outside brackets and template arguments.
func (s *stream) endOfItem(at, limit int) int {
	for at < limit && s.text(at) != "," && s.text(at) != ";" {
		if s.text(at) == "<" && s.isWord(at-1) && !s.looksLikeComparison(at) {
			at = s.afterAngles(at)
		} else {
			at = s.after(at)
		}
	}
	return min(at, limit)
}

// usesIn returns the macro uses that expand to tokens in part, or to nothing just before one.
func (s *stream) usesIn(part span) []*use {
	lo := sort.Search(len(s.uses), func(n int) bool { return max(s.uses[n].hi, s.uses[n].lo+1) > part.lo })
	hi := sort.Search(len(s.uses), func(n int) bool { return s.uses[n].lo >= part.hi })
	return s.uses[lo:max(lo, hi)]
}

// writtenAt returns the token at n, or the macro use that it comes from, if that expands to nothing outside within.
func (s *stream) writtenAt(n int, within span) (written []token, ok bool) {
	uses := s.usesIn(span{n, n + 1})
	if slices.ContainsFunc(uses, func(u *use) bool { return u.lo < within.lo || u.hi > within.hi }) {
		return nil, false
	}
	if len(uses) > 0 {
		return uses[0].written, true
	}
	return s.tokens[n : n+1], true
}

func (s *stream) sidesIn(part span) []*stream {
	return anchoredIn(s.sides, part, func(side *stream) int { return side.anchor })
}

func (s *stream) pragmasIn(part span) []pragma {
	return anchoredIn(s.pragmas, part, func(p pragma) int { return p.anchor })
}

func anchoredIn[T any](sorted []T, part span, anchor func(T) int) []T {
	lo := sort.Search(len(sorted), func(n int) bool { return anchor(sorted[n]) >= part.lo })
	hi := sort.Search(len(sorted), func(n int) bool { return anchor(sorted[n]) >= part.hi })
	return sorted[lo:max(lo, hi)]
}

// isComplete reports whether a side stream can stand between two declarations.
func (s *stream) isComplete() bool {
	if last := s.text(len(s.tokens) - 1); last != "" {
		return !s.broken && (last == ";" || last == "}")
	}
	return !slices.ContainsFunc(s.sides, func(side *stream) bool { return !side.isComplete() })
}

// eachWord calls visit for every word of a side stream and of its own sides, and for the macros that it uses.
func (s *stream) eachWord(visit func(string)) {
	for _, t := range s.tokens {
		if t.kind == word {
			visit(t.text)
		}
	}
	for _, u := range s.uses {
		for _, name := range u.guessed {
			visit(name)
		}
	}
	for _, side := range s.sides {
		side.eachWord(visit)
	}
}
