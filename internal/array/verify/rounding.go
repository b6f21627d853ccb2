package verify

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// roundingReach is how many representable values rounding may plausibly add up to.
var roundingReach = map[dtype.Kind]uint64{dtype.F64: 4096, dtype.F32: 128, dtype.F16: 4, dtype.BF16: 2}

// epsilon is the distance from 1 to the next value of a float kind, and f64's for the other kinds.
func epsilon(kind dtype.Kind) float64 {
	if !kind.IsFloat() {
		kind = dtype.F64
	}
	return kind.FromBits(kind.ToBits(dtype.Float(1))+1).Float() - 1
}

// precision is the kind that the device rounded to. What `of` gives is wider than that.
func (q *inquiry) precision() dtype.Kind {
	if q.of != nil && q.leaf.Kind.IsFloat() {
		if kind := q.coverOf(q.rule.Of.Expr).leaves[0].Kind; kind.IsFloat() {
			return kind
		}
	}
	return q.leaf.Kind
}

func (q *inquiry) mayBeRounding() bool {
	return !q.rule.Bits && !q.sum.integerMissed && q.sum.verdicts[missed] == q.sum.mismatches() && !q.onlyExactWholes()
}

func (q *inquiry) rounding() string {
	if !q.mayBeRounding() {
		return ""
	}
	worst, reach := q.sum.worstMissed, max(roundingReach[q.precision()], 1)
	relativeReach := float64(reach) * epsilon(q.precision())
	var enough string
	switch {
	case q.unrounded != nil && worst.ulps <= reach:
		enough = "ulp: " + roundedUp(q.sum.worstMissedULPs)
	case q.of == nil && worst.ulps <= reach:
		enough = fmt.Sprintf("ulp: %d", worst.ulps)
	case q.of != nil && worst.relative <= relativeReach:
		enough = "rtol: " + roundedUp(worst.relative)
	case q.precision().Size() > 1 && worst.absolute <= relativeReach*q.typicalSize(): // terms cancelled
		enough = "atol: " + roundedUp(worst.absolute)
	default:
		return ""
	}
	cause := fmt.Sprintf("the values are only rounding apart: `%s` would pass", q.unlessNorm(enough))
	isProduct := func(e *formula.Expr) bool { return e.Op == formula.Binary && e.Text == "*" }
	if values := q.rule.Equals; q.in.MayFuse && (values.Form != plan.FromFormula || findInValues(values, isProduct) != nil) {
		cause += "; a multiply and an add may have been fused, which `fma: false` on the module forbids"
	}
	return cause
}

// unlessNorm replaces a tolerance for each element, where it was `norm` that failed.
func (q *inquiry) unlessNorm(enough string) string {
	if q.missedNorm > 0 {
		return "norm: " + roundedUp(q.missedNorm)
	}
	return enough
}

// longSumNoise is how large, beside the values, the errors of a sum of many thousand terms may plausibly be. That of f32 covers tf32.
var longSumNoise = map[dtype.Kind]float64{dtype.F64: 1e-11, dtype.F32: 1e-3, dtype.F16: 1e-2, dtype.BF16: 6e-2}

// longSum recognises errors that are like noise: small beside the values, in most elements, and with none far above the rest.
func (q *inquiry) longSum() string {
	const leastProbes, mostPeak = 16, 12
	isSum := func(e *formula.Expr) bool {
		return e.Op == formula.Generator || e.Op == formula.Call && strings.HasSuffix(e.Text, "sum")
	}
	if values := q.rule.Equals; !q.mayBeRounding() || len(q.probes) < leastProbes || !values.IsWhole() && findInValues(values, isSum) == nil {
		return ""
	}
	var errors, sizes float64
	differing := 0
	for _, p := range q.probes {
		if actual, expected := q.value(p.actual), q.value(p.expected); isFinite(actual) && isFinite(expected) {
			errors, sizes = math.Hypot(errors, actual-expected), math.Hypot(sizes, expected)
			if actual != expected {
				differing++
			}
		}
	}
	typical := errors / math.Sqrt(float64(len(q.probes)))
	if 2*differing < len(q.probes) || errors > longSumNoise[q.precision()]*sizes || q.sum.worst.absolute > mostPeak*typical {
		return ""
	}
	return fmt.Sprintf("the errors look like rounding in a long sum, at about %.2g of the values' size: `%s` would pass; "+
		"a sum that lacks a term can look the same, so test a short one too", errors/sizes, q.unlessNorm("atol: "+roundedUp(q.sum.worst.absolute)))
}

// onlyExactWholes reports whether the mismatches are between whole numbers that the type holds with room to spare,
// such as counts. Those are not rounded, however near they are.
func (q *inquiry) onlyExactWholes() bool {
	isExact := func(element []byte) bool {
		value := q.value(element)
		return value == math.Trunc(value) && math.Abs(value)*epsilon(q.precision()) < 1
	}
	return !slices.ContainsFunc(q.probes, func(p probe) bool { return p.mismatch && (!isExact(p.actual) || !isExact(p.expected)) })
}

// typicalSize is the median size of the finite expected values, or 0.
func (q *inquiry) typicalSize() float64 {
	sizes := []float64{0}
	for _, p := range q.probes {
		if size := math.Abs(q.value(p.expected)); isFinite(size) {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// roundedUp gives the least number of two digits that is safely above v.
func roundedUp(v float64) string {
	unit := math.Pow10(decadeOf(v) - 1)
	if unit < 0x1p-1000 { // too small to divide by exactly
		return strconv.FormatFloat(2*v, 'g', 2, 64)
	}
	return strconv.FormatFloat(math.Floor(v*(1+1e-9)/unit+1)*unit, 'g', 2, 64)
}
