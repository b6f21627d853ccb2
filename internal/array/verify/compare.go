package verify

import (
	"bytes"
	"math"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// comparison holds actual elements to expected ones.
type comparison struct {
	leaves      []leaf
	size        int // of an element
	tolerance   tolerance
	bits        bool
	initialised bool
	weighs      bool // it gathers Evidence

	givenSize int  // of an unrounded element
	measures  bool // the rule has a tolerance for each element, whose use it notes
	normed    bool // the rule has `norm`
	norm      float64
}

// toleranceAt returns that of one element of a block. spare is room for it.
func (c *comparison) toleranceAt(b *block, k int, spare *tolerance) *tolerance {
	if b.atols == nil {
		return &c.tolerance
	}
	*spare = c.tolerance
	spare.setAtol(dtype.Float(b.atols[k]))
	return spare
}

// onlyNormed reports whether no finite error is too large for one element.
func (c *comparison) onlyNormed() bool { return c.normed && !c.measures }

// errorSizes are the greatest errors among some pairs of finite values.
type errorSizes struct {
	absolute, relative float64
	ulps               uint64
}

func (e *errorSizes) include(absolute, relative float64, ulps uint64) {
	if absolute > e.absolute {
		e.absolute = absolute
	}
	if relative > e.relative {
		e.relative = relative
	}
	e.ulps = max(e.ulps, ulps)
}

func (c *comparison) judge(b *block, actual, expected []byte, sum *tally) {
	if c.weighs {
		c.weigh(b, expected, &sum.evidence)
	}
	if l := &c.leaves[0]; l.Kind.Size() == c.size && b.unrounded == nil && !c.normed && bytes.Equal(actual, expected) &&
		(!l.Kind.IsFloat() && l.Kind != dtype.Bool || l.isPlain(actual)) {
		return
	}
	for n := range c.leaves {
		l := &c.leaves[n]
		l.Kind.LoadInts(b.actualCodes[:b.n], actual[l.Offset:], c.size)
		l.Kind.LoadInts(b.expectedCodes[:b.n], expected[l.Offset:], c.size)
		if l.Kind.IsFloat() || c.normed {
			loadAsFloats(l.Kind, b.actualFloats[:b.n], actual[l.Offset:], c.size)
			loadAsFloats(l.Kind, b.expectedFloats[:b.n], expected[l.Offset:], c.size)
		}
		switch {
		case !l.Kind.IsFloat():
			c.judgeIntegers(b, l, actual, sum)
		case b.unrounded != nil:
			dtype.F64.LoadFloats(b.expectedFloats[:b.n], b.unrounded[l.given:], c.givenSize)
			c.judgeUnrounded(b, l, sum)
		default:
			c.judgeFloats(b, l, sum)
		}
		if c.normed {
			sum.norms.add(b, b.naming(l))
		}
	}
}

func loadAsFloats(kind dtype.Kind, to []float64, from []byte, stride int) {
	if kind.IsFloat() {
		kind.LoadFloats(to, from, stride)
		return
	}
	for k := range to {
		to[k] = kind.Load(from[k*stride:]).Float()
	}
}

func (c *comparison) judgeFloats(b *block, l *leaf, sum *tally) {
	poison, named, sign := l.floatPoison(c.initialised), b.naming(l), l.Kind.SignBit()
	var spare tolerance
	for k := 0; k < b.n; k++ {
		if c.measures && b.atols == nil {
			k = c.skipUnremarkable(b, k, sign, sum)
			if k == b.n {
				return
			}
		}
		code, expectedCode := b.actualCodes[k], b.expectedCodes[k]
		if code == expectedCode && code != poison || named != nil && !named[k] {
			continue
		}
		actual, expected := b.actualFloats[k], b.expectedFloats[k]
		if !isFinite(actual) || !isFinite(expected) {
			c.judgeSpecial(b, l, k)
			continue
		}
		ulps, allowed := ulpsApart(uint64(code), uint64(expectedCode), sign), c.toleranceAt(b, k, &spare)
		c.record(b, l, k, sum, allowed, ulps, float64(ulps), !c.bits && allowed.admitsFloats(actual, expected, ulps))
	}
}

// judgeSpecial is for floats of which one is a NaN or an infinity.
func (c *comparison) judgeSpecial(b *block, l *leaf, k int) {
	code, expectedCode := b.actualCodes[k], b.expectedCodes[k]
	switch bothNaN := math.IsNaN(b.actualFloats[k]) && math.IsNaN(b.expectedFloats[k]); {
	case code == l.floatPoison(c.initialised) && (!c.initialised || !bothNaN):
		b.mark(k, unwritten, l, 0)
	case code != expectedCode && (!bothNaN || c.bits):
		b.mark(k, wrong, l, 0)
	}
}

// judgeUnrounded measures from the exact value, in steps of the array's type where that value lies.
func (c *comparison) judgeUnrounded(b *block, l *leaf, sum *tally) {
	const exponent = 0x7FF << 52
	named, sign := b.naming(l), l.Kind.SignBit()
	step := epsilon(l.Kind)
	leastStep := l.Kind.FromBits(1).Float() - l.Kind.FromBits(0).Float()
	var spare tolerance
	for k := range b.n {
		actual, exact := b.actualFloats[k], b.expectedFloats[k]
		if named != nil && !named[k] {
			continue
		}
		if !isFinite(actual) || !isFinite(exact) {
			c.judgeSpecial(b, l, k)
			continue
		}
		distance, allowed := math.Abs(actual-exact), c.toleranceAt(b, k, &spare)
		ulps := distance / max(math.Float64frombits(math.Float64bits(exact)&exponent)*step, leastStep)
		admitted := ulps <= allowed.exactULP || distance <= allowed.atol+float64(allowed.rtol*math.Abs(exact))
		c.record(b, l, k, sum, allowed, ulpsApart(uint64(b.actualCodes[k]), uint64(b.expectedCodes[k]), sign), ulps, admitted)
	}
}

// record notes the error of a finite float.
func (c *comparison) record(b *block, l *leaf, k int, sum *tally, allowed *tolerance, ulps uint64, exactULPs float64, admitted bool) {
	expected := b.expectedFloats[k]
	distance, size := math.Abs(b.actualFloats[k]-expected), math.Abs(expected)
	relative := distance / size
	if expected == 0 {
		sum.worst.include(distance, 0, ulps)
	} else {
		sum.worst.include(distance, relative, ulps)
	}
	if share := allowed.share(distance, size, exactULPs); c.measures && share > sum.closest.share {
		sum.closest = closest{share, b.first + int64(k), l, b.actualCodes[k], b.expectedCodes[k], expected, distance, exactULPs}
	}
	if !admitted && !c.onlyNormed() {
		b.mark(k, missed, l, distance)
		sum.worstMissed.include(distance, relative, ulps)
		sum.worstMissedULPs = max(sum.worstMissedULPs, exactULPs)
	}
}

// skipUnremarkable passes over the floats from k on that are surely within the tolerance and set no record for error,
// which is nearly all of them in a check that passes. A NaN or an infinity fails one of its comparisons.
func (c *comparison) skipUnremarkable(b *block, k int, sign uint64, sum *tally) int {
	const margin = 1 - 1e-9 // a product below rounds otherwise than the quotient that it stands for
	worst, used := sum.worst, min(sum.closest.share, 1)
	atol, rtol := margin*used*c.tolerance.atol, margin*used*c.tolerance.rtol
	usedULPs := min(uint64(used*c.tolerance.exactULP*(1+1e-15)), c.tolerance.ulp)
	for relative := margin * worst.relative; k < b.n; k++ {
		distance, size := math.Abs(b.actualFloats[k]-b.expectedFloats[k]), math.Abs(b.expectedFloats[k])
		ulps := ulpsApart(uint64(b.actualCodes[k]), uint64(b.expectedCodes[k]), sign)
		admitted := distance <= atol+float64(rtol*size) || ulps <= usedULPs
		if unremarkable := admitted && distance < relative*size && distance <= worst.absolute && ulps <= worst.ulps; !unremarkable {
			break
		}
	}
	return k
}

// ulpsApart counts the representable values between two finite floats, of which the two zeros are one.
func ulpsApart(a, b, sign uint64) uint64 {
	sizeA, sizeB := a&^sign, b&^sign
	if (a^b)&sign != 0 {
		return sizeA + sizeB
	}
	return max(sizeA, sizeB) - min(sizeA, sizeB)
}

func (c *comparison) judgeIntegers(b *block, l *leaf, elements []byte, sum *tally) {
	named, signed := b.naming(l), l.Kind.IsSigned()
	var spare tolerance
	for k, actual := range b.actualCodes[:b.n] {
		expected, badBool := b.expectedCodes[k], l.Kind == dtype.Bool && actual > 1
		if actual == expected && !badBool || named != nil && !named[k] {
			continue
		}
		distance, size := integersApart(actual, expected, signed)
		allowed := c.toleranceAt(b, k, &spare)
		admitted := !badBool && allowed.admitsIntegers(distance, size)
		if !admitted && l.looksUnwritten(b, elements, k, actual, c.initialised) {
			b.mark(k, unwritten, l, 0)
			continue
		}
		relative := 0.0
		if size != 0 {
			relative = float64(distance) / size
		}
		sum.worst.include(float64(distance), relative, distance)
		if share := allowed.share(float64(distance), size, float64(distance)); c.measures && share > sum.closest.share {
			sum.closest = closest{share, b.first + int64(k), l, actual, expected, 0, float64(distance), float64(distance)}
		}
		if badBool {
			b.mark(k, wrong, l, float64(distance))
		} else if !admitted && !c.onlyNormed() {
			b.mark(k, missed, l, float64(distance))
			sum.worstMissed.include(float64(distance), relative, distance)
			sum.integerMissed = true
		}
	}
}

func integersApart(actual, expected int64, signed bool) (distance uint64, expectedSize float64) {
	if signed {
		return uint64(max(actual, expected) - min(actual, expected)), math.Abs(float64(expected))
	}
	a, e := uint64(actual), uint64(expected)
	return max(a, e) - min(a, e), float64(e)
}

// matches judges one pair of elements as if they stood at an index. It knows neither unrounded values nor an `atol` that varies.
func (c *comparison) matches(index int64, actual, expected []byte) bool {
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	b.reset(index, 1, nil)
	c.judge(b, actual, expected, &tally{})
	return !b.marked
}
