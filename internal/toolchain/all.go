package toolchain

import (
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// wantAllKernels names each kernel of a module that asks for all, since a compiler may skip a kernel that nothing names.
func wantAllKernels(request *backend.Request) {
	if !request.Module.AllKernels || request.Source == nil {
		return
	}
	request.Module.Kernels = nil
	for _, k := range request.Source.Kernels {
		if k.Defined && k.Template == nil {
			request.Module.Kernels = append(request.Module.Kernels, plan.Name{Text: request.Source.Spell(k, nil), Pos: k.Pos})
		}
	}
}
