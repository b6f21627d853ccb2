package formula_test

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
)

// Jobs and their golden files depend on these values. They never change.
func TestRandomValuesArePinned(t *testing.T) {
	w := over(20_000)
	w.in.Random = formula.RandomKey{Seed: 7, Array: "A", Writes: 1, Part: 4}
	for text, want := range map[string]string{
		"uniform(-1.1, 2.3)":           "-0.8186583064218539 822361ce",
		"normal(0.1, 1.7)":             "-0.5532472914911611 df250c10",
		"randint(-5, 1000)":            "78 ffe16045",
		"permutation(20_000)[i]":       "8907 5f3c6431",
		"randint(0, randint(1, 1000))": "59 4e8d551b",
	} {
		values := texts(w.mustEvaluate(t, text))
		if got := fmt.Sprintf("%s %08x", values[0], crc32.ChecksumIEEE(fmt.Append(nil, values))); got != want {
			t.Errorf("%s has the first value and checksum %s, want %s", text, got, want)
		}
	}
}

func TestWhatRandomValuesDependOn(t *testing.T) {
	draw := func(key formula.RandomKey, text string, shape ...int64) dtype.Number {
		w := over(shape...)
		w.in.Random = key
		return w.mustEvaluate(t, text)[1500]
	}
	base := draw(formula.RandomKey{}, "uniform(0, 1)", 2000)
	seen := map[dtype.Number]bool{base: true, draw(formula.RandomKey{}, "0 * uniform(0, 1) + uniform(0, 1)", 2000): true}
	for _, key := range []formula.RandomKey{{Seed: 1}, {Array: "A"}, {Array: "B"}, {Writes: 1}, {Part: 1}} {
		seen[draw(key, "uniform(0, 1)", 2000)] = true
	}
	if len(seen) != 7 {
		t.Errorf("seven keys gave %d values", len(seen))
	}
	for _, text := range []string{"uniform(0, 1)", "i == 1500 ? uniform(0, 1) : 0", "max(uniform(0, 1) for k in range(3))"} {
		if got := draw(formula.RandomKey{}, text, 7, 900); got != base {
			t.Errorf("%s in another shape is %s, want %s", text, got, base)
		}
	}
	if got := draw(formula.RandomKey{}, "uniform(0, 1) * uniform(0, 1)", 2000); got.Float() == base.Float()*base.Float() {
		t.Error("two calls gave one value")
	}
}

// TestDistributions maps each to what should be uniform on [0, 1), and applies Kolmogorov's test at 0.1%.
func TestDistributions(t *testing.T) {
	const count = 200_000
	for _, text := range []string{
		"(uniform(-3, 5) + 3) / 8", "uniform(-1e308, 1e308) / 1e308 / 2 + 0.5", "(1 + erf((normal(90, 20) - 90) / 20 / sqrt(2))) / 2",
		"(randint(-1, 2) + 1 + uniform(0, 1)) / 3", "randint(0, 3u << 62) / f64(3u << 62)",
		"randint(-9223372036854775808, 9223372036854775807) / 0x1p64 + 0.5", "(randint(0, 3u << 62) % 3 + uniform(0, 1)) / 3",
		"permutation(1 << 40)[i] / 0x1p40",
	} {
		var values []float64
		for _, value := range over(count).mustEvaluate(t, text) {
			values = append(values, value.Float())
		}
		slices.Sort(values)
		var distance float64
		for n, v := range values {
			distance = max(distance, math.Abs(v-float64(n)/count))
		}
		if !(distance < 1.95/math.Sqrt(count)) || values[0] < 0 || values[count-1] >= 1 {
			t.Errorf("%s is %v from uniform, and spans %v to %v", text, distance, values[0], values[count-1])
		}
	}
}

func TestPermutations(t *testing.T) {
	for _, n := range []int64{1, 2, 3, 16, 17, 1000, 4097} {
		seen := map[uint64]bool{}
		for _, value := range over(n).mustEvaluate(t, fmt.Sprintf("permutation(%d)[i]", n)) {
			seen[min(value.Bits, uint64(n))] = true
		}
		if int64(len(seen)) != n || seen[uint64(n)] {
			t.Errorf("permutation(%d) has %d of its values", n, len(seen))
		}
	}
	w, orders := over(4), map[string]int{}
	for w.in.Random.Seed = 0; w.in.Random.Seed < 2400; w.in.Random.Seed++ {
		orders[fmt.Sprint(w.mustEvaluate(t, "permutation(4)[i]"))]++
	}
	for order, times := range orders {
		if len(orders) != 24 || times < 60 || times > 140 {
			t.Errorf("%s is one of %d orders, and came %d times in 2400", order, len(orders), times)
		}
	}
}
