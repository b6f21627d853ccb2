package gpucc

import (
	"strings"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// CompileRTC compiles a unit with hipRTC or NVRTC, which have the same functions. The product is named as in the
// function that gets it, such as "CUBIN".
func (l Library) CompileRTC(unit Unit, options []string, product string) (result Result, err error) {
	var names, texts []string
	for name, text := range unit.Headers {
		names, texts = append(names, name), append(texts, text)
	}
	source := strings.ReplaceAll(unit.Text, "\x00", " ") // as compilers read a NUL in a file
	var program uintptr
	err = l.Call("CreateProgram", uintptr(unsafe.Pointer(&program)),
		uintptr(unsafe.Pointer(dynlib.CString(source))), uintptr(unsafe.Pointer(dynlib.CString("gpujob-module"))),
		uintptr(len(names)), uintptr(NewCStrings(texts).Pointer()), uintptr(NewCStrings(names).Pointer()))
	if err != nil {
		return result, err
	}
	defer l.Destroy(program)
	if result.Log, err = l.Compile(program, options); err != nil {
		return result, err
	}
	result.Output, err = l.Get(program, product)
	return result, err
}

// Compile runs a program's compile. A failure that leaves a log is backend.ErrRejected.
func (l Library) Compile(program uintptr, options []string) (log string, err error) {
	err = l.Call("CompileProgram", program, uintptr(len(options)), uintptr(NewCStrings(options).Pointer()))
	if err == nil {
		return "", nil
	}
	text, _ := l.Get(program, "ProgramLog") // without one, the compile's own error is the better
	log = strings.TrimRight(string(text), "\x00")
	if log != "" {
		err = backend.ErrRejected
	}
	return log, err
}

// Destroy frees a program.
func (l Library) Destroy(program uintptr) {
	_ = l.Call("DestroyProgram", uintptr(unsafe.Pointer(&program))) // fails only for a program that is none
}
