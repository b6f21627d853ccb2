package nvcc

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

func findNVRTC(toolkit string) (string, error) {
	return dynlib.CUDA.Library("libnvrtc", toolkit, "install the CUDA toolkit or its cuda-nvrtc package, or give its folder in CUDA_HOME or --toolkit")
}

func newNVRTC(request *backend.Request, product backend.Product) (*gpucc.Compiler, error) {
	path, err := findNVRTC(request.Toolkit)
	if err != nil {
		return nil, err
	}
	// NVRTC loads this by its bare name, which finds it only if it is on the loader's path or loaded already.
	if builtins, err := dynlib.CUDA.Library("libnvrtc-builtins", filepath.Dir(path), ""); err == nil {
		if _, err := gpucc.Open(builtins, ""); err != nil {
			return nil, err
		}
	}
	library, err := gpucc.Open(path, "nvrtc")
	if err != nil {
		return nil, err
	}
	major, minor, err := library.Version()
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("NVRTC %d.%d", major, minor)
	known, err := supportedArchs(library)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(known, strings.TrimRight(request.Target.Arch, "af")) {
		return nil, gpucc.UnknownArch(request.Target.Arch, name, known)
	}

	defaults := []string{"--gpu-architecture=" + archFor(request, request.Target, int(major)), "--device-as-default-execution-space"}
	if request.Module.NoFMA {
		defaults = append(defaults, "--fmad=false")
	}
	if major > 11 {
		defaults = append(defaults, "--device-int128")
	}
	if major > 12 || major == 12 && minor >= 9 {
		defaults = append(defaults, "--no-cache") // its own cache starts the GPU's driver, and repeats gpujob's
	}
	toolkit := includeFolders(path)
	options := forNVRTC(gpucc.Options(request, toolkit, defaults...))
	getter := "CUBIN"
	if product == backend.Assembly {
		getter = "PTX"
	}
	run := func(unit gpucc.Unit) (gpucc.Result, error) {
		result, err := library.CompileRTC(unit, options, getter)
		if newer := newerStandard(unit.Text, result.Log, options); newer != nil && major > 11 {
			result, err = library.CompileRTC(unit, newer, getter)
		}
		if product == backend.Assembly {
			result.Output = bytes.TrimRight(result.Output, "\x00")
		}
		// It says this ahead of the real error where a kernel's first parameter has an unknown type.
		result.Log = strings.ReplaceAll(result.Log, `error: attribute "__global__" does not`, `warning: attribute "__global__" does not`)
		result.Read = gpucc.MayRead(unit, options)
		return result, err
	}
	return &gpucc.Compiler{Name: name, Headers: nvrtcHeaders(toolkit), Repairs: repairs(), Run: run}, nil
}

func supportedArchs(library gpucc.Library) ([]string, error) {
	var count int32
	if err := library.Call("GetNumSupportedArchs", uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	numbers := make([]int32, count)
	err := library.Call("GetSupportedArchs", uintptr(unsafe.Pointer(unsafe.SliceData(numbers))))
	archs := make([]string, count)
	for n, number := range numbers {
		archs[n] = fmt.Sprint("sm_", number)
	}
	return archs, err
}

// forNVRTC respells the options that every other compiler takes, so that one list can serve all devices.
func forNVRTC(options []string) []string {
	var spelt []string
	for n := 0; n < len(options); n++ {
		switch option := options[n]; {
		case slices.Contains([]string{"-D", "-U", "-I"}, option) && n+1 < len(options):
			n++
			spelt = append(spelt, option+options[n])
		case option == "-include" && n+1 < len(options):
			n++
			spelt = append(spelt, "--pre-include="+options[n])
		case slices.Contains([]string{"-O0", "-O1", "-O2", "-O3"}, option) && (n == 0 || !takesValue(options[n-1])):
			spelt = append(spelt, "--ptxas-options="+option)
		case option == "-ffast-math":
			spelt = append(spelt, "--use_fast_math")
		default:
			spelt = append(spelt, option)
		}
	}
	return spelt
}

func takesValue(option string) bool { return option == "-Xptxas" || option == "--ptxas-options" }
