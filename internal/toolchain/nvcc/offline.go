package nvcc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

func findNvcc(toolkit string) (string, error) {
	return dynlib.CUDA.Program("nvcc", toolkit, "install the CUDA toolkit's nvcc, which builds libraries and `compiler: offline` modules")
}

func newNvcc(request *backend.Request, targets []device.Info, product []string) (*gpucc.Compiler, error) {
	path, err := findNvcc(request.Toolkit)
	if err != nil {
		return nil, err
	}
	log, err := backend.RunCompiler([]string{path, "--version"})
	version := regexp.MustCompile(`, V((\d+)[\d.]*)`).FindStringSubmatch(log)
	if version == nil {
		return nil, diag.New(diag.Machine, "%s does not work: `--version` gives no version (%v)", path, err)
	}
	name := "nvcc " + version[1]
	if log, err := backend.RunCompiler([]string{path, "--list-gpu-code"}); err == nil {
		known := strings.Fields(log)
		for _, target := range targets {
			if !slices.Contains(known, strings.TrimRight(target.Arch, "af")) {
				return nil, gpucc.UnknownArch(target.Arch, name, known)
			}
		}
	}

	// HIP lets device code call constexpr functions, and lambdas be marked for the device.
	defaults := slices.Concat(backend.DepfileOptions(request.Scratch), product, []string{"--expt-relaxed-constexpr", "--extended-lambda"})
	major, _ := strconv.Atoi(version[2]) // it matched as digits
	for _, target := range targets {
		arch := archFor(request, target, major)
		defaults = append(defaults, "--generate-code=arch="+virtualArch(arch)+",code="+arch)
	}
	if request.Module.NoFMA {
		defaults = append(defaults, "--fmad=false", "-Xcompiler=-ffp-contract=off")
	}
	arguments := gpucc.Options(request, nil, defaults...)
	run := func(unit gpucc.Unit) (gpucc.Result, error) {
		result, err := gpucc.RunOffline([]string{path}, arguments, unit, request.Scratch, ".cu")
		if host := regexp.MustCompile(`Failed to preprocess host compiler.*|unsupported (GNU|clang) version.*?\.`).FindString(result.Log); host != "" {
			err = diag.New(diag.Machine, "%s has no host compiler that it can use: %s", name, host).
				WithHint("install a g++ that it supports, or name one in NVCC_CCBIN")
		}
		return result, err
	}
	return &gpucc.Compiler{Name: name, Headers: nvccHeaders(), Repairs: repairs(), Run: run}, nil
}

func libraryCompiler(request *backend.Request, targets []device.Info, linker string) (*gpucc.Compiler, error) {
	// A unique symbol would keep the library in memory for good.
	product := []string{"-shared", "-Xcompiler=-O2,-fPIC,-fno-gnu-unique", "-Xlinker=" + linker}
	return newNvcc(request, targets, product)
}

func virtualArch(arch string) string { return "compute_" + strings.TrimPrefix(arch, "sm_") }
