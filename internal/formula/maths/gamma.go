package maths

import "math"

// stirling holds the coefficients of Stirling's series from the second on: B(2k) / 2k(2k-1), for Bernoulli's numbers B.
var stirling = [...]float64{
	-1. / 30 / 12, 1. / 42 / 30, -1. / 30 / 56, 5. / 66 / 90, -691. / 2730 / 132, 7. / 6 / 182, -3617. / 510 / 240, 43867. / 798 / 306,
}

// nearOne holds the coefficients of lgamma(1+d) from d² on: ζ(k) (-1)^k / k.
var nearOne = [...]float64{
	1.6449340668482264 / 2, -1.2020569031595943 / 3, 1.0823232337111382 / 4, -1.0369277551433699 / 5, 1.0173430619844491 / 6, -1.0083492773819228 / 7,
}

func polynomial(x float64, coefficients []float64) (y float64) {
	for n := len(coefficients) - 1; n >= 0; n-- {
		y = mulAdd(y, x, coefficients[n])
	}
	return y
}

// lgammaWide takes an x that is no pole, and is neither tiny nor huge. Its absolute error is about 2^-70 for a small
// positive x, and 2^-62 for a negative one.
func lgammaWide(x float64) (y wide, sign float64) {
	if x < 0 { // Γ(x) Γ(-x) = -π / x sin πx
		sine := halfTurns(x).sine(0).normalised()
		sign = math.Copysign(1, sine.high)
		mirrored, _ := lgammaWide(-x)
		return pi.over(sine.by(-x * sign)).log().minus(mirrored), sign
	}
	if root := math.Round(x); (root == 1 || root == 2) && math.Abs(x-root) < 0x1p-9 {
		d := x - root
		y = widen(float64(d * polynomial(d, nearOne[:]))).minus(euler).by(d)
		return y.plus(widen(float64(d * (root - 1))).log1p()), 1
	}
	z, rising := widen(x), one
	for ; z.high < 16; z = z.plus(one) {
		rising = rising.times(z)
	}
	square := 1 / (z.high * z.high)
	tail := third.shifted(-2).plus(widen(float64(square * polynomial(square, stirling[:])))).over(z)
	return z.minus(widen(0.5)).times(z.log()).minus(z).plus(tail).plus(sqrtTwoPi.over(rising).log()), 1
}

var sqrtTwoPi = pi.shifted(1).sqrt()

func isPole(x float64) bool { return x <= 0 && x == math.Trunc(x) }

// Lgamma is log |Γ(x)|.
func Lgamma(x float64) float64 {
	switch {
	case isPole(x) || !isFinite(x):
		return math.Abs(x) + inf
	case math.Abs(x) < tiny:
		return -Log(math.Abs(x))
	case x > 1/tiny:
		return linear(logWide(x).minus(one), x)
	}
	y, _ := lgammaWide(x)
	return y.high
}

// Tgamma is Γ(x).
func Tgamma(x float64) float64 {
	switch {
	case math.Abs(x) < tiny:
		return 1 / x
	case isPole(x) || math.IsNaN(x):
		return nan
	case x > 172:
		return inf
	}
	y, sign := lgammaWide(x)
	return math.Copysign(exp(y), sign)
}
