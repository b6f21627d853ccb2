package dtype_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

var narrowFloats = []dtype.Kind{dtype.F16, dtype.BF16, dtype.F8E4M3, dtype.F8E4M3FNUZ, dtype.F8E5M2, dtype.F8E5M2FNUZ}

func TestEveryNarrowFloatSurvivesARoundTrip(t *testing.T) {
	for _, kind := range narrowFloats {
		poison := kind.Unsigned().Load(kind.Type().Poison()).Bits
		for code := range uint64(1) << (8 * kind.Size()) {
			if got := kind.ToBits(kind.FromBits(code)); got != code && code != poison {
				t.Fatalf("%s %#x comes back as %#x", kind, code, got)
			}
		}
	}
}

func TestEveryMidpointRoundsToEven(t *testing.T) {
	for _, kind := range narrowFloats {
		_, greatest := kind.Range()
		for code := range kind.ToBits(greatest) {
			middle := (kind.FromBits(code).Float() + kind.FromBits(code+1).Float()) / 2
			for v, want := range map[float64]uint64{math.Nextafter(middle, 0): code, middle: code + code&1, math.Nextafter(middle, math.Inf(1)): code + 1} {
				if got := kind.ToBits(dtype.Float(v)); got != want || kind.Cast(dtype.Float(-v)).Float() != -kind.FromBits(want).Float() {
					t.Fatalf("%s(%v) is %#x, want %#x, and the same for its negative", kind, v, got, want)
				}
			}
		}
	}
}

func TestEveryPowerOfTwoInF8E8M0(t *testing.T) {
	for code := range uint64(255) {
		power := math.Ldexp(1, int(code)-127)
		if got := dtype.F8E8M0.FromBits(code).Float(); got != power {
			t.Fatalf("%#x is %v, want %v", code, got, power)
		}
		for v, want := range map[float64]uint64{power: code, math.Nextafter(1.5*power, 0): code, 1.5 * power: code + 1, -power: 0xFF} {
			if got := dtype.F8E8M0.ToBits(dtype.Float(v)); got != want {
				t.Fatalf("f8e8m0(%v) is %#x, want %#x", v, got, want)
			}
		}
	}
	if tiny, zero := dtype.Float(5e-324), dtype.Int(0); dtype.F8E8M0.ToBits(tiny) != 0 || dtype.F8E8M0.Holds(zero) {
		t.Error("what is too small becomes the least value, but 0 is out of range")
	}
}

func TestTypesForCastsRoundToEven(t *testing.T) {
	for kind, step := range map[dtype.Kind]uint64{dtype.F4E2M1: 1, dtype.TF32: 1 << 13} {
		_, greatest := kind.Range()
		for code := uint64(0); code < kind.ToBits(greatest); code += step {
			low, high := kind.FromBits(code).Float(), kind.FromBits(code+step).Float()
			middle := (low + high) / 2
			if kind.ToBits(dtype.Float(middle)) != code+code&step || kind.ToBits(dtype.Float(math.Nextafter(middle, 0))) != code ||
				kind.ToBits(dtype.Float(-math.Nextafter(middle, high))) != (code+step)|kind.SignBit() {
				t.Fatalf("%s rounds wrongly around %v", kind, middle)
			}
			if kind == dtype.TF32 && low != float64(math.Float32frombits(uint32(code))) {
				t.Fatalf("tf32 %#x is %v, unlike that f32", code, low)
			}
		}
	}
	for code, want := range []float64{0, 0.5, 1, 1.5, 2, 3, 4, 6} {
		if got := dtype.F4E2M1.FromBits(uint64(code)).Float(); got != want {
			t.Errorf("f4e2m1 %d is %v, want %v", code, got, want)
		}
	}
}

func TestLeastSubnormals(t *testing.T) {
	for n, want := range []float64{0x1p-24, 0x1p-133, 0x1p-9, 0x1p-10, 0x1p-16, 0x1p-17} {
		if got := narrowFloats[n].FromBits(1).Float(); got != want {
			t.Errorf("%s's is %v, want %v", narrowFloats[n], got, want)
		}
	}
}

func TestAgainstOtherImplementations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for code := range uint32(1 << 16) {
		if got, want := dtype.F16.FromBits(uint64(code)).Float(), float16.Frombits(uint16(code)); got != float64(want.Float32()) && !want.IsNaN() {
			t.Fatalf("f16 %#x is %v, want %v", code, got, want)
		}
		single := math.Float32frombits(code<<16 | random.Uint32()>>16)
		if math.IsNaN(float64(single)) {
			continue
		}
		if got, want := dtype.F16.ToBits(dtype.Float(float64(single))), float16.Fromfloat32(single).Bits(); got != uint64(want) {
			t.Fatalf("f16(%v) is %#x, want %#x", single, got, want)
		}
		if got := dtype.BF16.FromBits(uint64(code)).Float(); got != float64(math.Float32frombits(code<<16)) {
			t.Fatalf("bf16 %#x is %v", code, got)
		}
		double := float64(single) * (1 + random.Float64())
		if got := dtype.F32.Cast(dtype.Float(double)).Float(); got != float64(float32(double)) {
			t.Fatalf("f32(%v) is %v", double, got)
		}
	}
}

func TestLargeIntegersRoundOnce(t *testing.T) {
	for _, c := range []struct {
		kind dtype.Kind
		n    dtype.Number
		want float64
	}{
		{dtype.F32, dtype.Int(1<<60 + 1<<36 + 1), 1<<60 + 1<<37}, {dtype.F32, dtype.Int(1<<60 + 1<<36), 1 << 60},
		{dtype.BF16, dtype.Int(-(1<<60 + 1<<52 + 1)), -(1<<60 + 1<<53)}, {dtype.F32, dtype.Uint(1<<63 + 1<<39 + 1), 1<<63 + 1<<40},
		{dtype.F32, dtype.Uint(math.MaxUint64), 1 << 64}, {dtype.BF16, dtype.Int(math.MinInt64), -1 << 63},
	} {
		if got := c.kind.Cast(c.n).Float(); got != c.want {
			t.Errorf("%s(%s) is %v, want %v", c.kind, c.n, got, c.want)
		}
	}
}

func TestBlocksMatchSingleValues(t *testing.T) {
	const count = 1003
	random := rand.NewChaCha8([32]byte{})
	for kind := dtype.I8; kind <= dtype.Ptr; kind++ {
		for _, stride := range []int{kind.Size(), 11} {
			from := make([]byte, (count-1)*stride+kind.Size())
			_, _ = random.Read(from) // never fails
			copy(from[500*stride:], kind.Type().Poison()[:kind.Size()])
			floats, ints := make([]float64, count), make([]int64, count)
			kind.LoadFloats(floats, from, stride)
			kind.LoadInts(ints, from, stride)
			wantFloats, wantInts := make([]byte, len(from)), make([]byte, len(from))
			for n := range count {
				value := kind.Load(from[n*stride:])
				if dtype.Float(floats[n]) != dtype.Float(value.Float()) || !kind.IsFloat() && uint64(ints[n]) != value.Bits {
					t.Fatalf("%s %d loads as %v and %d, want %s", kind, n, floats[n], ints[n], value)
				}
				floats[n], ints[n] = floats[n]*1.3, int64(random.Uint64())>>(n%64)
				kind.Store(wantFloats[n*stride:], dtype.Float(floats[n]))
				kind.Store(wantInts[n*stride:], dtype.Int(ints[n]))
			}
			gotFloats, gotInts := make([]byte, len(from)), make([]byte, len(from))
			kind.StoreFloats(gotFloats, floats, stride)
			kind.StoreInts(gotInts, ints, stride)
			if !bytes.Equal(gotFloats, wantFloats) || !bytes.Equal(gotInts, wantInts) {
				t.Errorf("%s with stride %d stores other bytes than Store", kind, stride)
			}
		}
	}
}

func TestIntegersAroundTheEndsOfI32BecomeTheNearestF32(t *testing.T) {
	for _, edge := range []int64{1<<24 + 1, math.MaxInt32, math.MaxInt32 + 1, math.MinInt32, math.MinInt32 - 1, 1 << 32, -1 << 32} {
		for place := range 9 {
			ints, got := []int64{-4, -3, -2, -1, 0, 1, 2, 1<<24 + 3, -1<<24 - 3}, make([]byte, 4*9)
			ints[place] = edge
			dtype.F32.StoreInts(got, ints, 4)
			for n, v := range ints {
				if stored := dtype.F32.Load(got[4*n:]).Float(); stored != float64(float32(v)) {
					t.Errorf("with %d at %d, %d is stored as %v", edge, place, v, stored)
				}
			}
		}
	}
}
