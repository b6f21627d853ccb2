package backend

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// ImageOf describes a module's Kernels and Globals from built code alone. Each that is missing is an error at its name.
func ImageOf(module *plan.Module, object *codeobject.Object) (*device.Image, error) {
	image := &device.Image{Code: object.Code, Kernels: map[string]*device.Signature{}, Globals: map[string]*device.Global{}}
	var problems diag.List
	var err error
	for _, name := range module.Kernels {
		image.Kernels[name.Text], err = object.Kernel(name.Text)
		problems.Add(diag.Place(err, name.Pos))
	}
	for _, name := range module.Globals {
		image.Globals[name.Text], err = object.Global(name.Text)
		problems.Add(diag.Place(err, name.Pos))
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return image, nil
}
