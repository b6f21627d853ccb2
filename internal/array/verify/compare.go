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
}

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
	if l := &c.leaves[0]; l.Kind.Size() == c.size && bytes.Equal(actual, expected) &&
		(!l.Kind.IsFloat() && l.Kind != dtype.Bool || l.isPlain(actual)) {
		return
	}
	for n := range c.leaves {
		l := &c.leaves[n]
		l.Kind.LoadInts(b.actualCodes[:b.n], actual[l.Offset:], c.size)
		l.Kind.LoadInts(b.expectedCodes[:b.n], expected[l.Offset:], c.size)
		if l.Kind.IsFloat() {
			l.Kind.LoadFloats(b.actualFloats[:b.n], actual[l.Offset:], c.size)
			l.Kind.LoadFloats(b.expectedFloats[:b.n], expected[l.Offset:], c.size)
			c.judgeFloats(b, l, sum)
		} else {
			c.judgeIntegers(b, l, actual, sum)
		}
	}
}

func (c *comparison) judgeFloats(b *block, l *leaf, sum *tally) {
	poison, named, sign := l.floatPoison(c.initialised), b.naming(l), uint64(1)<<(8*l.Kind.Size()-1)
	tolerant := c.tolerance != tolerance{}
	for k := 0; k < b.n; k++ {
		if tolerant {
			k = c.skipUnremarkable(b, k, sign, sum.worst)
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
			switch bothNaN := math.IsNaN(actual) && math.IsNaN(expected); {
			case code == poison && (!c.initialised || !bothNaN):
				b.mark(k, unwritten, l, 0)
			case !bothNaN || c.bits && code != expectedCode:
				b.mark(k, wrong, l, 0)
			}
			continue
		}
		distance, ulps := math.Abs(actual-expected), ulpsApart(uint64(code), uint64(expectedCode), sign)
		relative := distance / math.Abs(expected)
		if expected == 0 {
			sum.worst.include(distance, 0, ulps)
		} else {
			sum.worst.include(distance, relative, ulps)
		}
		if c.bits || !c.tolerance.admitsFloats(actual, expected, ulps) {
			b.mark(k, missed, l, distance)
			sum.worstMissed.include(distance, relative, ulps)
		}
	}
}

// skipUnremarkable passes over the floats from k on that are surely within the tolerance and set no record for error,
// which is nearly all of them in a check that passes. A NaN or an infinity fails one of its comparisons.
func (c *comparison) skipUnremarkable(b *block, k int, sign uint64, worst errorSizes) int {
	const margin = 1 - 1e-9 // the product below rounds otherwise than the quotient that it stands for
	for relative := margin * worst.relative; k < b.n; k++ {
		distance, size := math.Abs(b.actualFloats[k]-b.expectedFloats[k]), math.Abs(b.expectedFloats[k])
		ulps := ulpsApart(uint64(b.actualCodes[k]), uint64(b.expectedCodes[k]), sign)
		admitted := distance <= c.tolerance.atol+float64(c.tolerance.rtol*size) || ulps <= c.tolerance.ulp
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
	for k, actual := range b.actualCodes[:b.n] {
		expected, badBool := b.expectedCodes[k], l.Kind == dtype.Bool && actual > 1
		if actual == expected && !badBool || named != nil && !named[k] {
			continue
		}
		distance, size := integersApart(actual, expected, signed)
		admitted := !badBool && c.tolerance.admitsIntegers(distance, size)
		if !admitted && l.looksUnwritten(b, elements, k, actual, c.initialised) {
			b.mark(k, unwritten, l, 0)
			continue
		}
		relative := 0.0
		if size != 0 {
			relative = float64(distance) / size
		}
		sum.worst.include(float64(distance), relative, distance)
		if badBool {
			b.mark(k, wrong, l, float64(distance))
		} else if !admitted {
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

// matches judges one pair of elements as if they stood at an index.
func (c *comparison) matches(index int64, actual, expected []byte) bool {
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	b.reset(index, 1, nil)
	c.judge(b, actual, expected, &tally{})
	return !b.marked
}
