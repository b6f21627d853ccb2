package formula

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
)

// mostSteps bounds what terms do not count: operators that are stacked on one term, and names that stand for names.
const mostSteps = 20 * mostTerms

// Expand replaces each name for which lookup gives an expression, and the names in that in turn. This is how params,
// `let` and device facts get in; the last are looked up as "device.warp_size". A reduction's variable hides a name,
// also inside what is put in. Cycles and more than 10,000 terms are errors, as is an error from lookup.
func Expand(e *Expr, lookup func(name string, at diag.Pos) (*Expr, error)) (*Expr, error) {
	x := expander{lookup: lookup, whole: e.Pos}
	return x.expand(e)
}

type expander struct {
	lookup       func(name string, at diag.Pos) (*Expr, error)
	whole        diag.Pos
	hidden       []string       // the variables of the enclosing reductions
	open         []string       // the names being replaced, outermost first
	openAt       map[string]int // the place of each in open
	terms, steps int
}

func (x *expander) expand(e *Expr) (*Expr, error) {
	x.steps++
	if x.steps > mostSteps {
		return nil, tooManyTerms(x.whole)
	}
	if name, ok := x.freeName(e); ok {
		meaning, err := x.lookup(name, e.Pos)
		if err != nil {
			return nil, err
		}
		if meaning != nil {
			return x.replace(name, e.Pos, meaning)
		}
		if e.Op == Member {
			return e, nil
		}
	}
	if len(e.Args) == 0 {
		x.terms++
		if x.terms > mostTerms {
			return nil, tooManyTerms(x.whole)
		}
	}
	return x.expandArgs(e)
}

func (x *expander) freeName(e *Expr) (string, bool) {
	if isDeviceFact(e) {
		return "device." + e.Text, true
	}
	return e.Text, e.Op == Name && !slices.Contains(x.hidden, e.Text)
}

func isDeviceFact(e *Expr) bool {
	return e.Op == Member && e.Args[0].Op == Name && e.Args[0].Text == "device"
}

func (x *expander) replace(name string, at diag.Pos, meaning *Expr) (*Expr, error) {
	if first, isOpen := x.openAt[name]; isOpen {
		return nil, diag.At(at, "%q is defined in terms of itself, in a cycle: %s -> %[1]s", name, strings.Join(x.open[first:], " -> "))
	}
	if x.openAt == nil {
		x.openAt = map[string]int{}
	}
	x.openAt[name], x.open = len(x.open), append(x.open, name)
	expanded, err := x.expand(meaning)
	x.open = x.open[:len(x.open)-1]
	delete(x.openAt, name)
	return expanded, err
}

// expandArgs returns e itself where nothing in it changes.
func (x *expander) expandArgs(e *Expr) (*Expr, error) {
	result := e
	for n, arg := range e.Args {
		outside := len(x.hidden)
		if e.Op == Generator && n == 0 {
			x.hidden = append(x.hidden, e.Text)
		}
		expanded, err := x.expand(arg)
		x.hidden = x.hidden[:outside]
		if err != nil {
			return nil, err
		}
		if expanded == arg {
			continue
		}
		if result == e {
			result = &Expr{Op: e.Op, Text: e.Text, Args: slices.Clone(e.Args), Pos: e.Pos}
		}
		result.Args[n] = expanded
	}
	return result, nil
}
