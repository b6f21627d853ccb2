package maths

import "math"

// tanhCurve follows y' = 1 - y².
var tanhCurve = curve{end: 4, derivative: func(_ float64, c []wide, n int) (d wide) {
	if n == 0 {
		d = one
	}
	for k := range n + 1 {
		d = d.minus(c[k].times(c[n-k]))
	}
	return d
}}

// Tanh is the hyperbolic tangent.
func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 4:
		return math.Copysign(tanhCurve.at(size).rounded(), x)
	case size < 20:
		return math.Copysign(1-2/(Exp(2*size)+1), x) // the quotient is too small for its error to count
	case math.IsNaN(x):
		return x
	}
	return math.Copysign(1, x)
}

// hyperbolic is (e^x + sign * e^-x) / 2, for a positive x.
func hyperbolic(x, sign float64) float64 {
	switch {
	case !isFinite(x):
		return x
	case x > 30:
		return exp(widen(x).minus(ln2))
	}
	growth := expm1Wide(x)
	decay := growth.over(growth.plus(one)) // 1 - e^-x
	return growth.minus(decay.by(sign)).plus(widen(1+sign)).high / 2
}

// Sinh is the hyperbolic sine.
func Sinh(x float64) float64 {
	if math.Abs(x) < tiny {
		return x
	}
	return math.Copysign(hyperbolic(math.Abs(x), -1), x)
}

// Cosh is the hyperbolic cosine.
func Cosh(x float64) float64 { return hyperbolic(math.Abs(x), 1) }

// Asinh is the inverse of Sinh.
func Asinh(x float64) float64 {
	size := math.Abs(x)
	switch {
	case size < tiny || !isFinite(x):
		return x
	case size > 1/tiny:
		return math.Copysign(Acosh(size), x)
	}
	square := product(x, x)
	return math.Copysign(square.over(square.plus(one).sqrt().plus(one)).plus(widen(size)).log1p().high, x)
}

// Acosh is the inverse of Cosh.
func Acosh(x float64) float64 {
	switch {
	case x < 1:
		return nan
	case !isFinite(x):
		return x
	case x > 1/tiny:
		return logWide(x).plus(ln2).high
	}
	excess := sum(x, -1)
	return excess.times(sum(x, 1)).sqrt().plus(excess).log1p().high
}

// Atanh is the inverse of Tanh.
func Atanh(x float64) float64 {
	size := math.Abs(x)
	switch {
	case size < tiny:
		return x
	case size == 1:
		return math.Copysign(inf, x)
	case !(size < 1):
		return nan
	}
	return math.Copysign(widen(size+size).over(sum(1, -size)).log1p().high/2, x)
}
