package maths_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpujob/gpujob/internal/formula/maths"
)

func anyFloat32(r *rand.Rand) float64 { return float64(math.Float32frombits(r.Uint32())) }

// BenchmarkCommonFunctions has a goal of 1.5 times Go's time.
func BenchmarkCommonFunctions(b *testing.B) {
	for _, c := range []struct {
		name        string
		ours, plain func(float64) float64
		draw        source
	}{
		{"exp", maths.Exp, math.Exp, between(-20, 5)},
		{"log", maths.Log, math.Log, between(0, 100)},
		{"sin", maths.Sin, math.Sin, between(-10, 10)},
		{"sin of any f32", maths.Sin, math.Sin, anyFloat32},
		{"sin of large", maths.Sin, math.Sin, between(1e10, 1e30)},
		{"cos", maths.Cos, math.Cos, between(-10, 10)},
		{"tanh", maths.Tanh, math.Tanh, between(-5, 5)},
		{"tanh of small", maths.Tanh, math.Tanh, between(-0.5, 0.5)},
		{"erf", maths.Erf, math.Erf, between(-3, 3)},
		{"pow", func(x float64) float64 { return maths.Pow(x, 1.7) }, func(x float64) float64 { return math.Pow(x, 1.7) }, between(0, 100)},
		{"whole power", func(x float64) float64 { return maths.Pow(x, 5) }, func(x float64) float64 { return math.Pow(x, 5) }, between(-5, 5)},
	} {
		r, inputs := rand.New(rand.NewPCG(1, 2)), make([]float64, 1<<16)
		for n := range inputs {
			inputs[n] = c.draw(r)
		}
		measure := func(f func(float64) float64) func(*testing.B) {
			return func(b *testing.B) {
				for n := 0; b.Loop(); n++ {
					f(inputs[n&(1<<16-1)])
				}
			}
		}
		b.Run(c.name+"/ours", measure(c.ours))
		b.Run(c.name+"/Go", measure(c.plain))
	}
}
