package codeobject

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// ptxReader reads the declarations in PTX, and passes over the instructions.
type ptxReader struct {
	scanner scanner.Scanner
	token   string // empty at the end
	object  *Object
	err     error
}

// mostPreamble is how far into a file the .version of PTX is looked for, so that another kind of file is refused from its start.
const mostPreamble = 1 << 20

func newPTXReader(text []byte) *ptxReader {
	r := &ptxReader{}
	r.scanner.Init(bytes.NewReader(text))
	r.scanner.Mode = scanner.ScanIdents | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	r.scanner.Error = func(*scanner.Scanner, string) {} // what is not a declaration is for the driver to judge
	r.scanner.IsIdentRune = func(c rune, n int) bool {
		return c == '_' || c == '$' || unicode.IsLetter(c) || unicode.IsDigit(c) || n == 0 && (c == '.' || c == '%')
	}
	r.next()
	return r
}

// ptxText returns data as UTF-8 with no NUL, if it begins as PTX does.
func ptxText(data []byte) ([]byte, error) {
	head := data[:min(len(data), mostPreamble)]
	text, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), head)
	isPTX := err == nil && newPTXReader(text).token == ".version"
	if isPTX && !bytes.Equal(text, head) { // it has a byte-order mark
		data, _, err = transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	}
	if !isPTX || err != nil {
		return nil, diag.New(diag.Job, "the file is not built GPU code").
			WithHint("gpujob reads AMD code objects, offload bundles, PTX, cubins and fatbins; `gpujob build` makes them from source")
	}
	text, rest, _ := bytes.Cut(data, []byte{0})
	if bytes.Count(rest, []byte{0}) != len(rest) {
		return nil, damaged(FormatPTX, "it has a NUL in its text")
	}
	return text, nil
}

func parsePTX(data []byte) (*Object, error) {
	text, err := ptxText(data)
	if err != nil {
		return nil, err
	}
	r := newPTXReader(text)
	r.object = &Object{Kind: device.CUDA, PTX: true}
	for r.token != "" {
		r.statement()
	}
	if r.err == nil && !strings.HasPrefix(r.object.Arch, "sm_") {
		r.err = damaged(FormatPTX, "it has no .target")
	}
	if r.err != nil {
		return nil, r.err
	}
	r.object.Code = append(slices.Clip(text), 0)
	return r.object, nil
}

// next returns the current token, and moves on.
func (r *ptxReader) next() string {
	token := r.token
	r.token = ""
	if r.err == nil && r.scanner.Scan() != scanner.EOF {
		r.token = r.scanner.TokenText()
	}
	return token
}

func (r *ptxReader) fail(problem string) {
	if r.err == nil {
		r.err, r.token = damaged(FormatPTX, "%s on line %d", problem, r.scanner.Pos().Line), ""
	}
}

// before reports whether there is more to read before one of some one-letter tokens, which must come.
func (r *ptxReader) before(ends string) bool {
	if r.token == "" {
		r.fail("it ends inside a declaration")
		return false
	}
	return len(r.token) > 1 || !strings.Contains(ends, r.token)
}

// skipTo passes over tokens and whole blocks, up to one of ends.
func (r *ptxReader) skipTo(ends string) {
	for depth := 0; r.before(ends) || depth > 0 && r.err == nil; {
		switch r.next() {
		case "{":
			depth++
		case "}":
			depth--
		}
	}
}

func (r *ptxReader) number() int {
	number, err := strconv.ParseInt(strings.TrimSuffix(r.next(), "U"), 0, 41)
	if err != nil {
		r.fail("a number is missing")
	}
	return int(number)
}

func (r *ptxReader) statement() {
	switch r.next() {
	case ".target":
		r.object.Arch = strings.Replace(r.next(), "compute_", "sm_", 1)
	case ".extern", ".func", ".shared":
		r.skipTo("{;")
	case ".entry":
		r.entry()
	case ".global", ".const":
		if v := r.variable("=;"); v.Size > 0 && isUsersVariable(v.Name) {
			r.object.Globals = append(r.object.Globals, newGlobal(v.Name, int64(v.Size)))
		}
		r.skipTo(";")
	case "{":
		r.skipTo("}")
		r.next()
	case "}":
		r.fail("a brace closes nothing")
	}
}

func (r *ptxReader) entry() {
	name := r.next()
	var params []device.Param
	for end := 0; r.token == "(" || r.token == ","; {
		r.next()
		if r.token == ")" {
			break
		}
		param := r.variable(",)")
		param.Name, param.Offset = "", dtype.RoundUp(end, param.Align) // compilers only number them
		params, end = append(params, param), param.Offset+param.Size
	}
	resources := unknownResources()
	for r.before("{;") {
		if directive := r.next(); directive == ".maxntid" || directive == ".reqntid" {
			for resources.MaxThreads = int64(r.number()); r.token == ","; {
				r.next()
				resources.MaxThreads *= int64(r.number())
			}
		}
	}
	if r.token == "{" { // not a mere declaration
		var kernel *device.Signature
		kernel, r.err = newSignature(name, params, resources)
		r.object.Kernels = append(r.object.Kernels, kernel)
	}
}

// variable reads a declaration such as `.align 4 .b8 table[64]`, up to one of ends.
func (r *ptxReader) variable(ends string) device.Param {
	const largest = 1 << 40
	var v device.Param
	element, count := 0, 1
	for r.before(ends) && count < largest {
		switch token := r.next(); token {
		case ".align":
			if alignment := r.number(); v.Kind != dtype.Ptr { // after .ptr it is that of what is pointed to
				v.Align = alignment
			}
		case ".ptr":
			v.Kind = dtype.Ptr
		case ".f32":
			v.Kind, element = dtype.F32, 4
		case ".f64":
			v.Kind, element = dtype.F64, 8
		case ".f16x2", ".bf16x2":
			element = 4
		case ".texref", ".samplerref", ".surfref":
			element = 8
		case ".v2", ".v4":
			count *= int(token[2] - '0')
		case "[":
			if r.token != "]" {
				extent := r.number()
				count = min(count, largest/max(extent, 1)+1) * extent
			}
		default:
			if bits, err := strconv.ParseUint(strings.TrimLeft(token, ".bsuf"), 10, 8); err == nil && token[0] == '.' {
				element = int(bits / 8)
			} else if v.Name == "" && !strings.ContainsAny(token, ".()") {
				v.Name = token
			}
		}
	}
	v.Size = element * count
	if count != 1 {
		v.Kind = dtype.None
	}
	v.Align = max(v.Align, element, 1)
	return v
}
