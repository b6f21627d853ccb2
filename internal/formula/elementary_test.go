package formula_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// The expected values are mpmath's, rounded. Package maths has the tests of accuracy.
func TestEachNameIsItsFunction(t *testing.T) {
	for text, want := range map[string]float64{
		"sqrt(0.7)": 0.8366600265340756, "cbrt(0.7)": 0.8879040017426006, "exp(0.7)": 2.0137527074704766,
		"expm1(0.7)": 1.0137527074704764, "log(0.7)": -0.35667494393873245, "log10(0.7)": -0.1549019599857432,
		"log1p(0.7)": 0.5306282510621704, "sin(0.7)": 0.644217687237691, "cos(0.7)": 0.7648421872844885,
		"tan(0.7)": 0.8422883804630794, "sinpi(0.7)": 0.8090169943749475, "cospi(0.7)": -0.587785252292473,
		"asin(0.7)": 0.775397496610753, "acos(0.7)": 0.7953988301841436, "atan(0.7)": 0.6107259643892086,
		"sinh(0.7)": 0.7585837018395335, "cosh(0.7)": 1.255169005630943, "tanh(0.7)": 0.6043677771171635,
		"asinh(0.7)": 0.6526665660823557, "atanh(0.7)": 0.8673005276940531, "erf(0.7)": 0.6778011938374184,
		"erfc(0.7)": 0.32219880616258156, "erfinv(0.7)": 0.7328690779592167, "j0(0.7)": 0.8812008886074053,
		"j1(0.7)": 0.32899574154005895, "rsqrt(0.7)": 1.1952286093343938, "rcbrt(0.7)": 1.1262478804436062,
		"exp2(0.7)": 1.624504792712471, "exp10(0.7)": 5.011872336272722, "log2(0.7)": -0.5145731728297583,
		"acosh(2)": 1.3169578969248168, "erfcx(0.7)": 0.525930337349441, "erfcinv(0.7)": 0.2724627147267544,
		"normcdf(0.7)": 0.758036347776927, "normcdfinv(0.7)": 0.5244005127080407, "tgamma(0.7)": 1.298055332647558,
		"lgamma(0.7)": 0.26086724653166654, "y0(0.7)": -0.19066492933739512, "y1(0.7)": -1.1032498719076334,
		"cyl_bessel_i0(0.7)": 1.1263030183068092, "cyl_bessel_i1(0.7)": 0.37187967777700864, "jn(30, 1000)": -0.020271896981075847,
		"yn(30, 1000)": -0.015031851431420546, "atan2(-1, -2)": -2.677945044588987, "pow(1.0001, 10000)": 2.7181459268249255,
		"rnorm3d(1, 2, 3)": 0.2672612419124244, "sin(pi)": 1.2246467991473532e-16, "sin(1e22)": -0.8522008497671888,
	} {
		if got := over().mustEvaluate(t, text)[0].Float(); got != want {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestSpecialCases(t *testing.T) {
	arguments := []string{"0.0", "-0.0", "1", "-1", "-2", "inf", "-inf", "nan"}
	for names, want := range map[string]string{ // a dot is any finite value
		"sin tan":             "0 -0 . . . nan nan nan",
		"cos":                 "1 1 . . . nan nan nan",
		"sinpi":               "0 -0 0 -0 -0 nan nan nan",
		"cospi":               "1 1 -1 -1 1 nan nan nan",
		"asin":                "0 -0 1.5707963267948966 -1.5707963267948966 nan nan nan nan",
		"acos":                ". . 0 3.141592653589793 nan nan nan nan",
		"atan":                "0 -0 . . . 1.5707963267948966 -1.5707963267948966 nan",
		"sinh asinh cbrt":     "0 -0 . . . inf -inf nan",
		"cyl_bessel_i1":       "0 -0 . . . inf -inf nan",
		"cosh cyl_bessel_i0":  "1 1 . . . inf inf nan",
		"tanh erf":            "0 -0 . . . 1 -1 nan",
		"acosh":               "nan nan 0 nan nan inf nan nan",
		"atanh erfinv":        "0 -0 inf -inf nan nan nan nan",
		"exp exp2 exp10":      "1 1 . . . inf 0 nan",
		"expm1":               "0 -0 . . . inf -1 nan",
		"log log2 log10":      "-inf -inf 0 nan nan inf nan nan",
		"log1p":               "0 -0 . -inf nan inf nan nan",
		"logb":                "-inf -inf 0 0 1 inf inf nan",
		"ilogb":               "-2147483648 -2147483648 0 0 1 2147483647 2147483647 -2147483648",
		"rsqrt":               "inf -inf 1 nan nan 0 nan nan",
		"rcbrt":               "inf -inf 1 -1 . 0 -0 nan",
		"erfc":                "1 1 . . . 0 2 nan",
		"erfcx":               "1 1 . . . 0 inf nan",
		"erfcinv":             "inf inf 0 nan nan nan nan nan",
		"normcdf":             "0.5 0.5 . . . 1 0 nan",
		"normcdfinv":          "-inf -inf inf nan nan nan nan nan",
		"tgamma":              "inf -inf 1 nan nan inf nan nan",
		"lgamma":              "inf inf 0 inf inf inf inf nan",
		"j0":                  "1 1 . . . 0 0 nan",
		"j1":                  "0 -0 . . . 0 -0 nan",
		"y0 y1":               "-inf -inf . nan nan 0 nan nan",
		"modf":                "0 -0 0 -0 -0 0 -0 nan",
		"frexp":               "0 -0 0.5 -0.5 -0.5 inf -inf nan",
		"frexp_exponent":      "0 0 1 1 2 0 0 0",
		"signbit":             "0 1 0 1 1 0 1 0",
		"isnormal":            "0 0 1 1 1 0 0 0",
		"lrint llrint lround": "0 0 1 -1 -2 9223372036854775807 -9223372036854775808 0",
	} {
		for name := range strings.FieldsSeq(names) {
			for n, want := range strings.Fields(want) {
				text := fmt.Sprintf("%s(%s)", name, arguments[n])
				if got := over().mustEvaluate(t, text)[0]; got.String() != want && (want != "." || !(math.Abs(got.Float()) < 1e3)) {
					t.Errorf("%s is %s, want %s", text, got, want)
				}
			}
		}
	}
}

func TestExactResults(t *testing.T) {
	for text, want := range map[string]string{
		"pow(nan, 0)": "1", "pow(1, nan)": "1", "pow(-1, inf)": "1", "pow(-0.0, -3)": "-inf", "pow(-inf, 0.5)": "inf", "pow(-8, 1 / 3.0)": "nan",
		"pow(-1, 1e300)": "1", "pow(1, 1e308)": "1", "pow(-2, 1e308)": "inf", "pow(-2, -1075)": "-0", "pow(2, -1074)": "5e-324", "pow(-3, 0)": "1",
		"pow(10, 22)": "1e+22", "powi(-2, 1023)": "-8.98846567431158e+307", "exp10(15)": "1000000000000000", "exp2(-1075)": "0", "exp2(1024)": "inf",
		"cbrt(-27)": "-3", "tgamma(19)": "6402373705728000", "tgamma(-200.5)": "-0", "lgamma(2)": "0", "log10(1e-5)": "-5", "log2(0x1p-1074)": "-1074",
		"cospi(0.5)": "0", "cospi(-1.5)": "0", "sinpi(1e300)": "0", "erfcinv(2)": "-inf", "normcdfinv(0.5)": "0",
		"atan2(0, -0.0)": "3.141592653589793", "atan2(-0.0, 1)": "-0", "atan2(-1e-300, -1e300)": "-3.141592653589793", "atan2(inf, inf)": "0.7853981633974483",
		"hypot(nan, -inf)": "inf", "hypot(nan, 1)": "nan", "hypot(0, -0.0)": "0", "rhypot(0, 0)": "inf", "rhypot(inf, nan)": "0", "norm3d(2, 3, 6)": "7",
		"norm4d(1, 2, 2, 4)": "5", "rnorm4d(1, 1, 1, 1)": "0.5", "norm(-3)": "3", "rnorm(1, 1, 1, 2, 3)": "0.25",
		"jn(3, -0.0)": "-0", "jn(-3, 2) + jn(3, 2)": "0", "yn(-3, 0)": "inf", "jn(100000, 1)": "0", "yn(100000, 1e-300)": "-inf",
		"fmax(nan, 1)": "1", "fmin(2, nan)": "2", "fmin(2, 3)": "2", "fmax(nan, nan)": "nan", "fdim(1, 3)": "0", "fdim(3, 1)": "2", "fdim(inf, inf)": "0",
		"fdim(nan, 1)": "nan", "copysign(2, -0.0)": "-2", "fabs(-3) / 2": "1.5", "fdividef(1, 4)": "0.25",
		"rint(2.5)": "2", "nearbyint(-0.5)": "-0", "lrint(3.5)": "4", "llround(-2.5)": "-3", "modf(-2.25)": "-0.25",
		"remainder(5, 2)": "1", "remquo(7, 2)": "-1", "remquo_quotient(-19, 2)": "-2", "remquo_quotient(1, 0)": "0", "remainder(1, inf)": "1",
		"ldexp(3, -1075)": "1e-323", "scalbn(1, 1 << 62)": "inf", "scalbln(-1, -9223372036854775808)": "-0", "ilogb(5e-324)": "-1074",
		"nextafter(1, 2)": "1.0000000000000002", "nextafter(0.0, -0.0)": "-0", "bits(nextafter(f32(1), 0))": "1065353215", "nextafter(f16(65504), inf)": "inf",
		"nextafter(f16(inf), 0)": "65504", "nextafter(f16(0), -1)": "-5.960464477539063e-08", "nextafter(f16(-6e-8), 1)": "-0", "nextafter(f8e8m0(4), 9)": "8",
		"isnormal(1e-40)": "1", "isnormal(f32(1e-40))": "0", "isnormal(f16(0x1p-14))": "1",
		"f8e8m0(3)": "4", "f8e8m0(0)": "nan", "bits(f8e8m0(1))": "127", "f4e2m1(-5)": "-4", "f4e2m1(1e9)": "6", "bits(f4e2m1(-1.5))": "11",
		"from_bits(f4e2m1, 0xF5)": "3", "tf32(2049)": "2048", "bits(tf32(1))": "1065353216", "from_bits(tf32, 0x3F803FFF)": "1.0009765625", "sizeof(tf32)": "4",
	} {
		if got := over().mustEvaluate(t, text)[0].String(); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}
