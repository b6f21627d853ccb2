package kernelsource

import (
	"slices"
	"strings"
)

// view is what some code can name with no qualifier. Without it, a kernel's `Device` or `size` would reach every
// declaration of that name in a large library. It errs towards seeing too much.
type view struct {
	around []string        // the namespaces and classes around the code
	opened map[string]bool // by their last names, the namespaces that it sees into besides
	isUsed bool            // by kept code
}

// viewOf returns where the mention at a token of d is looked up, or nil if that may be anywhere.
func (g *program) viewOf(m mention, d *declaration, at int) *view {
	_, isNamespace := g.namespaces[m.scope]
	switch before := d.in.text(at - 1); {
	case isNamespace:
		return g.view(nil, []string{m.scope})
	case m.member || before == "::" || before == "template":
		return nil
	case d.view == nil:
		d.view = g.viewFrom(d)
	}
	return d.view
}

// viewFrom returns the view of the code in d, with more namespaces opened.
func (g *program) viewFrom(d *declaration, more ...string) *view {
	opened := slices.Clone(more)
	for outer := d; outer != nil; outer = outer.parent {
		for _, name := range outer.qualifier { // a member defined outside its class sees what the class does
			opened = append(opened, name)
			for _, owner := range g.byName[name] {
				opened = append(opened, owner.path()...)
			}
		}
	}
	for at := d.lo; at < d.hi; at++ {
		switch d.in.text(at) {
		case "namespace":
			opened = append(opened, d.in.namesUpTo(at, ";")...)
		case operatorName: // as in `using a::operator+;`
			opened = append(opened, d.in.qualifierOf(at)...)
		}
	}
	return g.view(g.visiblePath(d), slices.DeleteFunc(opened, func(name string) bool {
		_, isNamespace := g.namespaces[name]
		return !isNamespace && !slices.ContainsFunc(g.byName[name], (*declaration).isNamespaceAlias)
	}))
}

func (s *stream) namesUpTo(n int, end string) []string {
	var names []string
	for ; n < len(s.tokens) && s.text(n) != end; n++ {
		if s.isName(n) {
			names = append(names, s.text(n))
		}
	}
	return names
}

// view follows the using-directives and the namespace aliases that are in sight. Equal views are one value.
func (g *program) view(around, opened []string) *view {
	key := strings.Join(around, "::") + " " + strings.Join(slices.Compact(slices.Sorted(slices.Values(opened))), " ")
	if v := g.views[key]; v != nil {
		return v
	}
	v := &view{around: around, opened: map[string]bool{}}
	g.views[key] = v
	for _, name := range opened {
		v.opened[name] = true
	}
	for size := -1; size < len(v.opened); {
		size = len(v.opened)
		for _, d := range g.openers {
			if d.kind == usingNamespace && (v.seesInto(g.visiblePath(d)) || v.seesInto(d.scope)) || d.kind == alias && v.opened[d.name()] {
				v.opened[d.in.text(d.in.lastName(d.span))] = true
			}
		}
	}
	return v
}

func (v *view) seesInto(path []string) bool {
	return len(path) <= len(v.around) && slices.Equal(path, v.around[:len(path)]) || v.opened[path[len(path)-1]]
}

// isInSight reports whether ordinary lookup could find d for a mention. A function may yet be found by its arguments.
func (g *program) isInSight(d *declaration, m mention) bool {
	return m.from == nil || d.parent != nil || len(d.qualifier) > 0 || m.from.seesInto(g.visiblePath(d)) || m.from.seesInto(d.scope)
}

// isNamespaceAlias reports whether d is `namespace a = b;`.
func (d *declaration) isNamespaceAlias() bool {
	return d.kind == alias && d.in.text(d.lo) == "namespace"
}
