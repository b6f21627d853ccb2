package maths_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpujob/gpujob/internal/formula/maths"
)

func TestExpsGivesTheBitsOfExp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x := []float64{0, math.Copysign(0, -1), 5e-324, 699.9999, -699.9999, 1, 2, 3, 700, -700, -745, 710, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 200_000 {
		x = append(x, math.Ldexp(random.NormFloat64(), 9-random.IntN(1+random.IntN(70))))
	}
	out := make([]float64, len(x))
	maths.Exps(out, x)
	for n, v := range x {
		if want := maths.Exp(v); math.Float64bits(out[n]) != math.Float64bits(want) {
			t.Fatalf("e^%v is %v, want %v", v, out[n], want)
		}
	}
}
