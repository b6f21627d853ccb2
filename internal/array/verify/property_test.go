package verify

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/result"
)

var numericKinds = []dtype.Kind{dtype.I8, dtype.I16, dtype.I32, dtype.I64, dtype.U8, dtype.U16, dtype.U32, dtype.U64,
	dtype.F16, dtype.BF16, dtype.F32, dtype.F64, dtype.F8E4M3, dtype.F8E4M3FNUZ, dtype.F8E5M2, dtype.F8E5M2FNUZ}

func randomArray(random *rand.Rand, kind dtype.Kind, count int) *contents.Array {
	data := make([]byte, count*kind.Size())
	for n := range data {
		data[n] = byte(random.Uint32())
	}
	return contents.Held(kind.Type(), dtype.Shape{int64(count)}, data)
}

func exactly(n dtype.Number) *big.Rat {
	switch n.Kind {
	case dtype.F64:
		return new(big.Rat).SetFloat64(n.Float())
	case dtype.U64:
		return new(big.Rat).SetUint64(n.Bits)
	}
	return new(big.Rat).SetInt64(int64(n.Bits))
}

// passesByTheBook is the manual's rule for one element, in exact arithmetic.
func passesByTheBook(kind dtype.Kind, actual, expected []byte, atol, rtol float64) bool {
	a, e := kind.Load(actual), kind.Load(expected)
	switch {
	case kind.IsFloat() && slices.Equal(actual[:kind.Size()], kind.Type().Poison()[:kind.Size()]):
		return false
	case !isFinite(a.Float()) || !isFinite(e.Float()):
		return a.Float() == e.Float() || math.IsNaN(a.Float()) && math.IsNaN(e.Float())
	}
	distance, bound := new(big.Rat).Sub(exactly(a), exactly(e)), new(big.Rat).Abs(exactly(e))
	bound.Mul(bound, new(big.Rat).SetFloat64(rtol)).Add(bound, new(big.Rat).SetFloat64(atol))
	return distance.Abs(distance).Cmp(bound) <= 0
}

func TestVerdictsAgreeWithExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range numericKinds {
		for _, tolerance := range [][2]float64{{0, 0}, {2, 0}, {0, 0.125}, {0.5, 1.0 / 1024}} {
			count, size := 1+random.IntN(2500), kind.Size()
			expected := randomArray(random, kind, count)
			data := slices.Clone(must(expected.Whole()))
			for range count / 4 {
				data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			}
			copy(data[random.IntN(count)*size:][:size], kind.Type().Poison())
			var want []int64
			for i := range count {
				if i%5 != 0 && !passesByTheBook(kind, data[i*size:], must(expected.Whole())[i*size:], tolerance[0], tolerance[1]) {
					want = append(want, int64(i))
				}
			}
			rule := fmt.Sprintf("equals: 'x[i]', where: i %% 5 != 0, atol: %v, rtol: %v", tolerance[0], tolerance[1])
			got := verdictOf(t, inputsOf(contents.Held(expected.Type, expected.Shape, data), expected), rule)
			if got.Mismatches != int64(len(want)) ||
				!slices.EqualFunc(got.First, want[:len(got.First)], func(m result.Mismatch, i int64) bool { return m.Index == i }) {
				t.Errorf("%s, %s: got %d mismatches, want %d", kind, rule, got.Mismatches, len(want))
			}
		}
	}
}

func TestAToleranceDoesNotChangeTheWorstErrors(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for _, kind := range []dtype.Kind{dtype.F8E4M3, dtype.F16, dtype.F32, dtype.F64} {
		in := inputsOf(randomArray(random, kind, 5000), randomArray(random, kind, 5000))
		want, got := verdictOf(t, in, "equals: 'x[i]'"), verdictOf(t, in, "equals: 'x[i]', rtol: 1e9")
		if got.MaxAbsError != want.MaxAbsError || got.MaxRelError != want.MaxRelError || got.MaxULPError != want.MaxULPError {
			t.Errorf("%s: got %+v, want %+v", kind, got, want)
		}
	}
}

func TestNoSingleFlippedBitPasses(t *testing.T) {
	for _, kind := range numericKinds {
		array := computed(kind, dtype.Shape{41}, func(int64) float64 { return 3 })
		in, data := inputsOf(array), must(array.Whole())
		check := must(compileFor(in, "equals: 3", true))
		for bit := 0; bit < 8*len(data); bit += 7 {
			data[bit/8] ^= 1 << (bit % 8)
			if got := must(check.Run(in)); got.Mismatches != 1 || got.First[0].Index != int64(bit/8/kind.Size()) {
				t.Fatalf("%s with bit %d flipped: %s", kind, bit, got.Summary)
			}
			data[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func TestUnorderedAcceptsShufflesAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, kind := range numericKinds {
		const count = 3000
		expected := computed(kind, dtype.Shape{count}, func(int64) float64 { return 30 * random.NormFloat64() })
		elements := slices.Collect(slices.Chunk(must(expected.Whole()), kind.Size()))
		random.Shuffle(count, func(a, b int) { elements[a], elements[b] = elements[b], elements[a] })
		data := slices.Concat(elements...)
		in := inputsOf(contents.Held(expected.Type, expected.Shape, data), expected)
		if got := verdictOf(t, in, "equals: 'x[i]', unordered: true"); got.Status != result.Passed {
			t.Errorf("%s: %s", kind, got.Summary)
		}
		data[0] ^= 1
		if got := verdictOf(t, in, "equals: 'x[i]', unordered: true"); got.Status != result.Failed {
			t.Errorf("%s with one value changed: %s", kind, got.Summary)
		}
	}
}

func TestSample(t *testing.T) {
	const count = 50_000
	in := inputsOf(computed(dtype.I32, dtype.Shape{count}, func(int64) float64 { return -1 }))
	chosen := func(rule string) (indices []int64) {
		got := verdictOf(t, in, rule)
		for _, m := range got.First {
			indices = append(indices, m.Index)
		}
		if !got.Sampled || got.Checked != int64(len(indices)) {
			t.Errorf("%s: %+v", rule, got)
		}
		return indices
	}
	first := chosen("equals: i, sample: 10")
	if len(first) != 10 || first[0] != 0 || first[9] != count-1 || !slices.Equal(first, chosen("holds: 'actual[i] > 0', sample: 10")) {
		t.Errorf("chose %v", first)
	}
	in.Random.Seed++
	if slices.Equal(first, chosen("equals: i, sample: 10")) {
		t.Error("the seed changes nothing")
	}
	if got := chosen("equals: i, sample: 1"); !slices.Equal(got, []int64{0, count - 1}) {
		t.Errorf("chose %v", got)
	}
	some := chosen("equals: 1 / (i % 100 == 7), where: i % 100 == 7, sample: 10")
	if len(some) != 10 || some[0] != 7 || some[9] != count-93 {
		t.Errorf("with where, chose %v", some)
	}
	for rule, want := range map[string]int64{"sample: 49999": 49999, "sample: 1e9": count, "sample: 9, where: i < 5": 5} {
		if got := verdictOf(t, in, "equals: -1, "+rule); got.Checked != want || got.Sampled != (want == 49999) {
			t.Errorf("%s: %+v", rule, got)
		}
	}
}

func TestResultsAreTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	random := rand.New(rand.NewPCG(5, 6))
	in := inputsOf(computed(dtype.F32, dtype.Shape{300, 224}, func(i int64) float64 {
		if i%32 == 5 && random.IntN(50) == 0 {
			return float64(i) + math.Pow(10, 6*random.Float64()-2)
		}
		return float64(i)
	}))
	in.BlockThreads, in.WarpSize = 256, 32
	for _, rule := range []string{"equals: i", "equals: i, rtol: 0.01, where: row % 3", "equals: i, sample: 9000, where: col < 99",
		"equals: i, unordered: true", "holds: 'actual[i] <= i'", "of: sum(actual), equals: 1"} {
		runtime.GOMAXPROCS(1)
		want := verdictOf(t, in, rule)
		for _, cores := range []int{2, 7, 32} {
			runtime.GOMAXPROCS(cores)
			if diff := cmp.Diff(want, verdictOf(t, in, rule)); diff != "" || want.Status != result.Failed {
				t.Errorf("%s on %d cores: %s %s", rule, cores, want.Status, diff)
			}
		}
	}
}
