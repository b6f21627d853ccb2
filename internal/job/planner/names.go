package planner

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// reserved says why a name cannot be declared.
var reserved = map[string]string{
	"i":      "it is the element's index",
	"actual": "it is the array being checked",
	"null":   "it is the null pointer",
	"device": "it holds the device's facts",
}

// declaration is where a name of the shared name space comes from.
type declaration struct {
	what string // "a param"
	pos  diag.Pos
}

// What the name of an array is declared as.
const (
	aBuffer = "a buffer"
	aGlobal = "a global"
)

func (r *formReader) isArray(e *formula.Expr) bool {
	what := r.declared[e.Text].what
	return e.Op == formula.Name && (what == aBuffer || what == aGlobal)
}

func nameOf(key *node) plan.Name { return plan.Name{Text: key.Text, Pos: key.Pos()} }

// identifierLength measures the name with which text begins.
func identifierLength(text string) int {
	for n, c := range []byte(text) {
		if letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (n == 0 || c < '0' || c > '9') {
			return n
		}
	}
	return len(text)
}

// wellFormed reports a name that no formula could use.
func (r *formReader) wellFormed(name plan.Name, what string) bool {
	if name.Text != "" && identifierLength(name.Text) == len(name.Text) {
		return true
	}
	r.Fail(name.Pos, "%q cannot be the name of %s", name.Text, what).
		Hint("a name has the letters A to Z and a to z, digits and _, and does not begin with a digit")
	return false
}

// available reports a name that is malformed, reserved or taken.
func (r *formReader) available(name plan.Name, what string) bool {
	if !r.wellFormed(name, what) {
		return false
	}
	if why, isReserved := reserved[name.Text]; isReserved {
		r.Fail(name.Pos, "%q is reserved, and cannot be the name of %s: %s", name.Text, what, why).Hint("choose another name")
		return false
	}
	if first, taken := r.declared[name.Text]; taken {
		r.Fail(name.Pos, "%q is already the name of %s, on line %d", name.Text, first.what, first.pos.Line).
			Hint("arrays, params, loop variables and `let` share one set of names")
		return false
	}
	return true
}

// declare takes a name in the shared name space.
func (r *formReader) declare(name plan.Name, what string) bool {
	if !r.available(name, what) {
		if !r.flooded() {
			r.refusedNames = append(r.refusedNames, name.Text)
		}
		return false
	}
	r.declared[name.Text] = declaration{what, name.Pos}
	return true
}

// inDoubt reports whether an earlier mistake may be why a name does not mean what it should.
func (r *formReader) inDoubt(name string) bool {
	return r.doubtful[name] && r.declared[name].what == "" || slices.Contains(r.refusedNames, name)
}

// longestChain is how many definitions may lead through one another.
const longestChain = 1000

// definition is a lazy value of any type.
type definition interface{ definedName() string }

// lazy is a definition that is worked out when first needed, since definitions may use one another in any order.
type lazy[T any] struct {
	name        string
	work        func() T
	value       T // the zero value if the definition is wrong
	open, known bool
	deviceUses  int
	below       int // the longest chain of definitions of its own kind that it leads through
}

func (l *lazy[T]) definedName() string { return l.name }

// get returns the value. at is the place that asks for it.
func (l *lazy[T]) get(r *formReader, at diag.Pos) (value T) {
	tooLong := func() {
		r.Fail(at, "%q lies at the end of a chain of definitions longer than the limit of %d", l.name, longestChain)
	}
	switch {
	case l.known:
		r.deviceUses += l.deviceUses
	case l.open:
		var cycle []string
		for _, open := range r.resolving[slices.Index(r.resolving, definition(l)):] {
			cycle = append(cycle, open.definedName())
		}
		r.Fail(at, "%q is defined in terms of itself, in a cycle: %s -> %[1]s", l.name, strings.Join(cycle, " -> "))
		return value
	case len(r.resolving) == 2*longestChain: // this bounds the stack, which may hold several kinds
		tooLong()
		return value
	default:
		uses := r.deviceUses
		l.open, r.resolving = true, append(r.resolving, l)
		l.value = l.work()
		l.known, r.resolving = true, r.resolving[:len(r.resolving)-1]
		l.deviceUses = min(r.deviceUses-uses, 1)
	}
	// Lengths are counted on the way back, since a chain that is written from its start is never open all at once.
	if len(r.resolving) > 0 {
		if asker, isAlike := r.resolving[len(r.resolving)-1].(*lazy[T]); isAlike && l.below+1 == longestChain {
			tooLong()
			return value
		} else if isAlike {
			asker.below = max(asker.below, l.below+1)
		}
	}
	return l.value
}
