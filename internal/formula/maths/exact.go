package maths

import "math"

// These functions, like those that formulas take from package math, round nothing or only once.

// Fdim is x - y, or 0 if that is negative.
func Fdim(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

// Fmax passes over a NaN.
func Fmax(x, y float64) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	}
	return max(x, y)
}

// Fmin passes over a NaN.
func Fmin(x, y float64) float64 { return -Fmax(-x, -y) }

// Ilogb is the exponent of x: the least int32 for 0 and NaN, as on GPUs, and the greatest for an infinity.
func Ilogb(x float64) int64 {
	if math.IsNaN(x) {
		return math.MinInt32
	}
	return int64(math.Ilogb(x))
}

// Ldexp is x * 2^n, for a whole n of any size.
func Ldexp(x, n float64) float64 { return math.Ldexp(x, int(max(-4096, min(n, 4096)))) }

// Modf is the fraction of x, with its sign.
func Modf(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

// Quotient is the low three bits of the quotient that goes with math.Remainder, with its sign; 0 where there is none.
func Quotient(x, y float64) int64 {
	sign := math.Copysign(1, x) * math.Copysign(1, y)
	x, y = math.Mod(math.Abs(x), 8*math.Abs(y)), math.Abs(y)
	if math.IsNaN(x) || y == inf {
		return 0
	}
	return int64(sign*math.Round(x/y-math.Remainder(x, y)/y)) % 8
}
