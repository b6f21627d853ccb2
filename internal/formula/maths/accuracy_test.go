package maths_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpujob/gpujob/internal/formula/maths"
)

var draws = flag.Int("draws", 40, "inputs from each range of each function")

// mostULPs is stricter than the manual's 1, so that a few inputs are enough to show a loss of accuracy.
const mostULPs = 0.6

type source func(*rand.Rand) float64

func between(low, high float64) source {
	return func(r *rand.Rand) float64 { return low + float64((high-low)*r.Float64()) }
}

// sized has a binary exponent from low to high.
func sized(low, high int) source {
	return func(r *rand.Rand) float64 { return math.Ldexp(between(1, 2)(r), low+r.IntN(high-low+1)) }
}

func signed(s source) source {
	return func(r *rand.Rand) float64 { return s(r) * float64(1-2*r.IntN(2)) }
}

func among(values ...float64) source {
	return func(r *rand.Rand) float64 { return values[r.IntN(len(values))] }
}

// near is from one ULP to about 1% away from one of the points.
func near(points ...float64) source {
	return func(r *rand.Rand) float64 { return among(points...)(r) * (1 + signed(sized(-52, -7))(r)) }
}

func nearMultiples(of float64) source {
	return func(r *rand.Rand) float64 { return math.Round(sized(0, 40)(r)) * of }
}

func oneMinus(s source) source { return func(r *rand.Rand) float64 { return 1 - s(r) } }

var (
	positive  = sized(-1074, 1023)
	subnormal = sized(-1074, -1015)
	small     = signed(sized(-75, -1))
	anySize   = []source{signed(positive), signed(subnormal), small, signed(sized(-3, 75)), between(-7, 7)}
	positives = []source{positive, subnormal, sized(1022, 1023), near(1), between(0.5, 2), between(0.98, 1.02)}
	fractions = []source{signed(sized(-1074, -1)), signed(subnormal), small, between(-1, 1), signed(oneMinus(sized(-53, -2)))}
	// The float64 that is nearest of all to a multiple of π/2 comes first.
	angles = with(anySize, among(0x1.6ac5b262ca1ffp849, 1e22, math.MaxFloat64, 0x1p25), signed(nearMultiples(math.Pi/2)),
		nearMultiples(math.Pi/128), near(math.Pi, math.Pi/2, 1e7*math.Pi), between(-0.04, 0.04))
	exponents = with(anySize, between(-750, 750), near(709.782712893384, -708.3964185322641, -745.1332191019411, 710.4758600739439), between(-0.02, 0.02))
	tails     = with(anySize, between(-40, 40), between(4, 9), near(26.55, 27.2, -26.63, -37.5, -38.4))
	waves     = []source{sized(-1074, -1), sized(-75, 3), between(0, 30), between(25, 150), sized(50, 1023),
		near(2.404825557695773, 3.8317059702075125, 0.8935769662791675, 2.197141326031017, 30.634606468431976)}
)

func with(sources []source, more ...source) []source { return append(more, sources...) }

// subject is a function, and either its true value or an equation that the value solves.
type subject struct {
	name     string
	f        func(float64) float64
	sources  []source
	want     func(x long) long
	equation func(x, y long) long
	slack    func(x float64) float64 // an absolute error that is also allowed
}

func direct(name string, f func(float64) float64, sources []source, want func(long) long) subject {
	return subject{name: name, f: f, sources: sources, want: want}
}

func inverse(name string, f func(float64) float64, sources []source, of func(long) long) subject {
	return subject{name: name, f: f, sources: sources, equation: func(x, y long) long { return of(y).sub(x) }}
}

func (s subject) allowing(slack func(x float64) float64) subject {
	s.slack = slack
	return s
}

func exp2(x long) long  { return exp(x.mul(ln2)) }
func exp10(x long) long { return exp(x.mul(ln10)) }
func cube(x long) long  { return x.mul(x).mul(x) }

// sinpi takes whole turns out first, so that its zeros are exact.
func sinpi(x long) long {
	if _, x = x.divide(exact(2)); x.IsInt() {
		return exact(0)
	}
	return sin(x.mul(pi))
}

func subjects() []subject {
	all := []subject{
		direct("exp", maths.Exp, exponents, exp),
		direct("exp2", maths.Exp2, with(anySize, between(-1080, 1030), near(1024, -1022, -1074)), exp2),
		direct("exp10", maths.Exp10, with(anySize, between(-330, 310), near(308.25, -307.65, -323.3)), exp10),
		direct("expm1", maths.Expm1, with(exponents, between(-60, 60)), expm1),
		inverse("log", maths.Log, positives, exp),
		inverse("log2", maths.Log2, positives, exp2),
		inverse("log10", maths.Log10, positives, exp10),
		inverse("log1p", maths.Log1p, with(fractions, positive, sized(-1, 60)), expm1),
		direct("sin", maths.Sin, angles, sin),
		direct("cos", maths.Cos, angles, cos),
		direct("tan", maths.Tan, angles, func(x long) long { return sin(x).div(cos(x)) }),
		direct("sinpi", maths.Sinpi, with(anySize, near(1, 0.5, 1001)), sinpi),
		direct("cospi", maths.Cospi, with(anySize, near(1, 0.5, 1001.5)), func(x long) long {
			_, x = x.divide(exact(2))
			return sinpi(x.add(exact(0.5)))
		}),
		inverse("asin", maths.Asin, fractions, sin),
		inverse("acos", maths.Acos, fractions, cos),
		{name: "atan", f: maths.Atan, sources: with(anySize, near(1), between(0, 0.05)), equation: func(x, y long) long { return sin(y).sub(x.mul(cos(y))) }},
		direct("sinh", maths.Sinh, with(exponents, between(-35, 35)), sinh),
		direct("cosh", maths.Cosh, with(exponents, between(-35, 35)), cosh),
		direct("tanh", maths.Tanh, with(anySize, between(-21, 21), between(0, 0.05)), tanh),
		inverse("asinh", maths.Asinh, anySize, sinh),
		inverse("acosh", maths.Acosh, []source{sized(0, 1023), sized(0, 75), oneMinus(func(r *rand.Rand) float64 { return -sized(-52, 0)(r) })}, cosh),
		inverse("atanh", maths.Atanh, fractions, tanh),
		direct("rsqrt", maths.Rsqrt, positives, func(x long) long { return unit.div(x.sqrt()) }),
		inverse("cbrt", maths.Cbrt, anySize, cube),
		inverse("rcbrt", maths.Rcbrt, anySize, func(y long) long { return unit.div(cube(y)) }),
		direct("erf", maths.Erf, with(anySize, between(0, 0.05)), erf),
		direct("erfc", maths.Erfc, tails, erfc),
		direct("erfcx", maths.Erfcx, with(tails, sized(1015, 1023)), erfcx),
		direct("normcdf", maths.Normcdf, tails, normcdf),
		inverse("erfinv", maths.Erfinv, fractions, erf),
		inverse("erfcinv", maths.Erfcinv, []source{sized(-1074, 0), subnormal, sized(-60, 0), between(0, 2), near(1, 0.5, 1.5)}, erfc),
		inverse("normcdfinv", maths.Normcdfinv, []source{sized(-1074, -1), between(0, 1), near(0.5), oneMinus(sized(-53, -2))}, normcdf),
		direct("tgamma", maths.Tgamma, []source{signed(sized(-1074, -1)), small, between(-20, 20), between(-190, 175), near(1, 2, -1, -170, 171.62)}, gamma),
		direct("lgamma", maths.Lgamma, []source{sized(-1074, -1), sized(-75, 7), sized(20, 1023), between(0, 20), near(1, 2, 2.55e305), between(0.99, 1.01)}, lgamma),
		direct("negative lgamma", maths.Lgamma, []source{small, between(-20, 0), between(-200, 0), near(-1, -30, -2.4570247382208006, -2.7476826467274127)}, lgamma).
			allowing(func(float64) float64 { return 1e-18 }),
	}
	for n, f := range []func(float64) float64{maths.I0, maths.I1} {
		all = append(all, direct(fmt.Sprint("i", n), f, []source{small, signed(subnormal), between(-35, 35), between(-720, 720), near(713.98)}, func(x long) long {
			i, _ := besselSeries(float64(n), 1, x)
			return i
		}))
	}
	for _, n := range []int{0, 1, 2, 5, 40, 125} {
		slack := func(x float64) float64 {
			if x < max(float64(n), 0.5) { // before the first zero
				return 0
			}
			return 2e-18 / math.Sqrt(x)
		}
		all = append(all, direct(fmt.Sprint("j", n), func(x float64) float64 { return maths.Jn(n, x) }, waves, func(x long) long {
			j, _ := bessel(float64(n), x)
			return j
		}).allowing(slack), direct(fmt.Sprint("y", n), func(x float64) float64 { return maths.Yn(n, x) }, waves, func(x long) long {
			_, y := bessel(float64(n), x)
			return y
		}).allowing(slack))
	}
	return all
}

func ulpAt(x float64) float64 {
	_, exponent := math.Frexp(max(min(math.Abs(x), math.MaxFloat64), 0x1p-1022))
	return math.Ldexp(1, exponent-53)
}

// ulpsFrom leaves out an absolute error of slack.
func ulpsFrom(got float64, want long, slack float64) float64 {
	switch {
	case math.IsInf(got, 0) && got == want.float():
		return 0
	case math.IsNaN(got):
		return math.Inf(1)
	}
	return exact(got).sub(want).abs().sub(exact(slack)).div(exact(ulpAt(want.float()))).float()
}

// solve takes one secant step from a value that should be next to the root.
func solve(equation func(y long) long, guess float64) long {
	y, step := exact(guess), exact(ulpAt(guess)).shift(-10)
	here := equation(y)
	return y.sub(here.mul(step).div(equation(y.add(step)).sub(here)))
}

func (s subject) ulpsAt(x float64) float64 {
	got, slack := s.f(x), 0.0
	if s.slack != nil {
		slack = s.slack(x)
	}
	switch {
	case s.want != nil:
		return ulpsFrom(got, s.want(exact(x)), slack)
	case math.IsNaN(got) || math.IsInf(got, 0):
		return math.Inf(1)
	}
	return ulpsFrom(got, solve(func(y long) long { return s.equation(exact(x), y) }, got), slack)
}

func (s subject) inputs(fromEach int) (inputs []float64) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, draw := range s.sources {
		for range fromEach {
			inputs = append(inputs, draw(r))
		}
	}
	return inputs
}

// worst keeps the greatest error, and the arguments that gave it.
type worst struct {
	ulps float64
	at   []float64
}

func (w *worst) include(ulps float64, at ...float64) {
	if ulps > w.ulps {
		*w = worst{ulps, at}
	}
}

func (w *worst) report(t *testing.T, name string) {
	t.Logf("%s is %.3f ULP off at %v", name, w.ulps, w.at)
	if w.ulps > mostULPs {
		t.Fail()
	}
}

func TestAccuracy(t *testing.T) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var w worst
			for _, x := range s.inputs(*draws) {
				w.include(s.ulpsAt(x), x)
			}
			w.report(t, s.name)
		})
	}
}

func TestAccuracyWithSeveralArguments(t *testing.T) {
	var pow, atan2, norm, rnorm worst
	r := rand.New(rand.NewPCG(1, 2))
	for _, draw := range positives {
		for range *draws * 2 {
			x := draw(r)
			y := between(-760, 720)(r) / maths.Log(x) * among(1, 1, 0.01)(r) // the error grows with the result's exponent
			pow.include(ulpsFrom(maths.Pow(x, y), exp(log(exact(x)).mul(exact(y))), 0), x, y)

			x, y = signed(draw)(r), signed(draw)(r)
			angle := maths.Atan2(y, x)
			want := solve(func(a long) long { return sin(a).mul(exact(x)).sub(cos(a).mul(exact(y))) }, angle)
			atan2.include(ulpsFrom(angle, want, 0), y, x)
			if math.Abs(angle-math.Atan2(y, x)) > 1e-9 && y/x != 0 { // Go's loses the side where y/x underflows
				t.Errorf("atan2(%v, %v) is %v, in the wrong quadrant", y, x, angle)
			}

			vector, squares := []float64{x, y, draw(r), draw(r)}[:2+r.IntN(3)], exact(0)
			for _, v := range vector {
				squares = squares.add(exact(v).mul(exact(v)))
			}
			norm.include(ulpsFrom(maths.Norm(vector), squares.sqrt(), 0), vector...)
			rnorm.include(ulpsFrom(maths.Rnorm(vector), unit.div(squares.sqrt()), 0), vector...)
		}
	}
	pow.report(t, "pow")
	atan2.report(t, "atan2")
	norm.report(t, "norm")
	rnorm.report(t, "rnorm")
}

func TestRemaindersAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, draw := range []source{sized(-200, 200), subnormal, sized(1015, 1023), among(0.5, 1, 1.5, 2, 3, 7, 21)} {
		for range *draws {
			x, y := signed(draw)(r), signed(draw)(r)
			quotient, rest := exact(x).abs().divide(exact(y).abs())
			low := int64(quotient.Bit(0) + 2*quotient.Bit(1) + 4*quotient.Bit(2))
			if got := math.Mod(x, y); got != math.Copysign(rest.float(), x) {
				t.Errorf("fmod(%v, %v) is %v", x, y, got)
			}
			if side := rest.shift(1).Cmp(exact(y).abs().Float); side > 0 || side == 0 && low%2 == 1 {
				low, rest = (low+1)%8, rest.sub(exact(y).abs())
			}
			if (x < 0) != (y < 0) {
				low = -low
			}
			if got, bits := math.Remainder(x, y), maths.Quotient(x, y); got != rest.float()*math.Copysign(1, x) || bits != low {
				t.Errorf("remquo(%v, %v) is %v and %d, want the quotient %d", x, y, got, bits, low)
			}
		}
	}
}

// A job's verdict must not depend on the host. This fails where the compiler fuses a product that the package has left
// unrounded, as it may on arm64 or with GOAMD64=v3. A change of method needs a new checksum.
func TestResultsAreTheSameOnEveryProcessor(t *testing.T) {
	var results []byte
	for _, s := range subjects() {
		for _, x := range s.inputs(500) {
			for _, y := range []float64{s.f(x), maths.Pow(math.Abs(x), 0.7), maths.Atan2(x, -0.7), maths.Rnorm([]float64{x, 0.7})} {
				results = binary.LittleEndian.AppendUint64(results, math.Float64bits(y))
			}
		}
	}
	if got, want := crc32.ChecksumIEEE(results), uint32(0xef8e0596); got != want {
		t.Errorf("the checksum is %#x, want %#x", got, want)
	}
}
