package formula

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// function is a built-in. Its parameters say how many arguments it takes: "..." is any more.
type function struct {
	parameters string
	compile    func(*compiler, *Expr) *node
}

var functions func() map[string]function

// An initialiser would refer to itself, through the functions that compile their arguments.
func init() { functions = sync.OnceValue(listFunctions) }

func listFunctions() map[string]function {
	listed := map[string]function{
		"select":      {"condition, a, b", (*compiler).conditional},
		"abs":         {"x", (*compiler).abs},
		"min":         {"a, ...", (*compiler).extreme},
		"max":         {"a, ...", (*compiler).extreme},
		"clamp":       {"x, lo, hi", (*compiler).clamp},
		"cdiv":        {"a, b", (*compiler).cdiv},
		"popcount":    {"x", (*compiler).countBits},
		"clz":         {"x", (*compiler).countBits},
		"bits":        {"x", (*compiler).bits},
		"from_bits":   {"type, x", (*compiler).fromBits},
		"sizeof":      {"type", (*compiler).sizeof},
		"len":         {"array", (*compiler).length},
		"stride":      {"array, axis", (*compiler).stride},
		"pitch":       {"array", (*compiler).pitch},
		"sum":         {"array", (*compiler).reduce},
		"any":         {"array", (*compiler).reduce},
		"all":         {"array", (*compiler).reduce},
		"cumsum":      {"array", (*compiler).unindexed},
		"sorted":      {"array", (*compiler).unindexed},
		"bincount":    {"array", (*compiler).unindexed},
		"permutation": {"n", (*compiler).unindexed},
		"uniform":     {"lo, hi", (*compiler).randomFloat},
		"normal":      {"mean, sd", (*compiler).randomFloat},
		"randint":     {"lo, hi", (*compiler).randint},
	}
	maps.Copy(listed, mathsFunctions())
	return listed
}

func (c *compiler) call(e *Expr) *node {
	if f, ok := functions()[e.Text]; ok {
		if !c.hasArguments(e, f.parameters) {
			return nil
		}
		return f.compile(c, e)
	}
	t, ok := dtype.CastNamed(e.Text)
	switch {
	case !ok:
		return c.refuse(c.unknownFunction(e))
	case t.Kind == dtype.Struct:
		return c.refuse(diag.At(e.Pos, "%s is a struct, and a formula gives one number", e.Text).
			WithHint("give the fields as a mapping: {x: ..., y: ...}"))
	case !c.hasArguments(e, "x"):
		return nil
	}
	if x := c.compile(e.Args[0]); x != nil {
		return c.cast(x, t.Kind)
	}
	return nil
}

func (c *compiler) hasArguments(e *Expr, parameters string) bool {
	required, takesMore := strings.CutSuffix(parameters, ", ...")
	wanted := strings.Count(required, ",") + 1
	if len(e.Args) == wanted || takesMore && len(e.Args) > wanted {
		return true
	}
	number := count(wanted, "argument", "arguments")
	if takesMore {
		number = "at least " + number
	}
	c.refuse(diag.At(e.Pos, "%s takes %s, and has %d", e.Text, number, len(e.Args)).WithHint("write %s(%s)", e.Text, parameters))
	return false
}

// otherNames are what CUDA and NumPy call the functions.
var otherNames = map[string]string{
	"gamma": "tgamma", "i0": "cyl_bessel_i0", "i1": "cyl_bessel_i1", "minimum": "min", "maximum": "max", "clip": "clamp", "where": "select",
	"ln": "log", "power": "pow", "rand": "uniform", "random": "uniform", "randn": "normal", "sort": "sorted", "size": "len",
	"length": "len", "__popc": "popcount", "__clz": "clz", "arcsin": "asin", "arccos": "acos", "arctan": "atan",
}

func (c *compiler) unknownFunction(e *Expr) *diag.Error {
	problem := diag.At(e.Pos, "unknown function %q", brief(e.Text))
	_, isArray := c.scope.Arrays[e.Text]
	switch {
	case isArray || e.Text == actualName:
		return problem.WithHint("an array's index goes in brackets: %s[...]", e.Text)
	case e.Text == "range":
		return problem.WithHint("range belongs in a reduction: sum(k for k in range(N))")
	case foreignSyntax[e.Text] != "":
		return problem.WithHint("%s", foreignSyntax[e.Text])
	case e.Text == "sincos" || e.Text == "sincospi":
		return problem.WithHint("a formula gives one number: write sin%s(x) or cos%[1]s(x)", e.Text[len("sincos"):])
	case isSingleForm(e.Text):
		return problem.WithHint("the maths functions work in f64: write %s(...), or f32(%[1]s(...)) to round it", e.Text[:len(e.Text)-1])
	case otherNames[e.Text] != "":
		return problem.WithHint("did you mean %q?", otherNames[e.Text])
	case slices.Contains(c.scope.Expanded, e.Text):
		return problem.WithHint("a param or `let` takes no arguments; to cast to the type that it names, write $%s(x)", e.Text)
	}
	names := slices.Collect(maps.Keys(functions()))
	for kind := dtype.I8; kind <= dtype.Bool; kind++ {
		names = append(names, kind.String())
	}
	return problem.WithHint("%s", diag.Suggest(e.Text, "functions", append(names, "float", "double", "half", "int", "f4e2m1", "tf32")))
}

// isSingleForm reports whether a name is C's for the f32 form of a function, as sinf is.
func isSingleForm(name string) bool {
	stem, isCut := strings.CutSuffix(name, "f")
	return isCut && mathsFunctions()[stem].compile != nil
}

func (c *compiler) abs(e *Expr) *node {
	switch x := c.compile(e.Args[0]); {
	case x == nil:
		return nil
	case x.kind == dtype.F64:
		return apply1(c, x.kind, absFloats, x)
	case x.kind == dtype.I64:
		return apply1(c, x.kind, absInts, x)
	default:
		x.origin = dtype.None
		return x
	}
}

// extreme is min and max.
func (c *compiler) extreme(e *Expr) *node {
	if len(e.Args) == 1 {
		return c.reduce(e)
	}
	args := c.all(e.Args)
	if args == nil {
		return nil
	}
	result := args[0]
	for _, arg := range args[1:] {
		result = c.arithmetic(e.Text, e.Pos, result, arg)
	}
	return result
}

func (c *compiler) clamp(e *Expr) *node {
	if args := c.all(e.Args); args != nil {
		return c.arithmetic("min", e.Pos, c.arithmetic("max", e.Pos, args[0], args[1]), args[2])
	}
	return nil
}

func (c *compiler) cdiv(e *Expr) *node {
	if args := c.wholeArgs(e.Text, e.Args); args != nil {
		return c.arithmetic(e.Text, e.Pos, args[0], args[1])
	}
	return nil
}

func (c *compiler) unindexed(e *Expr) *node {
	return c.refuse(diag.At(e.Pos, "%s gives a whole array, and needs an index", e.Text).WithHint("write %s(...)[i]", e.Text))
}
