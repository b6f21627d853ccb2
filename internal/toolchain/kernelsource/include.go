package kernelsource

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/job/plan"
)

// inclusion is one reading of a file, and the changes to its text that the compiler will get.
type inclusion struct {
	lexer
	file       *file
	outer      *inclusion
	depth      int
	groups     []*group // the open conditionals
	directives int
	hasCode    bool
	acts       bool // it does more than find itself included already

	edited     []byte // nil until something is overwritten
	insertions []insertion
}

// providedHeader is an #include that the compiler can follow.
type providedHeader struct {
	name string
	line []token
}

func newInclusion(f *file, outer *inclusion) *inclusion {
	in := &inclusion{file: f, outer: outer}
	in.lexer = lexer{text: f.text, in: in}
	if outer != nil {
		in.depth = outer.depth + 1
	}
	return in
}

// group returns the innermost open conditional, or nil.
func (in *inclusion) group() *group {
	if len(in.groups) == 0 {
		return nil
	}
	return in.groups[len(in.groups)-1]
}

// addsLines notes that the open conditionals hold lines that are not the file's.
func (in *inclusion) addsLines() {
	for _, g := range in.groups {
		g.inlines = true
	}
}

// opensGuard reports whether line, which begins g, is an include guard: no compiler defines its macro.
func (in *inclusion) opensGuard(g *group, line []token) bool {
	negated := line[1].text == "ifndef" || len(line) > 3 && line[2].text == "!" && line[3].text == "defined"
	const longest = 7 // tokens in `#if !defined(X)`
	if in.hasCode || !negated || len(g.words) != 1 || len(line) > longest {
		return false
	}
	ahead := in.lexer
	next := ahead.restOfLine([]token{ahead.next()})
	if directiveName(next) != "define" || len(next) < 3 || next[2].text != g.words[0] || len(next) > 3 && next[3].text != "1" {
		return false
	}
	g.guard = g.words[0]
	if in.directives == 1 {
		in.file.guard = g.guard
	}
	return true
}

// header is the operand of an #include.
type header struct {
	name    string
	quoted  bool
	at      token
	guessed []string // the macros that spell it, and whose definitions are not certain
}

func (p *preprocessor) parseHeader(operand []token) (header, bool) {
	h := header{at: operand[0]}
	if operand[0].kind == word {
		expanded := p.expand(operand)
		operand = expanded.tokens
		for _, u := range expanded.uses {
			h.guessed = append(h.guessed, u.guessed...)
		}
	}
	end := slices.IndexFunc(operand, func(t token) bool { return t.text == ">" })
	switch {
	case len(operand) > 0 && operand[0].kind == literal:
		h.name, h.quoted = strings.Trim(operand[0].text, `"`), true
	case end > 0 && operand[0].text == "<":
		h.name = spell(operand[1:end])
	}
	h.name = strings.ReplaceAll(h.name, `\`, "/")
	return h, h.name != ""
}

// findHeader returns the user's file for h, or else whether the platform provides it.
func (p *preprocessor) findHeader(h header, skip *file) (f *file, provided bool) {
	search := func(folders ...string) *file {
		for _, folder := range folders {
			found, err := p.files.open(filepath.Join(folder, h.name))
			if err != nil {
				p.fail(errorAt(h.at, "cannot read the header: %v", err))
			}
			if found != nil && found != skip {
				return found
			}
		}
		return nil
	}
	provides := func() bool { return p.platform.Provides != nil && p.platform.Provides(h.name) }
	if filepath.IsAbs(h.name) {
		return search(""), false
	}
	if h.quoted {
		f = search(cmp.Or(p.in.file.folder, filepath.Dir(p.in.file.path)))
	}
	if f == nil && isRuntimeHeader(h.name) && provides() { // even where `include` names the toolkit's own folder
		return nil, true
	}
	if f == nil {
		f = search(p.folders...)
	}
	if f == nil && isTorchHeader(h.name) {
		return search(p.torchFolders()...), false
	}
	return f, f == nil && provides()
}

func (p *preprocessor) hasHeader(operator token, operand []token) bool {
	h, ok := p.parseHeader(operand)
	if !ok {
		return false
	}
	f, provided := p.findHeader(h, p.skippedBy(operator))
	return f != nil || provided
}

// skippedBy returns the current file if directive is one of those that look for the next file of the same name.
func (p *preprocessor) skippedBy(directive token) *file {
	if strings.HasSuffix(directive.text, "_next") {
		return p.in.file
	}
	return nil
}

func (p *preprocessor) include(line []token) {
	h, ok := p.parseHeader(line[2:])
	if !ok {
		return // for the compiler to report
	}
	if isTorchOperator(h.name) && !p.module.Whole {
		blank(line...)
		return
	}
	f, provided := p.findHeader(h, p.skippedBy(line[1]))
	switch {
	case provided:
		p.provided = append(p.provided, providedHeader{h.name, line})
	case f != nil:
		p.insistOn(h.guessed, line[0])
		f.isTorch = isTorchHeader(h.name)
		p.inline(f, line)
	case p.out.isSide && !p.module.Whole:
		blank(line...)
	case p.in.file.isTorch && !p.module.Whole:
		p.unneeded = append(p.unneeded, h.name)
		blank(line...)
	case !p.out.isSide:
		p.missing = append(p.missing, plan.Name{Text: h.name, Pos: h.at.pos()})
		if !p.module.Whole {
			blank(line...)
		}
	}
}

// insistOn makes the compiler stop at directive unless it has seen the guessed definitions of the macros, since a
// header that they chose is written into the text.
func (p *preprocessor) insistOn(macros []string, directive token) {
	for _, name := range macros {
		m, _ := p.lookUp(name)
		if m == nil || len(m.body) == 0 || m.name.in == nil {
			continue
		}
		marker := fmt.Sprintf("GPUJOB_GUESS_%d_%s", p.inclusions, name)
		m.name.in.insert(insertion{at: m.body[len(m.body)-1].end, text: "\n#define " + marker, renumber: true})
		p.in.insert(insertion{at: directive.start, renumber: true, text: fmt.Sprintf(
			"#ifndef %s\n#error gpujob cannot tell which header %s names here: set it under defines\n#endif", marker, name)})
		p.in.addsLines()
	}
}

func (p *preprocessor) inline(f *file, line []token) {
	if m, sure := p.lookUp(f.guard); m != nil && sure {
		blank(line...)
		return
	}
	for in := p.in; in != nil && p.out.isSide; in = in.outer {
		if in.file == f {
			return // a cycle that the compiler probably never enters
		}
	}
	p.inclusions++
	p.bytes += len(f.text)
	switch {
	case p.in.depth >= deepestNesting:
		p.fail(errorAt(line[2], "headers nest more than %d deep", deepestNesting).
			WithHint("%s probably includes itself; give it #pragma once", f.path))
	case p.inclusions > mostInclusions || p.bytes > mostSourceBytes:
		p.fail(errorAt(line[2], "the source includes more than %d headers or %d MiB", mostInclusions, mostSourceBytes>>20).
			WithHint("do its headers lack #pragma once?"))
	}
	p.in.addsLines()
	blank(line...)
	inner := newInclusion(f, p.in)
	p.in.insert(insertion{at: line[len(line)-1].end, header: inner, renumber: true})
	p.in = inner
}
