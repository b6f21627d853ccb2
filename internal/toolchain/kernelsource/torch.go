package kernelsource

import (
	"path/filepath"
	"slices"
	"strings"
)

// PyTorch's headers are read as the user's own are, since no run-time compiler can take them whole.

func isTorchHeader(header string) bool {
	folder, _, found := strings.Cut(header, "/")
	return found && listed(" torch ATen c10 caffe2 THC ", folder)
}

// isTorchOperator reports whether a header is one of the thousands that each declare one host function on tensors.
func isTorchOperator(header string) bool { return strings.HasPrefix(header, "ATen/ops/") }

// isTorchMacro reports whether a macro is PyTorch's own, which no compiler and no header of the system's defines. Each
// of its headers is wrapped in a test of some, and would otherwise have to be read again at every #include.
func isTorchMacro(name string) bool {
	for prefix := range strings.FieldsSeq("TORCH_ C10_ ATEN_ CAFFE2_ FBCODE_ AT_PER_OPERATOR_") {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// TorchMark is a header by which to know the folder of PyTorch's.
const TorchMark = "c10/macros/Macros.h"

// torchFolders returns where PyTorch's headers are. They all come from one installation: the user's if there is one.
func (p *preprocessor) torchFolders() []string {
	if !p.soughtTorch {
		p.soughtTorch = true
		n := slices.IndexFunc(p.folders, func(folder string) bool {
			mark, _ := p.files.open(filepath.Join(folder, TorchMark)) // one that cannot be read is reported where it is included
			return mark != nil
		})
		if n >= 0 {
			p.torch = p.folders[n]
		} else if p.platform.Torch != nil {
			p.torch = p.platform.Torch()
		}
	}
	if p.torch == "" {
		return nil
	}
	return []string{p.torch, filepath.Join(p.torch, "torch/csrc/api/include")}
}

// mayBeForHost reports whether d is one of PyTorch's functions that a device may call, as far as its marks tell. Many
// throw, or call Thrust, and compile only because no kernel uses them. Such a one is treated as a host function.
func (d *declaration) mayBeForHost() bool {
	return d.kind == function && !d.global && !d.body.isEmpty() && d.in.tokens[d.lo].in.file.isTorch
}
