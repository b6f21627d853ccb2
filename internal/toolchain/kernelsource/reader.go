package kernelsource

import (
	"slices"
	"strings"
)

// reader finds where one declaration ends, and what it declares, without knowing which names are types.
type reader struct {
	*program
	*declaration
	s         *stream
	context   context
	at, limit int

	start     int  // of the current declarator
	candidate int  // the latest word that could be its name, or -1
	named     bool // its name is settled
	trailing  bool // after a function's -> or requires
	types     int  // how many types the declaration seems to name
	builtIn   bool // one of them is made of words like `unsigned`
}

func (r *reader) read() {
	for ended := false; !ended && r.at < r.limit; {
		ended = r.step()
	}
	r.endDeclarator()
	d := r.declaration
	d.hi = max(min(r.at, r.limit), d.lo+1)
	if d.headEnd == 0 || d.headEnd > d.hi {
		d.headEnd = d.hi
	}
	if last := r.s.text(d.hi - 1); last != ";" && (last != "}" || d.kind != function) || r.types > 1 {
		d.malformed = true
	}
	switch {
	case d.typedef && d.kind != record:
		d.kind = alias
	case d.kind == unclear && len(d.names) > 0:
		d.kind, d.malformed = variable, d.malformed || r.types == 0 && !d.friend
	case d.kind == function && r.trailing && r.types == 0 && d.body.isEmpty(): // a deduction guide
		d.kind = alias
	case d.kind == function && r.isReallyVariable():
		d.kind, d.params = variable, span{}
	}
}

// isReallyVariable tells `const dim3 block(16, 16);` and `const int n(N);` from prototypes.
func (r *reader) isReallyVariable() bool {
	d := r.declaration
	if !d.body.isEmpty() || d.params.isEmpty() || d.parent != nil || d.global || d.name() == operatorName {
		return false
	}
	first := r.s.tokens[d.params.lo]
	if first.kind == number || first.kind == literal || first.text == "-" || strings.HasSuffix(first.text, "_cast") && classify(first.text) == keyword {
		return true
	}
	name, _ := r.s.parameterName(r.s.split(d.params)[0])
	return (d.constant || d.constexpr) && !d.device && name < 0 && classify(first.text) == plainName
}

// step reads one piece, and reports whether the declaration has ended.
func (r *reader) step() bool {
	s, d := r.s, r.declaration
	if s.isWord(r.at) {
		return r.word()
	}
	switch text := s.text(r.at); text {
	case ";", ",":
		r.endDeclarator()
		r.at++
		r.start, r.candidate, r.named = r.at, -1, false
		return text == ";"
	case "(":
		r.parentheses()
	case "<":
		end := s.afterAngles(r.at)
		if r.candidate == r.at-1 && s.text(end) != "::" {
			d.arguments = span{r.at, end}
		}
		r.at = end
	case "[":
		r.named = r.named || s.text(r.at+1) != "[" && r.candidate >= 0
		r.skipBrackets()
	case "=", ":":
		r.initialiser()
	case "{":
		return r.braces()
	case "->":
		r.trailing = true
		r.at++
	case ")", "]", "}":
		d.malformed = true
		r.at++
		return true
	default:
		d.externC = d.externC && text != `"C++"` || text == `"C"`
		if text == "*" && d.kind != function && !r.named {
			d.constant = false // only a const after the last star is the variable's own
		}
		r.at++
	}
	return false
}

// skipBrackets passes brackets. If they are never closed, the declaration takes the rest of its scope.
func (r *reader) skipBrackets() {
	if r.s.partner[r.at] < 0 {
		r.malformed, r.at = true, r.limit
		return
	}
	r.at = r.s.after(r.at)
}

func (r *reader) endHead() {
	if r.headEnd == 0 {
		r.headEnd = r.at
	}
}

func (r *reader) endDeclarator() {
	if r.candidate < 0 {
		return
	}
	d, s := r.declaration, r.s
	if len(d.declarators) == 0 {
		d.qualifier = s.qualifierOf(r.candidate)
		d.specialisation = d.specialisation || !d.arguments.isEmpty()
	}
	d.declarators = append(d.declarators, declarator{r.candidate, span{r.start, min(r.at, r.limit)}})
	if name := s.text(r.candidate); !slices.Contains(d.names[max(len(d.names)-1, 0):], name) {
		d.names = append(d.names, name)
	}
	r.candidate, r.named = -1, true
}

// qualifierOf returns the names before the one at n in `A<T>::B::name`.
func (s *stream) qualifierOf(n int) []string {
	var qualifier []string
	if s.text(n-1) == "~" || s.text(n-1) == "template" {
		n--
	}
	for s.text(n-1) == "::" && len(qualifier) < deepestNesting {
		n -= 2
		for depth := 0; n > 0 && (depth > 0 || s.text(n) == ">" || s.text(n) == ">>") && s.text(n) != ";"; n-- {
			switch text := s.text(n); text {
			case ">", ">>":
				depth += len(text)
			case "<":
				depth--
			}
		}
		if !s.isName(n) {
			break
		}
		qualifier = append(qualifier, s.text(n))
	}
	slices.Reverse(qualifier)
	return qualifier
}

func (d *declaration) noteSpecifier(text string) {
	switch text {
	case "__global__":
		d.global = true
	case "__device__", "__constant__", "__managed__":
		d.device = true
	case "__host__":
		d.host = true
	case "__shared__":
		d.shared = true
	case "constexpr", "consteval":
		d.constexpr = true
	case "const", "__const__":
		d.constant = true
	case "static":
		d.static = true
	case "extern":
		d.extern = true
	case "virtual":
		d.virtual = true
	case "explicit":
		d.explicit = true
	case "friend":
		d.friend = true
	case "typedef":
		d.typedef = true
	}
}

func (r *reader) word() (ended bool) {
	s, d := r.s, r.declaration
	text := s.text(r.at)
	class := classify(text)
	if d.kind == function && r.named && !r.trailing && r.followsMacro(text, class) {
		if r.candidate == d.lo && s.tokens[r.at].first && len(r.missing)+len(r.unneeded) > 0 && !strings.HasPrefix(s.text(d.lo), "__") {
			d.kind, r.candidate = unclear, -1 // a statement made by a macro from a missing header
			return true
		}
		d.kind, d.params, d.headEnd, r.candidate, r.named = unclear, span{}, 0, -1, false
	}
	switch {
	case class == keyword:
		return r.keyword(text)
	case class == attribute:
		r.attribute(text)
	case (text == "struct" || text == "class" || text == "union" || text == "enum") && d.kind == unclear && r.record():
	case class == specifier:
		d.noteSpecifier(text)
		r.at++
	case r.named:
		d.virtual = d.virtual || d.kind == function && (text == "override" || text == "final")
		r.at++
	case class == typeWord:
		r.passCandidate()
		if !r.builtIn {
			r.builtIn = true
			r.types++
		}
		r.at++
	default:
		if s.text(r.at-1) != "::" && s.text(r.at-1) != "~" {
			r.passCandidate()
		}
		r.candidate, d.arguments = r.at, span{}
		r.at++
	}
	return false
}

// passCandidate notes that the word which might have been the name was a type.
func (r *reader) passCandidate() {
	if r.candidate >= 0 {
		r.candidate, r.arguments = -1, span{}
		r.types++
	}
}

// followsMacro reports whether a word shows that what looked like a function's name and parameters was a macro
// that only the compiler knows.
func (r *reader) followsMacro(text string, class wordClass) bool {
	switch text {
	case "const", "volatile", "override", "final", "try", "requires", "__restrict__", "__restrict":
		return false
	}
	name := r.s.text(r.candidate)
	isMacroName := name == strings.ToUpper(name) || strings.HasPrefix(name, "__")
	return class == typeWord || class == keyword || class != attribute && isMacroName
}

func (r *reader) attribute(text string) {
	r.at++
	if r.s.text(r.at) != "(" {
		return
	}
	if strings.HasPrefix(text, "__attribute") {
		for _, t := range r.s.tokens[r.at:r.s.after(r.at)] {
			if space := "__" + strings.Trim(t.text, "_") + "__"; isExecutionSpace(space) {
				r.noteSpecifier(space)
			}
		}
	}
	r.skipBrackets()
	if (text == "decltype" || strings.Contains(text, "typeof")) && !r.named {
		r.types++
	}
}

func (r *reader) keyword(text string) (ended bool) {
	s, d := r.s, r.declaration
	switch {
	case text == "template" && s.text(r.at+1) == "<" && !d.template.isEmpty() && s.text(r.at-1) == ")" && s.text(d.template.hi+1) != "requires":
		return true // a macro that this compiler does not get should have ended the template before
	case text == "template" && s.text(r.at+1) == "<":
		end := s.afterAngles(r.at + 1)
		d.template = span{r.at + 2, max(end-1, r.at+2)}
		d.specialisation = d.template.isEmpty()
		r.at, r.start = end, end
	case text == "template" && (r.at == d.lo || r.at == d.lo+1 && d.extern):
		r.at++
		r.read()
		d.kind = instantiation
		return true
	case text == "namespace" && r.at > d.lo:
		return true
	case text == "using" || text == "namespace" || text == "concept" || text == "static_assert":
		r.statement(text)
		return true
	case text == "operator":
		r.operator()
	case text == "requires":
		r.trailing = r.named
		r.types--
		r.at++
		if s.text(r.at) == "(" {
			r.types++
			r.skipBrackets()
		}
	default:
		d.malformed = d.malformed || text != "try" && text != "template"
		r.at++
	}
	return false
}

// statement reads one of the declarations that begin with a keyword and end at the first semicolon.
func (r *reader) statement(text string) {
	s, d := r.s, r.declaration
	first, end := r.at+1, r.at
	for end < r.limit && s.text(end) != ";" {
		end = s.after(end)
	}
	end = min(end, r.limit)
	r.at, r.types = end+1, 0
	switch {
	case text == "static_assert":
		d.kind = assertion
	case s.text(first) == "namespace":
		d.kind = usingNamespace
	case s.text(end-2) != `""` && slices.ContainsFunc(s.tokens[first:max(first, end)], func(t token) bool { return t.text == operatorName }):
		d.kind, d.names = usingName, []string{operatorName}
	case text != "using" || s.text(first+1) == "=" || s.text(first+1) == "[" || classify(s.text(first+1)) == attribute:
		d.kind, d.names = alias, []string{s.text(first)}
	default:
		d.kind = usingName
		for _, item := range s.split(span{first, end}) {
			d.names = append(d.names, s.text(s.lastName(item)))
		}
	}
}

func (r *reader) operator() {
	s := r.s
	if s.text(r.at-1) != "::" {
		r.passCandidate()
	}
	r.candidate, r.arguments = r.at, span{}
	r.at++
	if s.text(r.at) == "(" {
		r.at += 2
	} else if s.text(r.at) == `""` && s.isName(r.at+1) { // a literal names it by its suffix
		r.candidate = r.at + 1
	}
	for r.at < r.limit && s.text(r.at) != "(" && s.text(r.at) != ";" {
		r.at++
	}
}

func (r *reader) parentheses() {
	s, d := r.s, r.declaration
	inner := span{r.at + 1, s.after(r.at) - 1}
	isOperator := s.text(r.candidate) == operatorName
	switch first := s.text(inner.lo); {
	case r.named:
	case !isOperator && (first == "*" || first == "&" || s.text(inner.hi+1) == "("): // (*name)(...), (name)(...)
		r.passCandidate()
		r.candidate = s.lastName(inner)
		r.named = inner.hi-inner.lo > 1
		d.constant = s.text(r.candidate-1) == "const"
		if s.text(r.candidate+1) == "(" { // it returns a pointer to a function or an array
			d.kind = function
		}
	case r.candidate >= 0:
		r.endHead()
		r.named = true
		if len(d.declarators) == 0 && d.kind == unclear {
			d.kind, d.params = function, inner
		}
	}
	r.skipBrackets()
}

// initialiser passes what follows = or :, which may also be a bit-field's width or a constructor's initialisers.
func (r *reader) initialiser() {
	s, d := r.s, r.declaration
	r.endHead()
	r.endDeclarator()
	if d.kind != function || s.text(r.at) == "=" {
		d.defaulted = d.kind == function && (s.text(r.at+1) == "default" || s.text(r.at+1) == "delete")
		r.at = s.endOfItem(r.at+1, r.limit)
		return
	}
	for r.trailing = true; r.at < r.limit && s.text(r.at) != ";"; r.at = s.after(r.at) {
		if before := s.text(r.at - 1); s.text(r.at) == "{" && (before == ")" || before == "}" || before == "...") {
			return
		}
	}
}

func (r *reader) braces() (ended bool) {
	s, d := r.s, r.declaration
	r.endHead()
	r.endDeclarator()
	lo := r.at
	r.skipBrackets()
	if d.kind != function {
		d.malformed = d.malformed || s.text(r.at) != ";" && s.text(r.at) != ","
		return d.malformed
	}
	for r.at < r.limit && s.text(r.at) == "catch" {
		r.at = s.after(s.after(r.at + 1))
	}
	d.body = span{lo, min(r.at, r.limit)}
	return true
}
