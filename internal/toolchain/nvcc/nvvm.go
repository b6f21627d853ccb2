package nvcc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

func findNVVM(toolkit string) (string, error) {
	return dynlib.CUDA.Library("libnvvm", toolkit, "install the CUDA toolkit or its cuda-nvvm package, or give its folder in CUDA_HOME or --toolkit")
}

// libdeviceOf returns where a toolkit keeps the __nv_ maths functions.
func libdeviceOf(nvvm string) string {
	return filepath.Join(filepath.Dir(nvvm), "..", "libdevice", "libdevice.10.bc")
}

// compileIR returns a module's IR as PTX, and the compiler's name.
func compileIR(request *backend.Request, _ backend.Product) (ptx []byte, name string, err error) {
	file, err := gpucc.ReadIR(request.Module, "nvptx64", "nvptx64-nvidia-cuda")
	if err != nil {
		return nil, "", err
	}
	path, err := findNVVM(request.Toolkit)
	if err != nil {
		return nil, "", err
	}
	library, err := gpucc.Open(path, "nvvm")
	if err != nil {
		return nil, "", err
	}
	major, minor, err := library.Version()
	if err != nil {
		return nil, "", err
	}
	name = fmt.Sprintf("libnvvm %d.%d", major, minor)

	var program uintptr
	if err := library.Call("CreateProgram", uintptr(unsafe.Pointer(&program))); err != nil {
		return nil, "", err
	}
	defer library.Destroy(program)
	add := func(function string, data []byte, name string) error {
		return library.Call(function, program, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)),
			uintptr(unsafe.Pointer(dynlib.CString(name))))
	}
	if add("AddModuleToProgram", file.Data, file.Text) != nil {
		return nil, "", diag.At(file.Pos, "%s is not LLVM IR", file.Text)
	}
	if libdevice, err := os.ReadFile(libdeviceOf(path)); err == nil && bytes.Contains(file.Data, []byte("__nv_")) {
		if err := add("LazyAddModuleToProgram", libdevice, "libdevice"); err != nil {
			return nil, "", err
		}
	}
	compile := func(arch string) (string, error) {
		options := []string{"-arch=" + virtualArch(arch)}
		if request.Module.NoFMA {
			options = append(options, "-fma=0")
		}
		return library.Compile(program, append(options, request.Module.Options...))
	}
	// libnvvm's version does not tell which CUDA it is from, so one that is too old is known by its refusal.
	log, err := compile(archFor(request, request.Target, firstWithSpecificTargets))
	if strings.Contains(log, "-arch=") {
		log, err = compile(request.Target.Arch)
	}
	if errors.Is(err, backend.ErrRejected) {
		err = explainIR(log, file, request, name)
	}
	if err != nil {
		return nil, "", err
	}
	ptx, err = library.Get(program, "CompiledResult")
	return bytes.TrimRight(ptx, "\x00"), name, err
}

func explainIR(log string, file *gpucc.CodeFile, request *backend.Request, compiler string) error {
	if strings.Contains(log, "-arch=") {
		return diag.New(diag.Job, "%s does not know the architecture %q", compiler, request.Target.Arch)
	}
	problems := file.Errors(log)
	for _, problem := range problems {
		if problem.Pos.File == file.Text {
			problem.Pos.Column++ // libnvvm counts from 0
		}
	}
	if opaque, _ := file.Find(`(?m)^[^;\n]*[ (](ptr)[ ,)]`); opaque != "" && strings.Contains(log, "expected type") {
		problems[0].Hint = "for " + request.Target.Arch + ", libnvvm reads the IR of LLVM 7, whose pointers have types: write i32*, not ptr"
	}
	if strings.Contains(log, "incompatible IR detected") {
		problems[0].Hint = "its !nvvmir.version must be 2.0 for CUDA 12 and later, and 1.8 for CUDA 11"
	}
	return problems
}
