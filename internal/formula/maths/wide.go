// Package maths is C's maths library and the GPU vendors' extras, accurate enough to be the judge of theirs.
//
// Each function works with some 60 bits and rounds once, so its error is little more than half an ULP. Special cases
// are those of C's Annex F. All coefficients are Taylor's or Stirling's, and the tables are computed at first use.
//
// Results are the same on every processor. So nothing inexact comes from package math, and each product that feeds a
// sum is rounded by a conversion, mostly in mulAdd, which stops the compiler from fusing the two.
package maths

import "math"

// wide is a number with twice the bits of a float64, as an unevaluated sum. Its operations expect finite values, and
// lose their extra bits near underflow.
type wide struct{ high, low float64 }

const (
	piHigh    = 0x1.921fb54442d18p1
	ln2High   = 0x1.62e42fefa39efp-1
	ln10High  = 0x1.26bb1bbb55516p1
	eulerHigh = 0x1.2788cfc6fb619p-1

	// tiny is a size below which a square is lost beside 1, and far above underflow.
	tiny = 0x1p-70
)

var (
	one   = wide{1, 0}
	pi    = wide{piHigh, math.Pi - piHigh}
	ln2   = wide{ln2High, math.Ln2 - ln2High}
	ln10  = wide{ln10High, math.Ln10 - ln10High}
	euler = wide{eulerHigh, 0.5772156649015328606065120900824024310422 - eulerHigh}

	nan = math.Float64frombits(0x7FF8 << 48)
	inf = math.Inf(1)
)

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// mulAdd rounds twice.
func mulAdd(a, b, c float64) float64 { return float64(a*b) + c }

// nearest rounds a*b, which is below 2^31 in size, to a whole number: the sum has no room for a fraction.
func nearest(a, b float64) (float64, int) {
	const shifter = 0x1.8p52
	shifted := mulAdd(a, b, shifter)
	return shifted - shifter, int(int32(math.Float64bits(shifted)))
}

// twoTo takes the exponent of a normal number.
func twoTo(exponent int) float64 { return math.Float64frombits(uint64(exponent+1023) << 52) }

func widen(x float64) wide { return wide{x, 0} }

// sum is exact.
func sum(a, b float64) wide {
	high := a + b
	fromB := high - a
	return wide{high, (a - (high - fromB)) + (b - fromB)}
}

// orderedSum is exact where a is 0 or no smaller than b.
func orderedSum(a, b float64) wide {
	high := a + b
	return wide{high, b - (high - a)}
}

// product is exact.
func product(a, b float64) wide {
	high := float64(a * b)
	return wide{high, math.FMA(a, b, -high)}
}

// line is a + slope*h, for a second term of at most half the first, or a first of 0.
func line(a, slope, h float64) wide {
	high := math.FMA(slope, h, a)
	return wide{high, math.FMA(slope, h, a-high)}
}

func (a wide) rounded() float64 { return a.high + a.low }

func (a wide) normalised() wide { return orderedSum(a.high, a.low) }

func (a wide) negated() wide { return wide{-a.high, -a.low} }

func (a wide) plus(b wide) wide {
	s := sum(a.high, b.high)
	return orderedSum(s.high, s.low+(a.low+b.low))
}

func (a wide) minus(b wide) wide { return a.plus(b.negated()) }

func (a wide) times(b wide) wide {
	p := product(a.high, b.high)
	return orderedSum(p.high, mulAdd(a.high, b.low, mulAdd(a.low, b.high, p.low)))
}

func (a wide) by(b float64) wide {
	p := product(a.high, b)
	return orderedSum(p.high, mulAdd(a.low, b, p.low))
}

func (a wide) over(b wide) wide {
	q := float64(a.high / b.high) // a division by a constant may become a product
	return orderedSum(q, float64(mulAdd(-q, b.low, math.FMA(-q, b.high, a.high)+a.low)/b.high))
}

func (a wide) sqrt() wide {
	root := math.Sqrt(a.high)
	if root == 0 {
		return wide{}
	}
	return orderedSum(root, (math.FMA(-root, root, a.high)+a.low)/(root+root))
}

// shifted multiplies by a power of two that is a normal number.
func (a wide) shifted(exponent int) wide {
	return wide{float64(a.high * twoTo(exponent)), float64(a.low * twoTo(exponent))}
}

// scaled rounds a * 2^exponent once, even to a subnormal number.
func (a wide) scaled(exponent int) float64 {
	a = a.normalised()
	y := math.Ldexp(a.high, exponent)
	if math.Abs(y) > 0x1p-1022 {
		return y
	}
	rest := a.high - math.Ldexp(y, -exponent) + a.low
	return math.Copysign(y+math.Ldexp(rest, exponent), a.high)
}

// linear is slope*x for an x of any size.
func linear(slope wide, x float64) float64 {
	if x == 0 {
		return x
	}
	fraction, exponent := math.Frexp(x)
	return slope.by(fraction).scaled(exponent)
}

// series sums terms until they no longer count. Term k is the one before it times x, divided by divisor(k).
func series(first, x wide, divisor func(k float64) wide) wide {
	total := first
	for k, term := 1.0, first; math.Abs(term.high) > 0x1p-106*math.Abs(total.high); k++ {
		term = term.times(x).over(divisor(k))
		total = total.plus(term)
	}
	return total
}
