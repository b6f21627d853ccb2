package maths_test

import (
	"math"
	"math/big"
)

// The oracle sums plain series in long floats. It shares no table or constant with the package, and few methods.

const precision = 512

// long is a big.Float as a value. A result has the greater precision of its operands.
type long struct{ *big.Float }

func exact(x float64) long { return long{big.NewFloat(x).SetPrec(precision)} }

func (a long) add(b long) long { return long{new(big.Float).Add(a.Float, b.Float)} }
func (a long) sub(b long) long { return long{new(big.Float).Sub(a.Float, b.Float)} }
func (a long) mul(b long) long { return long{new(big.Float).Mul(a.Float, b.Float)} }
func (a long) div(b long) long { return long{new(big.Float).Quo(a.Float, b.Float)} }
func (a long) neg() long       { return long{new(big.Float).Neg(a.Float)} }
func (a long) abs() long       { return long{new(big.Float).Abs(a.Float)} }
func (a long) sqrt() long      { return long{new(big.Float).Sqrt(a.Float)} }
func (a long) shift(n int) long {
	return long{new(big.Float).SetMantExp(a.Float, n)}
}

func (a long) float() float64 {
	x, _ := a.Float64()
	return x
}

// divide takes a whole multiple of b out of a, leaving less than b.
func (a long) divide(b long) (quotient *big.Int, rest long) {
	quotient, _ = a.div(b).Int(nil)
	return quotient, a.sub(b.mul(long{new(big.Float).SetInt(quotient)}))
}

// total sums a series from its first term, to some bits.
func total(bits int, first long, next func(term long, k float64) long) long {
	sum := first
	for k, term := 1.0, first; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-bits; k++ {
		term = next(term, k)
		sum = sum.add(term)
	}
	return sum
}

var (
	unit = exact(1)
	// π/2 = 1 + 1/3 + 1·2/(3·5) + ..., long enough to be taken out of any float64.
	longPi = total(1400, long{big.NewFloat(2).SetPrec(1400)}, func(t long, k float64) long { return t.mul(exact(k)).div(exact(2*k + 1)) })
	pi     = long{new(big.Float).SetPrec(precision).Set(longPi.Float)}
	ln2    = total(300, exact(0.5), func(t long, k float64) long { return t.mul(exact(k)).div(exact(2*k + 2)) })
	ln10   = log(exact(10))
	// γ = Ein(n) - log n, to within e^-n.
	euler = total(200, exact(128), func(t long, k float64) long { return t.mul(exact(-128 * k)).div(exact((k + 1) * (k + 1))) }).sub(log(exact(128)))
)

func expm1(x long) long {
	if math.Abs(x.float()) > 0.7 {
		return exp(x).sub(unit)
	}
	return total(200, x, func(t long, k float64) long { return t.mul(x).div(exact(k + 1)) })
}

func exp(x long) long {
	if size := x.float(); math.Abs(size) > 1e5 {
		x = exact(math.Copysign(1e5, size))
	}
	n, rest := x.divide(ln2)
	return expm1(rest).add(unit).shift(int(n.Int64()))
}

func log(x long) long {
	n := x.MantExp(nil)
	y := exact(math.Log(x.shift(-n).float())).add(ln2.mul(exact(float64(n))))
	t := x.div(exp(y)).sub(unit) // below 2^-50
	return y.add(total(150, t, func(term long, k float64) long { return term.mul(t).mul(exact(-k)).div(exact(k + 1)) }))
}

func sin(x long) long {
	_, x = x.divide(longPi.shift(1))
	x.SetPrec(precision)
	square := x.mul(x)
	return total(200, x, func(t long, k float64) long { return t.mul(square).div(exact(-2 * k * (2*k + 1))) })
}

func cos(x long) long  { return sin(x.add(longPi.shift(-1))) }
func sinh(x long) long { return expm1(x).sub(expm1(x.neg())).shift(-1) }
func cosh(x long) long { return exp(x).add(exp(x.neg())).shift(-1) }
func tanh(x long) long { return sinh(x).div(cosh(x)) }

func erf(x long) long {
	if math.Abs(x.float()) > 5 {
		return unit.sub(erfc(x))
	}
	square := x.mul(x)
	return total(200, x, func(t long, k float64) long { return t.mul(square).div(exact(k + 0.5)) }).div(exp(square).mul(pi.sqrt())).shift(1)
}

func erfc(x long) long {
	switch {
	case x.float() < -5:
		return exact(2).sub(erfc(x.neg()))
	case x.float() > 5:
		return erfcx(x).div(exp(x.mul(x)))
	}
	return unit.sub(erf(x))
}

// erfcx is Laplace's continued fraction.
func erfcx(x long) long {
	if x.float() <= 5 {
		return erfc(x).mul(exp(x.mul(x)))
	}
	denominator := x
	for k := 60.0; k > 0; k-- {
		denominator = x.add(exact(k / 2).div(denominator))
	}
	return unit.div(denominator.mul(pi.sqrt()))
}

func normcdf(x long) long { return erfc(x.div(exact(2).sqrt()).neg()).shift(-1) }

// gamma is Euler's integral up to a bound past which nothing counts, as a series.
func gamma(x long) long {
	bound := exact(120 + 2*math.Abs(x.float()))
	return total(150, unit.div(x), func(t long, k float64) long { return t.mul(bound).div(x.add(exact(k))) }).mul(exp(x.mul(log(bound)).sub(bound)))
}

func lgamma(x long) long {
	if x.float() > 1e6 {
		return x.sub(exact(0.5)).mul(log(x)).sub(x).add(log(pi.shift(1)).shift(-1)).add(unit.div(x.mul(exact(12))))
	}
	return log(gamma(x).abs())
}

// besselSeries sums the terms of J (sign -1) or I (sign 1), and those terms times H(k) + H(n+k), for harmonic numbers H.
func besselSeries(n, sign float64, x long) (plain, weighted long) {
	first, harmonics, step := unit, exact(0), x.mul(x).mul(exact(sign/4))
	for k := 1.0; k <= n; k++ {
		first, harmonics = first.mul(x).div(exact(2*k)), harmonics.add(unit.div(exact(k)))
	}
	weighted = first.mul(harmonics)
	plain = total(200, first, func(t long, k float64) long {
		t, harmonics = t.mul(step).div(exact(k*(n+k))), harmonics.add(exact(n+2*k).div(exact(k*(n+k))))
		weighted = weighted.add(t.mul(harmonics))
		return t
	})
	return plain, weighted
}

// bessel takes an x below 200, where the series keeps enough bits, or one so large that two asymptotic terms will do.
func bessel(n float64, x long) (j, y long) {
	if x.float() > 1e15 {
		phase := x.sub(longPi.mul(exact(n/2 + 0.25))).add(exact(4*n*n - 1).div(x.shift(3)))
		size := exact(2).div(pi.mul(x)).sqrt()
		return size.mul(cos(phase)), size.mul(sin(phase))
	}
	j, weighted := besselSeries(n, -1, x)
	y = log(x.shift(-1)).add(euler).mul(j).shift(1).sub(weighted)
	term := exact(2).div(x) // (n-k-1)!/k! (x/2)^(2k-n)
	for k := 1.0; k < n; k++ {
		term = term.mul(exact(2 * k)).div(x)
	}
	for k := 0.0; k < n; k++ {
		y = y.sub(term)
		term = term.mul(x).mul(x).div(exact(4 * (k + 1) * max(n-k-1, 1)))
	}
	return j, y.div(pi)
}
