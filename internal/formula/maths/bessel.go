package maths

import "math"

// HighestOrder bounds the order of Jn and Yn, whose cost grows with it.
const HighestOrder = 100_000

// hankelFrom is where the terms of the asymptotic series fall below 2^-75 before they grow again.
const hankelFrom = 28

// hankel sums the terms of the asymptotic series of order 0 or 1, apart by their number modulo 4.
func hankel(order int, x float64) (sums [4]wide) {
	inverse := widen(0.125).over(widen(x))
	for k, term := 1, one; math.Abs(term.high) > 0x1p-75; k++ {
		sums[(k-1)%4] = sums[(k-1)%4].plus(term)
		term = term.times(inverse).by(float64(4*order*order - (2*k-1)*(2*k-1))).over(widen(float64(k)))
	}
	return sums
}

// wave is J of order 0 or 1 for a large x, or with a lag of a quarter turn, Y.
func wave(order int, x float64, lag int) wide {
	sums, a := hankel(order, x), radians(x)
	lag += (2*order + 1) * turn / 8
	cos, sin := a.sine(quarterTurn-lag).normalised(), a.sine(-lag).normalised()
	return sums[0].minus(sums[2]).times(cos).minus(sums[1].minus(sums[3]).times(sin)).over(widen(x).sqrt().times(sqrtTwoPi)).shifted(1)
}

// ladder holds two neighbouring orders of a solution of f(k-1) + f(k+1) = 2k/x f(k), each divided by 2^exponent.
type ladder struct {
	behind, here wide
	exponent     int
}

// step leaves order k, in either direction. It returns the shift by which it kept the values from overflow.
func (l *ladder) step(k int, twoOverX wide) (shift int) {
	l.behind, l.here = l.here, l.here.times(twoOverX.by(float64(k))).minus(l.behind)
	if math.Abs(l.here.high) > 0x1p300 {
		shift = -300
		l.behind, l.here, l.exponent = l.behind.shifted(shift), l.here.shifted(shift), l.exponent-shift
	}
	return shift
}

// climb goes from orders 0 and 1 up to an order above 0. That is stable for Y, and for J below order x.
func climb(zeroth, first wide, order int, x float64) (fraction wide, exponent int) {
	l, twoOverX := ladder{behind: zeroth, here: first}, widen(2).over(widen(x))
	for k := 1; k < order; k++ {
		l.step(k, twoOverX)
	}
	return l.here, l.exponent
}

// descend is Miller's method: it starts from an order at which J is negligible, and in the end scales everything so
// that J(0) + 2 J(2) + 2 J(4) ... is 1. It gives J(order) as fraction * 2^exponent.
func descend(order int, x float64) (fraction wide, exponent int) {
	l, twoOverX := ladder{here: one}, widen(2).over(widen(x))
	var evens wide
	for k := negligibleOrder(max(float64(order), x)); k > 0; k-- {
		if k%2 == 0 {
			evens = evens.plus(l.here)
		}
		evens = evens.shifted(l.step(k, twoOverX))
		if k-1 == order {
			fraction, exponent = l.here, l.exponent
		}
	}
	return fraction.over(evens.shifted(1).plus(l.here)), exponent - l.exponent
}

// negligibleOrder is one at which J(x) is below 2^-80.
func negligibleOrder(x float64) int { return int(x) + 20 + int(8*math.Sqrt(x)) }

// neumann gives Y of orders 0 and 1 by Neumann's series in J, which it finds as descend does:
// π/2 Y(0) = (log x/2 + γ) J(0) - 2 Σ (-1)^m J(2m) / m, and Y(1) is minus its derivative.
func neumann(x float64, logX wide) (zeroth, first wide) {
	l, twoOverX := ladder{here: one}, widen(2).over(widen(x))
	var evens wide
	for k := negligibleOrder(x); k > 0; k-- {
		above := l.behind
		shift := l.step(k, twoOverX)
		evens, zeroth, first = evens.shifted(shift), zeroth.shifted(shift), first.shifted(shift)
		if k%2 == 0 {
			signedM := widen(float64(k / 2 * (1 - k&2)))
			evens, zeroth = evens.plus(l.behind), zeroth.minus(l.behind.shifted(1).over(signedM))
			first = first.plus(l.here.minus(above.shifted(shift)).over(signedM))
		}
	}
	factor, scale := logX.minus(ln2).plus(euler), evens.plus(l.here.shifted(-1)).times(pi)
	return zeroth.plus(factor.times(l.here)).over(scale), first.plus(factor.times(l.behind)).minus(l.here.over(widen(x))).over(scale)
}

// lift gives a tiny x as lifted * 2^shift, so that 1/lifted is far from overflow. Down there, J and Y are powers of x.
func lift(x float64) (lifted float64, shift int) {
	_, exponent := math.Frexp(min(x, 1) / tiny)
	shift = min(exponent, 0)
	return math.Ldexp(x, -shift), shift
}

// parity is (-1)^order.
func parity(order int) float64 { return float64(1 - order&1*2) }

// Jn is Bessel's function of the first kind.
func Jn(order int, x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case order < 0:
		return Jn(-order, -x)
	case math.Signbit(x):
		return parity(order) * Jn(order, -x)
	case x == 0 && order == 0:
		return 1
	case x == 0 || x == inf:
		return 0
	case x >= hankelFrom && order <= 1:
		return wave(order, x, 0).high
	case x >= hankelFrom && float64(order) < x:
		fraction, exponent := climb(wave(0, x, 0), wave(1, x, 0), order, x)
		return fraction.scaled(exponent)
	}
	x, shift := lift(x)
	fraction, exponent := descend(order, x)
	return fraction.scaled(exponent + shift*order)
}

// Yn is Bessel's function of the second kind.
func Yn(order int, x float64) float64 {
	switch {
	case !(x >= 0):
		return nan
	case order < 0:
		return parity(order) * Yn(-order, x)
	case x == 0:
		return -inf
	case x == inf:
		return 0
	case x >= hankelFrom && order <= 1:
		return wave(order, x, quarterTurn).high
	}
	var zeroth, first wide
	lifted, shift := lift(x)
	if x >= hankelFrom {
		zeroth, first = wave(0, x, quarterTurn), wave(1, x, quarterTurn)
	} else {
		zeroth, first = neumann(lifted, logWide(x))
	}
	if order == 0 {
		return zeroth.high
	}
	fraction, exponent := climb(zeroth, first, order, lifted)
	return fraction.scaled(exponent - shift*order)
}

// modified is I of order 0 or 1, for an x that is not negative.
func modified(order int, x float64) float64 {
	switch {
	case !(x < expLimit):
		return x + inf
	case x < hankelFrom:
		total := series(one, product(x/2, x/2), func(k float64) wide { return widen(float64(k * (k + float64(order)))) })
		if order == 0 {
			return total.high
		}
		return linear(total.shifted(-1), x)
	}
	sums := hankel(order, x)
	fraction, exponent := expWide(widen(x))
	return fraction.times(sums[0].plus(sums[2]).minus(sums[1].plus(sums[3]))).over(widen(x).sqrt().times(sqrtTwoPi)).scaled(exponent)
}

// I0 is the modified Bessel function of the first kind and order 0.
func I0(x float64) float64 { return modified(0, math.Abs(x)) }

// I1 is that of order 1.
func I1(x float64) float64 { return math.Copysign(modified(1, math.Abs(x)), x) }
