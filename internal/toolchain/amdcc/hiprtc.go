package amdcc

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

const installRuntime = "install ROCm's HIP runtime (hip-runtime-amd, or Debian's libamdhip64-dev), or give its folder in ROCM_PATH or --toolkit"

// hiprtc is where hipRTC is, and the comgr that it compiles with.
type hiprtc struct{ path, comgr string }

func findHiprtc(toolkit string) (hiprtc, error) {
	path, err := dynlib.ROCm.Library("libhiprtc", toolkit, installRuntime)
	if err != nil {
		// Early in ROCm 5 it is a part of the runtime's library.
		path, _ = dynlib.ROCm.Library("libamdhip64", toolkit, installRuntime)
		if path == "" {
			return hiprtc{}, err
		}
	}
	comgr, err := dynlib.ROCm.Library("libamd_comgr", filepath.Dir(path), installRuntime)
	if err != nil {
		comgr, err = findComgr(toolkit)
	}
	return hiprtc{path, comgr}, err
}

func newHiprtc(request *backend.Request, product backend.Product) (*gpucc.Compiler, error) {
	found, err := findHiprtc(request.Toolkit)
	if err != nil {
		return nil, err
	}
	// hipRTC loads comgr by its bare name, so it gets the one that is loaded here.
	comgr, err := openComgr(found.comgr)
	if err != nil {
		return nil, err
	}
	library, err := gpucc.Open(found.path, "hiprtc")
	if err != nil {
		return nil, err
	}
	name := "hipRTC" + versionIn(found.path)
	// hipRTC ends the process on an architecture that it does not know.
	if err := comgr.checkTarget(request.Target, name); err != nil {
		return nil, err
	}

	// Debian's hipRTC is in /usr, whose include folder is searched anyway, and must stay behind the compiler's own.
	includes := slices.DeleteFunc(includeFolders(found.path), func(folder string) bool { return folder == "/usr/include" })
	options := append(clangOptions(request, []device.Info{request.Target}, includes), backend.DepfileOptions(request.Scratch)...)
	if isGeneric(request.Target) {
		// comgr carries the device library for a generic target under a name that clang does not look for.
		for _, folder := range backend.IncludeFolders(found.path, "amdgcn/bitcode", "lib/amdgcn/bitcode", "lib/llvm*/lib/clang/*/amdgcn/bitcode") {
			options = append(options, "--rocm-device-lib-path="+folder)
		}
	}
	getter := "Code"
	if product != backend.Code {
		if !library.Has("GetBitcode") {
			return nil, diag.New(diag.Machine, "%s cannot emit %s", name, product).WithHint("use ROCm 5.3 or later, or the offline compiler")
		}
		// The first option makes hipRTC stop at IR. clang obeys the second, and links the device libraries as usual.
		options, getter = append(options, "-fgpu-rdc", "-fno-gpu-rdc", "-S"), "Bitcode"
	}
	run := func(unit gpucc.Unit) (gpucc.Result, error) {
		result, err := library.CompileRTC(unit, options, getter)
		if strings.Contains(result.Log, "cannot find ROCm device library") {
			err = diag.New(diag.Machine, "%s finds no device library for %s", name, request.Target.Arch).
				WithHint("install rocm-device-libs of ROCm 6.4 or later, or build for a member of that family")
		}
		if err != nil {
			return result, err
		}
		if product == backend.Assembly {
			result.Output, result.Log, err = comgr.assemble(irInput{"module.ll", result.Output}, request.Target, codegenOptions(request))
		}
		var unlisted error
		result.Read, unlisted = backend.ReadDepfile(request.Scratch)
		if unlisted != nil { // comgr 3 can answer from a cache of its own
			result.Read = gpucc.MayRead(unit, options)
		}
		return result, err
	}
	return &gpucc.Compiler{Name: name, Headers: hiprtcHeaders(includeFolders(found.path)), Repairs: repairs(), Run: run}, nil
}

// versionIn returns " 6.3.42134" for a library whose file is named so. hiprtcVersion gives only the interface's.
func versionIn(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // a file that has gone has no version
	var major, minor, patch int
	name := filepath.Base(resolved)
	for _, prefix := range []string{"libhiprtc", "libamdhip64"} {
		if _, err := fmt.Sscanf(name, prefix+".so.%d.%d.%d", &major, &minor, &patch); err == nil {
			return fmt.Sprintf(" %d.%d.%d", major, minor, patch)
		}
	}
	return ""
}
