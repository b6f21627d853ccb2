package toolchain

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/triton"
)

// addTritonParams gives the kernels of a Triton module's image the parameters that its .ttir describes.
func addTritonParams(module *plan.Module, image *device.Image) error {
	description := module.Files[plan.TritonJSON]
	kernel, err := triton.Read(description.Text)
	if err != nil {
		return diag.Place(err, description.Pos)
	}
	for name, built := range image.Kernels {
		face, err := kernel.Interface(built)
		if err != nil {
			return diag.Place(err, description.Pos)
		}
		image.Kernels[name] = face.Signature
	}
	return nil
}
