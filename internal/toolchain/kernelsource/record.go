package kernelsource

import (
	"slices"
	"strings"
)

// record reads the definition of a class or an enum, or the announcement of one, if that is what begins here.
func (r *reader) record() bool {
	s, d := r.s, r.declaration
	tag, at := -1, r.at+1
	var arguments span
	for ; at < r.limit; at = s.after(at) {
		text := s.text(at)
		if text == "<" {
			arguments = span{at, s.afterAngles(at)}
			at = arguments.hi - 1
		} else if s.isName(at) && text != "final" && (tag < 0 || s.text(at-1) == "::" || s.opensRecord(at+1, tag)) {
			tag, arguments = at, span{}
		} else if !s.decoratesTag(at) {
			break
		}
	}
	derived, base := s.text(at) == ":", at+1
	for derived && at < r.limit && s.text(at) != "{" && s.text(at) != ";" {
		at = s.after(at)
	}
	if at >= r.limit || s.text(at) != "{" && s.text(at) != ";" {
		return false
	}
	d.kind, d.enum, d.base, d.arguments = record, s.text(r.at) == "enum", span{base, at}, arguments
	d.scoped = d.enum && (s.text(r.at+1) == "class" || s.text(r.at+1) == "struct")
	d.specialisation = d.specialisation || !arguments.isEmpty()
	r.passCandidate()
	if tag >= 0 {
		d.tag, d.names, d.qualifier = s.text(tag), []string{s.text(tag)}, s.qualifierOf(tag)
	}
	r.types++
	r.at = at
	if s.text(at) == "{" {
		r.endHead()
		r.skipBrackets()
		d.body = span{at, min(r.at, r.limit)}
		r.recordBody()
	}
	r.start = r.at
	return true
}

// opensRecord reports whether the word at tag was a macro before a class's name, whose head goes on at n.
func (s *stream) opensRecord(n, tag int) bool {
	return (s.text(n) == "{" || s.text(n) == ":") && s.text(tag) == strings.ToUpper(s.text(tag)) && len(s.text(tag)) > 2
}

// decoratesTag reports whether the token at n can stand between `struct` and its bases without being its name.
func (s *stream) decoratesTag(n int) bool {
	switch text := s.text(n); text {
	case "::", "final", "class", "struct":
		return true
	case "[":
		return s.text(n+1) == "["
	case "(":
		return classify(s.text(n-1)) == attribute || s.isName(n-1) && s.isName(s.after(n))
	default:
		return classify(text) == attribute || isExecutionSpace(text)
	}
}

func (r *reader) recordBody() {
	s, d := r.s, r.declaration
	inner := span{d.body.lo + 1, d.body.hi - 1}
	switch {
	case d.malformed, d.scoped: // code that names its values names it too
	case d.enum:
		for _, item := range s.split(inner) {
			d.names = append(d.names, s.text(item.lo))
		}
		for _, side := range s.sidesIn(d.body) {
			side.eachWord(func(text string) { d.names = append(d.names, text) })
		}
	default:
		scope := append(slices.Concat(d.scope, d.qualifier), d.tag)
		r.parseScope(s, inner, context{scope: scope, parent: d, depth: r.context.depth})
	}
}
