package verify

import (
	"bytes"
	"math"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// Evidence is what a rule's expected values have shown, over any number of runs, of whether a pass means anything.
type Evidence struct {
	sawNaN, sawNumber bool
	sawNonzero        bool
	zeroWouldFail     bool
}

func (e *Evidence) include(other Evidence) {
	*e = Evidence{e.sawNaN || other.sawNaN, e.sawNumber || other.sawNumber, e.sawNonzero || other.sawNonzero, e.zeroWouldFail || other.zeroWouldFail}
}

// weigh looks at expected values only until they have shown the rule to be sound, which the first one usually does.
func (c *comparison) weigh(b *block, expected []byte, e *Evidence) {
	isSettled := func() bool { return e.sawNumber && e.zeroWouldFail }
	if isSettled() || e.sawNumber && bytes.Count(expected, []byte{0}) == len(expected) {
		return
	}
	var spare tolerance
	for n := range c.leaves {
		l := &c.leaves[n]
		named, sign := b.naming(l), l.Kind.SignBit()
		for k := 0; k < b.n && !isSettled(); k++ {
			if named != nil && !named[k] {
				continue
			}
			scalar := expected[k*c.size+l.Offset:]
			value := l.Kind.Load(scalar).Float()
			e.sawNaN, e.sawNumber = e.sawNaN || math.IsNaN(value), e.sawNumber || !math.IsNaN(value)
			if value == 0 {
				continue
			}
			allowed := c.toleranceAt(b, k, &spare)
			admitsZero := allowed.admitsFloats(0, value, codeAt(l.Kind, scalar)&^sign)
			if !l.Kind.IsFloat() {
				admitsZero = allowed.admitsIntegers(uint64(math.Abs(value)), math.Abs(value))
			}
			admitsZero = isFinite(value) && (admitsZero || c.onlyNormed()) && (!c.normed || c.norm >= 1)
			e.sawNonzero, e.zeroWouldFail = true, e.zeroWouldFail || !admitsZero
		}
	}
}

// Doubt returns why a rule's passes may mean little, or nil.
func Doubt(rule *plan.Rule, e Evidence) *diag.Error {
	name := rule.Array
	switch {
	case e.sawNaN && !e.sawNumber && !simplySaysNaN(rule.Equals):
		return diag.At(name.Pos, "every expected value of %s is NaN, so any NaN passes", name.Text).WithCode(result.CodeExpectsNaN).
			WithHint("choose inputs inside the formula's domain; or, if NaN is meant, write `nan`")
	case e.sawNonzero && !e.zeroWouldFail && rule.Of == nil:
		return diag.At(name.Pos, "the tolerance for %s is so wide that all zeros would pass", name.Text).WithCode(result.CodeWideTolerance).
			WithHint("make it smaller than the expected values, or choose larger inputs")
	}
	return nil
}

func simplySaysNaN(values *plan.Values) bool {
	isNaN := func(e *formula.Expr) bool {
		return e.Op == formula.Name && strings.EqualFold(e.Text, "nan") || e.Op == formula.Literal && math.IsNaN(e.Number.Float())
	}
	varies := func(e *formula.Expr) bool { return e.Op == formula.Index || e.Op == formula.Name && !isNaN(e) }
	return findInValues(values, isNaN) != nil && findInValues(values, varies) == nil
}
