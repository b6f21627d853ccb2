package kernelsource

import (
	"slices"
)

// macro is one #define or #undef.
type macro struct {
	name      token
	params    []string // the last of a variadic macro takes the remaining arguments
	body      []token
	function  bool
	variadic  bool
	undefined bool
	expanding bool
	branch    *branch // the innermost doubtful branch around it
	earlier   *macro  // what it replaces
}

// branch is one side of a conditional that only the compiler can decide, because it asks about a macro that the
// compiler or one of its headers might define.
type branch struct {
	outer   *branch
	group   *group
	guessed bool // it is the one taken if no such macro is defined
	closed  bool
}

// parseMacro reads what follows #define.
func parseMacro(line []token) *macro {
	m := &macro{name: line[0], body: line[1:]}
	if len(m.body) == 0 || m.body[0].text != "(" || m.body[0].spaced {
		return m
	}
	m.function = true
	for n := 2; n < len(line); n++ {
		switch t := line[n]; {
		case t.text == ")":
			m.body = line[n+1:]
			return m
		case t.kind == word:
			m.params = append(m.params, t.text)
		case t.text == "...":
			m.variadic = true
			if line[n-1].kind != word {
				m.params = append(m.params, "__VA_ARGS__")
			}
		}
	}
	m.body = nil
	return m
}

func (p *preprocessor) define(m *macro) {
	m.branch, m.earlier = p.branch, p.macros[m.name.text]
	p.macros[m.name.text] = m
}

// lookUp returns the definition that name probably has here, or nil, and whether that is certain.
func (p *preprocessor) lookUp(name string) (definition *macro, sure bool) {
	sure = true
	for m := p.macros[name]; m != nil && p.spend(m.name, 1); m = m.earlier {
		visible, guessed, certain := m.standing()
		if !visible {
			continue
		}
		sure = sure && certain
		if guessed && m.undefined {
			return nil, sure
		}
		if guessed {
			return m, sure
		}
	}
	return nil, false
}

// standing says what is known about whether the compiler, if it comes here, has seen m.
func (m *macro) standing() (possibly, probably, certainly bool) {
	probably, certainly = true, true
	for b := m.branch; b != nil && b.closed; b = b.outer {
		if !b.group.closed {
			return false, false, false // it is in another branch of a conditional that is still open
		}
		probably, certainly = probably && b.guessed, false
	}
	return true, probably, certainly
}

// lookUpForCondition also knows the platform's macros, which elsewhere stay as they are written.
func (p *preprocessor) lookUpForCondition(name string) (definition *macro, sure bool) {
	definition, sure = p.lookUp(name)
	if definition != nil || sure {
		return definition, sure
	}
	if p.macros[name] == nil && isTorchMacro(name) {
		return nil, true
	}
	answer, asked := p.platformMacros[name]
	if !asked && isPlatformMacro(name) {
		p.platformMacros[name], p.questions = nil, append(p.questions, name)
	}
	return answer, answer != nil && p.macros[name] == nil
}

// possibleWords calls visit for each word that any definition of name could expand to, itself included.
func (p *preprocessor) possibleWords(name string, seen map[string]bool, visit func(string)) {
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		visit(queue[0])
		for m := p.macros[queue[0]]; m != nil; m = m.earlier {
			for _, t := range m.body {
				if t.kind == word && !slices.Contains(m.params, t.text) {
					queue = append(queue, t.text)
				}
			}
		}
	}
}
