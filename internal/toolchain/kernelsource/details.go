package kernelsource

import (
	"slices"
	"strconv"
	"strings"
)

// addDetails works out what helps to write a job for a kernel.
func (g *program) addDetails(k *Kernel, d *declaration) {
	s := d.in
	for _, parameter := range k.Params {
		k.Access = append(k.Access, s.access(parameter.Name, d.body))
	}
	for at := d.lo; at < d.hi; at++ {
		switch s.text(at) {
		case "__launch_bounds__":
			bound, _ := g.constant(s.tokens[min(at+2, d.hi):s.endOfItem(at+2, max(s.after(at+1)-1, min(at+2, d.hi)))], 0)
			k.MaxThreads = int(bound)
		case "extern", "HIP_DYNAMIC_SHARED":
			k.DynamicShared = k.DynamicShared || d.body.holds(at)
		}
	}
	g.addGeometry(k, d)
	if k.Template != nil {
		k.Instances = g.instances(d, 0)
		for n, parameter := range k.Template {
			if words := lexAll(parameter.Type); len(words) == 1 && !slices.ContainsFunc(k.Template, func(p Parameter) bool { return p.Name == parameter.Type }) {
				k.Template[n].Type = spell(g.qualify(words[0], d))
			}
		}
	}
}

// access says what body does through a pointer. Any use but a plain load or store may do both.
func (s *stream) access(name string, body span) Access {
	var access Access
	for at := body.lo; at < body.hi; at++ {
		before := s.text(at - 1)
		if s.text(at) != name || before == "." || before == "->" {
			continue
		}
		end := at + 1
		for s.text(end) == "[" || (s.text(end) == "." || s.text(end) == "->") && s.isName(end+1) {
			end = max(s.after(end), end+2)
		}
		after := s.text(end)
		isArgument := (before == "(" || before == ",") && (after == ")" || after == ",") // perhaps for a reference
		isElement := (end > at+1 || before == "*") && before != "&" && after != "(" && !isArgument
		switch {
		case isElement && after == "=":
			access.Writes = true
		case isElement && before != "++" && before != "--" && s.text(at-3) != "&" && !isUpdate(after):
			access.Reads = true
		default:
			access = Access{true, true}
		}
	}
	return access
}

func isUpdate(operator string) bool {
	return listed(" ++ -- += -= *= /= %= &= |= ^= <<= >>= ", operator)
}

// constant works out an integer expression over literals and named constants.
func (g *program) constant(tokens []token, depth int) (int64, bool) {
	const deepest = 8
	c := calculator{tokens: slices.Clone(tokens)}
	for n, t := range c.tokens {
		declared := g.byName[t.text]
		if len(declared) != 1 || depth == deepest || declared[0].kind != variable || !g.spend(t, len(tokens)) {
			continue
		}
		if value, ok := g.constant(declared[0].valueOf(t.text, declared[0].hi), depth+1); ok && value >= 0 {
			c.tokens[n] = token{kind: number, text: strconv.FormatInt(value, 10)}
		}
	}
	result := c.conditional()
	if !result.sure || c.failed || len(c.tokens) > 0 {
		return 0, false
	}
	return result.n, true
}

// valueOf returns what the last declaration of name in d, before limit, makes it stand for: a constant or a type.
func (d *declaration) valueOf(name string, limit int) []token {
	s := d.in
	for at := limit - 1; at > d.lo; at-- {
		if s.text(at) != name {
			continue
		}
		start := at
		for start > d.lo && !listed(" ; { } ", s.text(start-1)) {
			start--
		}
		isConstant := slices.ContainsFunc(s.tokens[start:at], func(t token) bool { return listed(" const constexpr using ", t.text) })
		if equals := s.afterAttributes(at + 1); s.text(equals) == "=" && isConstant && d.template.hi <= at {
			return s.tokens[min(equals+1, d.hi):max(s.endOfItem(equals+1, d.hi), min(equals+1, d.hi))]
		}
		if s.text(start) == "typedef" && s.text(at+1) == ";" && start < at {
			return s.tokens[start+1 : at]
		}
	}
	return nil
}

// withExtents returns a type with the numbers that its extents come to.
func (g *program) withExtents(spelling string) string {
	parts := strings.Split(spelling, "[")
	for n, part := range parts[1:] {
		extent, rest, _ := strings.Cut(part, "]")
		if value, ok := g.constant(lexAll(extent), 0); ok {
			parts[n+1] = strconv.FormatInt(value, 10) + "]" + rest
		}
	}
	return strings.Join(parts, "[")
}

const mostInstances = 64

// instances returns the template arguments that the source gives a function, following those of its callers.
func (g *program) instances(template *declaration, depth int) [][]string {
	const deepest = 3
	var found [][]string
	for _, caller := range g.declarations {
		if caller.in.isSide || caller == template || caller.kind != function && caller.kind != instantiation {
			continue
		}
		for at := caller.lo; at < caller.hi && len(found) < mostInstances; at++ {
			arguments := caller.argumentsAt(at, template)
			if arguments == nil {
				continue
			}
			outer := [][]string{nil}
			if !caller.template.isEmpty() && depth < deepest {
				outer = append(outer, g.instances(caller, depth+1)...)
			}
			for _, bound := range outer {
				instance := g.substitute(arguments, caller, bound, at)
				if instance != nil && !slices.ContainsFunc(found, func(other []string) bool { return slices.Equal(other, instance) }) {
					found = append(found, instance)
				}
			}
		}
	}
	return found
}

// argumentsAt returns the template arguments with which the token at n names template, if it does. Where they are
// deduced inside another template, they are taken to be that one's parameters of the same names.
func (d *declaration) argumentsAt(n int, template *declaration) [][]token {
	s := d.in
	if s.text(n) != template.name() {
		return nil
	}
	var arguments [][]token
	if s.text(n+1) == "<" {
		for _, item := range s.split(span{n + 2, s.afterAngles(n+1) - 1}) {
			argument := slices.Clone(s.tokens[item.lo:item.hi])
			if s.text(item.hi) == ">>" {
				argument = append(argument, token{kind: punctuator, text: ">"})
			}
			arguments = append(arguments, argument)
		}
	}
	for _, parameter := range template.in.parameters(template.template)[min(len(arguments), len(template.in.split(template.template))):] {
		if parameter.Default != "" || strings.HasSuffix(parameter.Type, "...") {
			break
		}
		if !d.body.holds(n) || !d.isTemplateParameter(parameter.Name) {
			return nil
		}
		arguments = append(arguments, lexAll(parameter.Name))
	}
	return arguments
}

// substitute spells arguments so that they mean the same outside caller, whose own template arguments are bound. It
// returns nil if it cannot.
func (g *program) substitute(arguments [][]token, caller *declaration, bound []string, at int) []string {
	const longest = 200
	parameters := caller.in.parameters(caller.template)
	var instance []string
	for _, pending := range arguments {
		var out []token
		for steps := 0; len(pending) > 0; steps++ {
			t := pending[0]
			pending = pending[1:]
			n := slices.IndexFunc(parameters, func(p Parameter) bool { return p.Name == t.text })
			isFree := t.kind == word && classify(t.text) == plainName && (len(out) == 0 || out[len(out)-1].text != "::")
			switch local := caller.valueOf(t.text, at); {
			case steps > longest, isFree && n >= len(bound):
				return nil
			case !isFree:
				out = append(out, t)
			case n >= 0:
				out = append(out, grouped(lexAll(bound[n]))...)
			case local != nil:
				pending = slices.Concat(grouped(local), pending)
			case !g.isVisible(t.text):
				return nil
			default:
				out = append(out, g.qualify(t, caller)...)
			}
		}
		instance = append(instance, spell(out))
	}
	return instance
}

// qualify returns a name that code in d uses, with the namespaces that it needs at the end of the source.
func (g *program) qualify(name token, d *declaration) []token {
	var nearest []string
	for _, other := range g.byName[name.text] {
		if path := g.visiblePath(other); other.parent == nil && len(path) >= len(nearest) && g.viewFrom(d).seesInto(path) {
			nearest = path
		}
	}
	if len(nearest) == 0 {
		return []token{name}
	}
	tokens := lexAll(strings.Join(append(nearest, name.text), "::"))
	tokens[0].spaced = name.spaced
	return tokens
}

// grouped puts parentheses round an expression, and leaves a type or a single value as it is.
func grouped(tokens []token) []token {
	isOperator := func(t token) bool { return t.text == "?" || precedence(t.text) > 0 && t.text != "<" && t.text != ">" }
	if len(tokens) < 2 || !slices.ContainsFunc(tokens[:len(tokens)-1], isOperator) {
		return tokens
	}
	return slices.Concat(lexAll("("), tokens, lexAll(")"))
}

// isVisible reports whether a name in template arguments can be used at the end of the source.
func (g *program) isVisible(name string) bool {
	if _, isNamespace := g.namespaces[name]; isNamespace || name == "std" || g.libraryOf(name) != "" {
		return true
	}
	if declared := g.byName[name]; len(declared) > 0 {
		return slices.ContainsFunc(declared, func(d *declaration) bool { return d.parent == nil })
	}
	return isCommonName(name) && !listed(" type value ", name) || strings.Contains(name, "bfloat16") ||
		strings.HasPrefix(name, "__nv_") || strings.HasPrefix(name, "__hip_") || strings.HasSuffix(name, "Complex")
}

func (g *program) types() []Type {
	var types []Type
	for _, d := range g.declarations {
		switch {
		case d.in.isSide || d.template != span{} || d.malformed:
		case d.kind == record && !d.body.isEmpty():
			types = append(types, g.recordTypes(d)...)
		case d.kind == alias && d.typedef:
			for _, one := range d.declarators {
				types = append(types, Type{Name: d.in.text(one.name), Is: g.withExtents(d.typeOf(one))})
			}
		case d.kind == alias && d.in.text(d.lo) == "using":
			types = append(types, Type{Name: d.name(), Is: g.withExtents(d.in.spellType(-1, span{d.lo + 3, d.hi - 1}))})
		}
	}
	return types
}

func (g *program) recordTypes(d *declaration) []Type {
	var t Type
	switch {
	case d.enum && d.base.isEmpty():
		t.Is = "int"
	case d.enum:
		t.Is = d.in.spellType(-1, d.base)
	case !g.isPlain(d):
		return nil
	}
	for _, member := range d.members {
		for _, one := range member.declarators {
			if member.isField() && !member.in.isSide {
				t.Fields = append(t.Fields, Parameter{Name: member.in.text(one.name), Type: g.withExtents(member.typeOf(one))})
			}
		}
	}
	var types []Type
	t.Name = d.tag
	if t.Name != "" {
		types = append(types, t)
	}
	for _, one := range d.declarators {
		t.Name = d.in.text(one.name)
		if d.typedef && one.hi == one.lo+1 && t.Name != d.tag {
			types = append(types, t)
		}
	}
	return types
}

// isPlain reports whether a class is laid out as C lays out its fields.
func (g *program) isPlain(d *declaration) bool {
	changesLayout := func(t token) bool { return classify(t.text) == attribute || t.text == "union" || t.text == ":" }
	if g.packs || slices.ContainsFunc(d.in.tokens[d.lo:d.body.lo], changesLayout) || slices.ContainsFunc(d.in.tokens[d.body.hi:d.hi], changesLayout) {
		return false
	}
	return !slices.ContainsFunc(d.members, func(member *declaration) bool {
		return member.virtual || member.isField() && (member.kind != variable || slices.ContainsFunc(member.in.tokens[member.lo:member.hi], changesLayout))
	})
}
