package kernelsource

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// file is a text that can be included.
type file struct {
	path      string
	text      string
	firstLine int
	info      fs.FileInfo
	guard     string // the macro that, once defined, leaves nothing of the file
	isCode    bool   // written in the job
	folder    string // searched first for its quoted includes, if that is not the one in its path
	isTorch   bool
	lineEnds  []int // built on first use
}

// files reads each of a module's files once.
type files struct {
	byPath       map[string]*file // nil for a path that does not exist
	bySize       map[int64][]*file
	read, absent []string
}

// open returns nil if there is no file at path.
func (s *files) open(path string) (*file, error) {
	if f, tried := s.byPath[path]; tried {
		return f, nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case err != nil || info.IsDir():
		s.byPath[path], s.absent = nil, append(s.absent, path)
		return nil, nil
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", path)
	case info.Size() > mostSourceBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB", path, mostSourceBytes>>20)
	}
	f, err := s.load(path, info)
	if err == nil {
		s.byPath[path], s.read = f, append(s.read, path)
	}
	return f, err
}

func (s *files) load(path string, info fs.FileInfo) (*file, error) {
	for _, f := range s.bySize[info.Size()] { // #pragma once holds whichever path leads to the file
		if os.SameFile(f.info, info) {
			return f, nil
		}
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, err
	}
	if slices.Contains(data, 0) { // a compiler would stop reading there
		return nil, fmt.Errorf("%s is not text: it has a NUL byte", path)
	}
	f := &file{path: path, text: plainSpaces(plainLines(string(data))), firstLine: 1, info: info}
	s.bySize[info.Size()] = append(s.bySize[info.Size()], f)
	if saysOnce(f.text) { // inside one text only an include guard can do its work
		guard := fmt.Sprintf("GPUJOB_ONCE_%d", len(s.read))
		f.text = fmt.Sprintf("#ifndef %s\n#define %s\n%s\n%s\n\n#endif", guard, guard, lineDirective(1, path), f.text)
		f.firstLine -= 3
	}
	return f, nil
}

func plainLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// plainSpaces mends code that was copied from a web page, and leaves its strings alone.
func plainSpaces(text string) string {
	const noBreak = "\u00a0"
	if !strings.Contains(text, noBreak) {
		return text
	}
	var mended strings.Builder
	l, copied := lexer{text: text}, 0
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.kind == literal {
			mended.WriteString(strings.ReplaceAll(text[copied:t.start], noBreak, " ") + text[t.start:t.end])
			copied = int(t.end)
		}
	}
	return mended.String() + strings.ReplaceAll(text[copied:], noBreak, " ")
}

func saysOnce(text string) bool {
	if !strings.Contains(text, "once") {
		return false
	}
	l := lexer{text: text}
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.first && t.text == "#" && isOnce(l.restOfLine(nil)) {
			return true
		}
	}
	return false
}

func isOnce(directive []token) bool {
	return len(directive) == 2 && directive[0].text == "pragma" && directive[1].text == "once"
}

// codeFile indents a job's code as it is in the job, except where that would change a token.
func codeFile(code *plan.Code) *file {
	text := plainLines(code.Text)
	margin := strings.Repeat(" ", max(code.Pos.Column-1, 0))
	var indented strings.Builder
	indented.WriteString(margin)
	l := lexer{text: text}
	for at := 0; at < len(text); at = l.at {
		t := l.next()
		gap := text[at:t.start]
		if gap != "\\\n" { // a bare continuation leaves its neighbours adjacent, as in `#define F\` before `(x)`
			gap = strings.ReplaceAll(gap, "\n", "\n"+margin)
		}
		indented.WriteString(gap)
		indented.WriteString(text[t.start:t.end])
	}
	return &file{path: code.Pos.File, text: indented.String(), firstLine: max(code.Pos.Line, 1), isCode: true, folder: code.Folder}
}

func definesFile(defines []plan.Define) *file {
	var text strings.Builder
	for _, define := range defines {
		line := strings.ReplaceAll(plainLines(define.Name+" "+define.Value), "\n", " ")
		text.WriteString("#define " + line + "\n")
	}
	return &file{path: "<defines>", text: text.String(), firstLine: 1}
}

// place returns the line that holds offset, and the offset at which that line begins.
func (f *file) place(offset int) (line, start int) {
	if f.lineEnds == nil {
		f.lineEnds = make([]int, 1, strings.Count(f.text, "\n")+2)
		for line := range strings.Lines(f.text) {
			if strings.HasSuffix(line, "\n") {
				f.lineEnds = append(f.lineEnds, f.lineEnds[len(f.lineEnds)-1]+len(line))
			}
		}
	}
	after, _ := slices.BinarySearch(f.lineEnds, offset+1)
	return f.firstLine + after - 1, f.lineEnds[after-1]
}

func (t token) pos() diag.Pos {
	if t.in == nil {
		return diag.Pos{}
	}
	f := t.in.file
	line, start := f.place(int(t.start))
	return diag.Pos{File: f.path, Line: line, Column: 1 + utf8.RuneCountInString(f.text[start:t.start])}
}

// errorAt returns a mistake at t, with its line.
func errorAt(t token, format string, args ...any) *diag.Error {
	err := diag.At(t.pos(), format, args...)
	if t.in != nil && !t.in.file.isCode { // the loader quotes the job's own lines
		_, start := t.in.file.place(int(t.start))
		line, _, _ := strings.Cut(t.in.file.text[start:], "\n")
		err.Source = strings.ToValidUTF8(line, "?")
	}
	return err
}

// options is what a module's compiler options say to the preprocessor.
type options struct {
	folders []string
	macros  *file // -D and -U as directives
}

func readOptions(module *plan.Module) options {
	o := options{folders: slices.Clone(module.Include)}
	var directives strings.Builder
	for n := 0; n < len(module.Options); n++ {
		flag, value := splitOption(module.Options[n])
		if flag != 0 && value == "" && n+1 < len(module.Options) {
			n++
			value = module.Options[n]
		}
		switch flag {
		case 'D':
			name, body, given := strings.Cut(value, "=")
			if !given {
				body = "1"
			}
			directives.WriteString(definesFile([]plan.Define{{Name: name, Value: body}}).text)
		case 'U':
			directives.WriteString("#undef " + value + "\n")
		case 'I':
			if !filepath.IsAbs(value) && module.Pos.File != "" {
				o.folders = append(o.folders, filepath.Join(filepath.Dir(module.Pos.File), value))
			}
			o.folders = append(o.folders, value)
		}
	}
	o.macros = &file{path: "<options>", text: directives.String(), firstLine: 1}
	return o
}

// splitOption returns 'D', 'U' or 'I' for any spelling of those options, and the value joined to it.
func splitOption(option string) (flag byte, value string) {
	for _, spelling := range []struct {
		prefix string
		flag   byte
	}{
		{"-D", 'D'}, {"--define-macro", 'D'}, {"-U", 'U'}, {"--undefine-macro", 'U'},
		{"-I", 'I'}, {"--include-path", 'I'}, {"-isystem", 'I'}, {"-iquote", 'I'},
	} {
		if rest, ok := strings.CutPrefix(option, spelling.prefix); ok {
			return spelling.flag, strings.TrimLeft(rest, "= ")
		}
	}
	return 0, ""
}
