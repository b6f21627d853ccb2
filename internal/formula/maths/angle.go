package maths

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

const (
	turnBits    = 8
	turn        = 1 << turnBits // in steps
	quarterTurn = turn / 4
)

// angle is a whole number of steps, and a rest in radians of at most about half a step.
type angle struct {
	steps int
	rest  wide
}

var angleStep = pi.shifted(1 - turnBits)

// radians takes a finite x. The rest has 60 bits, however small it is.
func radians(x float64) angle {
	if math.Abs(x) < 0x1p25 {
		k, steps := nearest(x, turn/2/math.Pi)
		if r := math.FMA(k, -piHigh*2/turn, x); math.Abs(r) > 0x1p-19 || steps == 0 {
			return angle{steps, orderedSum(r, float64(k*(-(math.Pi-piHigh)*2/turn)))}
		}
	}
	return exactRadians(x)
}

// turnsPerRadian holds the bits of 1/2π, after two words of zeros.
var (
	turnsPerRadian     [22]uint64
	turnsPerRadianOnce sync.Once
)

// fillTurnsPerRadian uses Machin's formula: π = 16 atan(1/5) - 4 atan(1/239).
func fillTurnsPerRadian() {
	const precision = 64 * uint(len(turnsPerRadian))
	twoPi := new(big.Int)
	for _, part := range []struct{ factor, inverse int64 }{{32, 5}, {-8, 239}} {
		power := new(big.Int).Lsh(big.NewInt(part.factor*part.inverse), precision)
		for k := int64(0); power.Sign() != 0; k++ {
			power.Quo(power, big.NewInt(part.inverse*part.inverse))
			twoPi.Add(twoPi, new(big.Int).Quo(power, big.NewInt(2*k+1)))
			power.Neg(power)
		}
	}
	quotient := new(big.Int).Lsh(big.NewInt(1), 2*precision-128)
	for n, word := range quotient.Quo(quotient, twoPi).FillBytes(make([]byte, precision/8)) {
		turnsPerRadian[n/8] = turnsPerRadian[n/8]<<8 | uint64(word)
	}
}

// exactRadians is Payne and Hanek's method: of 1/2π it uses the 192 bits after those that would give whole turns.
// It takes an x of at least half a step.
func exactRadians(x float64) angle {
	turnsPerRadianOnce.Do(fillTurnsPerRadian)
	code := math.Float64bits(x)
	mantissa, skipped := code&(1<<52-1)|1<<52, code>>52&0x7FF+128-1075
	words, shift := turnsPerRadian[skipped/64:][:4], skipped%64
	window := func(n int) uint64 { return words[n]<<shift | words[n+1]>>1>>(63-shift) }
	lowCarry, low := bits.Mul64(mantissa, window(2))
	middleCarry, middle := bits.Mul64(mantissa, window(1))
	middle, carry := bits.Add64(middle, lowCarry, 0)
	high := mantissa*window(0) + middleCarry + carry

	// Below the steps come three pieces of the rest, each short enough for a float64. The first has the sign.
	steps := int((high + 1<<(63-turnBits)) >> (64 - turnBits))
	rest := orderedSum(float64(float64(int64(high<<turnBits)>>16)*0x1p-48), float64(float64(int64(high<<56>>16|middle>>24))*0x1p-96))
	rest.low = mulAdd(float64(int64(middle<<40>>16|low>>40)), 0x1p-144, rest.low)
	sign := 1 - 2*int(code>>63)
	return angle{sign * steps, rest.normalised().times(angleStep).by(float64(sign))}
}

// halfTurns is the angle πx, for a finite x.
func halfTurns(x float64) angle {
	x = mulAdd(-2, math.Trunc(x/2), x)
	k, steps := nearest(x, turn/2)
	return angle{steps, pi.by(mulAdd(k, -2./turn, x))}
}

// sines holds the sine of each step.
var (
	sines     [turn]wide
	sinesOnce sync.Once
)

func fillSines() {
	for n := 1; n <= quarterTurn; n++ {
		x, y := angleStep.by(float64(n)), one
		if n < quarterTurn {
			y = series(x, x.times(x), func(k float64) wide { return widen(-4 * k * (k + 0.5)) })
		}
		sines[n], sines[turn/2-n], sines[turn/2+n], sines[turn-n] = y, y, y.negated(), y.negated()
	}
}

// sine is that of the angle and some more steps, by the addition formula. The result is not normalised.
func (a angle) sine(more int) wide {
	sinesOnce.Do(fillSines)
	sin, cos := &sines[(a.steps+more)&(turn-1)], &sines[(a.steps+more+quarterTurn)&(turn-1)]
	r := a.rest.high
	square, y := r*r, line(sin.high, cos.high, r)
	even := mulAdd(square, mulAdd(square, -1./720, 1./24), -0.5)
	odd := mulAdd(square, mulAdd(square, -1./5040, 1./120), -1./6)
	lows := mulAdd(cos.high, a.rest.low, mulAdd(cos.low, r, sin.low))
	return wide{y.high, mulAdd(square, mulAdd(sin.high, even, float64(cos.high*r*odd)), y.low+lows)}
}
