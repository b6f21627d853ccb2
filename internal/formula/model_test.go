package formula_test

import (
	"fmt"
	"math"
	"slices"

	"pgregory.net/rapid"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// term is a random expression in three forms: a formula, C++, and a plain interpreter of one element.
type term struct {
	text, cpp string
	kind      dtype.Kind
	binds     int // the precedence of its outermost operator
	eval      func(*state) dtype.Number
}

type state struct {
	i         int64
	variables []int64
	failed    bool
}

const (
	modelRows, modelCols = 31, 37 // more than a block
	tightest             = 12
)

var modelArrays = []struct {
	name  string
	kind  dtype.Kind
	value func(j int64) dtype.Number
}{
	{"A", dtype.I32, func(j int64) dtype.Number { return dtype.Int(j*j%23 - 9) }},
	{"U", dtype.U64, func(j int64) dtype.Number { return dtype.Uint(uint64(j) * 0x9E3779B97F4A7C15) }},
	{"F", dtype.F32, func(j int64) dtype.Number { return dtype.Float(float64(float32(j%101-40) / 7)) }},
}

func modelWorld() *world {
	w := over(modelRows, modelCols)
	for _, array := range modelArrays {
		w.with(array.name, arrayOf(array.kind, w.Over.Shape, array.value))
	}
	return w
}

// model draws terms. Safe ones never fail, and mean the same in C++.
type model struct {
	t         *rapid.T
	safe      bool
	variables int
}

func terms(safe bool) *rapid.Generator[term] {
	return rapid.Custom(func(t *rapid.T) term { return model{t: t, safe: safe}.term(5) })
}

func pick[T any](g model, options ...T) T {
	return options[rapid.Uint64().Draw(g.t, "choice")%uint64(len(options))]
}

func (g model) term(depth int) term {
	if depth <= 0 {
		return g.leaf()
	}
	return pick(g, g.binary, g.reduction, g.conditional, g.binary, g.element, g.binary, g.unary, g.cast, g.extreme,
		func(int) term { return g.leaf() })(depth - 1)
}

func atom(text string, kind dtype.Kind, eval func(*state) dtype.Number) term {
	return term{text, text, kind, tightest, eval}
}

func number(text string, value dtype.Number) term {
	return atom(text, value.Kind, func(*state) dtype.Number { return value })
}

func integer(v int64) term { return number(fmt.Sprintf("%dll", v), dtype.Int(v)) }

func (g model) leaf() term {
	leaves := []term{
		atom("i", dtype.I64, func(s *state) dtype.Number { return dtype.Int(s.i) }),
		atom("row", dtype.I64, func(s *state) dtype.Number { return dtype.Int(s.i / modelCols) }),
		atom("col", dtype.I64, func(s *state) dtype.Number { return dtype.Int(s.i % modelCols) }),
		integer(pick[int64](g, 3, 0, 1, 2, 17, 1000, math.MaxInt64)),
		pick(g, number("5ull", dtype.Uint(5)), number("2.5", dtype.Float(2.5)), number("0.1", dtype.Float(0.1)), number("1e19", dtype.Float(1e19))),
	}
	for n := range g.variables {
		variable := atom(fmt.Sprint("k", n), dtype.I64, func(s *state) dtype.Number { return dtype.Int(s.variables[n]) })
		leaves = append([]term{variable, variable}, leaves...)
	}
	return pick(g, leaves...)
}

// format puts the arguments into one template for both languages.
func format(template string, kind dtype.Kind, binds int, eval func(*state) dtype.Number, args ...term) term {
	var texts, cpps []any
	for _, arg := range args {
		texts, cpps = append(texts, arg.text), append(cpps, arg.cpp)
	}
	return term{fmt.Sprintf(template, texts...), fmt.Sprintf(template, cpps...), kind, binds, eval}
}

// atLeast adds parentheses only where C needs them.
func (x term) atLeast(binds int) term {
	if x.binds >= binds {
		return x
	}
	return format("(%s)", x.kind, tightest, x.eval, x)
}

func as(kind dtype.Kind, n dtype.Number) dtype.Number {
	if kind == dtype.F64 {
		return dtype.Float(n.Float())
	}
	return dtype.Number{Kind: kind, Bits: n.Bits}
}

func boolean(b bool) dtype.Number {
	if b {
		return dtype.Int(1)
	}
	return dtype.Int(0)
}

func cast(kind dtype.Kind, x term) term {
	return format(kind.String()+"(%s)", kind.Wide(), tightest, func(s *state) dtype.Number { return kind.Cast(x.eval(s)) }, x)
}

func (x term) integer() term {
	if x.kind == dtype.F64 {
		return cast(dtype.I64, x)
	}
	return x
}

func (g model) cast(depth int) term {
	return cast(pick(g, dtype.F32, dtype.I32, dtype.U8, dtype.I8, dtype.U16, dtype.U32, dtype.I64, dtype.U64, dtype.F64), g.term(depth))
}

func (g model) unary(depth int) term {
	const binds = 11
	switch x := g.term(depth).atLeast(binds); pick(g, "-", "!", "~") {
	case "!":
		return format("!%s", dtype.I64, binds, func(s *state) dtype.Number { return boolean(!x.eval(s).IsTrue()) }, x)
	case "~":
		x = x.integer()
		return format("~%s", x.kind, binds, func(s *state) dtype.Number { return dtype.Number{Kind: x.kind, Bits: ^x.eval(s).Bits} }, x)
	default:
		return format("- %s", x.kind, binds, func(s *state) dtype.Number {
			if x.kind == dtype.F64 {
				return dtype.Float(-x.eval(s).Float())
			}
			return dtype.Number{Kind: x.kind, Bits: -x.eval(s).Bits}
		}, x)
	}
}

var precedences = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, "<=": 7, ">": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (g model) binary(depth int) term {
	operator := pick(g, "+", "*", "-", "/", "%", "<", "&&", "||", "|", "^", "&", "==", "!=", "<=", ">", ">=", "<<", ">>")
	a, b := g.term(depth), g.term(depth)
	tame := g.safe || pick(g, true, true, false)
	switch operator {
	case "<<", ">>":
		a, b = cast(pick(g, dtype.I64, dtype.U64), a), b.integer()
		if tame {
			b = operate("&", cast(dtype.I64, b), integer(63))
		}
	case "%", "|", "^", "&":
		a, b = a.integer(), b.integer()
	}
	if (operator == "/" || operator == "%") && max(a.kind, b.kind) != dtype.F64 && tame {
		b = operate("|", operate("&", b, integer(-2).atLeast(0)), integer(2)) // neither 0 nor -1
	}
	return operate(operator, a, b)
}

func operate(operator string, a, b term) term {
	binds, common := precedences[operator], max(a.kind, b.kind)
	left, right, kind := binds, binds+1, common
	if binds > 2 && binds <= 7 { // the two traps
		if a.binds == 6 || a.binds == 7 {
			left = 8
		}
		if b.binds == 6 || b.binds == 7 {
			right = 8
		}
	}
	if binds <= 2 || binds == 6 || binds == 7 {
		kind = dtype.I64
	}
	template := "%s " + map[bool]string{true: "%%", false: operator}[operator == "%"] + " %s"
	return format(template, kind, binds, func(s *state) dtype.Number {
		switch operator {
		case "&&":
			return boolean(a.eval(s).IsTrue() && b.eval(s).IsTrue())
		case "||":
			return boolean(a.eval(s).IsTrue() || b.eval(s).IsTrue())
		}
		return compute(s, operator, as(common, a.eval(s)), as(common, b.eval(s)))
	}, a.atLeast(left), b.atLeast(right))
}

func compute(s *state, operator string, a, b dtype.Number) dtype.Number {
	switch a.Kind {
	case dtype.F64:
		return computeNumbers(operator, a.Float(), b.Float(), dtype.Float)
	case dtype.U64:
		return computeIntegers(s, operator, a.Bits, b.Bits, dtype.Uint)
	}
	return computeIntegers(s, operator, int64(a.Bits), int64(b.Bits), dtype.Int)
}

func computeIntegers[T int64 | uint64](s *state, operator string, a, b T, result func(T) dtype.Number) dtype.Number {
	if (operator == "/" || operator == "%") && b == 0 || (operator == "<<" || operator == ">>") && uint64(b) > 63 {
		s.failed = true
		return result(0)
	}
	switch operator {
	case "%":
		return result(a % b)
	case "&":
		return result(a & b)
	case "|":
		return result(a | b)
	case "^":
		return result(a ^ b)
	case "<<":
		return result(a << b)
	case ">>":
		return result(a >> b)
	}
	return computeNumbers(operator, a, b, result)
}

func computeNumbers[T int64 | uint64 | float64](operator string, a, b T, result func(T) dtype.Number) dtype.Number {
	switch operator {
	case "+", "sum":
		return result(a + b)
	case "-":
		return result(a - b)
	case "*":
		return result(a * b)
	case "/":
		return result(a / b)
	case "min", "all":
		return result(min(a, b))
	case "max", "any":
		return result(max(a, b))
	}
	answers := []bool{a == b, a != b, a < b, a <= b, a > b, a >= b}
	return boolean(answers[slices.Index([]string{"==", "!=", "<", "<=", ">", ">="}, operator)])
}

func (g model) conditional(depth int) term {
	condition, yes, no := g.term(depth), g.term(depth), g.term(depth)
	kind := max(yes.kind, no.kind)
	return format("%s ? %s : %s", kind, 0, func(s *state) dtype.Number {
		if condition.eval(s).IsTrue() {
			return as(kind, yes.eval(s))
		}
		return as(kind, no.eval(s))
	}, condition.atLeast(1), yes, no)
}

func (g model) extreme(depth int) term {
	name, a, b := pick(g, "min", "max"), g.term(depth), g.term(depth)
	kind := max(a.kind, b.kind)
	return format(name+"(%s, %s)", kind, tightest, func(s *state) dtype.Number {
		return compute(s, name, as(kind, a.eval(s)), as(kind, b.eval(s)))
	}, a, b)
}

func (g model) element(depth int) term {
	array, index := pick(g, modelArrays...), g.leaf().integer()
	if index.text != "i" {
		index = g.term(depth).integer()
		if g.safe || pick(g, true, true, false) {
			index = operate("&", index, integer(1023))
		}
	}
	return format(array.name+"[%s]", array.kind.Wide(), tightest, func(s *state) dtype.Number {
		j := index.eval(s).Bits
		s.failed = s.failed || j >= modelRows*modelCols
		return array.value(int64(j))
	}, index)
}

func (g model) reduction(depth int) term {
	if g.variables == 3 {
		return g.element(depth)
	}
	name, start := pick(g, "sum", "max", "sum", "min", "any", "all"), cast(dtype.I8, g.term(depth-2))
	length, step := operate("&", cast(dtype.I64, g.term(depth-2)), integer(pick[int64](g, 3, 7, 1))), pick[int64](g, 1, -1, 3)
	if name == "min" || name == "max" {
		length = operate("+", length, integer(1))
	}
	end, inner := operate("+", start, operate("*", length, integer(step))), g
	inner.variables++
	body := inner.term(depth)
	if name == "any" || name == "all" {
		body = operate("!=", body, integer(0))
	}
	result := format(fmt.Sprintf("%s(%%s for k%d in range(%%s, %%s, %d))", name, g.variables, step), body.kind, tightest,
		func(s *state) dtype.Number {
			total, first, count := as(body.kind, boolean(name == "all")), int64(start.eval(s).Bits), int64(length.eval(s).Bits)
			for n := range count {
				s.variables = append(s.variables[:g.variables], first+n*step)
				if value := body.eval(s); n == 0 && name != "sum" {
					total = value
				} else {
					total = compute(s, name, total, value)
				}
			}
			return total
		}, body, start, end)
	result.cpp = fmt.Sprintf("reduce_%s([&](I k%d) { return wide(%s); }, %s, %s, %d)", name, g.variables, body.cpp, start.cpp, end.cpp, step)
	return result
}
