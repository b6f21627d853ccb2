// Package nvcc builds modules for NVIDIA's GPUs: source with NVRTC or nvcc, LLVM IR with libnvvm, and libraries with nvcc.
package nvcc

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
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
const variables = "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN"

// Identity implements backend.Backend.
func (*Backend) Identity(request *backend.Request) (string, error) {
	var files []string
	var path string
	var err error
	switch {
	case request.Module.Kind == plan.IR:
		path, err = findNVVM(request.Toolkit)
		files = []string{libdeviceOf(path)}
	case gpucc.IsOffline(request.Module):
		path, err = findNvcc(request.Toolkit)
		host, _ := exec.LookPath(cmp.Or(os.Getenv("NVCC_CCBIN"), "g++")) // nvcc says so if there is none
		files = []string{host}
	default:
		path, err = findNVRTC(request.Toolkit)
		files = includeFolders(path)
	}
	return backend.Identity(append(files, path), strings.Fields(variables)), err
}

// Platform implements backend.Backend. Without a compiler it describes gpujob's own headers, and Build says what is missing.
func (b *Backend) Platform(request *backend.Request) kernelsource.Platform {
	platform := kernelsource.Platform{Kind: device.CUDA, Macros: b.Macros(request)}
	if gpucc.IsOffline(request.Module) {
		path, _ := findNvcc(request.Toolkit)
		platform.Provides = gpucc.OfflineProvides(nvccHeaders(), includeFolders(path))
		return platform
	}
	path, _ := findNVRTC(request.Toolkit)
	folders := includeFolders(path)
	platform.Provides = gpucc.RuntimeProvides(nvrtcHeaders(folders), folders)
	return platform
}

// capability returns 90 for sm_90 and sm_90a.
func capability(target device.Info) int {
	number, _ := strconv.Atoi(strings.Trim(target.Arch, "sm_af")) // 0 is no compiler's
	return number
}

const firstWithSpecificTargets = 12 // CUDA's major version

// archFor returns what to compile for. Code for one device gets that device's architecture-specific target, such as
// sm_90a, which has all the instructions of sm_90 and more. Those targets came with Hopper.
func archFor(request *backend.Request, target device.Info, cudaMajor int) string {
	if request.Portable || cudaMajor < firstWithSpecificTargets || capability(target) < 90 || strings.TrimRight(target.Arch, "af") != target.Arch {
		return target.Arch
	}
	return target.Arch + "a"
}

// Emit returns a module's code or assembly for one target. Assembly is PTX, and so is the code that is made from IR.
func (b *Backend) Emit(request *backend.Request, product backend.Product) ([]byte, error) {
	if product == backend.IR {
		return nil, diag.New(diag.Job, "NVIDIA's compilers do not emit LLVM IR").
			WithHint("--emit asm gives PTX, which a `binary` module loads; `clang -x cuda --cuda-device-only -S -emit-llvm` gives IR")
	}
	return b.Vendor.Emit(request, product)
}

func sourceCompiler(request *backend.Request, product backend.Product) (*gpucc.Compiler, error) {
	if !request.Module.Offline {
		return newNVRTC(request, product)
	}
	phase := []string{"-cubin"}
	if product == backend.Assembly {
		phase = []string{"-ptx"}
	}
	if request.Module.Relocatable {
		phase = append(phase, "--relocatable-device-code=true")
		if product != backend.Assembly { // the last option keeps the kernels that no host code launches
			phase = append(phase, "--device-link", "-lcudadevrt", "-Xnvlink=--ignore-host-info")
		}
	}
	return newNvcc(request, []device.Info{request.Target}, phase)
}
