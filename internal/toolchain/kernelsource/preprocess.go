package kernelsource

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// The limits that turn an include cycle or a macro bomb into an error.
const (
	mostSourceBytes = 64 << 20 // counting a header each time that it is included
	mostInclusions  = 20_000
	mostMacroSteps  = 4_000_000
	deepestNesting  = 200
)

// preprocessor turns a module's files into a stream of tokens, and notes how their text must change to become one.
type preprocessor struct {
	module   *plan.Module
	platform Platform
	folders  []string
	files    files

	torch       string // the folder of PyTorch's headers
	soughtTorch bool

	macros            map[string]*macro   // the latest of each name
	platformMacros    map[string]*macro   // the compiler's answers; nil for a name that it does not define
	questions         []string            // names that the compiler has yet to be asked about
	pushed            map[string][]*macro // by #pragma push_macro
	asked             map[string]int      // how many conditions name each word
	aliases           []macroCall
	askedThroughMacro bool // the current condition has a __has_include that is not written in it

	in     *inclusion
	out    *stream
	branch *branch
	stop   *group // whose next branch ends the side stream that is being read

	top        []*inclusion
	provided   []providedHeader
	missing    []plan.Name
	unneeded   []string // missing too, but for PyTorch's headers, whose device code does without them
	complaints []complaint
	groups     []*group
	untaken    []untaken
	packs      bool // there is a #pragma pack
	givenUp    bool // on the macros in a Whole module's code, which are too many to follow

	steps, inclusions, bytes, nesting int
	err                               *diag.Error
}

// group is an #if with its #elif and #else.
type group struct {
	opening   []token // its #if
	in        *stream
	span               // of the tokens that it adds to that stream
	words     []string // in its conditions
	undefined []string // those of them that are not the platform's, and that nothing had defined
	missing   int      // how many headers were missing when it began
	defines   []string
	sides     []*stream
	branch    *branch
	guard     string // the macro of an include guard
	settled   bool   // the compiler takes one of the branches so far
	doubtful  bool
	guessed   bool // one of the branches so far is the guess
	closed    bool
	inlines   bool // it holds a header's text, after which lines must be numbered again
}

// complaint is an #error that the compiler may come to.
type complaint struct {
	line  []token
	group *group
	in    *stream
}

// mostRounds bounds how often the compiler is asked about macros. An answer seldom leads to a new question.
const mostRounds = 3

// preprocess reads the source, and again once the compiler has told of the macros that its conditions turn on.
func preprocess(module *plan.Module, platform Platform) (*preprocessor, error) {
	answers := map[string]*macro{}
	for round := 0; ; round++ {
		p, err := readSource(module, platform, answers)
		if p == nil || p.questions == nil || platform.Macros == nil || round == mostRounds {
			return p, err
		}
		for _, define := range platform.Macros(p.questions) {
			answers[define.Name] = parseMacro(lexAll(define.Name + " " + define.Value))
		}
	}
}

// readSource returns a preprocessor with an error too, if the compiler's answers might do away with that error.
func readSource(module *plan.Module, platform Platform, answers map[string]*macro) (*preprocessor, error) {
	options := readOptions(module)
	p := &preprocessor{
		module: module, platform: platform, folders: options.folders, files: files{byPath: map[string]*file{}, bySize: map[int64][]*file{}},
		macros: map[string]*macro{}, platformMacros: answers, pushed: map[string][]*macro{}, asked: map[string]int{},
	}
	sources := []*file{options.macros, definesFile(module.Defines)}
	for _, name := range module.Files {
		f, err := p.files.open(name.Text)
		if err != nil {
			return nil, diag.At(name.Pos, "cannot read the source: %v", err)
		}
		if f == nil {
			return nil, diag.At(name.Pos, "there is no source file %s", name.Text)
		}
		sources = append(sources, f)
	}
	if module.Code != nil {
		sources = append(sources, codeFile(module.Code))
	}
	const bytesPerToken = 4
	p.out = &stream{tokens: make([]token, 0, min(len(sources[len(sources)-1].text)/bytesPerToken, 1<<16))}
	for n, f := range sources {
		p.in = newInclusion(f, nil)
		if n > 0 { // the compiler gets the options themselves
			p.top = append(p.top, p.in)
		}
		p.readStream()
		if p.err != nil {
			return p, p.err
		}
	}
	return p, nil
}

func (p *preprocessor) wantsNewerStandard() bool {
	return slices.ContainsFunc(p.complaints, func(c complaint) bool {
		return c.group != nil && !c.in.isSide && p.platformMacros["__cplusplus"] != nil && slices.Contains(c.group.words, "__cplusplus")
	}) && !slices.ContainsFunc(p.module.Options, func(option string) bool { return strings.HasPrefix(strings.TrimLeft(option, "-"), "std") })
}

func (p *preprocessor) fail(err *diag.Error) {
	if p.err == nil {
		p.err = err
	}
}

// spend counts work on macros, and reports whether it may go on.
func (p *preprocessor) spend(at token, steps int) bool {
	p.steps += steps
	if p.steps > mostMacroSteps && p.module.Whole && !p.givenUp {
		p.steps, p.givenUp = 0, true // the conditions and the headers' names are still needed
	}
	if p.steps > mostMacroSteps && p.err == nil {
		p.fail(errorAt(at, "macros expand to more than %d tokens", mostMacroSteps))
	}
	return p.err == nil
}

func (p *preprocessor) readStream() {
	e := expander{p: p, source: p.next, out: p.out, code: true}
	e.run()
}

// next returns the next token that is not part of a directive.
func (p *preprocessor) next() token {
	for p.err == nil {
		in, before := p.in, p.in.at
		t := in.next()
		switch {
		case t.kind == unclosed:
			p.fail(errorAt(t, "this comment or raw string is never closed"))
		case t.kind == endOfText && len(in.groups) > 0:
			p.fail(errorAt(in.group().opening[0], "this conditional has no #endif"))
		case t.kind == endOfText && in.outer != nil:
			p.in = in.outer
		case t.first && t.text == "#":
			line := in.restOfLine([]token{t})
			if p.stop != nil && p.stop == in.group() && endsBranch(directiveName(line)) {
				in.at = before
				return token{}
			}
			p.directive(line)
		default:
			in.hasCode, in.acts = true, true
			return t
		}
	}
	return token{}
}

func directiveName(line []token) string {
	if len(line) < 2 {
		return ""
	}
	return line[1].text
}

func beginsGroup(name string) bool { return name == "if" || name == "ifdef" || name == "ifndef" }

func endsBranch(name string) bool {
	return name == "else" || name == "endif" || name == "elif" || name == "elifdef" || name == "elifndef"
}

func (p *preprocessor) directive(line []token) {
	name := directiveName(line)
	p.in.directives++
	p.in.acts = p.in.acts || !beginsGroup(name) && !endsBranch(name)
	switch {
	case beginsGroup(name):
		g := &group{opening: line, in: p.out, span: span{lo: len(p.out.tokens)}, missing: len(p.missing)}
		p.in.groups, p.groups = append(p.in.groups, g), append(p.groups, g)
		p.beginBranch(g, line)
	case endsBranch(name):
		p.endBranch(line)
	case name == "error":
		p.complaints = append(p.complaints, complaint{line, p.in.group(), p.out})
	case len(line) < 3:
	case name == "define" && len(line) == 3 && isExecutionSpace(line[2].text) && !p.module.Whole:
		blank(line...) // meant for a host compiler; here it would make a kernel a host function
	case name == "define":
		p.define(parseMacro(line[2:]))
		if g := p.in.group(); g != nil {
			g.defines = append(g.defines, line[2].text)
		}
	case name == "undef":
		p.define(&macro{name: line[2], undefined: true})
	case name == "include" || name == "include_next":
		p.include(line)
	case name == "pragma":
		p.pragma(line)
	}
}

func (p *preprocessor) beginBranch(g *group, line []token) {
	var test value
	if !g.settled {
		test = p.test(g, line)
	}
	skipped := untaken{group: g, line: line, start: p.in.at}
	if g.settled || test.sure && test.n == 0 {
		p.skipBranch()
		p.noteUntaken(skipped)
		return
	}
	g.settled, g.doubtful = test.sure, g.doubtful || !test.sure
	if !g.doubtful {
		return
	}
	g.branch = &branch{outer: p.branch, group: g, guessed: test.n != 0 && !g.guessed}
	p.branch = g.branch
	if g.branch.guessed {
		g.guessed = true
		return
	}
	p.readSide(skipped)
	p.noteUntaken(skipped)
}

// noteUntaken records a branch whose end has just been reached.
func (p *preprocessor) noteUntaken(u untaken) {
	if p.err == nil && u.group.guard == "" {
		u.end = p.in.at
		p.untaken = append(p.untaken, u)
	}
}

func (p *preprocessor) test(g *group, line []token) value {
	name, operand := line[1].text, line[2:]
	for _, t := range operand {
		if t.kind != word || t.text == "defined" {
			continue
		}
		g.words = append(g.words, t.text)
		p.asked[t.text]++
		if p.macros[t.text] == nil && !isPlatformMacro(t.text) && classify(t.text) == plainName {
			g.undefined = append(g.undefined, t.text)
		}
	}
	if beginsGroup(name) && p.in.opensGuard(g, line) && p.macros[g.guard] == nil {
		return truth(true, true)
	}
	switch {
	case name == "else":
		return truth(true, true)
	case len(operand) == 0:
		return value{}
	case strings.HasSuffix(name, "def"):
		defined := p.isDefined(operand[0].text)
		return truth((defined.n != 0) != strings.HasSuffix(name, "ndef"), defined.sure)
	}
	p.askedThroughMacro = false
	result := p.evaluate(operand)
	if p.askedThroughMacro && result.sure {
		p.in.overwrite(operand[0].start, operand[len(operand)-1].end, truth(result.n != 0, true).String())
	}
	return result
}

// readSide reads a branch that the compiler probably skips into a stream of its own.
func (p *preprocessor) readSide(u untaken) {
	g := u.group
	p.nesting++
	if p.nesting > deepestNesting {
		p.fail(errorAt(g.opening[0], "conditionals nest more than %d deep", deepestNesting))
	}
	outer, stop := p.out, p.stop
	side := &stream{isSide: true, anchor: g.lo, because: u}
	if outer.isSide {
		side.because = outer.because
	}
	outer.sides, g.sides = append(outer.sides, side), append(g.sides, side)
	p.out, p.stop = side, g
	p.readStream()
	p.out, p.stop = outer, stop
	p.nesting--
}

// skipBranch moves to the directive that ends the current branch.
func (p *preprocessor) skipBranch() {
	for depth := 0; ; {
		before := p.in.at
		t := p.in.next()
		if t.kind == endOfText {
			return
		}
		if !t.first || t.text != "#" {
			continue
		}
		switch name := directiveName(p.in.restOfLine([]token{t})); {
		case beginsGroup(name):
			depth++
		case depth == 0 && endsBranch(name):
			p.in.at = before
			return
		case name == "endif":
			depth--
		}
	}
}

func (p *preprocessor) endBranch(line []token) {
	g := p.in.group()
	if g == nil {
		p.fail(errorAt(line[0], "this #%s has no #if", line[1].text))
		return
	}
	if g.branch != nil {
		g.branch.closed = true
		p.branch, g.branch = g.branch.outer, nil
	}
	if g.inlines {
		p.in.insert(insertion{at: line[len(line)-1].end, renumber: true})
	}
	ahead := p.in.lexer
	guardsFile := g.guard != "" && g.guard == p.in.file.guard
	if guardsFile && (line[1].text != "endif" || ahead.next().kind != endOfText) {
		p.in.file.guard = ""
	}
	if line[1].text != "endif" {
		p.beginBranch(g, line)
		return
	}
	g.closed, g.hi = true, len(p.out.tokens)
	p.in.groups = p.in.groups[:len(p.in.groups)-1]
	if m, sure := p.lookUp(g.guard); m != nil && !sure { // whichever way it went, the guard is defined now
		p.define(&macro{name: m.name, body: m.body})
	}
}

func (p *preprocessor) pragma(line []token) {
	name := line[2].text
	switch {
	case isOnce(line[1:]):
		blank(line...)
	case (name == "push_macro" || name == "pop_macro") && len(line) > 4:
		subject := line[4]
		subject.text = strings.Trim(subject.text, `"`)
		p.pushOrPop(name == "push_macro", subject)
	case name == "pack":
		p.packs = true
	case !slices.ContainsFunc(line, func(t token) bool { return t.text == "push" || t.text == "pop" }):
		p.out.pragmas = append(p.out.pragmas, pragma{line, len(p.out.tokens)})
	}
}

func (p *preprocessor) pushOrPop(push bool, name token) {
	stack := p.pushed[name.text]
	if push {
		m, sure := p.lookUp(name.text)
		saved := macro{name: name, undefined: true}
		if m != nil {
			saved = *m
		}
		saved.branch = nil
		if !sure { // restored as if by a conditional, it stays a guess
			saved.branch = &branch{group: &group{closed: true}, guessed: true, closed: true}
		}
		p.pushed[name.text] = append(stack, &saved)
	} else if len(stack) > 0 {
		saved := stack[len(stack)-1]
		doubt := saved.branch
		p.pushed[name.text] = stack[:len(stack)-1]
		p.define(saved)
		if doubt != nil {
			doubt.outer, saved.branch = p.branch, doubt
		}
	}
}
