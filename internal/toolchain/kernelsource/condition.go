package kernelsource

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/formula"
)

// value is the result of an #if expression. Where it is not sure, it is what follows if the macros that nobody has
// told of are undefined.
type value struct {
	n              int64
	unsigned, sure bool
}

func (v value) String() string { return strconv.FormatInt(v.n, 10) }

func truth(holds, sure bool) value {
	if holds {
		return value{n: 1, sure: sure}
	}
	return value{sure: sure}
}

// evaluate works out the expression of an #if or #elif. The compiler reports one that is malformed.
func (p *preprocessor) evaluate(line []token) value {
	e := expander{p: p, source: fromSlice(line), out: &stream{}, condition: true}
	e.run()
	c := calculator{tokens: e.out.tokens}
	result := c.conditional()
	if c.failed || len(c.tokens) > 0 {
		return value{}
	}
	if slices.ContainsFunc(e.out.uses, func(u *use) bool { return len(u.guessed) > 0 }) {
		result.sure = false
	}
	return result
}

// answer reads the operand of `defined` or `__has_include`, and returns 0 or 1; it is final if it is only a guess.
func (e *expander) answer(operator token) token {
	first, _ := e.next()
	operand, last := []token{first}, first
	if first.text == "(" {
		operand = nil
		for last, _ = e.next(); last.kind != endOfText && last.text != ")"; last, _ = e.next() {
			operand = append(operand, last)
		}
	}
	var result value
	switch {
	case len(operand) == 0:
	case operator.text == "defined":
		result = e.p.isDefined(operand[0].text)
	default:
		result = truth(e.p.hasHeader(operator, operand), true)
		if e.use == nil && last.text == ")" { // the compiler does not search the user's folders
			operator.in.overwrite(operator.start, last.end, result.String())
		} else if e.use != nil {
			e.p.askedThroughMacro = true
		}
	}
	return token{kind: number, text: result.String(), final: !result.sure}
}

func (p *preprocessor) isDefined(name string) value {
	if name == "__has_include" || name == "__cplusplus" {
		return truth(true, true)
	}
	m, sure := p.lookUpForCondition(name)
	return truth(m != nil, sure)
}

type calculator struct {
	tokens []token
	depth  int
	failed bool
}

func (c *calculator) take(text string) bool {
	if len(c.tokens) == 0 || c.tokens[0].text != text {
		return false
	}
	c.tokens = c.tokens[1:]
	return true
}

func (c *calculator) conditional() value {
	test := c.binary(1)
	if !c.take("?") {
		return test
	}
	c.depth++
	result := c.conditional()
	c.failed = !c.take(":") || c.failed
	other := c.conditional()
	c.depth--
	if test.n == 0 {
		result, other = other, result
	}
	return value{result.n, result.unsigned || other.unsigned, result.sure && test.sure}
}

// precedence also knows C++'s words for the logical operators.
func precedence(operator string) int {
	switch operator {
	case "or":
		operator = "||"
	case "and":
		operator = "&&"
	}
	return formula.Precedence(operator)
}

func (c *calculator) binary(lowest int) value {
	left := c.unary()
	for len(c.tokens) > 0 && precedence(c.tokens[0].text) >= lowest {
		operator := c.tokens[0].text
		c.tokens = c.tokens[1:]
		left = apply(operator, left, c.binary(precedence(operator)+1))
	}
	return left
}

func apply(operator string, a, b value) value {
	sure, unsigned := a.sure && b.sure, a.unsigned || b.unsigned
	order := cmp.Compare(a.n, b.n)
	if unsigned {
		order = cmp.Compare(uint64(a.n), uint64(b.n))
	}
	switch operator {
	case "||", "or":
		return truth(a.n != 0 || b.n != 0, sure || a.sure && a.n != 0 || b.sure && b.n != 0)
	case "&&", "and":
		return truth(a.n != 0 && b.n != 0, sure || a.sure && a.n == 0 || b.sure && b.n == 0)
	case "==", "!=":
		return truth((order == 0) == (operator == "=="), sure)
	case "<", ">=":
		return truth((order < 0) == (operator == "<"), sure)
	case ">", "<=":
		return truth((order > 0) == (operator == ">"), sure)
	case "<<", ">>":
		unsigned, sure = a.unsigned, sure && uint64(b.n) < 64
	case "/", "%":
		if b.n == 0 {
			return value{}
		}
	}
	if unsigned {
		return value{int64(arithmetic(operator, uint64(a.n), uint64(b.n))), true, sure}
	}
	return value{arithmetic(operator, a.n, b.n), false, sure}
}

func arithmetic[T int64 | uint64](operator string, a, b T) T {
	switch operator {
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "<<":
		return a << uint64(b)
	case ">>":
		return a >> uint64(b)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	}
	return a % b
}

func (c *calculator) unary() value {
	if len(c.tokens) == 0 || c.depth > deepestNesting {
		c.tokens, c.failed = nil, true
		return value{}
	}
	t := c.tokens[0]
	c.tokens = c.tokens[1:]
	c.depth++
	defer func() { c.depth-- }()
	switch t.text {
	case "(":
		inner := c.conditional()
		c.failed = !c.take(")") || c.failed
		return inner
	case "!", "not":
		operand := c.unary()
		return truth(operand.n == 0, operand.sure)
	case "+", "-":
		return apply(t.text, value{sure: true}, c.unary())
	case "~":
		return apply("^", value{n: -1, sure: true}, c.unary())
	case "true", "false":
		return truth(t.text == "true", true)
	case "__cplusplus":
		return value{n: 201703}
	}
	if t.kind == word && len(c.tokens) > 0 && c.tokens[0].text == "(" { // __has_builtin(x) and its kin
		c.tokens = c.tokens[max(closingParenthesis(c.tokens), 0)+1:]
	}
	digits := strings.TrimRight(t.text, "uUlLzZ")
	n, err := strconv.ParseUint(strings.ReplaceAll(digits, "'", ""), 0, 64)
	if err != nil {
		return value{}
	}
	return value{int64(n), int64(n) < 0 || strings.ContainsAny(t.text[len(digits):], "uU"), !t.final}
}
