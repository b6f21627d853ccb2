package backend

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/diag"
)

// remark is one message in a compiler's log.
type remark struct {
	pos   diag.Pos // as the log gives it; may be empty
	text  string
	quote string // the source line below it
	caret int    // the column of the mark below quote; 0 if there is none
}

// complaint is an error, with the remarks that belong to it.
type complaint struct {
	remark
	trail []remark // how the compiler came there, innermost first: instantiations, then includes
	notes []remark
}

type logPatterns struct {
	gnu, edg, nvvm, linker, tool, includedFrom, requiredFrom, detected, here, gutter, marks, noise *regexp.Regexp
}

var patterns = sync.OnceValue(func() logPatterns {
	return logPatterns{
		gnu:          regexp.MustCompile(`^(\S.*?):(\d+):(?:(\d+):)? (?:fatal )?([Ee]rror|warning|note|remark): (.*)`),
		edg:          regexp.MustCompile(`^(\S.*?)\((\d+)\)(): (?:catastrophic |internal )?([Ee]rror|warning|note|remark)(?: #[-\w]+)?: (.*)`),
		nvvm:         regexp.MustCompile(`^(\S.*?) \((\d+), (\d+)\): (parse) (.*)`),
		linker:       regexp.MustCompile(`^(?:\S*ld: )?(?:(\S.*?):(\d+)|\S.*?)(?::\(\S+\))?: ((?:undefined reference|multiple definition) .*)|^\S*ld: (cannot .*)`),
		tool:         regexp.MustCompile(`^(?:\S.*?[ :;])??(?i:(fatal error|error|fatal|warning|note)) *: +(.*)`),
		includedFrom: regexp.MustCompile(`^(?:In file included| {8,}) from (.*?):(\d+)(?::(\d+))?[:,]$`),
		requiredFrom: regexp.MustCompile(`^(\S.*?):(\d+):(?:(\d+):)? {3}(\S.*)`),
		detected:     regexp.MustCompile(`^ +(?:detected during )?(.*?) at line (\d+)(?: of (.*))?$`),
		here:         regexp.MustCompile(`^(.*)\((\d+)\): here$`),
		gutter:       regexp.MustCompile(`^ *\d* \| ?`),
		marks:        regexp.MustCompile(`^[ \t~]*\^[ ~]*$`),
		noise: regexp.MustCompile(`ld returned \d+ exit status|command failed|too many errors emitted|` +
			`aborted due to errors|^Failed to (compile|execute|link)|^Creating the executable`),
	}
})

// logReader gathers complaints from the logs of gcc, clang and EDG, which is the front of NVRTC and nvcc.
type logReader struct {
	logPatterns
	complaints []*complaint
	open       *complaint // nil after a warning, whose notes are dropped with it
	last       *remark    // what a quoted line would belong to
	required   []remark   // gcc gives these before the error
	included   []remark
}

func readLog(log string) []*complaint {
	reader := logReader{logPatterns: patterns()}
	lines := strings.Split(strings.ReplaceAll(log, "\r\n", "\n"), "\n")
	for n := 0; n < len(lines); n++ {
		if n+1 < len(lines) && reader.readQuote(lines[n], lines[n+1]) {
			n++
		} else {
			reader.readLine(lines[n])
		}
	}
	return reader.complaints
}

func (r *logReader) readQuote(line, below string) bool {
	if gutter := len(r.gutter.FindString(below)); gutter > 0 && gutter <= len(line) {
		line, below = line[gutter:], below[gutter:]
	}
	if !strings.Contains(below, "^") || !r.marks.MatchString(below) {
		return false
	}
	if r.last != nil && r.last.caret == 0 {
		r.last.quote, r.last.caret = line, strings.IndexByte(below, '^')+1
	}
	return true
}

func (r *logReader) readLine(line string) {
	for _, pattern := range []*regexp.Regexp{r.gnu, r.edg, r.nvvm} {
		if m := pattern.FindStringSubmatch(line); m != nil {
			r.add(m[4], remark{pos: position(m[1], m[2], m[3]), text: m[5]})
			return
		}
	}
	if m := r.includedFrom.FindStringSubmatch(line); m != nil {
		include := remark{pos: position(m[1], m[2], m[3])}
		if line[0] == ' ' { // gcc goes on outwards, where clang goes inwards
			r.included = append(r.included, include)
		} else {
			r.included = append([]remark{include}, r.included...)
		}
	} else if m := r.requiredFrom.FindStringSubmatch(line); m != nil {
		r.required, r.last = append(r.required, remark{pos: position(m[1], m[2], m[3]), text: m[4]}), nil
	} else if m := r.linker.FindStringSubmatch(line); m != nil {
		r.add("error", remark{pos: position(m[1], m[2], ""), text: m[3] + m[4]})
	} else if m := r.tool.FindStringSubmatch(line); m != nil {
		r.add(m[1], remark{text: m[2]})
	} else if r.open != nil {
		r.readDetail(line)
	}
}

// readDetail reads the indented lines that EDG puts below an error.
func (r *logReader) readDetail(line string) {
	const indent = "          "
	if m := r.here.FindStringSubmatch(line); m != nil { // CUDA 11's form of the next
		r.open.trail = append(r.open.trail, remark{pos: position(cmp.Or(m[1], r.open.pos.File), m[2], "")})
	} else if m := r.detected.FindStringSubmatch(line); m != nil {
		r.open.trail = append(r.open.trail, remark{pos: position(cmp.Or(m[3], r.open.pos.File), m[2], ""), text: m[1]})
	} else if strings.HasPrefix(line, indent) && r.open.pos.Column == 0 && r.open.caret == 0 {
		r.open.notes = append(r.open.notes, remark{text: strings.TrimSpace(line)})
	}
}

func (r *logReader) add(severity string, message remark) {
	switch severity = strings.ToLower(severity); {
	case severity == "note" && r.open != nil:
		r.open.notes = append(r.open.notes, message)
		r.last = &r.open.notes[len(r.open.notes)-1]
	case severity == "note" || severity == "warning" || severity == "remark" || r.noise.MatchString(message.text):
		r.open, r.last = nil, nil
	default:
		r.open = &complaint{remark: message, trail: append(r.required, r.included...)}
		r.complaints, r.last = append(r.complaints, r.open), &r.open.remark
	}
	r.required, r.included = nil, nil
}

func position(file, line, column string) diag.Pos {
	pos := diag.Pos{File: file}
	pos.Line, _ = strconv.Atoi(line) // what is not given is 0, for unknown
	pos.Column, _ = strconv.Atoi(column)
	return pos
}
