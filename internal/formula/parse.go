package formula

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// Parse reads a formula. locate gives the place in the job's file of a byte of text.
func Parse(text string, locate func(offset int) diag.Pos) (*Expr, error) {
	p := parser{text: text, locate: locate, next: scan(text, 0)}
	e := p.expression()
	p.end()
	if p.err != nil {
		return nil, p.err
	}
	return e, nil
}

// Loop is the head of a `for`.
type Loop struct {
	Variable string
	Values   []*Expr // range's one to three arguments, or the items of a list
	IsList   bool
}

// ParseLoop reads "k in range(N)" or "k in [1, 10, N]".
func ParseLoop(text string, locate func(offset int) diag.Pos) (Loop, error) {
	p := parser{text: text, locate: locate, next: scan(text, 0)}
	var loop Loop
	variable := p.loopVariable()
	if loop.IsList = p.accept("["); loop.IsList {
		loop.Values = p.items()
	} else {
		loop.Values = p.rangeBounds()
	}
	loop.Variable = variable.text
	p.end()
	return loop, p.err
}

// parser reads by recursive descent. After its first mistake it sees only the end of the text, and so unwinds.
type parser struct {
	text         string
	locate       func(offset int) diag.Pos
	last, next   token
	depth, terms int
	err          error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.next = token{offset: p.next.offset}
}

func (p *parser) take() token {
	p.last = p.next
	if p.next.kind != endToken {
		p.next = scan(p.text, p.next.offset+len(p.next.text))
	}
	return p.last
}

func (p *parser) accept(text string) bool {
	found := p.next.text == text
	if found {
		p.take()
	}
	return found
}

func (p *parser) make(op Op, t token, args ...*Expr) *Expr {
	return &Expr{Op: op, Text: t.text, Args: args, Pos: p.locate(t.offset)}
}

// unexpected fails at the next token, and names the likely cause where there is one.
func (p *parser) unexpected(wanted, hint string) {
	if p.err != nil {
		return
	}
	pos := p.locate(p.next.offset)
	first, _ := utf8.DecodeRuneInString(p.next.text)
	switch what, fix := strayCharacter(first); {
	case p.next.kind == endToken:
		p.fail(diag.At(pos, "the formula ends where %s should follow", wanted).WithHint("%s", hint))
	case what != "":
		p.fail(diag.At(pos, "the formula has %s here: %#U", what, first).WithHint("%s", fix))
	case p.next.text == "(" && p.next.offset > len(p.last.text) && p.text[p.next.offset-len(p.last.text)-1] == '.':
		p.fail(diag.At(p.locate(p.last.offset), "a function's name has nothing before it").WithHint("write %s(...)", brief(p.last.text)))
	case p.last.text == "not":
		p.fail(diag.At(p.locate(p.last.offset), "\"not\" is no operator").WithHint("%s", foreignSyntax["not"]))
	default:
		p.fail(diag.At(pos, "expected %s, and found %q", wanted, brief(p.next.text)).
			WithHint("%s", cmp.Or(foreignSyntax[p.next.text], hint)))
	}
}

const commaHint = "a list is written [16, 16], with no quotes; numbers are written 1_000 and 0.5"

func (p *parser) end() {
	switch p.next.text {
	case "":
	case ")", "]":
		p.fail(diag.At(p.locate(p.next.offset), "this %q closes nothing", p.next.text))
	case ",":
		p.unexpected("an operator", commaHint)
	default:
		p.unexpected("an operator", "")
	}
}

func (p *parser) close(opener token, closer string) {
	switch {
	case p.accept(closer):
	case p.next.kind == endToken:
		p.fail(diag.At(p.locate(opener.offset), "this %q is never closed: a %q is missing", opener.text, closer))
	case p.next.text == "," && closer == "]":
		p.unexpected(`"]"`, "each axis has its own brackets: M[r][c]")
	case p.next.text == ",":
		p.unexpected(`an operator or "`+closer+`"`, commaHint)
	default:
		p.unexpected(`an operator or "`+closer+`"`, "")
	}
}

// nested parses what lies one level deeper.
func (p *parser) nested(parse func(*parser) *Expr) *Expr {
	p.depth++
	if p.depth > deepestNesting {
		p.fail(diag.At(p.locate(p.last.offset), "this formula is nested more than %d deep, which is the limit", deepestNesting))
	}
	e := parse(p)
	p.depth--
	return e
}

func (p *parser) expression() *Expr {
	condition, _ := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	mark := p.last
	yes := p.nested((*parser).expression)
	if !p.accept(":") {
		p.unexpected(`the ":" of "c ? a : b"`, "")
	}
	return p.make(Conditional, token{offset: mark.offset}, condition, yes, p.expression())
}

// Precedence is C's, and 0 for what is no binary operator.
func Precedence(operator string) int {
	switch operator {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", "<=", ">", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

func isComparison(operator string) bool {
	return Precedence(operator) == Precedence("==") || Precedence(operator) == Precedence("<")
}

// binary also returns the outermost operator, if no parentheses enclose it.
func (p *parser) binary(loosest int) (left *Expr, outermost string) {
	left = p.unary()
	for Precedence(p.next.text) >= loosest {
		operator := p.take()
		right, inRight := p.binary(Precedence(operator.text) + 1)
		left = p.make(Binary, operator, left, right)
		p.refuseTrap(left, outermost)
		p.refuseTrap(left, inRight)
		outermost = operator.text
	}
	return left, outermost
}

// refuseTrap fails where C's reading of a bare operand is seldom the one that was meant.
func (p *parser) refuseTrap(e *Expr, operand string) {
	switch {
	case !isComparison(operand):
	case isComparison(e.Text):
		p.fail(diag.At(e.Pos, "comparisons do not chain: %q beside %q needs parentheses", e.Text, operand).
			WithHint("write a < b && b < c to test both, or (a < b) < c for what C does"))
	case e.Text == "&" || e.Text == "|" || e.Text == "^":
		p.fail(diag.At(e.Pos, "%q beside %q needs parentheses: C does the comparison first", e.Text, operand).
			WithHint("write (a %[1]s b) %[2]s c, or a %[1]s (b %[2]s c) for what C does", e.Text, operand))
	}
}

func (p *parser) unary() *Expr {
	switch p.next.text {
	case "-", "+", "!", "~":
		operator, first := p.take(), p.next
		e := p.make(Unary, operator, p.nested((*parser).unary))
		if operator.text == "-" && first.kind == numberToken && e.Args[0].Op == Literal {
			if n, ok := negative(e.Args[0].Number, first.text); ok {
				return &Expr{Op: Literal, Number: n, Pos: e.Pos}
			}
		}
		return e
	}
	return p.postfix(p.primary())
}

func (p *parser) postfix(e *Expr) *Expr {
	for {
		switch {
		case p.accept("["):
			opener := p.last
			e = &Expr{Op: Index, Args: []*Expr{e, p.nested((*parser).expression)}, Pos: e.Pos}
			p.close(opener, "]")
		case p.accept("."):
			if p.next.kind != nameToken {
				p.unexpected("a field's name", "")
			}
			e = p.make(Member, p.term(), e)
		default:
			return e
		}
	}
}

// term takes a number or a name.
func (p *parser) term() token {
	p.terms++
	if p.terms > mostTerms {
		p.fail(tooManyTerms(p.locate(p.next.offset)))
	}
	return p.take()
}

func (p *parser) primary() *Expr {
	switch {
	case p.next.kind == numberToken:
		e := &Expr{Op: Literal, Pos: p.locate(p.next.offset)}
		var err error
		if e.Number, err = parseNumber(p.next.text, e.Pos); err != nil {
			p.fail(err)
		}
		p.term()
		return e
	case p.next.kind == nameToken:
		return p.nameOrCall()
	case p.accept("("):
		return p.parenthesised()
	case p.next.text == ".":
		yamlWord := strings.ToLower(scan(p.text, p.next.offset+1).text)
		if yamlWord == "nan" || yamlWord == "inf" {
			e := &Expr{Op: Literal, Number: builtinConstants[yamlWord], Pos: p.locate(p.take().offset)}
			p.term()
			return e
		}
	}
	p.unexpected("a number or a name", "")
	return &Expr{}
}

var builtinConstants = map[string]dtype.Number{
	"true": dtype.Int(1), "false": dtype.Int(0), "pi": dtype.Float(math.Pi),
	"inf": dtype.Float(math.Inf(1)), "nan": {Kind: dtype.F64, Bits: 0x7FF8 << 48},
	"True": dtype.Int(1), "TRUE": dtype.Int(1), "False": dtype.Int(0), "FALSE": dtype.Int(0), // YAML's other spellings
}

func (p *parser) parenthesised() *Expr {
	opener := p.last
	e := p.nested((*parser).expression)
	p.close(opener, ")")
	if e.Op == Name && (p.next.kind == nameToken || p.next.kind == numberToken || p.next.text == "(") && p.next.text != "for" {
		if _, isType := dtype.CastNamed(e.Text); isType {
			p.fail(diag.At(e.Pos, "a cast is written as a call").WithHint("write %s(x)", e.Text))
		}
	}
	return e
}

func (p *parser) nameOrCall() *Expr {
	name := p.next
	if scan(p.text, name.offset+len(name.text)).text == "(" {
		p.take()
	} else {
		p.term()
	}
	for p.next.kind == nameToken { // "unsigned int" is one name
		if _, isType := dtype.Named(name.text + " " + p.next.text); !isType {
			break
		}
		name.text += " " + p.take().text
	}
	if p.next.text != "(" {
		return p.make(Name, name)
	}
	return p.make(Call, name, p.arguments()...)
}

func (p *parser) arguments() (args []*Expr) {
	opener := p.take()
	if p.next.text == ")" {
		p.term() // keeps a chain of empty calls within the limit
		return nil
	}
	for more := true; more; more = p.accept(",") {
		args = append(args, p.nested((*parser).argument))
	}
	p.close(opener, ")")
	return args
}

func (p *parser) argument() *Expr {
	body := p.expression()
	if !p.accept("for") {
		return body
	}
	variable, bounds := p.loop()
	if p.next.text == "if" {
		p.fail(diag.At(p.locate(p.next.offset), "a reduction takes no \"if\"").
			WithHint("put the condition in the term: sum(select(condition, x, 0) for ...)"))
	}
	return p.make(Generator, variable, append([]*Expr{body}, bounds...)...)
}

const loopForm = "write k in range(N), k in range(first, end) or k in range(first, end, step)"

func (p *parser) loop() (variable token, bounds []*Expr) {
	variable = p.loopVariable()
	return variable, p.rangeBounds()
}

func (p *parser) loopVariable() (variable token) {
	switch p.next.text {
	case "i", "actual", "null", "device":
		p.fail(diag.At(p.locate(p.next.offset), "%q is reserved, and cannot be a loop's variable", p.next.text).
			WithHint("choose another name, such as k"))
	}
	if p.next.kind != nameToken {
		p.unexpected("a variable's name", loopForm)
	}
	variable = p.take()
	if !p.accept("in") {
		p.unexpected(`"in"`, loopForm)
	}
	return variable
}

// items reads the rest of a list.
func (p *parser) items() (items []*Expr) {
	for more := true; more; more = p.accept(",") && p.next.text != "]" {
		items = append(items, p.expression())
	}
	if !p.accept("]") {
		p.unexpected(`"," or "]"`, "write k in [1, 10, 100]")
	}
	return items
}

func (p *parser) rangeBounds() (bounds []*Expr) {
	if !p.accept("range") {
		p.unexpected(`"range"`, loopForm)
	}
	call := p.last
	if p.next.text != "(" {
		p.unexpected(`"("`, loopForm)
		return nil
	}
	bounds = p.arguments()
	if len(bounds) < 1 || len(bounds) > 3 {
		p.fail(diag.At(p.locate(call.offset), "range takes 1 to 3 arguments, and has %d", len(bounds)).WithHint(loopForm))
	}
	return bounds
}
