package verify

import (
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// settings are a rule's single values. What it leaves out is 0.
type settings struct {
	tolerance
	norm             float64
	outliers, sample int64
}

type tolerance struct {
	atol, rtol float64
	ulp        uint64
	// For integers, atol is split so that no digit of a large one is lost.
	wholeAtol    uint64
	fractionAtol float64
	exactULP     float64 // ulp with its fraction
}

func (t *tolerance) setAtol(value dtype.Number) {
	t.atol = value.Float()
	t.wholeAtol, t.fractionAtol = dtype.U64.Cast(value).Bits, t.atol-math.Floor(t.atol)
}

// compileAtol compiles an `atol` that varies with the element.
func (c *compiler) compileAtol(hasAction bool) {
	written := c.rule.Atol
	if written == nil {
		return
	}
	if use := find(written.Expr, isActual); use != nil {
		c.problems.Add(diag.At(use.Pos, "`atol` cannot read `actual`: a wrong result would widen its own tolerance"))
	}
	program, err := formula.Compile(written.Expr, &c.scope)
	if err == nil && !program.PerElement() && !program.UsesActual() {
		return
	}
	if c.atol, c.atolVaries = c.formula(written, &c.scope), true; c.rule.Unordered {
		c.problems.Add(diag.At(written.Pos, "with `unordered`, `atol` cannot vary with the element"))
	}
	if c.atol != nil && !hasAction && slices.ContainsFunc(c.atol.Reads(), func(read formula.Read) bool { return read.Array == c.rule.Array.Text }) {
		c.problems.Add(diag.At(written.Pos, "this step has no action, so %s would widen its own tolerance", c.rule.Array.Text))
	}
}

// number is one of those values, which may be known only when the check runs.
type number struct {
	key       string
	pos       diag.Pos
	program   *formula.Program
	unrounded bool
}

func (c *compiler) compileNumbers() {
	scope := c.scope
	scope.Over, scope.Actual = nil, false
	for _, given := range []struct {
		key     string
		formula *plan.Formula
	}{
		{"atol", c.rule.Atol}, {"rtol", c.rule.Rtol}, {"ulp", c.rule.ULP}, {"norm", c.rule.Norm},
		{"outliers", c.rule.Outliers}, {"sample", c.rule.Sample},
	} {
		if given.key == "atol" && c.atolVaries {
			continue
		}
		program := c.formula(given.formula, &scope)
		if program == nil {
			continue
		}
		n := number{given.key, given.formula.Pos, program, c.rule.Unrounded}
		c.numbers = append(c.numbers, n)
		if value, ok := program.Constant(); ok {
			c.problems.Add(new(settings).set(n, value))
		}
	}
}

func (c *Check) settle(in *formula.Inputs) (settings, error) {
	var s settings
	for _, n := range c.numbers {
		value, err := n.program.Value(in)
		if err == nil {
			err = s.set(n, value)
		}
		if err != nil {
			return s, diag.Place(err, n.pos)
		}
	}
	return s, nil
}

func (s *settings) set(n number, value dtype.Number) error {
	size := value.Float()
	whole, isWhole := value.Whole()
	switch {
	case !isFinite(size):
		return diag.At(n.pos, "`%s` must be finite, and is %s", n.key, value)
	case size < 0:
		return diag.At(n.pos, "`%s` cannot be negative, and is %s", n.key, value)
	case n.key == "atol":
		s.setAtol(value)
	case n.key == "rtol":
		s.rtol = size
	case n.key == "norm":
		s.norm = size
	case n.key == "ulp" && n.unrounded:
		s.ulp, s.exactULP = dtype.U64.Cast(value).Bits, size
	case n.key == "ulp" && size < 0x1p63 && !isWhole:
		return diag.At(n.pos, "`ulp` must be a whole number below 2^63, and is %s", value).WithHint("a fraction needs `round: false`")
	case !isWhole:
		return diag.At(n.pos, "`%s` must be a whole number below 2^63, and is %s", n.key, value)
	case n.key == "ulp":
		s.ulp, s.exactULP = uint64(whole), size
	case n.key == "outliers":
		s.outliers = whole
	case whole == 0:
		return diag.At(n.pos, "`sample` is 0, which would check nothing").WithHint("leave it out to check every element")
	default:
		s.sample = whole
	}
	return nil
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// admitsFloats is the tolerance's test for finite values. The conversions keep Go from fusing on arm64.
func (t *tolerance) admitsFloats(actual, expected float64, ulps uint64) bool {
	if distance := math.Abs(actual - expected); distance <= math.MaxFloat64 {
		return ulps <= t.ulp || distance <= t.atol+float64(t.rtol*math.Abs(expected))
	}
	return ulps <= t.ulp || math.Abs(actual/2-expected/2) <= t.atol/2+float64(t.rtol*math.Abs(expected/2))
}

// admitsIntegers is the test for integers this far apart, which never passes through a float.
func (t *tolerance) admitsIntegers(distance uint64, expectedSize float64) bool {
	if distance <= t.ulp || distance <= t.wholeAtol {
		return true
	}
	rest := t.fractionAtol + float64(t.rtol*expectedSize)
	return rest >= 0x1p64 || distance-t.wholeAtol <= uint64(rest)
}

// share is how much of the tolerance an error takes.
func (t *tolerance) share(distance, expectedSize, ulps float64) float64 {
	if distance == 0 {
		return 0
	}
	return min(min(distance, math.MaxFloat64)/(t.atol+float64(t.rtol*expectedSize)), max(ulps, 0x1p-1000)/t.exactULP, math.MaxFloat64)
}
