package play

import (
	"sync"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// module is one of the job's modules. It is loaded when it is first used, and again after `unload`.
type module struct {
	*plan.Module
	image   func() (*device.Image, error) // waits for the build
	globals []*array

	loaded  device.Module
	library device.Library
	kernels map[string]*kernel
}

type kernel struct {
	device.Kernel
	resources device.Resources
}

func startBuilds(job *plan.Job, target device.Info, build Builder) map[string]*module {
	modules := make(map[string]*module, len(job.Modules))
	for _, written := range job.Modules {
		m := &module{Module: written, image: sync.OnceValues(func() (*device.Image, error) {
			image, err := build(written, target)
			return image, diag.Place(err, written.Pos)
		})}
		go m.image() //nolint:errcheck // whoever needs the image gets the error
		modules[m.Name] = m
	}
	return modules
}

func awaitBuilds(modules map[string]*module) (map[string]*device.Image, error) {
	images := make(map[string]*device.Image, len(modules))
	var problems diag.List
	for name, m := range modules {
		image, err := m.image()
		images[name] = image
		problems.Add(err)
	}
	return images, problems.Err()
}

func describeModules(job *plan.Job, images map[string]*device.Image) []result.Module {
	modules := make([]result.Module, len(job.Modules))
	for n, m := range job.Modules {
		image := images[m.Name]
		modules[n] = result.Module{
			Name: m.Name, Kind: string(m.Kind), Variant: m.Variant, Hash: image.Hash, Compiler: image.Compiler,
			MissingHeaders: image.MissingHeaders,
		}
	}
	return modules
}

// load loads a module with kernels, unless it is loaded, and gives its globals their initial contents.
func (r *run) load(m *module) error {
	if m.loaded != nil {
		return nil
	}
	image, err := m.image()
	if err != nil {
		return err
	}
	if err := r.settle(); err != nil {
		return err
	}
	if m.loaded, err = r.device.Load(image, m.Vias); err != nil {
		m.loaded = nil
		return diag.Place(err, m.Pos)
	}
	m.kernels = map[string]*kernel{}
	for _, a := range m.globals {
		if err := r.attach(a, image.Globals[a.Symbol]); err != nil {
			return diag.Place(err, a.Pos)
		}
	}
	return nil
}

func (r *run) attach(a *array, global *device.Global) error {
	if err := bind.CheckGlobal(a.Array, global); err != nil {
		return err
	}
	start, err := a.module.loaded.Global(global)
	if err != nil {
		return err
	}
	a.storage = &storage{start: start, shape: a.Shape, readOnly: global.ReadOnly}
	if a.initial == nil {
		return nil
	}
	return r.store(a, a.initial, true)
}

func (r *run) kernel(m *module, signature *device.Signature) (*kernel, error) {
	if err := r.load(m); err != nil {
		return nil, err
	}
	if k := m.kernels[signature.Symbol]; k != nil {
		return k, nil
	}
	found, err := m.loaded.Kernel(signature)
	if err != nil {
		return nil, err
	}
	k := &kernel{found, found.Resources()}
	m.kernels[signature.Symbol] = k
	return k, nil
}

func (m *module) unload() error {
	loaded, library := m.loaded, m.library
	m.loaded, m.library, m.kernels = nil, nil, nil
	for _, a := range m.globals {
		a.storage = nil
	}
	switch {
	case loaded != nil:
		return loaded.Unload()
	case library != nil:
		return library.Close()
	}
	return nil
}

func (r *run) playUnload(s *step) error {
	if r.prover.rehearsing {
		return nil
	}
	if r.timer.recording() {
		return diag.At(s.Unload.Pos, "a loop with bench cannot unload a module")
	}
	if err := r.settle(); err != nil {
		return err
	}
	m := r.modules[s.Unload.Text]
	if m.library != nil { // its destructors are code under test
		r.beginRunning(Calling, s)
	}
	return diag.Place(m.unload(), s.Unload.Pos)
}
