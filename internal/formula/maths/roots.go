package maths

import "math"

// Rsqrt is 1/sqrt(x).
func Rsqrt(x float64) float64 {
	switch {
	case !hasFiniteLog(x):
		return 1 / math.Sqrt(x)
	case x < 0x1p-900:
		return Rsqrt(x*0x1p200) * 0x1p100
	}
	root := math.Sqrt(x)
	y := 1 / root
	return mulAdd(y, mulAdd(math.FMA(root, root, -x)*y, 0.5*y, math.FMA(-root, y, 1)), y) // undoes both roundings
}

var third = one.over(widen(3))

// Cbrt is the cube root.
func Cbrt(x float64) float64 {
	if x == 0 || !isFinite(x) {
		return x
	}
	return math.Copysign(exp(logWide(math.Abs(x)).times(third)), x)
}

// Rcbrt is 1/cbrt(x).
func Rcbrt(x float64) float64 {
	if x == 0 || !isFinite(x) {
		return 1 / x
	}
	return math.Copysign(exp(logWide(math.Abs(x)).times(third).negated()), x)
}

// length gives a vector's length as root * 2^exponent. An infinity wins over a NaN.
func length(vector []float64) (root wide, exponent int) {
	largest := 0.0
	for _, x := range vector {
		if math.IsInf(x, 0) {
			return widen(inf), 0
		}
		largest = max(largest, math.Abs(x))
	}
	_, exponent = math.Frexp(largest)
	var squares wide
	for _, x := range vector {
		x = math.Ldexp(x, -exponent)
		squares = squares.plus(product(x, x))
	}
	return squares.sqrt(), exponent
}

// Norm is a vector's length.
func Norm(vector []float64) float64 {
	root, exponent := length(vector)
	if !hasFiniteLog(root.high) {
		return root.high
	}
	return root.scaled(exponent)
}

// Rnorm is 1/Norm.
func Rnorm(vector []float64) float64 {
	root, exponent := length(vector)
	if !hasFiniteLog(root.high) {
		return 1 / root.high
	}
	return one.over(root).scaled(-exponent)
}
