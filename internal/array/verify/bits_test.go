package verify

import (
	"math"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

func TestAFewWrongBitsAreNamed(t *testing.T) {
	flip := func(mask uint64) func(float64) float64 {
		return func(x float64) float64 { return float64(uint64(x) ^ mask) }
	}
	one, all := func(i int64) bool { return i == 1000 }, func(int64) bool { return true }
	for _, c := range []struct {
		kind  dtype.Kind
		bad   func(int64) bool
		spoil func(float64) float64
		says  string
	}{
		{dtype.U32, one, flip(1 << 9), "element 1000, at byte offset 0xfa0, is wrong only in bit 9"},
		{dtype.U64, one, flip(1<<40 | 8), "at byte offset 0x1f40, is wrong only in bits 3 and 40"},
		{dtype.U8, one, flip(1), "only in bit 0"},
		{dtype.U32, all, flip(4), "have only bit 2 wrong"},
		{dtype.F32, one, func(x float64) float64 { return float64(math.Float32frombits(math.Float32bits(float32(x)) ^ 1<<29)) }, "only in bit 29"},
		{dtype.U32, one, flip(0x1f00), ""},
		{dtype.U32, all, func(x float64) float64 { return x + 1 }, ""},
	} {
		expected := func(i int64) float64 { return float64(i*i%97 + 1) }
		shape := dtype.Shape{2000}
		in := inputsOf(computed(c.kind, shape, func(i int64) float64 {
			if c.bad(i) {
				return c.spoil(expected(i))
			}
			return expected(i)
		}), computed(c.kind, shape, expected))
		if cause := verdictOf(t, in, "equals: 'x[i]'").LikelyCause; !strings.Contains(cause, c.says) || c.says == "" && strings.Contains(cause, "bit") {
			t.Errorf("in %s the cause is %q, and should have %q", c.kind, cause, c.says)
		}
	}
}
