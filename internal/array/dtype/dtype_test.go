package dtype_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

func named(t *testing.T, name string) *dtype.Type {
	t.Helper()
	found, ok := dtype.Named(name)
	if !ok {
		t.Fatalf("%q is unknown", name)
	}
	return found
}

func TestSpellings(t *testing.T) {
	for name, want := range map[string]dtype.Kind{
		"F32": dtype.F32, "float": dtype.F32, "float32": dtype.F32, "unsigned  int": dtype.U32, "size_t": dtype.U64, "half": dtype.F16,
		"std::int32_t": dtype.I32, "long long": dtype.I64, "char": dtype.I8, "int8": dtype.I8, "bfloat16": dtype.BF16, "float16": dtype.F16,
		"F8E4M3fnuz": dtype.F8E4M3FNUZ, "float8_e4m3fn": dtype.F8E4M3, "ptr": dtype.Ptr, "bool": dtype.Bool,
	} {
		if got := named(t, name); !got.Equal(want.Type()) {
			t.Errorf("%s is %s, want %s", name, got.Name, want)
		}
	}
	for _, name := range dtype.Names() {
		if named(t, name).Size == 0 {
			t.Errorf("%s has no size", name)
		}
	}
	for _, name := range []string{"", "f23", "float5", "struct", "none", "long double"} {
		if _, ok := dtype.Named(name); ok {
			t.Errorf("%q is known", name)
		}
	}
}

func TestVectorLayout(t *testing.T) {
	for name, want := range map[string][2]int{
		"float1": {4, 4}, "float2": {8, 8}, "float3": {12, 4}, "float4": {16, 16}, "uchar3": {3, 1}, "uchar4": {4, 4},
		"int2": {8, 8}, "half2": {4, 4}, "bfloat162": {4, 4}, "double2": {16, 16}, "double3": {24, 8}, "double4": {32, 32},
	} {
		if got := named(t, name); got.Kind != dtype.Struct || [2]int{got.Size, got.Align} != want {
			t.Errorf("%s has size %d and alignment %d, want %v", name, got.Size, got.Align, want)
		}
	}
}

func TestStructLayout(t *testing.T) {
	fields := []dtype.Field{
		{Name: "alive", Type: dtype.Bool.Type()}, {Name: "pos", Type: named(t, "float2")}, {Name: "trail", Type: dtype.I16.Type(), Count: 2},
	}
	body := dtype.NewStruct("body", fields)
	want := []string{".alive bool 0", ".pos.x f32 8", ".pos.y f32 12", ".trail[0] i16 16", ".trail[1] i16 18"}
	var got []string
	for _, leaf := range body.Leaves() {
		got = append(got, fmt.Sprint(leaf.Path(), " ", leaf.Kind, " ", leaf.Offset))
	}
	if body.Size != 24 || body.Align != 8 || !slices.Equal(got, want) {
		t.Errorf("size %d, alignment %d, leaves %v", body.Size, body.Align, got)
	}
	if !body.Equal(dtype.NewStruct("other", fields)) || body.Equal(dtype.NewStruct("body", fields[:2])) || named(t, "int2").Equal(named(t, "float2")) {
		t.Error("structs are equal exactly when their fields are")
	}
}

func TestPoison(t *testing.T) {
	if got := named(t, "uchar3").Poison(); !bytes.Equal(got, bytes.Repeat([]byte{0xF5, 0x7F}, 3)) {
		t.Errorf("an odd size gives % X", got)
	}
	for kind := dtype.F16; kind.IsFloat(); kind++ {
		mixed := dtype.NewStruct("s", []dtype.Field{{Name: "a", Type: dtype.U8.Type()}, {Name: "b", Type: kind.Type(), Count: 2}})
		for rest := mixed.Poison(); len(rest) > 0; rest = rest[mixed.Size:] {
			for _, leaf := range mixed.Leaves()[1:] {
				if !math.IsNaN(kind.Load(rest[leaf.Offset:]).Float()) {
					t.Errorf("%s%s is poisoned with a number", kind, leaf.Path())
				}
			}
		}
		poison, stored := kind.Type().Poison()[:kind.Size()], make([]byte, kind.Size())
		hasOneNaN := kind == dtype.F8E4M3FNUZ || kind == dtype.F8E5M2FNUZ || kind == dtype.F8E8M0
		for _, nan := range []dtype.Number{kind.Load(poison), dtype.Float(math.NaN()), dtype.Float(-math.NaN())} {
			kind.Store(stored, nan)
			if !math.IsNaN(kind.Load(stored).Float()) || bytes.Equal(stored, poison) != hasOneNaN {
				t.Errorf("%s stores a NaN as % X, and its poison is % X", kind, stored, poison)
			}
		}
	}
}

func TestCastAndHolds(t *testing.T) {
	for _, c := range []struct {
		kind  dtype.Kind
		n     dtype.Number
		cast  string
		holds bool
	}{
		{dtype.U8, dtype.Int(300), "44", false}, {dtype.U8, dtype.Int(255), "255", true}, {dtype.I8, dtype.Int(200), "-56", false},
		{dtype.U64, dtype.Int(-1), "18446744073709551615", false}, {dtype.I64, dtype.Uint(1 << 63), "-9223372036854775808", false},
		{dtype.I32, dtype.Float(-2.9), "-2", false}, {dtype.I32, dtype.Float(1e6), "1000000", true}, {dtype.U16, dtype.Float(-5), "0", false},
		{dtype.I32, dtype.Float(math.NaN()), "0", false}, {dtype.I64, dtype.Float(0x1p63), "9223372036854775807", false},
		{dtype.I64, dtype.Float(-0x1p63), "-9223372036854775808", true}, {dtype.U64, dtype.Float(0x1p64), "18446744073709551615", false},
		{dtype.U64, dtype.Float(0x1p63), "9223372036854775808", true}, {dtype.Bool, dtype.Int(256), "1", false}, {dtype.Bool, dtype.Int(1), "1", true},
		{dtype.F16, dtype.Int(65519), "65504", true}, {dtype.F16, dtype.Int(65520), "inf", false}, {dtype.F16, dtype.Float(math.Inf(-1)), "-inf", true},
		{dtype.F32, dtype.Float(1e39), "inf", false}, {dtype.F32, dtype.Float(1e-60), "0", true}, {dtype.F32, dtype.Float(math.NaN()), "nan", true},
		{dtype.F8E4M3, dtype.Int(464), "448", true}, {dtype.F8E4M3, dtype.Int(465), "nan", false}, {dtype.F8E4M3, dtype.Float(math.Inf(1)), "nan", false},
		{dtype.F8E4M3FNUZ, dtype.Int(247), "240", true}, {dtype.F8E4M3FNUZ, dtype.Int(248), "nan", false}, {dtype.F8E4M3FNUZ, dtype.Float(-1e-9), "0", true},
		{dtype.F8E5M2, dtype.Int(57344), "57344", true}, {dtype.F8E5M2, dtype.Int(-61440), "-inf", false},
		{dtype.F8E5M2FNUZ, dtype.Int(57344), "57344", true}, {dtype.F8E5M2FNUZ, dtype.Int(61440), "nan", false},
	} {
		if got := c.kind.Cast(c.n).String(); got != c.cast || c.kind.Holds(c.n) != c.holds {
			t.Errorf("%s(%s) is %s and held: %t; want %s and %t", c.kind, c.n, got, c.kind.Holds(c.n), c.cast, c.holds)
		}
	}
}

func TestWhole(t *testing.T) {
	for n, want := range map[dtype.Number]bool{
		dtype.Float(1e6): true, dtype.Float(-0x1p63): true, dtype.Uint(5): true, dtype.Int(-5): true,
		dtype.Float(0.5): false, dtype.Float(0x1p63): false, dtype.Float(math.NaN()): false, dtype.Float(math.Inf(1)): false, dtype.Uint(1 << 63): false,
	} {
		if whole, ok := n.Whole(); ok != want || ok && float64(whole) != n.Float() {
			t.Errorf("%s gives %d, %t", n, whole, ok)
		}
	}
}

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		kind dtype.Kind
		v    float64
		want string
	}{
		{dtype.F32, 0.1, "0.1"}, {dtype.F16, 0.1, "0.1"}, {dtype.F16, 1.0009765625, "1.001"}, {dtype.BF16, 3.14159, "3.14"}, {dtype.F32, 1e30, "1e+30"},
		{dtype.F32, 16777216, "16777216"}, {dtype.F64, 1e-7, "1e-07"}, {dtype.F32, math.Inf(-1), "-inf"}, {dtype.I8, -3, "-3"}, {dtype.F8E8M0, 0.125, "0.125"},
	} {
		stored := make([]byte, 8)
		c.kind.Store(stored, dtype.Float(c.v))
		if c.kind.Format(stored) != c.want {
			t.Errorf("%s %v is shown as %s, want %s", c.kind, c.v, c.kind.Format(stored), c.want)
		}
	}
}
