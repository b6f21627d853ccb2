package maths

import (
	"math"
	"sync"
)

const logBits = 7

// logRow serves the numbers from 1 to 2 that begin with the same logBits bits.
type logRow struct {
	inverse float64 // nearly theirs, and so short that x*inverse - 1 is a float64
	log     wide    // of 1/inverse; high is as short as ln2Short
}

var (
	logRows     [1 << logBits]logRow
	logRowsOnce sync.Once

	log2OfE, log10OfE = one.over(ln2), one.over(ln10)
)

// fillLogRows gives the first row the inverse 1 and the last 1/2, so that nothing cancels on either side of x = 1.
func fillLogRows() {
	logRows[0].inverse = 1
	for n := 1; n < len(logRows); n++ {
		const unit = 2 << logBits
		steps := math.Round(unit * unit / float64(unit+2*n+1))
		t := widen(unit - steps).over(widen(unit + steps))
		twiceAtanh := series(t.shifted(1), t.times(t), func(k float64) wide { return widen(k + 0.5).over(widen(k - 0.5)) })
		short := math.Ldexp(math.Round(twiceAtanh.high*0x1p32), -32)
		logRows[n] = logRow{steps / unit, wide{short, twiceAtanh.minus(widen(short)).high}}
	}
}

// reduceLog gives the logarithm of a positive, finite x as known + log(1+r), where |r| < 2^-7.
func reduceLog(x float64) (known wide, r float64) {
	logRowsOnce.Do(fillLogRows)
	bias := 1023
	if x < 0x1p-1022 {
		x, bias = x*0x1p52, bias+52
	}
	code := math.Float64bits(x)
	row, exponent := &logRows[code>>(52-logBits)%(1<<logBits)], float64(int(code>>52)-bias)
	r = math.FMA(math.Float64frombits(code&(1<<52-1)|1023<<52), row.inverse, -1)
	return wide{mulAdd(exponent, ln2Short, row.log.high), mulAdd(exponent, ln2Rest, row.log.low)}, r
}

// logWide has the 67 bits that Pow needs.
func logWide(x float64) wide {
	known, r := reduceLog(x)
	square := float64(r * r)
	late := mulAdd(square, mulAdd(r, -1./10, 1./9), mulAdd(r, -1./8, 1./7))
	cubic := mulAdd(square, mulAdd(square, late, mulAdd(r, -1./6, 1./5)), mulAdd(r, -1./4, 1./3))
	first := orderedSum(known.high, r)
	second := line(first.high, -0.5*r, r)
	return orderedSum(second.high, mulAdd(square*r, cubic, known.low+first.low+second.low))
}

func (a wide) log() wide { return logWide(a.high).plus(widen(a.low / a.high)) }

func (a wide) log1p() wide {
	if math.Abs(a.high) < 0x1p-33 {
		return orderedSum(a.high, mulAdd(-0.5*a.high, a.high, a.low))
	}
	return a.plus(one).log()
}

func hasFiniteLog(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

// specialLog is a logarithm that is not finite.
func specialLog(x float64) float64 {
	switch {
	case x == 0:
		return -inf
	case x < 0:
		return nan
	}
	return x
}

// Log is the natural logarithm.
func Log(x float64) float64 {
	if !hasFiniteLog(x) {
		return specialLog(x)
	}
	known, r := reduceLog(x)
	square, first := r*r, orderedSum(known.high, r)
	late := mulAdd(square, -1./8, mulAdd(r, 1./7, -1./6))
	curvature := mulAdd(square, mulAdd(square, late, mulAdd(r, 1./5, -1./4)), mulAdd(r, 1./3, -0.5))
	return first.high + mulAdd(square, curvature, known.low+first.low)
}

func logTimes(x float64, factor wide) float64 {
	if !hasFiniteLog(x) {
		return specialLog(x)
	}
	return logWide(x).times(factor).high
}

// Log2 is the logarithm to base 2.
func Log2(x float64) float64 { return logTimes(x, log2OfE) }

// Log10 is the logarithm to base 10.
func Log10(x float64) float64 { return logTimes(x, log10OfE) }

// Log1p is log(1 + x).
func Log1p(x float64) float64 {
	switch {
	case math.Abs(x) < tiny:
		return x
	case !hasFiniteLog(1 + x):
		return specialLog(1 + x)
	}
	return widen(x).log1p().high
}
