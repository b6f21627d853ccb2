package verify

import (
	"fmt"
	"math/bits"
	"strconv"

	"github.com/dustin/go-humanize/english"
)

// nameBits gives the numbers of the bits that are set: "bits 3 and 9".
func nameBits(mask uint64) string {
	const mostNamed = 8
	switch count := bits.OnesCount64(mask); {
	case count == 0:
		return "no bit"
	case count > mostNamed:
		return fmt.Sprintf("%d bits (%#x)", count, mask)
	}
	var numbers []string
	for ; mask != 0; mask &= mask - 1 {
		numbers = append(numbers, strconv.Itoa(bits.TrailingZeros64(mask)))
	}
	return english.PluralWord(len(numbers), "bit", "") + " " + english.WordSeries(numbers, "and")
}

// isSparse reports whether the mismatches are a few among many.
func (q *inquiry) isSparse() bool {
	return q.sum.mismatches() <= mostListed && q.sum.checked >= 16*q.sum.mismatches()
}

// flippedBits recognises mismatches that are each a few wrong bits. Any two small numbers are a few bits apart, so it takes
// few mismatches, values with many bits, or the same wrong bit in many elements.
func (q *inquiry) flippedBits() string {
	const (
		mostFlipped = 4
		bitsForEach = 5 // of the values' width
		leastAlike  = 8
	)
	kind, offset := q.leaf.Kind, q.leaf.Offset
	if q.sum.verdicts[unwritten] > 0 || q.of != nil && kind.IsFloat() {
		return ""
	}
	var first, all uint64
	probed, telling := 0, true
	for _, p := range q.probes {
		if !p.mismatch {
			continue
		}
		actual, expected := codeAt(kind, p.actual[offset:]), codeAt(kind, p.expected[offset:])
		count := bits.OnesCount64(actual ^ expected)
		isCarry := count > 1 && (actual-expected == 1 || expected-actual == 1)
		if count == 0 || count > mostFlipped || isCarry {
			return ""
		}
		if probed++; probed == 1 {
			first = actual ^ expected
		}
		all |= actual ^ expected
		width := max(significantBits(kind.IsFloat(), actual), significantBits(kind.IsFloat(), expected))
		telling = telling && width >= bitsForEach*count
	}
	if probed == 0 || !telling && !q.isSparse() && (probed < leastAlike || bits.OnesCount64(all) > 1) {
		return ""
	}
	place := "element " + strconv.FormatInt(q.sum.lowest[0].Index, 10)
	if q.of == nil && q.over.Strides == nil {
		place += fmt.Sprintf(", at byte offset %#x,", q.sum.lowest[0].Index*int64(q.over.Type.Size)+int64(offset))
	}
	text := fmt.Sprintf("%s is wrong only in %s", place, nameBits(first))
	if probed > 1 {
		text += fmt.Sprintf("; the %d mismatches that were looked at have only %s wrong", probed, nameBits(all))
	}
	return text
}

// significantBits counts from the highest bit that is set, and in a float only as far as the lowest.
func significantBits(isFloat bool, code uint64) int {
	if isFloat && code != 0 {
		code >>= bits.TrailingZeros64(code)
	}
	return bits.Len64(code)
}
