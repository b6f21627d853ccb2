package kernelsource

import (
	"slices"
	"strings"
)

type declarationKind uint8

const (
	unclear declarationKind = iota
	function
	variable
	record // a class, union or enum, with any variables or typedef names declared beside it
	alias  // a typedef, an alias, a concept or a namespace alias
	usingName
	usingNamespace
	assertion
	instantiation
	fixture // what stays wherever its scope does: an access specifier, a _Pragma
)

// operatorName stands for every operator and conversion, none of which is named where it is used.
const operatorName = "operator"

// declaration is one declaration at namespace or class scope.
type declaration struct {
	in *stream
	span
	kind    declarationKind
	scope   []string // the namespaces and classes around it
	parent  *declaration
	members []*declaration

	names       []string // all that it declares
	declarators []declarator
	base        span     // a record's bases, or an enum's integer
	tag         string   // a record's own name
	qualifier   []string // A and B in `void A::B::f()`
	template    span     // the parameters of its last template header
	arguments   span     // of a specialisation or an instantiation
	params      span
	body        span // with its braces
	headEnd     int  // where its parameters, members or first initialiser begin

	global, device, host, shared bool // execution and memory spaces; __constant__ and __managed__ count as device
	constant, constexpr          bool
	static, extern, externC      bool
	virtual, explicit, friend    bool
	typedef, enum, scoped        bool
	specialisation               bool
	defaulted                    bool // = default or = delete
	unmarked                     bool // its execution space comes from an earlier declaration, or from a branch that may not be taken
	malformed                    bool

	view *view // of its code, once that is needed
	reach
}

// declarator is a name that a declaration gives to a function, a variable or a type.
type declarator struct {
	name int // the token's index
	span     // without the type that it shares with the others, and without its initialiser
}

func (d *declaration) name() string {
	if len(d.names) == 0 {
		return ""
	}
	return d.names[0]
}

// nameToken returns the token that messages about d point at.
func (d *declaration) nameToken() token {
	if len(d.declarators) > 0 {
		return d.in.tokens[d.declarators[0].name]
	}
	return d.in.tokens[d.lo]
}

// path returns the namespaces and classes that d's names belong to.
func (d *declaration) path() []string { return slices.Concat(d.scope, d.qualifier) }

func (d *declaration) qualified(name string) string {
	return strings.Join(append(d.path(), name), "::")
}

func (d *declaration) isKernel() bool { return d.kind == function && d.global && !d.friend }

func (d *declaration) isGlobal() bool {
	return (d.kind == variable || d.kind == record) && d.device && !d.shared && d.parent == nil
}

func (d *declaration) isHostFunction() bool {
	return d.kind == function && !d.global && !d.device && !d.constexpr && !d.defaulted
}

func (d *declaration) isDeductionGuide() bool {
	return d.kind == alias && !d.typedef && !d.params.isEmpty()
}

func (d *declaration) isField() bool {
	return d.parent != nil && !d.static && !d.friend && !d.typedef &&
		(d.kind == variable || d.kind == unclear || d.kind == record && (d.tag == "" && !d.enum || len(d.declarators) > 0))
}

func (d *declaration) isHostVariable() bool {
	return d.kind == variable && !d.device && !d.shared && !d.isField() && !d.friend
}

// isConstructor holds for destructors too.
func (d *declaration) isConstructor() bool {
	if d.kind != function {
		return false
	}
	if len(d.qualifier) > 0 {
		return d.name() == d.qualifier[len(d.qualifier)-1]
	}
	return d.parent != nil && d.name() == d.parent.tag
}

func (d *declaration) isDestructor() bool {
	return d.isConstructor() && d.in.text(d.nameIndex()-1) == "~"
}

func (d *declaration) isConstMember() bool { return d.in.text(d.params.hi+1) == "const" }

// nameIndex returns the index of the name of a function or a using-declaration.
func (d *declaration) nameIndex() int {
	if len(d.declarators) > 0 {
		return d.declarators[0].name
	}
	at := d.hi - 1
	for at > d.lo && d.in.text(at) != d.name() {
		at--
	}
	return at
}

// symbol is d's name, made to tell one operator from another, and a destructor from a constructor.
func (d *declaration) symbol() string {
	if d.isDestructor() {
		return "~" + d.name()
	}
	if d.name() != operatorName {
		return d.name()
	}
	end := d.params.lo - 1
	if d.kind != function {
		end = d.hi - 1
	}
	var symbol strings.Builder
	for at := d.nameIndex(); at < end; at++ {
		symbol.WriteString(d.in.text(at))
	}
	return symbol.String()
}

// head returns a function without its body, and a constructor without its initialisers too.
func (d *declaration) head() span {
	if d.body.isEmpty() {
		return d.span
	}
	at := min(max(d.params.hi+1, d.lo), d.body.lo)
	for at < d.body.lo && d.in.text(at) != ":" && d.in.text(at) != "try" {
		at = d.in.after(at)
	}
	return span{d.lo, min(at, d.body.lo)}
}

// isCalledUnnamed reports whether the language or a library can call d without the source naming it.
func (d *declaration) isCalledUnnamed() bool {
	switch d.name() {
	case operatorName, "begin", "end", "get", "swap":
		return d.kind == function || d.kind == usingName
	}
	return d.isConstructor() || d.virtual
}

func (d *declaration) isInCode() bool { return d.in.tokens[d.lo].in.file.isCode }

// parts returns d's tokens without those of its members.
func (d *declaration) parts() []span {
	parts := []span{d.span}
	for _, member := range d.members {
		if member.in == d.in {
			parts[len(parts)-1].hi = member.lo
			parts = append(parts, span{member.hi, d.hi})
		}
	}
	return parts
}

// parameterName returns the index of the name in one parameter's declaration, or -1, and where its default begins.
func (s *stream) parameterName(parameter span) (name, end int) {
	name, typed := -1, false
	for at := parameter.lo; at < parameter.hi; {
		text, next := s.text(at), s.after(at)
		switch class := classify(text); {
		case text == "=":
			return name, at
		case text == "<":
			next = s.afterAngles(at)
		case text == "(" && (s.text(at+1) == "*" || s.text(at+1) == "&"):
			name = s.lastName(span{at + 1, next - 1})
		case !s.isWord(at):
		case class == typeWord || text == "decltype":
			typed = true
		case text == "class" || text == "typename":
			typed = s.text(at+1) == "..." || at+2 >= parameter.hi || s.text(at+2) == "="
		case class == plainName && s.text(at+1) != "::":
			if typed && s.text(at-1) != "::" {
				name = at
			}
			typed = true
		}
		at = next
	}
	return name, parameter.hi
}

// lastName returns the index of the last name in part that is outside brackets, or -1.
func (s *stream) lastName(part span) int {
	name := -1
	for at := part.lo; at < part.hi; at = s.after(at) {
		if s.isName(at) {
			name = at
		}
	}
	return name
}
