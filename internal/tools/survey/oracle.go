package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// compareWithWhole gives a file to nvcc or hipcc with nothing of gpujob's, has gpujob build the same kernels with the same
// compiler, and compares their code: PTX for NVIDIA, and optimised LLVM IR for AMD.
func compareWithWhole(s sample, target device.Info) outcome {
	command, err := wholeCommand(target)
	if err != nil {
		return failure(err)
	}
	text, log, err := compileWhole(command, s)
	if err != nil {
		return outcome{Verdict: notWhole, Detail: firstError(log)}
	}
	read, product := readPTX, backend.Assembly
	if target.Kind == device.HIP {
		read, product = readIR, backend.IR
	}
	whole := read(text)

	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	module := s.module()
	module.Offline = true
	source, err := tools.Declarations(module, target)
	if err != nil {
		return failure(err)
	}
	kernels := slices.DeleteFunc(whole.kernels, func(symbol string) bool { return !canBeNamed(symbol, source) })
	if len(kernels) == 0 {
		return outcome{Verdict: notWhole, Detail: "it has no kernel that a job can name"}
	}
	for _, symbol := range kernels {
		if name := plainName(symbol); strings.Contains(name, "<") {
			module.Kernels = append(module.Kernels, plan.Name{Text: strings.TrimPrefix(name, "void ")})
		}
	}
	output, err := tools.Emit(module, []device.Info{target}, product)
	if err != nil {
		return failure(err)
	}
	return compareKernels(kernels, whole, read(string(output)))
}

func compareKernels(kernels []string, whole, extract listing) outcome {
	for _, symbol := range kernels {
		name := plainName(symbol)
		n := slices.IndexFunc(extract.kernels, func(other string) bool { return plainName(other) == name })
		if n < 0 {
			return outcome{Verdict: differs, Cause: "the extract lacks a kernel", Detail: name}
		}
		want, got := whole.code(symbol), extract.code(extract.kernels[n])
		for line := range max(len(want), len(got)) {
			if a, b := lineOf(want, line), lineOf(got, line); a != b {
				return outcome{Verdict: differs, Cause: "a kernel has other code", Detail: fmt.Sprintf("%s: whole `%s`, extract `%s`", name, a, b)}
			}
		}
	}
	return outcome{Verdict: same, Kernels: len(kernels)}
}

func lineOf(lines []string, n int) string {
	if n < len(lines) {
		return lines[n]
	}
	return ""
}

// plainName is the same for a kernel in any file. Compilers name an anonymous namespace, and a static kernel, after theirs.
func plainName(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, ".")
	return strings.ReplaceAll(demangle.Filter(symbol), "(anonymous namespace)::", "")
}

// canBeNamed is false for a library's kernel, and for an instance whose argument is a lambda or a function's local class.
func canBeNamed(symbol string, source *kernelsource.Unit) bool {
	bare := strings.ReplaceAll(demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams), "(anonymous namespace)::", "")
	name := plainName(symbol)
	return slices.ContainsFunc(source.Kernels, func(k kernelsource.Kernel) bool { return k.Name == strings.TrimPrefix(bare, "void ") }) &&
		!strings.Contains(name, ")::") && !strings.Contains(name, "main::") && !strings.Contains(name, "_wrapper_t<")
}

// wholeCommand has the options that gpujob gives the same compiler, where they bear on the code.
func wholeCommand(target device.Info) ([]string, error) {
	if target.Kind == device.CUDA {
		nvcc, err := dynlib.CUDA.Program("nvcc", "", "install nvcc")
		return []string{nvcc, "-x", "cu", "-std=c++17", "-ptx", "-arch=" + target.Arch, "--expt-relaxed-constexpr", "--extended-lambda"}, err
	}
	hipcc, err := dynlib.ROCm.Program("hipcc", "", "install hipcc")
	command := []string{"env"}
	if root := os.Getenv("ROCM_PATH"); !strings.HasPrefix(hipcc, root) { // that installation has no compiler
		command = append(command, "-u", "ROCM_PATH")
	}
	return append(command, "HIP_PLATFORM=amd", hipcc, "-x", "hip", "-std=c++17", "-O3", "--offload-arch="+target.Arch,
		"--cuda-device-only", "--no-gpu-bundle-output", "-S", "-emit-llvm"), err
}

func compileWhole(command []string, s sample) (text, log string, err error) {
	scratch, err := os.MkdirTemp("", "survey")
	if err != nil {
		return "", err.Error(), err
	}
	defer os.RemoveAll(scratch)
	for _, folder := range s.Include {
		command = append(command, "-I"+folder)
	}
	output := filepath.Join(scratch, "whole")
	command = slices.Concat(command, s.Options, []string{"-o", output, s.Path})
	printed, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		return "", string(printed), err
	}
	code, err := os.ReadFile(output)
	return string(code), "", err
}

func firstError(log string) string {
	for line := range strings.Lines(log) {
		if strings.Contains(line, "error") {
			return strings.TrimSpace(line)
		}
	}
	return log
}
