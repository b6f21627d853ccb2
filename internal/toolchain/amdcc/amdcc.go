// Package amdcc builds modules for AMD's GPUs: source with hipRTC or hipcc, LLVM IR with comgr, and libraries with hipcc.
package amdcc

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// Backend implements backend.Backend.
type Backend struct{ gpucc.Vendor }

// New returns the backend. It loads nothing.
func New() *Backend {
	return &Backend{gpucc.Vendor{CompileIR: compileIR, ForSource: sourceCompiler, ForLibrary: libraryCompiler}}
}

// variables are those that the compilers read.
const variables = `HIPRTC_COMPILE_OPTIONS_APPEND HIPRTC_LINK_OPTIONS_APPEND AMD_COMGR_DRIVER_OPTIONS_APPEND
	HIPCC_COMPILE_FLAGS_APPEND HIPCC_LINK_FLAGS_APPEND HIP_CLANG_PATH HIP_DEVICE_LIB_PATH DEVICE_LIB_PATH ROCM_PATH HIP_PATH
	CCC_OVERRIDE_OPTIONS`

// Identity implements backend.Backend.
func (*Backend) Identity(request *backend.Request) (string, error) {
	var files []string
	var err error
	switch {
	case request.Module.Kind == plan.IR:
		var path string
		path, err = findComgr(request.Toolkit)
		files = []string{path}
	case gpucc.IsOffline(request.Module):
		files, err = hipccFiles(request.Toolkit)
	default:
		var found hiprtc
		found, err = findHiprtc(request.Toolkit)
		files = append([]string{found.path, found.comgr}, includeFolders(found.path)...)
	}
	return backend.Identity(files, strings.Fields(variables)), err
}

// Platform implements backend.Backend. Without a compiler it describes gpujob's own headers, and Build says what is missing.
func (b *Backend) Platform(request *backend.Request) kernelsource.Platform {
	platform := kernelsource.Platform{Kind: device.HIP, Macros: b.Macros(request)}
	if gpucc.IsOffline(request.Module) {
		path, _ := findHipcc(request.Toolkit)
		folders := includeFolders(path)
		platform.Provides = gpucc.OfflineProvides(hipccHeaders(folders), folders)
		return platform
	}
	found, _ := findHiprtc(request.Toolkit)
	folders := includeFolders(found.path)
	platform.Provides = gpucc.RuntimeProvides(hiprtcHeaders(folders), folders)
	return platform
}

// Emit returns a module's code, IR or assembly for one target.
func (b *Backend) Emit(request *backend.Request, product backend.Product) ([]byte, error) {
	output, err := b.Vendor.Emit(request, product)
	if request.Module.Kind != plan.IR && product != backend.Code {
		output = withoutTemporaryNames(output)
	}
	return output, err
}

func sourceCompiler(request *backend.Request, product backend.Product) (*gpucc.Compiler, error) {
	if request.Module.Offline {
		return newHipcc(request, []device.Info{request.Target}, hipccProduct(product))
	}
	return newHiprtc(request, product)
}

// clangOptions returns the options that hipRTC and hipcc both get.
func clangOptions(request *backend.Request, targets []device.Info, includes []string) []string {
	// CUDA source is written for a compiler that only warns of these two.
	options := []string{"-O3", "-Wno-c++11-narrowing", "-Wno-register", "-fno-color-diagnostics"}
	for _, target := range targets {
		options = append(options, "--offload-arch="+target.Target())
	}
	if slices.ContainsFunc(targets, isGeneric) {
		options = append(options, "-mcode-object-version=6") // the first with generic targets, and not the default before ROCm 6.4
	}
	if slices.Contains(request.Module.Options, "-mwavefrontsize64") {
		options = append(options, "-DGPUJOB_WAVEFRONT_64") // from ROCm 7 no macro of the compiler's tells
	}
	if request.Module.NoFMA {
		options = append(options, "-ffp-contract=off")
	}
	return gpucc.Options(request, includes, options...)
}

// isGeneric reports whether a target is a family, such as gfx11-generic.
func isGeneric(target device.Info) bool { return strings.HasSuffix(target.Arch, "-generic") }

func includeFolders(compiler string) []string {
	if compiler == "" {
		return nil
	}
	return backend.IncludeFolders(compiler, "include")
}

// withoutTemporaryNames drops the lines of IR or assembly that name the compiler's input file.
func withoutTemporaryNames(text []byte) []byte {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(text))), func(line string) bool {
		return strings.HasPrefix(line, "; ModuleID = ") || strings.HasPrefix(line, "source_filename = ")
	})
	return []byte(strings.Join(lines, ""))
}
