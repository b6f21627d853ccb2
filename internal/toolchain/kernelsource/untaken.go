package kernelsource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// untaken is a branch of a conditional that the compiler skips, certainly or as far as can be told.
type untaken struct {
	group      *group
	line       []token // the directive that begins it
	start, end int     // of its text, in the directive's file
}

// tokens returns the branch as it is written, with any directives.
func (u untaken) tokens() []token {
	in := u.line[0].in
	l := lexer{text: in.text[:u.end], at: u.start, in: in}
	var tokens []token
	for t := l.next(); t.kind != endOfText; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

// describe follows "is under".
func (g *program) describe(u untaken) string {
	condition := "`" + spell(u.line) + "`"
	if directiveName(u.line) == "else" {
		condition = "the #else of `" + spell(u.group.opening) + "`"
	}
	text := fmt.Sprintf("%s at %s, a branch that is not taken on %s", condition, u.line[0].pos(), cmp.Or(g.platform.Kind, device.CPU))
	if own, _ := sortOut(g.missing[:u.group.missing]); len(own) > 0 && len(u.group.undefined) > 0 {
		text += fmt.Sprintf("\nnothing defines %s, and %s", u.group.undefined[0], missingHint(g.missing[:u.group.missing]))
	}
	return text
}

// underFalseCondition says which conditional hides a kernel or a global of this name, if one does.
func (g *program) underFalseCondition(name string) string {
	for _, u := range g.untaken {
		if !strings.Contains(u.line[0].in.text[u.start:u.end], name) {
			continue
		}
		marked := false
		for _, t := range u.tokens() {
			if marked && t.text == name {
				return fmt.Sprintf("%s is under %s", name, g.describe(u))
			}
			marked = marked && !listed(" ; { } ", t.text) || listed(" __global__ __device__ __constant__ __managed__ ", t.text)
		}
	}
	return ""
}

// hidden returns, by name, why the compiler will probably not see each kernel or global that is only in such branches.
func (g *program) hidden() map[string]string {
	reasons := map[string]string{}
	for _, d := range g.declarations {
		if d.in.isSide && (d.isKernel() || d.isGlobal()) && g.isListed(d) {
			reasons[d.name()] = fmt.Sprintf("%s is under %s", d.name(), g.describe(d.in.because))
		}
	}
	return reasons
}

// emptied warns of each wanted kernel whose work is all in a branch that the compiler skips.
func (g *program) emptied(roots []*declaration) diag.List {
	var warnings diag.List
	for _, d := range roots {
		if !d.isKernel() || d.body.isEmpty() || d.in.isSide || !d.doesNothing() {
			continue
		}
		n := slices.IndexFunc(g.untaken, func(u untaken) bool {
			isKnown := !u.group.doubtful || slices.ContainsFunc(u.group.words, isPlatformMacro)
			return u.group.in == d.in && d.body.lo < u.group.lo && u.group.lo < d.body.hi && isKnown && len(u.tokens()) > 0
		})
		if n >= 0 {
			warnings = append(warnings, diag.At(d.nameToken().pos(), "kernel %s does nothing here: its work is under %s",
				d.qualified(d.name()), g.describe(g.untaken[n])))
		}
	}
	return warnings
}

// doesNothing reports whether a kernel's body is empty, or uses none of the pointers that it is given.
func (d *declaration) doesNothing() bool {
	s := d.in
	var pointers []string
	for _, parameter := range s.parameters(d.params) {
		if strings.Contains(parameter.Type, "*") {
			pointers = append(pointers, parameter.Name)
		}
	}
	for at := d.body.lo + 1; at < d.body.hi-1; at++ {
		isDiscarded := s.text(at-2) == "void" || s.text(at-3) == "void" && s.text(at-1) == "("
		if len(pointers) == 0 && !listed(" ; return ", s.text(at)) || slices.Contains(pointers, s.text(at)) && !isDiscarded {
			return false
		}
	}
	return true
}

// doubtfulHeaders returns the missing headers that might have defined a macro on which the kept code turns.
func (r *search) doubtfulHeaders() []string {
	if len(r.missing) == 0 {
		return nil
	}
	var doubtful []string
	used := r.usedNames()
	for _, g := range r.groups {
		if len(g.undefined) == 0 || g.in.isSide || g.guard != "" && !used[g.guard] {
			continue
		}
		own, _ := sortOut(r.missing[:g.missing])
		own = slices.DeleteFunc(own, func(header string) bool {
			library := libraryOfHeader(header) // such a header defines only its own macros
			return slices.Contains(doubtful, header) ||
				library != "" && !slices.ContainsFunc(g.undefined, func(name string) bool { return belongsTo(name, library) })
		})
		if len(own) > 0 && r.shapesKeptCode(g, used) {
			doubtful = append(doubtful, own...)
		}
	}
	return doubtful
}
