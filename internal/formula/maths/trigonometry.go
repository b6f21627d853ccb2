package maths

import "math"

// Sin is the sine.
func Sin(x float64) float64 {
	switch {
	case math.Abs(x) < 0x1p-27:
		return x
	case !isFinite(x):
		return nan
	}
	return radians(x).sine(0).rounded()
}

// Cos is the cosine.
func Cos(x float64) float64 {
	switch {
	case math.Abs(x) < 0x1p-27:
		return 1
	case !isFinite(x):
		return nan
	}
	return radians(x).sine(quarterTurn).rounded()
}

// Tan is the tangent.
func Tan(x float64) float64 {
	switch {
	case math.Abs(x) < 0x1p-27:
		return x
	case !isFinite(x):
		return nan
	}
	a := radians(x)
	return a.sine(0).normalised().over(a.sine(quarterTurn).normalised()).high
}

// Sinpi is sin(πx).
func Sinpi(x float64) float64 {
	switch {
	case math.Abs(x) < tiny:
		return linear(pi, x)
	case !isFinite(x):
		return nan
	case x == math.Trunc(x):
		return math.Copysign(0, x)
	}
	return halfTurns(x).sine(0).rounded()
}

// Cospi is cos(πx).
func Cospi(x float64) float64 {
	if !isFinite(x) {
		return nan
	}
	return halfTurns(x).sine(quarterTurn).rounded()
}

// atanCurve follows (1 + x²) y' = 1.
var atanCurve = curve{end: 1, derivative: func(x float64, c []wide, n int) wide {
	rest := one
	if n > 0 {
		rest = c[n].by(-2 * x * float64(n)).minus(c[n-1].by(float64(n - 1)))
	}
	return rest.over(widen(mulAdd(x, x, 1)))
}}

// bearing is atan2 for a y that is not negative, and a point that is not near the origin.
func bearing(y, x wide) wide {
	switch {
	case x.high < 0:
		return pi.minus(bearing(y, x.negated()))
	case y.high > x.high:
		return pi.shifted(-1).minus(bearing(x, y))
	}
	t := y.over(x)
	a := atanCurve.at(t.high)
	return orderedSum(a.high, a.low+t.low/mulAdd(t.high, t.high, 1))
}

// otherLeg is sqrt(1 - x²).
func otherLeg(x float64) wide { return sum(1, -x).times(sum(1, x)).sqrt() }

// Asin is the inverse of Sin.
func Asin(x float64) float64 {
	if !(math.Abs(x) <= 1) {
		return nan
	}
	return math.Copysign(bearing(widen(math.Abs(x)), otherLeg(x)).high, x)
}

// Acos is the inverse of Cos.
func Acos(x float64) float64 {
	if !(math.Abs(x) <= 1) {
		return nan
	}
	return bearing(otherLeg(x), widen(x)).high
}

// Atan is the inverse of Tan.
func Atan(x float64) float64 {
	if math.Abs(x) <= 1 {
		return math.Copysign(atanCurve.at(math.Abs(x)).rounded(), x)
	}
	return Atan2(x, 1)
}

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	size := math.Abs(y)
	switch {
	case x == 0 || y == 0 || !isFinite(x) || !isFinite(y):
		return math.Atan2(y, x) // a multiple of π/4, or NaN
	case x > 0 && size/x < tiny:
		return y / x
	case max(size, math.Abs(x)) < tiny:
		size, x = size*0x1p200, x*0x1p200
	}
	return math.Copysign(bearing(widen(size), widen(x)).high, y)
}
