package amdcc

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

// assemble returns the code object of a module's assembly, and the assembler's name.
func assemble(request *backend.Request) (code []byte, name string, err error) {
	file, err := readAssembly(request.Module)
	if err != nil {
		return nil, "", err
	}
	target, err := statedTarget(file, request.Target)
	if err != nil {
		return nil, "", err
	}
	comgr, err := comgrFor(request.Toolkit, target)
	if err != nil {
		return nil, "", err
	}
	input := comgrInput{"module.s", dataSource, file.Data}
	options := slices.Concat([]string{"-Wno-unused-command-line-argument"}, versionOptions(file), request.Module.Options)
	code, log, err := comgr.link(input, target, options)
	if errors.Is(err, backend.ErrRejected) {
		if !strings.Contains(log, "error") { // comgr prints, and does not log, those found after parsing, such as an undefined label
			log += printedBy(request.Scratch, func() { _, _, _ = comgr.link(input, target, options) })
		}
		err = file.Errors(regexp.MustCompile(`\S*/module\.s\b`).ReplaceAllLiteralString(log, file.Text))
	}
	return code, comgr.name(), err
}

func readAssembly(module *plan.Module) (*gpucc.CodeFile, error) {
	file := &gpucc.CodeFile{Name: module.Files[0]}
	data, err := os.ReadFile(file.Text)
	switch {
	case err != nil:
		return nil, diag.At(file.Pos, "cannot read the assembly: %v", err)
	case len(bytes.TrimSpace(data)) == 0:
		return nil, diag.At(file.Pos, "%s is empty", file.Text)
	case bytes.IndexByte(data, 0) >= 0:
		return nil, diag.At(file.Pos, "%s is not text", file.Text).WithHint("a code object goes under `binary`")
	}
	file.Data = gpucc.PlainText(data)
	if ptx, pos := file.Find(`(?m)^\.target\s+(sm_\w+)`); ptx != "" {
		return nil, diag.At(pos, "the file is PTX for %s, and `asm` is AMD's assembly", ptx).WithHint("PTX goes under `binary`, for cuda")
	}
	// The cache would not see the other file change.
	if directive, pos := file.Find(`(?m)^[ \t]*(\.inc(?:lude|bin))\b`); directive != "" {
		return nil, diag.At(pos, "an `asm` module is one file, and cannot use %s", directive).
			WithHint("assemble it with clang, and give the code object as a `binary`")
	}
	return file, nil
}

// statedTarget returns the target that a file names, or else the device. The assembler wants the very same settings, where the
// device also takes code that leaves them open.
func statedTarget(file *gpucc.CodeFile, wanted device.Info) (device.Info, error) {
	stated, pos := file.Find(`(?m)^[ \t]*\.amdgcn_target\s+"` + isaPrefix + `([^"\n]+)"`)
	if stated == "" {
		return wanted, nil
	}
	arch, _, _ := strings.Cut(stated, ":")
	target := device.Info{Arch: arch, Features: stated[len(arch):]}
	if arch != wanted.Arch && !isGeneric(target) {
		return target, diag.At(pos, "the assembly is for %s, and the device is %s", arch, wanted.Arch).
			WithHint("emit it again for %s, or give the module a variant for each architecture", wanted.Arch)
	}
	return target, nil
}

// versionOptions takes the code object's version from the metadata, since assembly from before LLVM 18 has no directive for it.
func versionOptions(file *gpucc.CodeFile) []string {
	const firstVersion = 3 // whose metadata is of version 1.0
	directive, _ := file.Find(`(?m)^[ \t]*(\.amdhsa_code_object_version)\b`)
	text, _ := file.Find(`amdhsa\.version:[\s\[-]*1[\s,-]+(\d)`)
	minor, err := strconv.Atoi(text)
	if directive != "" || err != nil {
		return nil
	}
	return []string{"-mcode-object-version=" + strconv.Itoa(max(firstVersion+minor, 4))} // newer assemblers have dropped 3
}
