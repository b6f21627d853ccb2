package kernelsource

import (
	"slices"
	"strings"
)

// program is a source cut into declarations. Nothing inside a function is parsed.
type program struct {
	*preprocessor
	declarations []*declaration // members too
	byName       map[string][]*declaration
	namespaces   map[string]bool           // true for an inline one
	openers      []*declaration            // the using-directives and the namespace aliases
	classesIn    map[string][]*declaration // by the path of their namespace
	absent       map[string]string         // for a library of which the platform has nothing, one of its headers
	views        map[string]*view
	libraries    []string // the vendors' libraries whose headers it includes, found or not
}

// context is where declarations stand.
type context struct {
	scope   []string
	parent  *declaration
	externC bool
	depth   int
}

func parse(p *preprocessor) *program {
	g := &program{
		preprocessor: p, byName: map[string][]*declaration{}, namespaces: map[string]bool{}, views: map[string]*view{},
		classesIn: map[string][]*declaration{}, absent: map[string]string{},
	}
	p.out.matchBrackets()
	g.parseScope(p.out, span{0, len(p.out.tokens)}, context{})
	for _, d := range g.declarations {
		for _, name := range d.names {
			g.byName[name] = append(g.byName[name], d)
		}
		if d.kind == record && d.parent == nil {
			namespace := strings.Join(g.visiblePath(d), "::")
			g.classesIn[namespace] = append(g.classesIn[namespace], d)
		}
		if d.kind == usingNamespace || d.isNamespaceAlias() {
			g.openers = append(g.openers, d)
		}
	}
	for _, d := range g.declarations {
		g.inheritSpace(d)
	}
	for _, h := range p.provided {
		g.noteLibrary(h.name)
	}
	for _, h := range p.missing {
		g.noteAbsent(h.Text)
	}
	for _, header := range p.unneeded {
		g.noteAbsent(header)
	}
	return g
}

func (g *program) noteAbsent(header string) {
	g.noteLibrary(header)
	library := libraryOfHeader(header)
	if library != "" && !g.isProvided(func(other string) bool { return libraryOfHeader(other) == library }) {
		g.absent[library] = header
	}
}

func (g *program) noteLibrary(header string) {
	if library := libraryOfHeader(header); library != "" && !slices.Contains(g.libraries, library) {
		g.libraries = append(g.libraries, library)
	}
}

func (g *program) parseScope(s *stream, scope span, c context) {
	c.depth++
	if c.depth > deepestNesting {
		return // what is not parsed stays as it is
	}
	for at := scope.lo; ; {
		for _, side := range s.sidesIn(span{at, at + 1}) {
			side.parsed = side.isComplete()
			if side.parsed {
				g.parseScope(side, span{0, len(side.tokens)}, c)
			}
		}
		if at >= scope.hi {
			return
		}
		if body, inner, ok := g.opensBlock(s, span{at, scope.hi}, c); ok {
			g.parseScope(s, body, inner)
			at = min(body.hi+1, scope.hi)
			continue
		}
		d := &declaration{in: s, span: span{at, scope.hi}, scope: c.scope, parent: c.parent, externC: c.externC}
		g.declarations = append(g.declarations, d)
		if c.parent != nil {
			c.parent.members = append(c.parent.members, d)
		}
		g.parseDeclaration(d, c)
		at = d.hi
	}
}

// opensBlock recognises a namespace or a linkage block at the start of rest.
func (g *program) opensBlock(s *stream, rest span, c context) (body span, inner context, ok bool) {
	at := rest.lo
	switch inline := s.text(at) == "inline"; {
	case s.text(at) == "extern" && s.text(at+2) == "{" && s.tokens[at+1].kind == literal:
		c.externC = s.text(at+1) == `"C"`
		at += 2
	case s.text(at) == "namespace" || inline && s.text(at+1) == "namespace":
		for ; at < rest.hi && s.text(at) != "{" && s.text(at) != "=" && s.text(at) != ";"; at = s.after(at) {
			if s.isName(at) {
				c.scope = append(slices.Clip(c.scope), s.text(at))
			}
		}
		if s.text(at) == "{" && len(c.scope) > 0 && s.isName(at-1) {
			for _, name := range c.scope {
				g.namespaces[name] = g.namespaces[name] || inline && name == s.text(at-1)
			}
		}
	default:
		return span{}, c, false
	}
	if at >= rest.hi || s.text(at) != "{" {
		return span{}, c, false
	}
	if s.partner[at] < 0 {
		return span{at + 1, rest.hi}, c, true
	}
	return span{at + 1, int(s.partner[at])}, c, true
}

// parseDeclaration fills in d, which so far runs to the end of its scope.
func (g *program) parseDeclaration(d *declaration, c context) {
	s, limit := d.in, d.hi
	switch first := s.text(d.lo); {
	case first == ";":
		d.kind, d.hi = fixture, d.lo+1
		for d.hi < limit && s.text(d.hi) == ";" && len(s.sidesIn(span{d.hi, d.hi + 1})) == 0 {
			d.hi++
		}
	case first == "_Pragma":
		d.kind, d.hi = fixture, min(s.after(d.lo+1), limit)
	case (first == "public" || first == "private" || first == "protected") && s.text(d.lo+1) == ":":
		d.kind, d.hi = fixture, min(d.lo+2, limit)
	case first == "HIP_DYNAMIC_SHARED" && s.text(d.lo+1) == "(":
		d.kind, d.shared, d.hi = variable, true, min(s.after(d.lo+1), limit)
		d.names = []string{s.text(d.hi - 2)}
	default:
		r := reader{program: g, declaration: d, s: s, context: c, at: d.lo, limit: limit, candidate: -1, start: d.lo}
		r.read()
		g.addPossibleSpaces(d)
	}
}

// addPossibleSpaces makes d device code if it is that in any branch that the compiler might take.
func (g *program) addPossibleSpaces(d *declaration) {
	if d.device || d.global || d.kind != function && d.kind != variable {
		return
	}
	head, seen := span{d.lo, max(d.headEnd, d.lo+1)}, map[string]bool{}
	expand := func(name string) {
		g.possibleWords(name, seen, func(text string) {
			if isExecutionSpace(text) {
				d.noteSpecifier(text)
			}
		})
	}
	for _, guess := range anchoredIn(d.in.guesses, head, func(g guess) int { return g.anchor }) {
		expand(guess.name)
	}
	g.eachUnexpandedWord(d.in, head, expand)
	d.unmarked = d.kind == function && d.device
}

// eachPossibleWord calls visit for the words that part might hold if the compiler does not do as was guessed.
func (g *program) eachPossibleWord(s *stream, part span, visit func(string)) {
	var seen map[string]bool
	expand := func(name string) {
		if seen == nil {
			seen = map[string]bool{}
		}
		g.possibleWords(name, seen, visit)
	}
	for _, u := range s.usesIn(part) {
		for _, name := range u.guessed {
			expand(name)
		}
		for _, t := range u.written[1:] {
			if t.kind == word && len(u.guessed) > 0 { // another definition may use an argument that this one ignores
				expand(t.text)
			}
		}
	}
	g.eachUnexpandedWord(s, part, expand)
}

// eachUnexpandedWord calls visit for the words of part's side streams, and for its own that may be macros after all.
func (g *program) eachUnexpandedWord(s *stream, part span, visit func(string)) {
	for _, side := range s.sidesIn(part) {
		if !side.parsed {
			side.eachWord(visit)
		}
	}
	for _, t := range s.tokens[part.lo:part.hi] {
		if t.kind == word && g.macros[t.text] != nil {
			visit(t.text)
		}
	}
}

// inheritSpace gives an unmarked specialisation or out-of-class definition the space of what it defines.
func (g *program) inheritSpace(d *declaration) {
	if !d.isHostFunction() || d.host || !d.specialisation && len(d.qualifier) == 0 {
		return
	}
	var device, host, global bool
	for _, other := range g.byName[d.name()] {
		if other.kind != function || other.specialisation || len(other.qualifier) > 0 || !slices.Equal(other.scope, d.path()) {
			continue
		}
		if other.isHostFunction() {
			return
		}
		device, host, global = device || other.device, host || other.host, global || other.global
	}
	d.device, d.host, d.global, d.unmarked = device, host, global, true
}

// owners returns the classes that an out-of-class definition may belong to.
func (g *program) owners(d *declaration) []*declaration {
	if len(d.qualifier) == 0 || d.parent != nil {
		return nil
	}
	return g.records(d.qualifier[len(d.qualifier)-1])
}

// records returns the definitions of the classes and enums that have a name.
func (g *program) records(name string) []*declaration {
	var records []*declaration
	for _, d := range g.byName[name] {
		isTypedef := d.typedef && slices.ContainsFunc(d.declarators, func(one declarator) bool { return d.in.text(one.name) == name })
		if d.kind == record && !d.body.isEmpty() && (d.tag == name || isTypedef) {
			records = append(records, d)
		}
	}
	return records
}
