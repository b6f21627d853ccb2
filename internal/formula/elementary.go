package formula

import (
	"math"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula/maths"
)

// mathsFunctions lists C's maths library and the vendors' extras. Package math serves only where it is exact or
// correctly rounded.
func mathsFunctions() map[string]function {
	listed := map[string]function{
		"fma":       {"a, b, c", (*compiler).fma},
		"exp":       {"x", (*compiler).exp},
		"pow":       ofTwoFloats("x, y", maths.Pow),
		"atan2":     ofTwoFloats("y, x", maths.Atan2),
		"fmod":      ofTwoFloats("x, y", math.Mod),
		"remainder": ofTwoFloats("x, y", math.Remainder),
		"copysign":  ofTwoFloats("x, y", math.Copysign),
		"fdim":      ofTwoFloats("x, y", maths.Fdim),
		"fmin":      ofTwoFloats("x, y", maths.Fmin),
		"fmax":      ofTwoFloats("x, y", maths.Fmax),
		"fdividef":  ofTwoFloats("x, y", func(x, y float64) float64 { return x / y }),
		"nextafter": {"x, y", (*compiler).nextafter},

		"powi": ofFloatAndWhole(maths.Pow), "ldexp": ofFloatAndWhole(maths.Ldexp),
		"scalbn": ofFloatAndWhole(maths.Ldexp), "scalbln": ofFloatAndWhole(maths.Ldexp),
		"jn": ofOrder(maths.Jn), "yn": ofOrder(maths.Yn),

		"hypot": ofVector("x, y", maths.Norm), "rhypot": ofVector("x, y", maths.Rnorm),
		"norm3d": ofVector("x, y, z", maths.Norm), "rnorm3d": ofVector("x, y, z", maths.Rnorm),
		"norm4d": ofVector("x, y, z, w", maths.Norm), "rnorm4d": ofVector("x, y, z, w", maths.Rnorm),
		"norm": ofVector("x, ...", maths.Norm), "rnorm": ofVector("x, ...", maths.Rnorm),

		"isnan":    ofFloat(dtype.I64, func(x float64) int64 { return oneIf(math.IsNaN(x)) }),
		"isinf":    ofFloat(dtype.I64, func(x float64) int64 { return oneIf(math.IsInf(x, 0)) }),
		"isfinite": ofFloat(dtype.I64, func(x float64) int64 { return oneIf(math.Abs(x) <= math.MaxFloat64) }),
		"signbit":  ofFloat(dtype.I64, func(x float64) int64 { return oneIf(math.Signbit(x)) }),
		"isnormal": {"x", (*compiler).isnormal},
		"ilogb":    ofFloat(dtype.I64, maths.Ilogb),
		"lrint":    toInteger(math.RoundToEven), "llrint": toInteger(math.RoundToEven),
		"lround": toInteger(math.Round), "llround": toInteger(math.Round),

		// Where C has two results, its name gives the one that it returns.
		"frexp":           ofFloat(dtype.F64, func(x float64) float64 { fraction, _ := math.Frexp(x); return fraction }),
		"frexp_exponent":  ofFloat(dtype.I64, func(x float64) int64 { _, exponent := math.Frexp(x); return int64(exponent) }),
		"remquo":          ofTwoFloats("x, y", math.Remainder),
		"remquo_quotient": ofTwoFloats("x, y", maths.Quotient),
	}
	for name, f := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc, "rint": math.RoundToEven,
		"nearbyint": math.RoundToEven, "fabs": math.Abs, "logb": math.Logb, "modf": maths.Modf,
		"sqrt": math.Sqrt, "rsqrt": maths.Rsqrt, "cbrt": maths.Cbrt, "rcbrt": maths.Rcbrt,
		"exp2": maths.Exp2, "exp10": maths.Exp10, "expm1": maths.Expm1,
		"log": maths.Log, "log2": maths.Log2, "log10": maths.Log10, "log1p": maths.Log1p,
		"sin": maths.Sin, "cos": maths.Cos, "tan": maths.Tan, "sinpi": maths.Sinpi, "cospi": maths.Cospi,
		"asin": maths.Asin, "acos": maths.Acos, "atan": maths.Atan,
		"sinh": maths.Sinh, "cosh": maths.Cosh, "tanh": maths.Tanh, "asinh": maths.Asinh, "acosh": maths.Acosh, "atanh": maths.Atanh,
		"erf": maths.Erf, "erfc": maths.Erfc, "erfcx": maths.Erfcx, "erfinv": maths.Erfinv, "erfcinv": maths.Erfcinv,
		"normcdf": maths.Normcdf, "normcdfinv": maths.Normcdfinv, "tgamma": maths.Tgamma, "lgamma": maths.Lgamma,
		"j0": atOrder(maths.Jn, 0), "j1": atOrder(maths.Jn, 1), "y0": atOrder(maths.Yn, 0), "y1": atOrder(maths.Yn, 1),
		"cyl_bessel_i0": maths.I0, "cyl_bessel_i1": maths.I1,
	} {
		listed[name] = ofFloat(dtype.F64, f)
	}
	return listed
}

func (c *compiler) floatArgs(e *Expr) []*node {
	args := c.all(e.Args)
	for n, arg := range args {
		args[n] = c.float(arg)
	}
	return args
}

func ofFloat[R lane](kind dtype.Kind, f func(float64) R) function {
	return function{"x", func(c *compiler, e *Expr) *node {
		if args := c.floatArgs(e); args != nil {
			return applyEach(c, kind, f, args[0])
		}
		return nil
	}}
}

func toInteger(round func(float64) float64) function {
	return ofFloat(dtype.I64, func(x float64) int64 { return int64(dtype.I64.ToBits(dtype.Float(round(x)))) })
}

func ofTwoFloats[R lane](parameters string, f func(a, b float64) R) function {
	return function{parameters, func(c *compiler, e *Expr) *node {
		if args := c.floatArgs(e); args != nil {
			return applyPairs(c, f, args[0], args[1])
		}
		return nil
	}}
}

func ofFloatAndWhole(f func(x, n float64) float64) function {
	return function{"x, n", func(c *compiler, e *Expr) *node {
		if x, n := c.compile(e.Args[0]), c.wholeArgs(e.Text, e.Args[1:]); x != nil && n != nil {
			return applyPairs(c, f, c.float(x), c.float(n[0]))
		}
		return nil
	}}
}

// applyPairs calls f for each lane that matters.
func applyPairs[R lane](c *compiler, f func(a, b float64) R, a, b *node) *node {
	n := apply(c, toNumber(R(0)).Kind, func(_ *machine, mask []bool, out []R, in *[3][]float64) {
		for lane := range out {
			if active(mask, lane) {
				out[lane] = f(in[0][lane], in[1][lane])
			}
		}
	}, a, b)
	n.cost += callCost
	return n
}

func atOrder(bessel func(order int, x float64) float64, order int) func(float64) float64 {
	return func(x float64) float64 { return bessel(order, x) }
}

func ofOrder(bessel func(order int, x float64) float64) function {
	return function{"n, x", func(c *compiler, e *Expr) *node {
		order, x := c.wholeArgs(e.Text, e.Args[:1]), c.compile(e.Args[1])
		if order == nil || x == nil {
			return nil
		}
		where := c.site(e.Args[0].Pos, order[0])
		return apply(c, dtype.F64, func(m *machine, mask []bool, out []float64, in *[3][]float64) {
			for lane, n := range in[0] {
				if math.Abs(n) > maths.HighestOrder {
					where.fail(m, mask, lane, func() *diag.Error {
						return diag.New(diag.Job, "the order of %s must be from -%d to %[2]d, and is %s", e.Text, maths.HighestOrder, dtype.Float(n))
					})
				} else if active(mask, lane) {
					out[lane] = bessel(int(n), in[1][lane])
				}
			}
		}, c.float(order[0]), c.float(x))
	}}
}

// ofVector takes any number of arguments, which apply does not.
func ofVector(parameters string, f func([]float64) float64) function {
	return function{parameters, func(c *compiler, e *Expr) *node {
		args := c.floatArgs(e)
		if args == nil {
			return nil
		}
		return newNode(dtype.F64, c.join(args...), func(m *machine, mask []bool, dst []float64) []float64 {
			defer m.release(m.mark())
			values, vector, lanes := make([][]float64, len(args)), m.floats.take(len(args)), 1
			for n, arg := range args {
				values[n] = arg.floats(m, mask, m.floats.take(len(dst)))
				lanes = max(lanes, len(values[n]))
			}
			for lane := range lanes {
				if lanes < len(dst) || active(mask, lane) {
					for n := range vector {
						vector[n] = values[n][min(lane, len(values[n])-1)]
					}
					dst[lane] = f(vector)
				}
			}
			return dst[:lanes]
		})
	}}
}

// exp is apart since softmax and attention spend their time in it.
func (c *compiler) exp(e *Expr) *node {
	args := c.floatArgs(e)
	if args == nil {
		return nil
	}
	n := apply1(c, dtype.F64, maths.Exps, args[0])
	n.cost += callCost / 4
	return n
}

func (c *compiler) fma(e *Expr) *node {
	args := c.floatArgs(e)
	if args == nil {
		return nil
	}
	return apply(c, dtype.F64, func(_ *machine, _ []bool, out []float64, in *[3][]float64) {
		for lane := range out {
			out[lane] = math.FMA(in[0][lane], in[1][lane], in[2][lane])
		}
	}, args...)
}

// floatKind is the type of x as an element or a cast, if that is a float's, and otherwise f64.
func floatKind(x *node) dtype.Kind {
	if x.origin.IsFloat() {
		return x.origin
	}
	return dtype.F64
}

func (c *compiler) nextafter(e *Expr) *node {
	args := c.floatArgs(e)
	if args == nil {
		return nil
	}
	kind := floatKind(args[0])
	n := applyPairs(c, kind.Next, args[0], args[1])
	n.origin = kind
	return n
}

func (c *compiler) isnormal(e *Expr) *node {
	args := c.floatArgs(e)
	if args == nil {
		return nil
	}
	least := floatKind(args[0]).LeastNormal()
	return applyEach(c, dtype.I64, func(x float64) int64 { return oneIf(least <= math.Abs(x) && !math.IsInf(x, 0)) }, args[0])
}
