package toolchain

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// gpuCompiler is a backend that makes more than libraries ahead of time.
type gpuCompiler interface {
	backend.Backend
	Emit(request *backend.Request, product backend.Product) ([]byte, error)
}

// joiner is a backend whose code for several targets is not an offload bundle.
type joiner interface {
	Join(codes [][]byte, targets []device.Info) ([]byte, error)
}

// Emit builds a file for `gpujob build`. It holds every kernel that is not a template, and the instances that
// module.Kernels names. Code for AMD is an offload bundle; for NVIDIA it is a cubin, or for several targets a fatbin.
func (t *Toolchain) Emit(module *plan.Module, targets []device.Info, product backend.Product) (file []byte, err error) {
	var distinct []device.Info
	for _, target := range targets {
		if !slices.ContainsFunc(distinct, func(d device.Info) bool { return d.Target() == target.Target() }) {
			distinct = append(distinct, target)
		}
	}
	if err := checkEmit(module, distinct, product); err != nil {
		return nil, err
	}
	switch product {
	case backend.Code:
		file, err = t.emitCode(module, distinct)
	case backend.Library:
		file, err = t.emitLibrary(module, distinct)
	default:
		file, err = t.emitFor(module, distinct[0], product)
	}
	return file, diag.Place(err, module.Pos)
}

func checkEmit(module *plan.Module, targets []device.Info, product backend.Product) error {
	refuse := func(format string, args ...any) *diag.Error { return diag.New(diag.Job, format, args...) }
	products := []string{string(backend.Code), string(backend.IR), string(backend.Assembly), string(backend.Library)}
	switch {
	case !slices.Contains(products, string(product)):
		return refuse("cannot emit %q", product).WithHint("%s", diag.Suggest(string(product), "choices", products))
	case len(targets) == 0:
		return refuse("there is no architecture to build for").WithHint("give --arch, such as gfx90a or sm_90")
	case isBuilt(module):
		return refuse("%s is already built", module.Files[0].Text).WithHint("`gpujob inspect` lists what it holds")
	case slices.ContainsFunc(targets, func(target device.Info) bool { return target.Kind != targets[0].Kind }):
		return refuse("one file cannot hold code for several kinds of device").WithHint("build for AMD, NVIDIA and cpu in turn")
	case product == backend.Library && (module.Kind == plan.IR || len(module.Files) != 1 || module.Code != nil):
		return refuse("a library is built from one HIP or CUDA source file")
	case product != backend.Library && targets[0].Kind == device.CPU:
		return refuse("only a library can be built ahead of time for cpu").WithHint("give --emit library, or a GPU's architecture")
	case (product == backend.IR || product == backend.Assembly) && len(targets) > 1:
		return refuse("--emit %s is for one architecture at a time", product)
	}
	return nil
}

func (t *Toolchain) emitLibrary(module *plan.Module, targets []device.Info) ([]byte, error) {
	request, compiler := t.request(module, targets[0]), t.compilers[targets[0].Kind]
	request.Module.Kind, request.Portable = plan.Library, true
	if err := t.prepare(request, true); err != nil {
		return nil, err
	}
	output, err := inScratch(request, func() (*backend.Output, error) { return compiler.BuildLibrary(request, targets) })
	if err != nil {
		return nil, err
	}
	return output.Image.Code, nil
}

func (t *Toolchain) emitFor(module *plan.Module, target device.Info, product backend.Product) ([]byte, error) {
	request, compiler := t.request(module, target), t.compilers[target.Kind].(gpuCompiler)
	request.Portable = true
	if module.Kind == plan.Library {
		request.Module.Kind = plan.Source
	}
	return inScratch(request, func() ([]byte, error) {
		if err := t.prepare(request, true); err != nil {
			return nil, err
		}
		return compiler.Emit(request, product)
	})
}

func (t *Toolchain) emitCode(module *plan.Module, targets []device.Info) ([]byte, error) {
	codes := make([][]byte, len(targets))
	for n, target := range targets {
		var err error
		if codes[n], err = t.emitFor(module, target, backend.Code); err != nil {
			return nil, err
		}
		if err := refuseEmpty(codes[n], module, target); err != nil {
			return nil, err
		}
	}
	switch nvidia, isNVIDIA := t.compilers[targets[0].Kind].(joiner); {
	case !isNVIDIA:
		return bundle(codes, targets)
	case len(codes) > 1:
		return nvidia.Join(codes, targets)
	}
	return codes[0], nil
}

func refuseEmpty(code []byte, module *plan.Module, target device.Info) error {
	file, err := codeobject.Parse(code)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(file.Objects, func(object *codeobject.Object) bool { return len(object.Kernels) > 0 }) {
		return nil
	}
	return diag.At(module.Pos, "the module would have no kernel for %s", target.Arch).
		WithHint("a template is built only for the instances that --kernel names, and a kernel under a false #if is not built")
}

// bundle lists each code object under the target that it was really built for, which is what the runtime checks.
func bundle(codes [][]byte, targets []device.Info) ([]byte, error) {
	entries := make([]codeobject.Entry, len(codes))
	for n, code := range codes {
		file, err := codeobject.Parse(code)
		if err != nil {
			return nil, err
		}
		object, err := file.For(targets[n])
		if err != nil {
			return nil, err
		}
		entries[n] = codeobject.Entry{Target: object.Target(), Code: object.Code}
	}
	return codeobject.Bundle(entries), nil
}
