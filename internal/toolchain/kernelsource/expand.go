package kernelsource

import (
	"slices"
	"strconv"
	"strings"
)

// expander replaces macros in a run of tokens. Its result serves to understand the source: the compiler gets the
// text as it was written, and expands the macros again.
type expander struct {
	p         *preprocessor
	source    func() token
	out       *stream
	condition bool // the tokens follow #if
	code      bool // they are not a directive's
	depth     int  // of macro arguments

	pending []replacement
	held    *token // read ahead from source
	use     *use   // the outermost macro use that is being expanded
}

// replacement is the unread part of a macro's expansion.
type replacement struct {
	tokens []token
	macro  *macro
}

// use is a macro use in the source, with all that it led to.
type use struct {
	span             // of the tokens that it expands to
	written []token  // its name and arguments
	macros  []string // every macro that took part
	guessed []string // those whose definition is not certain
}

func fromSlice(tokens []token) func() token {
	return func() (t token) {
		if len(tokens) > 0 {
			t, tokens = tokens[0], tokens[1:]
		}
		return t
	}
}

// expand returns tokens with their macros replaced.
func (p *preprocessor) expand(tokens []token) *stream {
	e := expander{p: p, source: fromSlice(tokens), out: &stream{}}
	e.run()
	return e.out
}

// peek returns the next token, and whether it is the source's own.
func (e *expander) peek() (*token, bool) {
	if t := e.peekPending(); t != nil {
		return t, false
	}
	if e.held == nil {
		t := e.source()
		e.held = &t
	}
	return e.held, true
}

func (e *expander) peekPending() *token {
	for len(e.pending) > 0 {
		top := &e.pending[len(e.pending)-1]
		if len(top.tokens) > 0 {
			return &top.tokens[0]
		}
		top.macro.expanding = false
		e.pending = e.pending[:len(e.pending)-1]
	}
	return nil
}

func (e *expander) next() (t token, written bool) {
	switch pending := e.peekPending(); {
	case pending != nil:
		top := &e.pending[len(e.pending)-1]
		t, top.tokens = *pending, top.tokens[1:]
		return t, false
	case e.held != nil:
		t, e.held = *e.held, nil
		return t, true
	}
	return e.source(), true
}

func (e *expander) run() {
	for {
		t, written := e.next()
		if written && e.use != nil && e.depth == 0 {
			e.use.hi = len(e.out.tokens)
			e.out.uses, e.use = append(e.out.uses, e.use), nil
		}
		switch {
		case t.kind == endOfText:
			return
		case t.kind != word || t.final:
		case e.condition && (t.text == "defined" || strings.HasPrefix(t.text, "__has_include")):
			t = e.answer(t)
		case e.replace(&t):
			continue
		}
		if n := len(e.out.tokens); n == cap(e.out.tokens) {
			e.out.tokens = slices.Grow(e.out.tokens, n) // append alone copies a long stream five times over
		}
		e.out.tokens = append(e.out.tokens, t)
	}
}

// replace begins to expand name, if it is a macro here.
func (e *expander) replace(name *token) bool {
	m, sure := e.definition(name.text)
	if m == nil || e.p.err != nil || e.code && e.p.givenUp {
		return false
	}
	if m.expanding {
		name.final = true
		return false
	}
	if m.function {
		if after, _ := e.peek(); after.text != "(" {
			return false
		}
	}
	if e.use == nil {
		e.use = &use{span: span{lo: len(e.out.tokens)}, written: []token{*name}}
	}
	e.use.note(name.text, sure)
	call := call{expander: e, macro: m, name: *name}
	if m.function {
		call.readArguments()
	}
	tokens := call.substitute(m.body)
	if len(tokens) > 0 {
		tokens[0].spaced, tokens[0].first = name.spaced, name.first
	}
	call.noteGuess(tokens, sure)
	m.expanding = true
	e.pending = append(e.pending, replacement{tokens, m})
	return true
}

func (e *expander) definition(name string) (*macro, bool) {
	if e.condition {
		return e.p.lookUpForCondition(name)
	}
	m, sure := e.p.lookUp(name)
	if m != nil && isExecutionSpace(name) {
		return nil, false
	}
	return m, sure
}

func (u *use) note(name string, sure bool) {
	if !slices.Contains(u.macros, name) {
		u.macros = append(u.macros, name)
		if !sure {
			u.guessed = append(u.guessed, name)
		}
	}
}

// call is one macro with its arguments.
type call struct {
	*expander
	macro               *macro
	name                token
	arguments, expanded [][]token
}

func (c *call) readArguments() {
	c.arguments = make([][]token, max(len(c.macro.params), 1))
	c.expanded = make([][]token, len(c.arguments))
	for depth, n := 0, 0; ; {
		t, written := c.next()
		if t.kind == endOfText || !c.p.spend(c.name, 1) {
			return
		}
		if written && c.depth == 0 {
			c.use.written = append(c.use.written, t)
		}
		switch t.text {
		case "(":
			depth++
			if depth == 1 {
				continue
			}
		case ")":
			depth--
			if depth == 0 {
				return
			}
		case ",":
			if depth == 1 && n < len(c.arguments)-1 {
				n++
				continue
			}
		}
		c.arguments[n] = append(c.arguments[n], t)
	}
}

func (c *call) expandedArgument(n int) []token {
	if c.depth >= deepestNesting {
		c.p.fail(errorAt(c.name, "macro arguments nest more than %d deep", deepestNesting))
	} else if c.expanded[n] == nil {
		e := expander{
			p: c.p, source: fromSlice(c.arguments[n]), out: &stream{}, condition: c.condition, code: c.code, depth: c.depth + 1, use: c.use,
		}
		e.run()
		c.expanded[n] = e.out.tokens
	}
	return c.expanded[n]
}

// substitute puts the arguments into body, and applies # and ##.
func (c *call) substitute(body []token) []token {
	var out []token
	joinable := false // the operand before a ## was not empty
	for n := 0; n < len(body); {
		paste := body[n].text == "##" && n+1 < len(body)
		if paste {
			n++
		}
		variadic := c.macro.variadic && body[n].text == c.macro.params[len(c.macro.params)-1]
		operand, size := c.operand(body[n:], paste)
		if !c.p.spend(c.name, len(operand)) {
			return nil
		}
		switch last := len(out) - 1; {
		case paste && joinable && variadic && out[last].text == ",": // GNU's `, ## __VA_ARGS__`
			if len(operand) == 0 {
				out, joinable = out[:last], false
			}
			out = append(out, operand...)
		case paste && joinable && len(operand) > 0:
			out = append(append(out[:last], c.paste(out[last], operand[0])...), operand[1:]...)
			joinable = len(out) > 0
		default:
			joinable = len(operand) > 0 || paste && joinable
			out = append(out, operand...)
			if len(operand) > 0 {
				out[last+1].spaced = body[n].spaced
			}
		}
		n += size
	}
	return out
}

// operand returns what the start of body stands for, and how many of its tokens that takes.
func (c *call) operand(body []token, pasted bool) ([]token, int) {
	t := body[0]
	t.in, t.start, t.end = c.name.in, c.name.start, c.name.end
	if n := slices.Index(c.macro.params, t.text); n >= 0 {
		if pasted || len(body) > 1 && body[1].text == "##" {
			return c.arguments[n], 1
		}
		return c.expandedArgument(n), 1
	}
	if t.text == "#" && len(body) > 1 {
		if n := slices.Index(c.macro.params, body[1].text); n >= 0 {
			t.kind, t.text = literal, strconv.Quote(spell(c.arguments[n]))
			c.p.spend(c.name, len(t.text))
			return []token{t}, 2
		}
	}
	if t.text == "__VA_OPT__" && c.macro.variadic {
		if end := closingParenthesis(body); end > 1 {
			if len(c.expandedArgument(len(c.arguments)-1)) == 0 {
				return nil, end + 1
			}
			return c.substitute(body[2:end]), end + 1
		}
	}
	return []token{t}, 1
}

// closingParenthesis finds the end of the first parentheses in tokens, or returns -1.
func closingParenthesis(tokens []token) int {
	depth := 0
	for n, t := range tokens {
		switch t.text {
		case "(":
			depth++
		case ")":
			depth--
			if depth <= 0 {
				return n
			}
		}
	}
	return -1
}

func (c *call) paste(left, right token) []token {
	c.p.spend(c.name, (len(left.text)+len(right.text))/8)
	tokens := lexAll(left.text + right.text)
	for n := range tokens {
		t := &tokens[n]
		t.in, t.start, t.end, t.spaced, t.first = c.name.in, c.name.start, c.name.end, left.spaced, false
	}
	return tokens
}

// noteGuess marks the expansion of a guessed definition, so that where gpujob must write out an enclosing expansion
// it can leave this one to the compiler.
func (c *call) noteGuess(tokens []token, sure bool) {
	alias := c.name.alias
	if alias == 0 && !sure && !slices.ContainsFunc(c.macro.body, func(t token) bool { return t.text == "}" || t.text == ";" }) {
		c.p.aliases = append(c.p.aliases, macroCall{c.macro, c.arguments})
		alias = int32(len(c.p.aliases))
		c.out.guesses = append(c.out.guesses, guess{c.name.text, len(c.out.tokens)})
	}
	if alias != 0 {
		for n := range tokens {
			tokens[n].alias = alias
		}
	}
}

// macroCall is a macro use that can be written again.
type macroCall struct {
	macro     *macro
	arguments [][]token
}

func (c macroCall) String() string {
	if !c.macro.function {
		return c.macro.name.text
	}
	arguments := make([]string, len(c.arguments))
	for n, argument := range c.arguments {
		arguments[n] = spell(argument)
	}
	return c.macro.name.text + "(" + strings.Join(arguments, ", ") + ")"
}
