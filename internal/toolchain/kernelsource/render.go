package kernelsource

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
)

// fate is what becomes of a token.
type fate uint8

const (
	stays      fate = iota
	beginsGone      // it is the first of a declaration that is left out
	gone
	beginsReplaced // it is the first of those that give way to other text
)

// insertion is text that is added to a file's.
type insertion struct {
	at       int32
	text     string
	header   *inclusion
	renumber bool
}

func (in *inclusion) insert(i insertion) { in.insertions = append(in.insertions, i) }

// overwrite puts text, which is no longer, and then spaces in place of a range. No line or column moves, and line
// continuations stay.
func (in *inclusion) overwrite(start, end int32, text string) {
	if in.edited == nil {
		in.edited = []byte(in.text)
	}
	for at := start; at < end; at++ {
		if in.text[at] != '\n' && spliceSize(in.text[at:end]) == 0 {
			in.edited[at] = ' '
		}
	}
	copy(in.edited[start:], text)
}

// blank removes tokens as they were read from a file.
func blank(tokens ...token) {
	for _, t := range tokens {
		t.in.overwrite(t.start, t.end, "")
	}
}

// leaveOut removes the declarations that are not kept from the files' texts.
func (g *program) leaveOut() {
	for _, d := range g.declarations {
		switch {
		case d.standIn != "" && !d.kept:
			d.in.replace(d.span, d.standIn)
		case !d.kept && (d.parent == nil || d.parent.kept):
			d.in.condemn(d.span, beginsGone)
		case d.deleted != nil:
			d.in.replace(d.body, "= delete;")
		case d.bodiless && !d.body.isEmpty():
			d.in.replace(span{d.head().hi, d.hi}, ";")
		}
		switch onCPU := cmp.Or(g.platform.Kind, device.CPU) == device.CPU; {
		case d.kept && !d.bodiless && g.platform.Kind == device.HIP:
			d.markSpace()
		case d.bodiless && d.parent != nil && !d.friend && onCPU: // the linker would not say where the call is
			d.mark(`__attribute__((__error__("it is a host function: mark it __device__"))) `)
		}
	}
	g.rewrite(g.out, false)
}

// markSpace writes an execution space on a function that is to run on the device and has none of its own. Only AMD's
// compiler insists on one.
func (d *declaration) markSpace() {
	mark := "__host__ __device__ "
	switch {
	case len(d.declarators) == 0 || d.in.isSide:
		return
	case d.unmarked && d.global:
		mark = "__global__ "
	case d.unmarked && d.device && !d.host:
		mark = "__device__ "
	case d.unmarked && d.device, d.isHostFunction() && !d.host:
	default:
		return
	}
	d.mark(mark)
}

// mark writes text among a function's specifiers.
func (d *declaration) mark(text string) {
	s, at := d.in, d.declarators[0].lo
	for at < d.declarators[0].name && (s.text(at) == "[" || s.text(at) == "extern" || s.tokens[at].kind == literal) {
		at = s.after(at)
	}
	if at >= d.hi {
		return
	}
	if written, ok := s.writtenAt(at, span{at, d.hi}); ok {
		written[0].in.insert(insertion{at: written[0].start, text: text})
	}
}

func (s *stream) replace(part span, text string) {
	s.condemn(part, beginsReplaced)
	if s.replacements == nil {
		s.replacements = map[int]string{}
	}
	s.replacements[part.lo] = text
}

func (s *stream) condemn(part span, first fate) {
	if s.fate == nil {
		s.fate = make([]fate, len(s.tokens))
	}
	for at := part.lo; at < part.hi; at++ {
		s.fate[at] = gone
	}
	s.fate[part.lo] = first
}

func (s *stream) fateOf(n int) fate {
	if n >= len(s.fate) {
		return stays
	}
	return s.fate[n]
}

// rewrite edits the files that s was read from. With all set, the whole stream is left out.
func (g *program) rewrite(s *stream, all bool) {
	if all && len(s.tokens) > 0 {
		s.condemn(span{0, len(s.tokens)}, gone)
	}
	at := 0
	for _, u := range s.uses {
		s.rewriteWritten(span{at, u.lo})
		at = u.hi
		if all {
			blank(u.written...)
		} else {
			g.rewriteUse(s, u)
		}
	}
	s.rewriteWritten(span{at, len(s.tokens)})
	for _, p := range s.pragmas {
		if fate := s.fateOf(p.anchor); all || fate == gone || fate == beginsGone && appliesToNext(p) {
			blank(p.line...)
		}
	}
	for _, side := range s.sides {
		fate := s.fateOf(side.anchor)
		g.rewrite(side, all || fate == gone || fate == beginsGone && !side.parsed && !side.opensScope())
	}
}

// opensScope reports whether a side stream begins or ends a namespace or a linkage block, which are never left out.
func (s *stream) opensScope() bool {
	return s.broken && (s.text(0) == "namespace" || s.text(0) == "}" || s.text(0) == "extern" && s.text(2) == "{")
}

func appliesToNext(p pragma) bool {
	return listed(" omp acc hd_warning_disable nv_exec_check_disable ", p.line[2].text)
}

// rewriteWritten edits tokens that no macro produced.
func (s *stream) rewriteWritten(part span) {
	for at := part.lo; at < min(part.hi, len(s.fate)); at++ {
		t := s.tokens[at]
		if s.fate[at] != stays {
			blank(t)
		}
		if s.fate[at] == beginsReplaced {
			t.in.insert(insertion{at: t.start, text: s.replacements[at]})
		}
	}
}

// rewriteUse leaves a macro use as it is written unless only a part of its expansion is kept: a macro that defines a
// kernel and the function that launches it. Then it writes that part in its place.
func (g *program) rewriteUse(s *stream, u *use) {
	if s.fate == nil || u.lo >= len(s.fate) || !slices.ContainsFunc(s.fate[u.lo:max(u.hi, u.lo+1)], func(f fate) bool { return f != stays }) {
		return
	}
	blank(u.written...)
	var kept []token
	for at := u.lo; at < u.hi; at++ {
		t := s.tokens[at]
		if s.fate[at] == beginsReplaced {
			kept = append(kept, token{text: s.replacements[at], spaced: true})
		}
		if s.fate[at] != stays {
			continue
		}
		if end := s.endOfAlias(at, u.span); end > at {
			t.text, at = g.aliases[t.alias-1].String(), end-1
		}
		kept = append(kept, t)
	}
	if first := u.written[0]; len(kept) > 0 {
		first.in.insert(insertion{at: first.start, text: spell(kept)})
	}
}

// endOfAlias returns the end of the guessed expansion that begins at n, if all of it stays; otherwise n.
func (s *stream) endOfAlias(n int, within span) int {
	alias, end := s.tokens[n].alias, n
	if alias == 0 || n > within.lo && s.tokens[n-1].alias == alias && s.fate[n-1] != stays {
		return n
	}
	for ; end < within.hi && s.tokens[end].alias == alias; end++ {
		if s.fate[end] != stays {
			return n
		}
	}
	return end
}

func lineDirective(line int, path string) string {
	escaped := strings.ReplaceAll(strings.ReplaceAll(path, `\`, `\\`), `"`, `\"`)
	return "#line " + strconv.Itoa(line) + ` "` + strings.ReplaceAll(escaped, "\n", `\n`) + `"`
}

// text joins the edited files.
func (p *preprocessor) text(preamble string) string {
	var out bytes.Buffer
	out.WriteString(preamble)
	for _, in := range p.top {
		if in.text != "" {
			in.write(&out)
		}
	}
	return out.String()
}

func (in *inclusion) write(out *bytes.Buffer) {
	text := in.edited
	if text == nil {
		text = []byte(in.text)
	}
	out.WriteString(lineDirective(max(in.file.firstLine, 1), in.file.path) + "\n")
	slices.SortStableFunc(in.insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	at := int32(0)
	for _, i := range in.insertions {
		out.Write(text[at:i.at])
		out.WriteString(i.text)
		at = i.at
		if i.renumber {
			out.WriteByte('\n')
			if i.header != nil && i.header.acts {
				i.header.write(out)
			}
			line, _ := in.file.place(int(at))
			out.WriteString(lineDirective(max(line, 1), in.file.path) + "\n")
		}
	}
	out.Write(text[at:])
	out.WriteString("\n\n") // the first may be swallowed by a last line that ends in a backslash
}
