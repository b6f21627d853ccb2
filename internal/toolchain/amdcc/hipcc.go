package amdcc

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

func findHipcc(toolkit string) (string, error) {
	named := os.Getenv("HIPCC")
	if named == "" || toolkit != "" {
		return dynlib.ROCm.Program("hipcc", toolkit, "install hipcc, which builds libraries and `compiler: offline` modules, or name it in HIPCC")
	}
	path, err := exec.LookPath(named)
	if err != nil {
		return "", diag.New(diag.Machine, "HIPCC names no program: %v", err)
	}
	return filepath.Abs(path)
}

// hipccFiles returns hipcc and the compilers that it may drive.
func hipccFiles(toolkit string) ([]string, error) {
	path, err := findHipcc(toolkit)
	if err != nil {
		return nil, err
	}
	return append(backend.IncludeFolders(path, "llvm/bin/clang", "bin/clang++*"), path), nil
}

func hipccProduct(product backend.Product) []string {
	switch product {
	case backend.IR:
		return []string{"--cuda-device-only", "--no-gpu-bundle-output", "-S", "-emit-llvm"}
	case backend.Assembly:
		return []string{"--cuda-device-only", "--no-gpu-bundle-output", "-S"}
	}
	return []string{"--genco"}
}

func newHipcc(request *backend.Request, targets []device.Info, product []string) (*gpucc.Compiler, error) {
	path, err := findHipcc(request.Toolkit)
	if err != nil {
		return nil, err
	}
	program := []string{"env"}
	for _, variable := range dynlib.ROCm.Variables {
		// hipcc looks for clang wherever these lead, even if that is another installation, which has none.
		if root := os.Getenv(variable); root != "" && !strings.HasPrefix(path, filepath.Clean(root)+"/") {
			program = append(program, "-u", variable)
		}
	}
	program = append(program, "HIP_PLATFORM=amd", path)
	log, err := backend.RunCompiler(append(slices.Clone(program), "--version"))
	version := regexp.MustCompile(`HIP version: *(\d[\d.]*)`).FindStringSubmatch(log)
	if version == nil {
		return nil, diag.New(diag.Machine, "%s does not work: `--version` gives no HIP version (%v)", path, err)
	}
	name := "hipcc " + version[1]

	// From ROCm 7, clang's driver takes -MD only for the host's pass, so its front end is told directly.
	var listing []string
	for _, option := range []string{"-dependency-file", backend.DepfilePath(request.Scratch), "-MT", "module", "-sys-header-deps"} {
		listing = append(listing, "-Xclang", option)
	}
	arguments := slices.Concat(listing, product, clangOptions(request, targets, nil))
	run := func(unit gpucc.Unit) (gpucc.Result, error) {
		result, err := gpucc.RunOffline(program, arguments, unit, request.Scratch, ".hip")
		if refused := regexp.MustCompile(`(?:invalid target ID|unsupported HIP gpu architecture:) '?([\w:+-]+)`).FindStringSubmatch(result.Log); refused != nil {
			err = diag.New(diag.Job, "%s does not know the architecture %q", name, refused[1]).
				WithHint("name a newer hipcc in HIPCC, or its installation in ROCM_PATH or --toolkit")
		}
		return result, err
	}
	return &gpucc.Compiler{Name: name, Headers: hipccHeaders(includeFolders(path)), Repairs: repairs(), Run: run}, nil
}

func libraryCompiler(request *backend.Request, targets []device.Info, linker string) (*gpucc.Compiler, error) {
	return newHipcc(request, targets, []string{"-shared", "-fPIC", "-Wl," + linker})
}
