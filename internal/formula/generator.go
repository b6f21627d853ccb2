package formula

import (
	"math"
	"math/bits"

	"github.com/gpujob/gpujob/internal/array/contents"
)

// Jobs depend on every bit that this file computes, on every machine and in every release. So it uses only operations
// that IEEE 754 fixes, and rounds each product with a conversion, which stops the compiler from fusing it into a sum.

// golden is 2^64 divided by the golden ratio, and mix is a bijection: together they make SplitMix64.
const golden = 0x9E3779B97F4A7C15

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// callKey stands for one call in one formula.
type callKey uint64

func (k RandomKey) forCall(ordinal uint64) callKey {
	var hash uint64
	for _, word := range [...]uint64{k.Seed, k.Writes, k.Part, ordinal} {
		hash = mix(hash + golden + word)
	}
	for _, letter := range []byte(k.Array) {
		hash = mix(hash + golden + uint64(letter))
	}
	return callKey(hash)
}

// generator gives the random words of one element.
type generator uint64

func (k callKey) at(element int64) generator {
	return generator(mix(uint64(k) + uint64(element)*golden))
}

func (g *generator) next() uint64 {
	*g += golden
	return mix(uint64(*g))
}

// fraction is in [0, 1).
func (g *generator) fraction() float64 { return float64(float64(int64(g.next()>>11)) * 0x1p-53) }

// uniforms gives each lane the value of its element. out may be lo.
func (k callKey) uniforms(out, lo, hi, elements []float64) {
	lo, hi, elements = lo[:len(out)], hi[:len(out)], elements[:len(out)]
	for lane, low := range lo {
		g, high := k.at(int64(elements[lane])), hi[lane]
		u, width := g.fraction(), high-low
		v := low + float64(width*u)
		if math.Abs(width) > math.MaxFloat64 {
			v = float64(low*(1-u)) + float64(high*u)
		} else if v == high {
			v = low
		}
		out[lane] = v
	}
}

// normals is a ratio of uniforms. Leva's two ellipses decide all but one point in a hundred without a logarithm.
// A quarter of the points are rejected, which no branch predicts: so all lanes try once, and those left try again.
func (k callKey) normals(out, mean, sd, elements []float64) {
	var (
		states [contents.Block]generator
		lanes  [contents.Block]int32
		ratios [contents.Block]float64
	)
	for lane, element := range elements[:len(out)] {
		states[lane], lanes[lane] = k.at(int64(element)), int32(lane)
	}
	for left := len(out); left > 0; {
		rejected := 0
		for n, g := range states[:left] {
			u, v := 1-g.fraction(), float64(1.7156*(g.fraction()-0.5))
			x, y := u-0.449871, math.Abs(v)+0.386595
			q := float64(x*x) + float64(y*(float64(0.196*y)-float64(0.25472*x)))
			isOutside := oneIf(q > 0.27846)
			if isOutside+oneIf(q < 0.27597) == 0 {
				isOutside = oneIf(v*v > -4*u*u*portableLog(u))
			}
			ratios[lanes[n]], states[rejected], lanes[rejected] = v/u, g, lanes[n]
			rejected += int(isOutside)
		}
		left = rejected
	}
	for lane, ratio := range ratios[:len(out)] {
		out[lane] = mean[lane] + float64(sd[lane]*ratio)
	}
}

// portableLog sums the series of 2 atanh((x-1)/(x+1)), for a positive x.
func portableLog(x float64) float64 {
	x, exponent := math.Frexp(x)
	if x < math.Sqrt2/2 {
		x, exponent = x+x, exponent-1
	}
	t := (x - 1) / (x + 1)
	square, sum := t*t, 0.0
	for _, coefficient := range [...]float64{2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2} {
		sum = float64(sum*square) + coefficient
	}
	return float64(float64(exponent)*math.Ln2) + float64(sum*t)
}

// below gives each integer under n the same chance, by Lemire's method.
func (g generator) below(n uint64) uint64 {
	for {
		if v, rest := bits.Mul64(g.next(), n); rest >= n || rest >= -n%n {
			return v
		}
	}
}

// permute gives item j of a permutation of 0 to n-1. A Feistel network permutes a range that is a power of four, and is
// applied until the value falls under n again.
func (k callKey) permute(n, j uint64) uint64 {
	const rounds = 8
	half := max((bits.Len64(n-1)+1)/2, 2)
	mask := uint64(1)<<half - 1
	for {
		left, right := j>>half, j&mask
		for round := range uint64(rounds) {
			left, right = right, (left+mix(uint64(k)+(right*rounds+round)*golden))&mask
		}
		j = left<<half | right
		if j < n {
			return j
		}
	}
}
