package verify

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/result"
)

// right is a value that has no pattern of its own.
func right(i int64) float64 { return float64(float32(2 + math.Sin(float64(i*i)))) }

func input(i int64) float64 { return right(i + 1e6) }

func afterLaunch(kind dtype.Kind, shape dtype.Shape, value func(i int64) float64) *Inputs {
	in := inputsOf(computed(kind, shape, value), computed(kind, shape, right))
	in.Before, in.BlockThreads, in.WarpSize = computed(kind, shape, input), 128, 32
	return in
}

// spoilt is right, but for other where bad holds.
func spoilt(bad func(i int64) bool, other func(i int64) float64) func(int64) float64 {
	return func(i int64) float64 {
		if bad(i) {
			return other(i)
		}
		return right(i)
	}
}

func TestEachCauseFiresOnItsPattern(t *testing.T) {
	nothing, junk := func(int64) float64 { return unset }, func(i int64) float64 { return -input(i) }
	tail, lane := func(i int64) bool { return i >= 4864 }, func(i int64) bool { return i%32 == 31 }
	strip, matrix := dtype.Shape{5000}, dtype.Shape{50, 96}
	for _, c := range []struct {
		shape dtype.Shape
		value func(int64) float64
		says  string
	}{
		{strip, nothing, "nothing that was checked was ever written"},
		{strip, spoilt(tail, nothing), "last 136 elements, from index 4864 on, and was never written"},
		{strip, spoilt(lane, nothing), "lane 31 of a warp, if thread i writes element i, and was never written"},
		{strip, spoilt(lane, junk), "lane 31"},
		{strip, spoilt(func(i int64) bool { return i%128 == 0 }, junk), "thread 0 of a block"},
		{strip, spoilt(func(i int64) bool { return i/128 == 7 }, junk), "in block 7"},
		{matrix, spoilt(func(i int64) bool { return i/96 == 49 }, junk), "in row 49"},
		{matrix, spoilt(func(i int64) bool { return i%96 == 3 }, junk), "in column 3"},
		{dtype.Shape{4, 4}, spoilt(func(i int64) bool { return i%4 == 3 }, junk), "in column 3"},
		{strip, func(i int64) float64 { return right(i + 1) }, "shifted by 1: element i holds what was expected at i+1"},
		{strip, func(i int64) float64 { return right(max(i-32, 0)) }, "at i-32"},
		{matrix, func(i int64) float64 { return right(i + 96) }, "shifted by 96"},
		{matrix, func(i int64) float64 { return right(i%50*96 + i/50) }, "transposed"},
		{matrix, func(i int64) float64 { return right(i%96*50 + i/96) }, "transposed"},
		{dtype.Shape{64}, func(i int64) float64 { return right(i%8*8 + i/8) }, "transposed"},
		{strip, func(i int64) float64 { return right(i) / 3 }, "scaled by 0.333333"},
		{strip, func(i int64) float64 { return -right(i) }, "scaled by -1"},
		{strip, input, "the wrong elements are unchanged"},
		{strip, spoilt(tail, input), "from index 4864 on, the elements are unchanged"},
		{strip, func(i int64) float64 { return right(i) * (1 + 2e-7) }, "only rounding apart"},
	} {
		if got := verdictOf(t, afterLaunch(dtype.F32, c.shape, c.value), "equals: 'x[i]'").LikelyCause; !strings.Contains(got, c.says) {
			t.Errorf("got %q, want %q", got, c.says)
		}
	}
	in := afterLaunch(dtype.F32, strip, spoilt(tail, nothing))
	in.GridThreads = 4864
	if got := verdictOf(t, in, "holds: 'actual[i] > 0'").LikelyCause; !strings.Contains(got, "4864 threads for 5000 elements") {
		t.Errorf("got %q", got)
	}
}

func TestNoCauseFiresOnRandomDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 400 {
		kind := []dtype.Kind{dtype.F32, dtype.F64}[random.IntN(2)]
		shape := []dtype.Shape{{64}, {3000}, {16, 16}, {40, 64}, {2, 500}}[random.IntN(5)]
		damaged, unwritten := map[int64]bool{}, random.IntN(4) == 0
		for range 1 << random.IntN(11) {
			damaged[random.Int64N(shape.Count()-1)] = true
		}
		in := afterLaunch(kind, shape, spoilt(func(i int64) bool { return damaged[i] }, func(int64) float64 {
			if unwritten {
				return unset
			}
			return 10 * random.NormFloat64()
		}))
		if got := verdictOf(t, in, "equals: 'x[i]'"); got.LikelyCause != "" || got.Mismatches != int64(len(damaged)) {
			t.Errorf("%d of %s: %s: %s", len(damaged), shape, got.Summary, got.LikelyCause)
		}
	}
}

func TestNoCauseIsMadeOfTheRuleItself(t *testing.T) {
	in := afterLaunch(dtype.F32, dtype.Shape{40, 64}, func(i int64) float64 { return -input(i) })
	for _, rule := range []string{"where: row == 3", "where: col == 3", "where: i % 32 == 3", "sample: 2"} {
		if got := verdictOf(t, in, "equals: 'x[i]', "+rule).LikelyCause; got != "" {
			t.Errorf("%s: %s", rule, got)
		}
	}
}

func TestTheSuggestedToleranceIsSmallAndPasses(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	suggestion := regexp.MustCompile("`((ulp|atol|rtol): [^`]+)` would pass")
	for _, kind := range []dtype.Kind{dtype.F16, dtype.BF16, dtype.F32, dtype.F64} {
		for _, c := range []struct{ rule, key, smaller string }{
			{"equals: 'x[i]'", "ulp", " - 1"},
			{"equals: 'x[i] * (i > 0)'", "atol", " * 0.9"},
			{"of: '-actual[i]', equals: '-x[i]'", "rtol", " * 0.9"},
		} {
			in := afterLaunch(kind, dtype.Shape{3000}, func(i int64) float64 {
				if i == 0 && c.key == "atol" {
					return epsilon(kind) / 2
				}
				return right(i) * (1 + epsilon(kind)*(random.Float64()-0.5))
			})
			cause := verdictOf(t, in, c.rule).LikelyCause
			found := suggestion.FindStringSubmatch(cause)
			if found == nil || found[2] != c.key {
				t.Fatalf("%s, %s: the cause is %q", kind, c.rule, cause)
			}
			enough := c.rule + ", " + found[1]
			if verdictOf(t, in, enough).Status != result.Passed || verdictOf(t, in, enough+c.smaller).Status != result.Failed {
				t.Errorf("%s: %s is not the least that passes", kind, enough)
			}
		}
	}
}

func TestRoundingAndFusing(t *testing.T) {
	for _, c := range []struct {
		actual, rule             string
		mayFuse, rounding, fused bool
	}{
		{"f32: 0.30000004", "equals: 0.1 * 2 + 0.1", true, true, true},
		{"f32: 0.30000004", "equals: 0.1 * 2 + 0.1", false, true, false},
		{"f32: 0.30000004", "equals: 0.2 + 0.1", true, true, false},
		{"f32: 0.30000004 nan", "equals: 0.3", true, false, false},
		{"f32: 0.31", "equals: 0.3", true, false, false},
		{"f32: 999999", "equals: 1e6", true, false, false}, // a lost count
		{"i32: 999999", "equals: 1000000", true, false, false},
		{"f32: -0", "equals: 0, bits: true", true, false, false},
	} {
		in := inputsOf(written(c.actual))
		in.MayFuse = c.mayFuse
		got := verdictOf(t, in, c.rule).LikelyCause
		if strings.Contains(got, "rounding") != c.rounding || strings.Contains(got, "fma: false") != c.fused {
			t.Errorf("%s on %s: %q", c.rule, c.actual, got)
		}
	}
}

func TestTheUpperHalfOfAWideWarp(t *testing.T) {
	upper := func(i int64) bool { return i%64 >= 32 }
	for _, wrong := range []func(int64) float64{func(i int64) float64 { return -input(i) }, func(int64) float64 { return unset }} {
		for _, lanes := range []int{32, 64} {
			in := afterLaunch(dtype.F32, dtype.Shape{1024}, spoilt(upper, wrong))
			in.WarpSize = lanes
			if got := verdictOf(t, in, "equals: 'x[i]'").LikelyCause; !strings.Contains(got, map[int]string{32: "every second warp", 64: "lanes 32 to 63"}[lanes]) {
				t.Errorf("with warps of %d, the cause is %q", lanes, got)
			}
		}
	}
}

func TestASumAddedToPoisonIsNotCalledUnwritten(t *testing.T) {
	for _, actual := range []string{"i32: #7FF57FF6 #7FF57FF7 #7FF57FF8", "f32: nan nan nan", "f32: P P P"} {
		if got := verdictOf(t, inputsOf(written(actual)), "equals: i + 1").LikelyCause; !strings.Contains(got, "give it an `init`") {
			t.Errorf("for %s, the cause is %q", actual, got)
		}
	}
}

func TestThePatternOfAnUnsetLocal(t *testing.T) {
	for actual, want := range map[string]bool{
		"f32: 1 #FEFEFEFE 3": true, "f32: #FFFFFFFF #FFFFFFFF #FFFFFFFF": true, "i32: 1 #FEFEFF00 3": true, "i32: #AAAAAAAA 2 3": true,
		"i32: 1 -1 3": false, "i32: 1 1 3": false, "u8: 1 254 3": false, "f32: nan nan nan": false,
	} {
		for _, marks := range []bool{true, false} {
			in := inputsOf(written(actual))
			in.MarksLocals = marks
			if got := verdictOf(t, in, "equals: i + 1").LikelyCause; strings.Contains(got, "never set") != (want && marks) {
				t.Errorf("for %s, where marking is %t, the cause is %q", actual, marks, got)
			}
		}
	}
}

func TestTheWorstErrorIsOfAnElementThatFailed(t *testing.T) {
	got := verdictOf(t, inputsOf(written("f32: 1001 1.5"), written("f32: 1000 1")), "equals: 'x[i]', rtol: 0.01")
	if got.WorstMismatch.Absolute != 0.5 || got.MaxAbsError != 1 {
		t.Errorf("the worst mismatch is %+v, and the largest error %v", got.WorstMismatch, got.MaxAbsError)
	}
}
