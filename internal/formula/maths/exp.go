package maths

import (
	"math"
	"sync"
)

const (
	expBits  = 7
	expSteps = 1 << expBits

	// ln2Short has 32 bits, so that its product with an exponent is exact.
	ln2Short = 0xB17217F8p-32
	ln2Rest  = math.Ln2 - ln2Short

	// expLimit is past both overflow and underflow.
	expLimit = 800
)

// powersOfTwo holds 2^(n/expSteps).
var (
	powersOfTwo     [expSteps]wide
	powersOfTwoOnce sync.Once
)

func fillPowersOfTwo() {
	step := series(one, ln2.shifted(-expBits), widen)
	powersOfTwo[0] = one
	for n := 1; n < expSteps; n++ {
		powersOfTwo[n] = powersOfTwo[n-1].times(step)
	}
}

// exp rounds e^x. With x = k ln2/expSteps + r, that is an entry of the table times e^r, where |r| < 0.003.
func exp(x wide) float64 {
	powersOfTwoOnce.Do(fillPowersOfTwo)
	if !(math.Abs(x.high) < expLimit) {
		if x.high < 0 {
			return 0
		}
		return x.high + inf
	}
	k, n := nearest(x.high, expSteps/math.Ln2)
	r := mulAdd(k, -ln2Short/expSteps, x.high) + mulAdd(k, -ln2Rest/expSteps, x.low)
	power, square := &powersOfTwo[n&(expSteps-1)], r*r
	growth := mulAdd(square, mulAdd(square, mulAdd(r, 1./120, 1./24), mulAdd(r, 1./6, 0.5)), r)
	y := wide{power.high, mulAdd(power.high, growth, power.low)}
	if math.Abs(x.high) < 700 {
		return y.rounded() * twoTo(n>>expBits)
	}
	return y.scaled(n >> expBits)
}

// expParts gives e^x as power * (1 + growth) * 2^exponent, to 68 bits.
func expParts(x wide) (power, growth wide, exponent int) {
	powersOfTwoOnce.Do(fillPowersOfTwo)
	k, n := nearest(x.high, expSteps/math.Ln2)
	reduced := sum(mulAdd(k, -ln2Short/expSteps, x.high), mulAdd(k, -ln2Rest/expSteps, x.low))
	r := reduced.high
	curvature := mulAdd(r, mulAdd(r, mulAdd(r, mulAdd(r, 1./720, 1./120), 1./24), 1./6), 0.5)
	return powersOfTwo[n&(expSteps-1)], orderedSum(r, mulAdd(r*r, curvature, reduced.low)), n >> expBits
}

// expWide gives e^x as fraction * 2^exponent.
func expWide(x wide) (fraction wide, exponent int) {
	power, growth, exponent := expParts(x)
	return power.plus(power.times(growth)), exponent
}

func expm1Wide(x float64) wide {
	power, growth, exponent := expParts(widen(x))
	power = power.shifted(exponent)
	return power.minus(one).plus(power.times(growth))
}

// expOfProduct is e^(a*b).
func expOfProduct(a wide, b float64) float64 {
	p := product(a.high, b)
	return exp(wide{p.high, mulAdd(a.low, b, p.low)})
}

// Exp is e^x.
func Exp(x float64) float64 { return exp(widen(x)) }

// Exps is Exp for each lane. out may be x.
func Exps(out, x []float64) {
	for len(out) > 0 {
		n := packedExp(out, x)
		for end := min(n+4, len(out)); n < end; n++ {
			out[n] = Exp(x[n])
		}
		out, x = out[n:], x[n:]
	}
}

// Exp2 is 2^x.
func Exp2(x float64) float64 { return expOfProduct(ln2, x) }

// Exp10 is 10^x.
func Exp10(x float64) float64 { return expOfProduct(ln10, x) }

// Expm1 is e^x - 1.
func Expm1(x float64) float64 {
	switch {
	case !(math.Abs(x) > tiny):
		return x
	case math.Abs(x) > 50:
		return Exp(x) - 1
	}
	return expm1Wide(x).high
}

// Pow is x^y.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case y == 0.5 && x > 0:
		return math.Sqrt(x)
	case x == 0 || !isFinite(x) || !isFinite(y):
		return math.Pow(x, y) // 0, 1, an infinity or NaN
	}
	sign := 1.0
	if math.Abs(y) < 0x1p53 { // any other is even
		switch whole := int64(y); {
		case float64(whole) != y && x < 0:
			return nan
		case whole&1 == 1:
			sign = x
		}
	}
	return math.Copysign(expOfProduct(logWide(math.Abs(x)), y), sign)
}
