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
	on      *target
	image   func() (*device.Image, error) // waits for the build
	globals []*array

	loaded  device.Module
	library device.Library
	kernels map[string]*Kernel
}

// Kernel is a kernel of a loaded module.
type Kernel struct {
	device.Kernel
	Uses device.Resources
}

// moduleSet is one device's copies of the job's modules.
type moduleSet struct {
	on     *target
	byName map[string]*module
	build  Builder
}

func startBuilds(job *plan.Job, on *target, build Builder) moduleSet {
	set := moduleSet{on, make(map[string]*module, len(job.Modules)), build}
	for _, written := range job.Modules {
		m := &module{Module: written, on: on, image: sync.OnceValues(func() (*device.Image, error) {
			image, err := build(written, on.info)
			return image, diag.Place(err, written.Pos)
		})}
		go m.image() //nolint:errcheck // whoever needs the image gets the error
		set.byName[m.Name] = m
	}
	return set
}

func awaitBuilds(sets []moduleSet) error {
	var problems diag.List
	for _, set := range sets {
		for _, m := range set.byName {
			_, err := m.image()
			problems.Add(err)
		}
	}
	return problems.Err()
}

// image may be called once awaitBuilds has succeeded.
func (set moduleSet) image(name string) *device.Image {
	image, _ := set.byName[name].image()
	return image
}

func (set moduleSet) warnings() diag.List {
	var all diag.List
	for name := range set.byName {
		all = append(all, set.image(name).Warnings...)
	}
	return all
}

func describeModules(job *plan.Job, set moduleSet) []result.Module {
	modules := make([]result.Module, len(job.Modules))
	for n, m := range job.Modules {
		image := set.image(m.Name)
		modules[n] = result.Module{
			Name: m.Name, Kind: string(m.Kind), Variant: m.Variant, Hash: image.Hash, Compiler: image.Compiler,
			MissingHeaders: image.MissingHeaders, DoubtfulHeaders: image.DoubtfulHeaders,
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
	if err := r.synchronise(); err != nil {
		return err
	}
	loaded, err := m.on.device.Load(image, m.Vias)
	if err != nil {
		return diag.Place(err, m.Pos)
	}
	m.loaded, m.kernels = loaded, map[string]*Kernel{}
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

func (s *Step) module(name string) *module { return s.run.modules[s.on.number].byName[name] }

// Image returns a built module.
func (s *Step) Image(module string) *device.Image { return s.run.modules[s.on.number].image(module) }

// Build builds a module that is not among the job's.
func (s *Step) Build(module *plan.Module) error {
	if err := s.run.synchronise(); err != nil {
		return err
	}
	s.run.begin(Compiling)
	defer s.run.begin(Filling)
	_, err := s.run.build(module, s.on.info)
	return err
}

// Kernel returns a kernel, and loads its module if need be.
func (s *Step) Kernel(module string, signature *device.Signature) (*Kernel, error) {
	m := s.module(module)
	if err := s.run.load(m); err != nil {
		return nil, err
	}
	if k := m.kernels[signature.Symbol]; k != nil {
		return k, nil
	}
	found, err := m.loaded.Kernel(signature)
	if err != nil {
		return nil, err
	}
	k := &Kernel{found, found.Resources()}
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

// Library returns a library, and opens it if need be. It is for Call work, whose time limit begins again once it is open.
func (s *Step) Library(module string) (device.Library, error) {
	m := s.module(module)
	if m.library != nil {
		return m.library, nil
	}
	s.run.end.NeedsRestart = true // a library may change anything in the process
	library, err := m.on.device.OpenLibrary(s.Image(module))
	if err != nil {
		return nil, diag.Place(err, m.Pos)
	}
	m.library = library
	s.run.startClock(Calling, s)
	return library, nil
}

// Unload unloads a module or a library, which begins afresh when it is next used. It is for Once work.
func (s *Step) Unload(module string) error {
	if s.run.timer.recording() {
		return diag.New(diag.Job, "a loop with bench cannot unload a module")
	}
	m := s.module(module)
	if m.library != nil { // its destructors are code under test
		s.run.startClock(Calling, s)
	}
	s.run.moves++
	return m.unload()
}
