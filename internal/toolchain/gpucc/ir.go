package gpucc

import (
	"bytes"
	"os"
	"regexp"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// CodeFile is a module's LLVM IR or assembly.
type CodeFile struct {
	plan.Name
	Data      []byte
	IsBitcode bool
}

// ReadIR reads a module's IR, and refuses any whose triple is not for the processor, which is "amdgcn" or "nvptx64".
func ReadIR(module *plan.Module, processor, triple string) (*CodeFile, error) {
	file := &CodeFile{Name: module.Files[0]}
	data, err := os.ReadFile(file.Text)
	if err != nil {
		return nil, diag.At(file.Pos, "cannot read the IR: %v", err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, diag.At(file.Pos, "%s is empty", file.Text)
	}
	file.IsBitcode = IsBitcode(data)
	file.Data = data
	// Bitcode packs its triple into bits, but repeats it as text in the symbol table that most writers add.
	pattern := `((?:amdgcn|nvptx64|nvptx|x86_64|aarch64)-(?:amd-amdhsa|nvidia-cuda|(?:pc|unknown)-linux-gnu))`
	if !file.IsBitcode {
		file.Data = PlainText(data)
		pattern = `(?m)^[ \t]*target\s+triple\s*=\s*"([^"\n]*)"`
	}
	if stated, pos := file.Find(pattern); stated != "" && !strings.HasPrefix(stated, processor+"-") {
		return nil, diag.At(pos, "the IR's target triple is %q, and this device needs %q", stated, triple).
			WithHint("give the module a variant for each kind of device, such as {device: cuda, ir: FILE}")
	}
	return file, nil
}

// IsBitcode reports whether data begins as LLVM's bitcode does, bare or in its wrapper.
func IsBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

// PlainText drops the byte-order mark and the carriage returns that some editors write.
func PlainText(data []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// Errors returns the errors in a compiler's log about the file.
func (f *CodeFile) Errors(log string) diag.List {
	problems := diag.All(backend.CompileErrors(log, f.Pos))
	for _, problem := range problems {
		if problem.Pos == f.Pos {
			problem.Message = f.Text + ": " + problem.Message
		}
	}
	return problems
}

// Find returns the first group of a regular expression's first match, and its place.
func (f *CodeFile) Find(pattern string) (string, diag.Pos) {
	at := regexp.MustCompile(pattern).FindSubmatchIndex(f.Data)
	if at == nil {
		return "", f.Pos
	}
	if f.IsBitcode {
		return string(f.Data[at[2]:at[3]]), f.Pos
	}
	before := f.Data[:at[2]]
	pos := diag.Pos{File: f.Text, Line: 1 + bytes.Count(before, []byte("\n")), Column: at[2] - bytes.LastIndexByte(before, '\n')}
	return string(f.Data[at[2]:at[3]]), pos
}
