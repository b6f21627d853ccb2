package maths

import "math"

// erfcxEnd is where erfcx's asymptotic series takes over from its table.
const erfcxEnd = 8

var (
	erfSlope = widen(2).over(pi.sqrt()) // at 0
	sqrt2    = widen(2).sqrt()
)

// erfCurve follows y' = erfSlope e^-x², whose own derivative is -2x y'.
var erfCurve = curve{end: 6, derivative: func(x float64, c []wide, n int) wide {
	if n == 0 {
		fraction, exponent := expWide(product(-x, x))
		return fraction.times(erfSlope).shifted(exponent)
	}
	return c[n].by(x * float64(n)).plus(c[n-1].by(float64(n - 1))).over(widen(float64(-n) / 2))
}}

// erfcxCurve follows y' = 2xy - erfSlope, in the direction in which errors die away.
var erfcxCurve = curve{
	end: erfcxEnd, backwards: true, start: erfcxTimesX(erfcxEnd).over(widen(erfcxEnd)),
	derivative: func(x float64, c []wide, n int) wide {
		if n == 0 {
			return c[0].by(2 * x).minus(erfSlope)
		}
		return c[n].by(x).plus(c[n-1]).shifted(1)
	},
}

// erfcxTimesX is the asymptotic series (1 - u + 3u² - 15u³ ...) / √π, where u = 1/2x².
func erfcxTimesX(x float64) wide {
	u, tail := 0.5/(x*x), 0.0
	for k := 45.0; k > 0; k -= 2 {
		tail = float64(-k * u * (1 + tail))
	}
	return orderedSum(1, tail).times(erfSlope).shifted(-1)
}

// erfcxWide takes an x that is not negative.
func erfcxWide(x wide) wide {
	if x.high > erfcxEnd {
		return erfcxTimesX(x.high).over(x)
	}
	y := erfcxCurve.at(x.high)
	return orderedSum(y.high, mulAdd(x.low, mulAdd(2*x.high, y.high, -erfSlope.high), y.low))
}

// erfc rounds erfc(x) * 2^shift.
func erfc(x wide, shift int) float64 {
	if x.high < 0 {
		fraction, exponent := erfcWide(x.negated())
		return widen(2).minus(fraction.shifted(max(exponent, -200))).scaled(shift)
	}
	fraction, exponent := erfcWide(x)
	return fraction.scaled(exponent + shift)
}

func erfcWide(x wide) (fraction wide, exponent int) {
	fraction, exponent = expWide(x.times(x).negated())
	return fraction.times(erfcxWide(x)), exponent
}

// Erf is the error function.
func Erf(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0x1p-900:
		return linear(erfSlope, x)
	case size < 6:
		return math.Copysign(erfCurve.at(size).rounded(), x)
	case math.IsNaN(x):
		return x
	}
	return math.Copysign(1, x)
}

// flatBeyond is a size of x past which Erfc and Normcdf no longer change.
const flatBeyond = 40

// Erfc is 1 - erf(x).
func Erfc(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return erfc(widen(max(-flatBeyond, min(x, flatBeyond))), 0)
}

// Normcdf is the standard normal distribution's cumulative function.
func Normcdf(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return erfc(sqrt2.by(max(-flatBeyond, min(x, flatBeyond))/-2), -1)
}

// Erfcx is e^x² erfc(x).
func Erfcx(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x < -flatBeyond:
		return inf
	case x < 0:
		fraction, exponent := expWide(product(x, x))
		return fraction.minus(erfcxWide(widen(-x)).shifted(-1 - min(exponent, 200))).scaled(exponent + 1)
	case x == inf:
		return 0
	case x > 1/tiny:
		fraction, exponent := math.Frexp(x)
		return erfSlope.over(widen(fraction)).scaled(-1 - exponent)
	}
	return erfcxWide(widen(x)).high
}

// newton takes steps until one is so small that the next would not count.
func newton(x float64, step func(x float64) float64) wide {
	for {
		change := step(x)
		if !(math.Abs(change) > 0x1p-32*math.Abs(x)) {
			return orderedSum(x, change)
		}
		x += change
	}
}

// erfinvWide takes a y from 0 to 1/2.
func erfinvWide(y float64) wide {
	return newton(y/erfSlope.high, func(x float64) float64 {
		return float64(widen(y).minus(erfCurve.at(x)).high * Exp(x*x) * (math.SqrtPi / 2))
	})
}

// erfcinvWide takes a y between 0 and 2. In the tail it solves log erfc(x) = log y, which is nearly a parabola.
func erfcinvWide(y float64) wide {
	switch {
	case y > 1:
		return erfcinvWide(2 - y).negated()
	case y >= 0.5:
		return erfinvWide(1 - y)
	}
	target := logWide(y)
	return newton(math.Sqrt(-target.high), func(x float64) float64 {
		scaled := erfcxWide(widen(x))
		return float64(scaled.log().minus(product(x, x)).minus(target).high * scaled.high * (math.SqrtPi / 2))
	})
}

// Erfinv is the inverse of Erf.
func Erfinv(y float64) float64 {
	switch size := math.Abs(y); {
	case size < tiny:
		return linear(one.over(erfSlope), y)
	case size < 0.5:
		return math.Copysign(erfinvWide(size).high, y)
	default:
		return math.Copysign(Erfcinv(1-size), y)
	}
}

// Erfcinv is the inverse of Erfc.
func Erfcinv(y float64) float64 { return erfcinvTimes(y, one) }

// Normcdfinv is the inverse of Normcdf.
func Normcdfinv(p float64) float64 { return 0 - erfcinvTimes(p+p, sqrt2) }

func erfcinvTimes(y float64, factor wide) float64 {
	switch {
	case y == 0 || y == 2:
		return math.Copysign(inf, 1-y)
	case 0 < y && y < 2:
		return erfcinvWide(y).times(factor).high
	}
	return nan
}
