package kernelsource

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// wishes is where the search begins.
type wishes struct {
	roots    []*declaration
	mentions []mention // in template arguments and parameter lists
	problems diag.List
}

// wantedName is a kernel or a global as a job names it.
type wantedName struct {
	plan.Name
	path      []string
	signature string // of its parameter list, if it has one
	words     []string
}

func (g *program) parseWanted(name plan.Name) wantedName {
	text := name.Text
	if strings.HasPrefix(text, "_Z") && len(g.byName[text]) == 0 {
		text = strings.TrimPrefix(demangle.Filter(text), "void ")
		text = strings.ReplaceAll(text, "(anonymous namespace)::", "")
	}
	written := lexAll(text)
	s := g.expand(written)
	s.matchBrackets()
	w := wantedName{Name: name}
	for at := 0; at < len(s.tokens); {
		next := s.after(at)
		switch {
		case s.text(at) == "<":
			next = s.afterAngles(at)
		case s.text(at) == "(" && next > at+1:
			w.signature = s.signature(span{at + 1, next - 1})
		case s.isWord(at) && (len(w.path) == 0 || s.text(at-1) == "::"):
			w.path, at = append(w.path, s.text(at)), next
			continue
		}
		for ; at < next; at++ {
			if s.isName(at) {
				w.words = append(w.words, s.text(at))
			}
		}
	}
	for _, t := range written { // the compiler expands these, perhaps in another way
		if g.macros[t.text] != nil {
			g.possibleWords(t.text, map[string]bool{}, func(word string) { w.words = append(w.words, word) })
		}
	}
	return w
}

func (g *program) wishes(all bool) wishes {
	var w wishes
	for _, name := range g.module.Kernels {
		g.want(&w, g.parseWanted(name), "kernel", (*declaration).isKernel)
	}
	for _, name := range g.module.Globals {
		g.want(&w, g.parseWanted(name), "global", (*declaration).isGlobal)
	}
	for _, d := range g.declarations {
		if all && (d.isKernel() || d.isGlobal()) {
			w.roots = append(w.roots, d)
		}
	}
	return w
}

func (g *program) want(w *wishes, name wantedName, noun string, is func(*declaration) bool) {
	from := g.view(nil, slices.Concat(name.path, name.words))
	for _, word := range name.words {
		w.mentions = append(w.mentions, mention{name: word, from: from})
	}
	if len(name.path) == 0 {
		w.problems.Add(g.unknown(name, noun, is))
		return
	}
	last := name.path[len(name.path)-1]
	var exact, reachable []*declaration
	for _, d := range g.byName[last] {
		if path := append(g.visiblePath(d), last); is(d) && (slices.Equal(path, name.path) || d.qualified(last) == strings.Join(name.path, "::")) {
			exact = append(exact, d)
		} else if is(d) && g.mayBeSpelt(path, name.path) {
			reachable = append(reachable, d)
		}
	}
	if len(exact) == 0 && len(reachable) == 0 {
		reachable = g.perhapsDeclaring(last, noun == "kernel")
	}
	switch {
	case len(exact) > 0:
		w.roots = append(w.roots, chooseOverloads(exact, name.signature)...)
	case len(reachable) > 0:
		w.roots = append(w.roots, reachable...)
		for _, part := range name.path {
			w.mentions = append(w.mentions, mention{name: part})
		}
	case g.libraryOf(name.path[0]) != "":
		w.mentions = append(w.mentions, mention{name: name.path[0]})
	case !g.out.broken && !g.givenUp && (!g.module.Whole || len(g.missing) == 0):
		w.problems.Add(g.unknown(name, noun, is))
	}
}

// chooseOverloads drops the kernels that a parameter list certainly does not name.
func chooseOverloads(kernels []*declaration, signature string) []*declaration {
	isNamed := func(d *declaration) bool { return d.signature() == signature }
	if !slices.ContainsFunc(kernels, func(d *declaration) bool { return isNamed(d) && !d.body.isEmpty() && !d.in.isSide }) {
		return kernels
	}
	return slices.DeleteFunc(kernels, func(d *declaration) bool {
		return !isNamed(d) && !d.body.isEmpty() && d.template == span{} && !d.in.isSide
	})
}

// visiblePath returns the scopes that must be written to name d.
func (g *program) visiblePath(d *declaration) []string {
	return slices.DeleteFunc(d.path(), func(scope string) bool { return g.namespaces[scope] })
}

// mayBeSpelt reports whether an alias or a using could make written mean path.
func (g *program) mayBeSpelt(path, written []string) bool {
	if slices.ContainsFunc(g.byName[written[0]], func(d *declaration) bool { return d.kind == alias || d.kind == usingName }) {
		return true
	}
	return slices.ContainsFunc(g.declarations, func(d *declaration) bool {
		if d.kind != usingNamespace && (d.kind != usingName || d.name() != path[len(path)-1]) {
			return false
		}
		opened := d.in.text(d.in.lastName(d.span))
		return slices.Contains(path, opened) || d.kind == usingNamespace && len(g.byName[opened]) > 0
	})
}

// perhapsDeclaring returns the declarations that were not understood, and that only the compiler can say do not
// declare name.
func (g *program) perhapsDeclaring(name string, kernel bool) []*declaration {
	var found []*declaration
	for _, d := range g.declarations {
		var named, marked bool
		note := func(text string) {
			named, marked = named || text == name, marked || kernel && text == "__global__" || !kernel && isExecutionSpace(text)
		}
		if d.parent != nil || d.kind == instantiation {
			continue
		}
		head := span{d.lo, max(d.headEnd, d.lo)}
		if d.malformed || d.kind == unclear {
			head.hi = d.hi
			if d.kind == function && !d.body.isEmpty() {
				head.hi = d.body.lo
			}
			for _, t := range d.in.tokens[head.lo:head.hi] {
				note(t.text)
			}
			marked = marked || d.kind != function || d.name() == name
		} else {
			marked = kernel && d.global || !kernel && d.isGlobal()
		}
		g.eachPossibleWord(d.in, head, note)
		if named && marked {
			d.kind = unclear
			found = append(found, d)
		}
	}
	return found
}

func (g *program) unknown(name wantedName, noun string, is func(*declaration) bool) *diag.Error {
	for _, c := range g.complaints {
		if !c.in.isSide {
			return errorAt(c.line[0], "%s", spell(c.line)).WithHint("with that, the source has no %s %q", noun, name.Text)
		}
	}
	err := diag.At(name.Pos, "the source has no %s %q", noun, name.Text)
	var names []string
	for _, d := range g.declarations {
		for _, one := range d.declarators {
			if known := d.qualified(d.in.text(one.name)); is(d) && !d.in.isSide && !slices.Contains(names, known) {
				names = append(names, known)
			}
		}
	}
	asked := strings.Join(name.path, "::")
	bare := asked[strings.LastIndex(asked, ":")+1:]
	if n := slices.IndexFunc(names, func(known string) bool { return strings.HasSuffix("::"+known, "::"+bare) }); n >= 0 {
		return err.WithHint("did you mean %q?", names[n])
	}
	if reason := g.underFalseCondition(bare); reason != "" && bare != "" {
		return err.WithHint("%s", reason)
	}
	mark := map[string]string{"kernel": "__global__", "global": "__device__ or __constant__"}[noun]
	for _, d := range g.byName[bare] {
		if d.parent == nil && (d.kind == function) == (noun == "kernel") {
			return err.WithHint("%s at %s is not marked %s", bare, d.nameToken().pos(), mark)
		}
	}
	err.Hint = diag.Suggest(asked, noun+"s", names)
	if err.Hint == "" {
		err.Hint = "nothing in it is marked " + mark
	}
	if _, near := diag.Nearest(asked, names); !near && len(g.missing) > 0 {
		err.Hint += "\n" + missingHint(g.missing)
	}
	return err
}
