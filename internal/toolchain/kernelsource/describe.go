package kernelsource

import (
	"slices"
	"strings"
)

// spellType writes a declaration's tokens without its name, and without what says nothing of its type.
func (s *stream) spellType(name int, parts ...span) string {
	var tokens []token
	for _, part := range parts {
		for at := part.lo; at < part.hi; at++ {
			switch t := s.tokens[at]; {
			case classify(t.text) == attribute && t.text != "decltype" && s.text(at+1) == "(":
				at = s.after(at+1) - 1
			case t.text == "[" && s.text(at+1) == "[":
				at = s.after(at) - 1
			case t.text == "{":
				at = s.after(at) - 1
			case at == name, isExecutionSpace(t.text), t.kind == literal && s.text(at-1) == "extern",
				listed(" static extern inline constexpr typedef __restrict__ __restrict __grid_constant__ ", t.text):
			default:
				previous := ""
				if len(tokens) > 0 {
					previous = tokens[len(tokens)-1].text
				}
				t.spaced = previous == "," || t.kind == word && (previous == "*" || previous == "...")
				tokens = append(tokens, t)
			}
		}
	}
	return spell(tokens)
}

func (s *stream) parameters(list span) []Parameter {
	if list.hi == list.lo+1 && s.text(list.lo) == "void" {
		return nil
	}
	var parameters []Parameter
	for _, item := range s.split(list) {
		name, end := s.parameterName(item)
		parameter := Parameter{Type: s.spellType(name, span{item.lo, end}), Name: s.text(name)}
		parameter.Restrict = slices.ContainsFunc(s.tokens[item.lo:end], func(t token) bool { return listed(" __restrict__ __restrict ", t.text) })
		if end < item.hi {
			parameter.Default = spell(s.tokens[end+1 : item.hi])
		}
		parameters = append(parameters, parameter)
	}
	return parameters
}

// signature is the same for two parameter lists that spell their types in the same way.
func (s *stream) signature(list span) string {
	var types []string
	for _, parameter := range s.parameters(list) {
		types = append(types, parameter.Type)
	}
	return "(" + strings.Join(types, ", ") + ")"
}

func (d *declaration) signature() string { return d.in.signature(d.params) }

// typeOf returns the type of one of the variables, fields or typedef names that d declares.
func (d *declaration) typeOf(one declarator) string {
	first := d.declarators[0]
	if d.kind == record {
		return d.in.spellType(one.name, span{d.lo, first.lo}, one.span)
	}
	if one == first {
		return d.in.spellType(one.name, span{one.lo, one.name - 2*len(d.qualifier)}, span{one.name, one.hi})
	}
	shared := span{first.lo, first.name}
	for text := d.in.text(shared.hi - 1); shared.hi > shared.lo && (text == "*" || text == "&" || text == "("); text = d.in.text(shared.hi - 1) {
		shared.hi--
	}
	return d.in.spellType(one.name, shared, one.span)
}

// isListed reports whether d belongs in a Unit's lists: it is there as far as can be told, or it is wanted.
func (g *program) isListed(d *declaration) bool {
	return !d.in.isSide || d.named && !slices.ContainsFunc(g.byName[d.name()], func(other *declaration) bool { return !other.in.isSide })
}

func (g *program) kernels(complete func(*Kernel, *declaration)) []Kernel {
	var kernels []Kernel
	index := map[string]int{}
	for _, d := range g.declarations {
		if !d.isKernel() || d.specialisation || !g.isListed(d) {
			continue
		}
		k := Kernel{
			Name: d.qualified(d.name()), Pos: d.nameToken().pos(), ExternC: d.externC,
			Template: d.in.parameters(d.template), Params: d.in.parameters(d.params),
		}
		complete(&k, d)
		n, repeated := index[k.Name+d.signature()]
		if !repeated && !d.body.isEmpty() { // a prototype may spell its parameters in another way
			n = slices.IndexFunc(kernels, func(other Kernel) bool {
				return other.Name == k.Name && !other.Defined && len(other.Params) == len(k.Params)
			})
			repeated = n >= 0
		}
		switch k.Defined = !d.body.isEmpty(); {
		case !repeated:
			index[k.Name+d.signature()], kernels = len(kernels), append(kernels, k)
		case k.Defined:
			k.ExternC = k.ExternC || kernels[n].ExternC
			kernels[n] = k
		}
	}
	return kernels
}

func (g *program) globals() []Global {
	var globals []Global
	index := map[string]int{}
	for _, d := range g.declarations {
		if !d.isGlobal() || !g.isListed(d) {
			continue
		}
		for _, one := range d.declarators {
			global := Global{Name: d.qualified(d.in.text(one.name)), Type: g.withExtents(d.typeOf(one))}
			if d.constexpr && !d.constant {
				global.Type = "const " + global.Type
			}
			if n, repeated := index[global.Name]; !repeated {
				index[global.Name], globals = len(globals), append(globals, global)
			} else if !d.extern {
				globals[n] = global
			}
		}
	}
	return globals
}

// Spell returns the name by which a job launches k with the given template arguments. An overload's has its parameters.
func (u *Unit) Spell(k Kernel, arguments []string) string {
	name, namesakes := k.Name, 0
	if k.Template != nil {
		name += "<" + strings.Join(arguments, ", ") + ">"
	}
	for _, other := range u.Kernels {
		if other.Name == k.Name && (other.Template == nil) == (k.Template == nil) {
			namesakes++
		}
	}
	if namesakes < 2 {
		return name
	}
	types := make([]string, len(k.Params))
	for n, parameter := range k.Params {
		types[n] = k.Bind(parameter.Type, arguments)
	}
	return name + "(" + strings.Join(types, ", ") + ")"
}

// Bind returns a type from k's signature with template arguments, or else their defaults, in place of its parameters.
func (k Kernel) Bind(spelling string, arguments []string) string {
	tokens := lexAll(spelling)
	for at, t := range tokens {
		n := slices.IndexFunc(k.Template, func(p Parameter) bool { return p.Name == t.text })
		if n >= 0 && n < len(arguments) {
			tokens[at].text = arguments[n]
		} else if n >= 0 && k.Template[n].Default != "" {
			earlier := Kernel{Template: k.Template[:n]}
			tokens[at].text = earlier.Bind(k.Template[n].Default, arguments)
		}
	}
	return spell(tokens)
}
