package kernelsource

import "strings"

// mention is a name as some code uses it.
type mention struct {
	name        string
	scope       string // the name before its ::
	member      bool   // it follows . or ->
	inClass     bool   // it follows a template's arguments and ::
	isScope     bool   // it must be a namespace or a type
	unevaluated bool   // it is in a decltype or sizeof, where host functions and variables are allowed
	from        *view  // where it is looked up, if that is known
	fromHost    bool   // it is in a function that the host can run too
}

// locals are the names that hide others, each with the index of the token at which it goes out of scope.
type locals map[string]int

// eachMention calls visit for every word in part of d that is not the name of a parameter or a local variable.
func (d *declaration) eachMention(part span, visit func(m mention, at int)) {
	s := d.in
	hidden := locals{}
	declared := d.declaredNames()
	var open []int
	unevaluatedTo := 0
	for at := part.lo; at < part.hi; at++ {
		text := s.tokens[at].text
		for len(open) > 0 && int(s.partner[open[len(open)-1]]) <= at {
			open = open[:len(open)-1]
		}
		if text == "requires" || text == "concept" {
			unevaluatedTo = max(unevaluatedTo, s.endOfRequirements(at, part.hi))
		}
		switch before := s.text(at - 1); {
		case int(s.partner[at]) > at:
			open = append(open, at)
			if before == "decltype" || before == "sizeof" || before == "noexcept" || before == "alignof" {
				unevaluatedTo = max(unevaluatedTo, s.after(at))
			}
		case s.tokens[at].kind == number && strings.Contains(text, "_"): // it calls a literal operator
			visit(mention{name: text[strings.Index(text, "_"):]}, at)
		case !s.isName(at):
		case declared[at] != 0:
			hidden[text] = max(hidden[text], declared[at])
		case d.kind == function && d.body.holds(at) && len(open) > 0 && s.declaresLocal(at):
			hidden[text] = max(hidden[text], s.endOfScope(open[len(open)-1], at))
		default:
			m := mention{name: text, member: before == "." || before == "->", unevaluated: at < unevaluatedTo}
			m.isScope = s.text(at+1) == "::" && !s.tokens[at+1].spaced || d.kind == usingNamespace || d.isNamespaceAlias()
			if before == "template" && (s.text(at-2) == "." || s.text(at-2) == "->") {
				m.member = true
			}
			if before == "::" && (s.text(at-2) == ">" || s.text(at-2) == ">>") && !s.tokens[at-1].spaced {
				m.inClass = true
			}
			if before == "::" && s.isName(at-2) {
				m.scope = s.text(at - 2)
				m.unevaluated = m.unevaluated || s.text(at-3) == "&" && !d.body.holds(at) // `Has<&T::size>` tests for a member
			}
			if hidden[text] <= at || m.member || before == "::" || before == "template" || s.text(at+1) == "::" || before == "struct" {
				m.fromHost = d.kind == function && !d.global && (d.host || !d.device)
				visit(m, at)
			}
		}
	}
}

// endOfRequirements returns the end of a concept, or of a requires-expression, that begins at n; otherwise n.
func (s *stream) endOfRequirements(n, limit int) int {
	open := n + 1
	if s.text(open) == "(" {
		open = s.after(open)
	}
	switch {
	case s.text(n) == "concept":
		return limit
	case s.text(open) == "{" && listed(" ( = && || ! requires return ", s.text(n-1)):
		return s.after(open)
	}
	return n
}

// declaredNames maps the tokens at which d declares a name to where that stops hiding others: -1 if it hides none.
func (d *declaration) declaredNames() map[int]int {
	declared := map[int]int{}
	for _, parameter := range d.in.split(d.params) {
		if name, _ := d.in.parameterName(parameter); name >= 0 {
			declared[name] = d.hi
		}
	}
	for _, one := range d.declarators {
		declared[one.name] = -1
	}
	if d.enum && !d.body.isEmpty() {
		for _, value := range d.in.split(span{d.body.lo + 1, d.body.hi - 1}) {
			declared[value.lo] = d.body.hi
		}
	}
	return declared
}

// declaresLocal reports whether the name at n is certainly that of a new variable.
func (s *stream) declaresLocal(n int) bool {
	next := s.text(n + 1)
	if next != "=" && next != ";" && next != "," && next != "[" && next != "{" && next != ")" && next != ":" {
		return false
	}
	before := n - 1
	for text := s.text(before); text == "*" || text == "&" || text == "__restrict__" || text == "const"; text = s.text(before) {
		before--
	}
	if s.text(before-1) == "extern" || s.text(before-2) == "extern" || s.text(before-1) == "unsigned" && s.text(before-3) == "extern" {
		return false
	}
	if classify(s.text(before)) == typeWord {
		return true
	}
	return s.isName(before) && (before == n-1 || next == "=")
}

// endOfScope returns where a variable goes out of scope that is declared at n, inside the bracket at open.
func (s *stream) endOfScope(open, n int) int {
	end := s.after(open)
	switch {
	case s.text(open) == "{":
		return end
	case s.text(end) == "{":
		return s.after(end)
	case s.text(open-1) != "for":
		return n
	}
	for end < len(s.tokens) && s.text(end) != ";" && s.text(end) != "{" && s.text(end) != "}" {
		end = s.after(end)
	}
	return s.after(end)
}
