package formula

import "math"

// These functions are the judge of a device's, so they mend the places where Go's lose more than a few last bits.

func rsqrt(x float64) float64 { return 1 / math.Sqrt(x) }

// exp avoids the arguments for which amd64's overflows too early.
func exp(x float64) float64 {
	if x > 709 {
		half := math.Exp(x / 2)
		return half * half
	}
	return math.Exp(x)
}

// log avoids subnormal arguments, which amd64's takes for normal ones.
func log(x float64) float64 {
	if 0 < x && x < 0x1p-1022 {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// log2 avoids a cancellation just above 1.
func log2(x float64) float64 {
	if 1 < x && x < 2 {
		return math.Log(x) / math.Ln2
	}
	return math.Log2(x)
}

// log10 is exact for powers of ten, so that floor(log10(1000)) is 3.
func log10(x float64) float64 {
	y := log(x) / math.Ln10
	if whole := math.Round(y); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }

func acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// pow does the whole part of a large exponent in twice the precision: in Go's, the error grows with the exponent.
func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	whole, fraction := math.Modf(math.Abs(y))
	if size := math.Abs(rough); whole < 3 || whole >= 0x1p63 || !(0x1p-900 < size && size < 0x1p900) {
		return rough
	}
	result, base := wide{math.Pow(x, fraction), 0}, wide{x, 0}
	for n := uint64(whole); n > 0; n, base = n>>1, base.times(base) {
		if n&1 == 1 {
			result = result.times(base)
		}
	}
	if y < 0 {
		return 1 / result.high
	}
	return result.high
}

// wide is a number with twice the bits of a float64, as an unevaluated sum.
type wide struct{ high, low float64 }

func (a wide) times(b wide) wide {
	high := float64(a.high * b.high)
	low := math.FMA(a.high, b.low, math.FMA(a.low, b.high, math.FMA(a.high, b.high, -high)))
	sum := high + low
	return wide{sum, low - (sum - high)}
}
