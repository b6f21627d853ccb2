package formula_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

func TestConstants(t *testing.T) {
	for text, want := range map[string]string{
		"0xFF + 1_000 + 0b11 + 0o17": "i64 1273", "0xE-1": "i64 13", "1e-6": "f64 1e-06", ".5 + 1.": "f64 1.5", "0x1p-2": "f64 0.25",
		"0.1f": "f64 0.10000000149011612", "1u": "u64 1", "9223372036854775808": "u64 9223372036854775808", "-1u": "u64 18446744073709551615",
		"-9223372036854775808 / -1": "i64 -9223372036854775808", "true + true - false": "i64 2", "-.inf": "f64 -inf", ".NaN": "f64 nan", "-0.0": "f64 -0",
		"-7 / 2": "i64 -3", "-7 % 3": "i64 -1", "1 + 2 << 3": "i64 24", "1 | 6 ^ 3 & 5": "i64 7", "-1 < 1u": "i64 0", "-8 >> 1": "i64 -4",
		"-8 >> 1u": "u64 9223372036854775804", "(1 << 63) - 1": "i64 9223372036854775807", "1 / 0.0": "f64 inf", "!nan": "i64 0", "2 && 0.5": "i64 1",
		"1 ? 2 : 0.5": "f64 2", "0 ? 1 : 0 ? 2 : 3": "i64 3", "select(0, 1 / 0, 5)": "i64 5", "1 || 1 << 64": "i64 1", "0 && 1 % 0": "i64 0",
		"0.1 * 10 - 1": "f64 0", "fma(0.1, 10, -1)": "f64 5.551115123125783e-17",
		"u8(300)": "i64 44", "i8(200)": "i64 -56", "u32(-1) >> 28": "i64 15", "int(-2.9)": "i64 -2", "uint8_t(1e9)": "i64 255", "I32(nan)": "i64 0",
		"size_t(1e19)": "u64 10000000000000000000", "unsigned int(-1)": "i64 4294967295", "bool(0.5)": "i64 1", "half(2049)": "f64 2048", "f8e4m3(500)": "f64 nan",
		"f32(16777217)": "f64 16777216", "bits(f32(1))": "i64 1065353216", "bits(bf16(1.00390625))": "i64 16256", "bits(f16(65520))": "i64 31744",
		"bits(i8(-1))": "i64 255", "bits(f64(-0.0))": "u64 9223372036854775808", "bits(f32(nan))": "i64 2143289344",
		"from_bits(f16, 0x3C00)": "f64 1", "from_bits(i16, 0xFFFF)": "i64 -1", "bits(from_bits(f32, 0x7F800001))": "i64 2139095041",
		"popcount(-1)": "i64 64", "popcount(i16(-1))": "i64 16", "clz(1)": "i64 63", "clz(u32(1))": "i64 31", "clz(u8(0))": "i64 8", "clz(bits(f32(1)))": "i64 2",
		"clz(u32(1) + 0)": "i64 63", "cdiv(1000, 256)": "i64 4", "cdiv(-7, 2)": "i64 -3", "cdiv(-7, -2)": "i64 4", "cdiv(1e3, 10)": "i64 100",
		"sizeof(float3) + sizeof(long long) + sizeof(f16(1))": "i64 22",
		"abs(-3)": "i64 3", "abs(-2.5)": "f64 2.5", "abs(-1u)": "u64 18446744073709551615", "min(3, 1, 2)": "i64 1", "max(1, nan)": "f64 nan",
		"clamp(9, 0, 5)": "i64 5", "clamp(-1, 0.5, 5)": "f64 0.5", "floor(-2.5)": "f64 -3", "ceil(2.1)": "f64 3", "round(2.5)": "f64 3", "trunc(-2.5)": "f64 -2",
		"rsqrt(4) + sqrt(9) + exp2(3)": "f64 11.5", "log2(1024) + log10(1000)": "f64 13", "pow(-3, 5)": "f64 -243", "pow(2, -3)": "f64 0.125", "fmod(-7, 4)": "f64 -3",
		"isnan(nan) + 2 * isinf(-inf) + 4 * isfinite(1) + isfinite(nan)": "i64 7",
		"sum(k * k for k in range(4))":                                   "i64 14", "sum(k for k in range(0))": "i64 0", "sum(k for k in range(10, 0, -3))": "i64 22",
		"sum(1 for k in range(ceil(log2(1000))))": "i64 10", "sum(1 / 0 for k in range(0))": "i64 0", "max(0.0 / k for k in range(3))": "f64 nan",
		"any(k for k in range(0)) + 2 * all(k for k in range(0))": "i64 2", "min(k - 1u for k in range(3))": "u64 0",
		"sum(sum(k for k in range(k)) for k in range(4))": "i64 4", "sum(for for for in range(3))": "i64 3",
	} {
		value, ok := over().mustCompile(t, text).Constant()
		if got := value.Kind.String() + " " + value.String(); !ok || got != want {
			t.Errorf("%s is %s, want the constant %s", text, got, want)
		}
	}
}

// sampleWorld ranges over 2 by 3 elements.
func sampleWorld() *world {
	pair, _ := dtype.Named("uchar2")
	body := dtype.NewStruct("body", []dtype.Field{{Name: "pos", Type: pair}, {Name: "trail", Type: dtype.U8.Type(), Count: 2}})
	bodies, _ := arrayOf(dtype.U8, dtype.Shape{24}, dtype.Int).Whole() // it is in memory
	w := over(2, 3).
		with("A", listOf(dtype.I32, 3, 1, 4, 1, 5, 0)).
		with("F", listOf(dtype.F32, 2, math.NaN(), -1, math.Inf(1), 0.5, 1)).
		with("U", listOf(dtype.U64, 0x1p63, 7, 0x1p63)).
		with("M", arrayOf(dtype.I16, dtype.Shape{3, 2}, func(i int64) dtype.Number { return dtype.Int(-i) })).
		with("one", listOf(dtype.F16, 42)).
		with("none", listOf(dtype.I32)).
		with("P", contents.Held(body, dtype.Shape{6}, bodies))
	w.Types, w.Expanded = map[string]*dtype.Type{"body": body}, []string{"LENGTH"}
	w.Variables, w.in.Variables = []string{"pass"}, []int64{2}
	w.Actual, w.in.Actual = true, listOf(dtype.F32, 1, 2, 3, 4, 5, 6)
	return w
}

var elementCases = []struct{ text, want string }{
	{"10 * row + col", "0 1 2 10 11 12"}, {"10 * i1 + i0", "0 10 20 1 11 21"}, {"A[i] * pass", "6 2 8 2 10 0"}, {"A[A[i]]", "1 1 5 1 0 3"},
	{"M[col][row]", "0 -2 -4 -1 -3 -5"}, {"M[i]", "0 -1 -2 -3 -4 -5"}, {"one + one[0] + A[2e0]", "88 88 88 88 88 88"},
	{"P[i].pos.y", "1 5 9 13 17 21"}, {"P[i].trail[i % 2]", "2 7 10 15 18 23"}, {"P[5 - i].trail[1]", "23 19 15 11 7 3"},
	{"len(M) + len(P[0].trail) + sizeof(body) + sizeof(A) + sizeof(M[0]) + i", "38 39 40 41 42 43"},
	{"i == 0 || A[i-1] <= A[i]", "1 0 1 0 1 0"}, {"A[i] ? 12 / A[i] : -1", "4 12 3 12 2 -1"}, {"i < 0 ? none[0] : i > 9 ? 1 / 0 : i", "0 1 2 3 4 5"},
	{"bits(M[i])", "0 65535 65534 65533 65532 65531"}, {"clz(A[i])", "30 31 29 31 29 32"}, {"actual[row][col] / sum(actual) * 21", "1 2 3 4 5 6"},
	{"i ? min(A) + max(A) + sum(none) : any(A) + all(A)", "1 5 5 5 5 5"}, {"i ? sum(F) : max(F)", "nan nan nan nan nan nan"},
	{"sum(A[k] for k in range(i + 1))", "3 4 8 9 14 14"}, {"cumsum(A)[i]", "3 4 8 9 14 14"}, {"cumsum(sorted(A))[i]", "0 1 2 5 9 14"},
	{"sorted(F)[i]", "-1 0.5 1 2 inf nan"}, {"sorted(U)[col] >> 61", "0 4 4 0 4 4"}, {"bincount(A)[i + 1]", "2 0 1 1 1 0"},
	{"bincount(U)[U[col]]", "2 1 2 2 1 2"}, {"sum(pass for pass in range(i))", "0 0 1 3 6 10"},
	{"i > 3 ? 9 : norm4d(A[i + 2], 0, 0 * i, 0)", "4 1 5 0 9 9"}, {"sum(hypot(3 * k, 4 * k) * i for k in range(3))", "0 15 30 45 60 75"},
	{"i < 2 ? jn(100000 * i, 0) : ldexp(1, A[i])", "1 0 16 2 32 1"}, {"nextafter(one, i * 20)", "41.96875 41.96875 41.96875 42.03125 42.03125 42.03125"},
	{"sum(k > 0 || i < 2 ? (i < 3 ? 1 : A[i]) : 0 for k in range(3))", "3 3 2 2 10 0"},
}

func TestElements(t *testing.T) {
	for _, c := range elementCases {
		if got := strings.Join(texts(sampleWorld().mustEvaluate(t, c.text)), " "); got != c.want {
			t.Errorf("%s is %s, want %s", c.text, got, c.want)
		}
	}
}

func TestOwnNamesHideBuiltIns(t *testing.T) {
	w := over(1).with("pi", listOf(dtype.I32, 3)).with("col", listOf(dtype.I32, 10)).with("sum", listOf(dtype.I32, 100, 200))
	if got := w.mustEvaluate(t, "pi + col + sum(sum) + sum(inf for inf in range(2))")[0]; got != dtype.Int(314) {
		t.Errorf("got %s", got)
	}
}

var compileMistakes = []mistake{
	{"1 + @LENGHT", `did you mean "LENGTH"`}, {"@a[i]", `did you mean "A"`}, {"@sqr(2)", `did you mean "sqrt"`}, {"@clip(1)", `did you mean "clamp"`},
	{"@sinf(1)", "f32(sin(...))"}, {"@sincospi(1)", "sinpi(x) or cospi(x)"}, {"ldexp(1, @0.5)", "whole number"}, {"@item", "array field"},
	{"@norm3d(1, 2)", "takes 3 arguments"}, {"jn(@1000000, 1)", "from -100000 to 100000"},
	{"@A(1)", "A[...]"}, {"@sqrt", "needs parentheses"}, {"@not(i)", "write !"}, {"@null", "pointer"}, {"@threadIdx.x", "i is the element"},
	{"@pow(2)", "takes 2 arguments, and has 1"}, {"@f32()", "takes 1 argument"}, {"@float2(1, 2)", "struct"}, {"sizeof(@bdy)", `did you mean "body"`},
	{"1.5 @% 2", "fmod"}, {"@~0.5", "integers"}, {"2.0 @^ 2", "pow"}, {"@clz(1.0)", "integers"}, {"@bits(1.5)", "cast"}, {"from_bits(@1, 1)", "name of a type"},
	{"@A + 1", "A[i]"}, {"@actual > 0", "actual[i]"}, {"A[i @/ 2.0]", "index must be an integer"}, {"@M[0][0][0]", "has 2 axes"}, {"@i[0]", "only an array"},
	{"@P[i]", "pos, trail"}, {"P[i].@poss", `did you mean "pos"`}, {"@P.pos", "needs an index"}, {"@P[i].trail", "needs an index"}, {"A[i].@x", "no field"},
	{"P[i].pos[@0]", "no array"}, {"@i2", "has 2 axes"}, {"@len(3)", "array"}, {"@sum(A[i])", "for k in range"}, {"sum(@P)", "structs"},
	{"@cumsum(A)", "needs an index"}, {"cumsum(@1)[i]", "name of an array"}, {"@bincount(F)[i]", "integers"}, {"abs(k for @k in range(2))", "inside sum"},
	{"sum(k for k in range(2)) + @k", "unknown name"}, {"1 @/ 0", "division by zero"}, {"1 @<< 64", "outside 0 to 63"}, {"0 ? @nope : 1", "unknown name"},
	{"sum(k for k in range(@2.5))", "whole number"}, {"sum(k for k in range(0, 1, @0))", "step is 0"}, {"@max(k for k in range(0))", "empty"},
}

func TestCompileMistakes(t *testing.T) {
	check := func(w *world, mistakes ...mistake) {
		for _, m := range mistakes {
			m.check(t, func(text string) error {
				_, err := w.compile(text)
				return err
			})
		}
	}
	check(sampleWorld(), compileMistakes...)
	check(over(), mistake{"@i", "single value"}, mistake{"@uniform(0, 1)", "`init` and `write`"}, mistake{"@actual[0]", "`holds` and `of`"})
	check(over(4), mistake{"@row", "has 1 axis"})
	if _, err := sampleWorld().compile("x + y[z] + (1.5 & 1)"); len(diag.All(err)) != 4 {
		t.Errorf("want all four mistakes, got %v", err)
	}
}

var faults = []mistake{
	{"A[i + 1] + @A[i + 2]", "index 6 is out of range for A, which has 6 elements (at element i = 4, which is [1][1])"},
	{"@A[i - 1]", "index -1"}, {"@A[-1u + 0 * i]", "index 18446744073709551615"}, {"@U[i]", "i = 3"}, {"@none[i]", "has 0 elements"},
	{"@M[row][col]", "axis 1 of M, whose shape is [3, 2] (at element i = 2"}, {"@P[i].trail[i]", "P[...].trail, which has 2 elements"},
	{"1 @/ A[i]", "division by zero (at element i = 5"}, {"i / A[0] + i @% A[5]", "i = 0"}, {"i @/ sum(none) + i / sum(none)", "by zero"},
	{"1 @<< i - 1", "a shift by -1"}, {"sum(@A[i + k] for k in range(3))", "i = 4, which is [1][1], k = 2"}, {"@min(none)", "empty"},
	{"@min(k for k in range(3 - i))", "i = 3"}, {"sum(k for k in range(0, 9, @A[i]))", "step is 0"}, {"@bincount(M)[i]", "M[1] is -1"},
	{"@bincount(A)[i - 1]", "index -1"}, {"yn(A[i] @* 30000, 1)", "i = 2"}, {"@randint(i, 3)", "randint(3, 3)"}, {"@permutation(4)[i]", "index 4"},
}

func TestFaults(t *testing.T) {
	for _, m := range faults {
		m.check(t, func(text string) error {
			sampleWorld().mustCompile(t, text)
			_, err := sampleWorld().evaluate(text)
			return err
		})
	}
}

func TestNothingFailsInAnEmptyArray(t *testing.T) {
	w := over(0).with("A", listOf(dtype.I32))
	for _, text := range []string{"A[(i + 1) % 0]", "1 / 0", "A[-1]"} {
		if _, err := w.evaluate(text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestADormantConstantMayFail(t *testing.T) {
	w := over()
	w.Dormant = true
	if value, ok := w.mustCompile(t, "1 / 0").Constant(); ok {
		t.Errorf("1 / 0 is the constant %s", value)
	}
}
