// Package toolchain turns a job's module into an image for a device, with no device, and caches what it builds.
// Compilers can end the process, so only a worker calls it.
package toolchain

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/amdcc"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
	"github.com/gpujob/gpujob/internal/toolchain/hostcc"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
	"github.com/gpujob/gpujob/internal/toolchain/nvcc"
)

// Options applies to every module.
type Options struct {
	Toolkit    string
	Options    []string
	Include    []string
	Sanitize   bool
	LineTables bool // a GPU's code gets them too, as cpu's always does
}

// Toolchain builds modules. It may be used by several goroutines.
type Toolchain struct {
	Compiling func() // if set, is called as a compiler starts on a module that the cache lacks

	options    Options
	compilers  map[device.Kind]backend.Backend
	identities identities
	torch      func() torch
	isAhead    bool // during Precompile

	mutex sync.Mutex
	cache *cache.Cache // nil until it is needed
}

// New returns a toolchain. It looks for nothing until it is needed.
func New(options Options) *Toolchain {
	return &Toolchain{
		options:    options,
		compilers:  map[device.Kind]backend.Backend{device.HIP: amdcc.New(), device.CUDA: nvcc.New(), device.CPU: hostcc.New()},
		identities: identities{known: map[compilerUse]knownIdentity{}},
		torch:      sync.OnceValue(findTorch),
	}
}

// Build returns a module of any kind as an image for target, which the caller must not change.
func (t *Toolchain) Build(module *plan.Module, target device.Info) (*device.Image, error) {
	image, err := t.build(t.request(module, target))
	if err != nil && mayFallBack(module, target, err) {
		if offline := t.buildOffline(module, target, err); offline != nil {
			return offline, nil
		}
	}
	return image, diag.Place(err, module.Pos)
}

func (t *Toolchain) build(request *backend.Request) (*device.Image, error) {
	module := request.Module
	if request.Target.Kind == device.CPU && (module.Kind == plan.IR || module.Kind.IsBuilt()) {
		return nil, diag.At(module.Files[0].Pos, "module %q is `%s`, which is for a GPU; cpu runs only source", module.Name, module.Kind).
			WithHint("add `variants: [{device: cpu, source: FILE}]` to the module, or `requires: {device: gpu}` to the job")
	}
	if module.Kind == plan.Asm && request.Target.Kind != device.HIP {
		return nil, diag.At(module.Files[0].Pos, "module %q is `asm`, which is AMD's assembly; %s cannot run it", module.Name, request.Target.Kind).
			WithHint("give the module a variant for %s, or add `requires: {device: hip}` to the job; PTX goes under `binary`", request.Target.Kind)
	}
	store, err := t.openCache()
	if err != nil {
		return nil, err
	}
	if isBuilt(module) {
		return loadBuilt(store, request)
	}

	compiler := t.compilers[request.Target.Kind]
	identity, err := t.identities.recent(compiler, request)
	if err != nil {
		return nil, err
	}
	keys := keysOf(request, identity)
	if image := t.kept(store, keys); image != nil {
		return image, nil
	}
	defer store.Lock(keys[0])()
	if image := t.kept(store, keys); image != nil {
		return image, nil
	}
	refusal := refusalKey(keys, module)
	if refused := store.Get(refusal); refused != nil {
		return nil, diag.Place(refused.Warnings, module.Pos)
	}

	if t.Compiling != nil {
		t.Compiling()
	}
	entry, keep, err := t.compileShareably(compiler, request)
	if err != nil {
		if keep && t.isAhead {
			entry.Image.Warnings = diag.All(err)
			store.PutForThisRun(refusal, entry)
		}
		return nil, err
	}
	if after, err := t.identities.search(compiler, request); !keep || err != nil || after != identity {
		return store.Deliver(entry)
	}
	if request.Source != nil && request.Source.AskedForTorch {
		if _, err := store.Put(torchMarker(keys), &cache.Entry{}); err != nil {
			return nil, err
		}
		keys = t.torch().keys(keys)
	}
	if dependsOnPlace(request, &entry.Image) {
		return store.Put(keys[len(keys)-1], entry)
	}
	return store.Put(keys[0], entry)
}

// kept returns a module from the cache, or nil.
func (t *Toolchain) kept(store *cache.Cache, keys []cache.Key) *device.Image {
	if image := store.Get(keys...); image != nil || store.Get(torchMarker(keys)) == nil {
		return image
	}
	return store.Get(t.torch().keys(keys)...)
}

// compile builds a module, and reports whether its files stayed the same meanwhile. With an error, keep says
// that the entry's inputs are all that could mend it.
func (t *Toolchain) compile(compiler backend.Backend, request *backend.Request) (entry *cache.Entry, keep bool, err error) {
	watch := cache.NewWatch(true)
	output, err := inScratch(request, func() (*backend.Output, error) {
		if err := t.prepare(request, request.Module.AllKernels); err != nil {
			return nil, err
		}
		wantAllKernels(request)
		watchRequest(watch, request)
		return compiler.Build(request)
	})
	if err != nil {
		if !isLasting(request, err) {
			return nil, false, err
		}
		inputs, keep := watch.Inputs()
		return &cache.Entry{Inputs: inputs}, keep, err
	}
	watchOutput(watch, request, output)

	entry = &cache.Entry{Image: output.Image, SharedObject: request.Target.Kind == device.CPU || request.Module.Kind == plan.Library}
	entry.Image.Hash = hashOf(entry.Image.Code)
	if source := request.Source; source != nil {
		entry.Image.Warnings = slices.Concat(source.Warnings, entry.Image.Warnings)
		if !request.Module.Whole {
			entry.Image.MissingHeaders, entry.Image.DoubtfulHeaders = source.MissingHeaders(), source.Doubtful
		}
	}
	entry.Inputs, keep = watch.Inputs()
	return entry, keep, nil
}

// prepare sets a request's Source, or checks that its one file can be read.
func (t *Toolchain) prepare(request *backend.Request, all bool) (err error) {
	takePreincludes(request)
	if request.Module.Kind != plan.Source {
		return checkInput(request.Module)
	}
	request.Source, err = kernelsource.Prepare(request.Module, t.platform(request), all)
	if errors.Is(err, kernelsource.ErrNewerStandard) {
		request.Module.Options = append(request.Module.Options, "-std=c++20")
		request.Source, err = kernelsource.Prepare(request.Module, t.platform(request), all)
	}
	if err == nil && request.Source.AskedForTorch && request.Module.Whole { // its headers need pybind11's and Python's
		request.Module.Include = append(request.Module.Include, t.torch().include...)
	}
	return err
}

func (t *Toolchain) platform(request *backend.Request) kernelsource.Platform {
	platform := t.compilers[request.Target.Kind].Platform(request)
	platform.Torch = func() string { return t.torch().folder }
	return platform
}

func inScratch[T any](request *backend.Request, work func() (T, error)) (result T, err error) {
	scratch, err := cache.NewFolder(backend.ScratchPrefix)
	if err != nil {
		return result, err
	}
	defer scratch.Remove()
	request.Scratch = scratch.Path
	return work()
}

// Declarations returns every kernel and device variable in a module's source, as a compiler for target would see it.
func (t *Toolchain) Declarations(module *plan.Module, target device.Info) (*kernelsource.Unit, error) {
	request := t.request(module, target)
	unit, err := inScratch(request, func() (*kernelsource.Unit, error) {
		takePreincludes(request)
		return kernelsource.Describe(request.Module, t.platform(request))
	})
	return unit, diag.Place(err, module.Pos)
}

// Extract returns a source module as its compiler for target gets it.
func (t *Toolchain) Extract(module *plan.Module, target device.Info) (*kernelsource.Unit, error) {
	request := t.request(module, target)
	return inScratch(request, func() (*kernelsource.Unit, error) {
		err := t.prepare(request, false)
		return request.Source, diag.Place(err, module.Pos)
	})
}

func (t *Toolchain) request(module *plan.Module, target device.Info) *backend.Request {
	whole := *module
	whole.Options = slices.Concat(module.Options, t.options.Options)
	if option := map[device.Kind]string{device.CUDA: "-lineinfo", device.HIP: "-gline-tables-only"}[target.Kind]; t.options.LineTables && option != "" &&
		(module.Kind == plan.Source || module.Kind == plan.Library) && !slices.ContainsFunc(whole.Options, asksForLines) {
		whole.Options = append(whole.Options, option)
	}
	if t.options.LineTables && module.Code != nil {
		whole.Code = &plan.Code{Text: module.Code.Text, Pos: module.Code.Pos} // a debugger knows no alias
	}
	whole.Include = slices.Concat(module.Include, t.options.Include, backend.UsersPathFolders())
	return &backend.Request{
		Module: &whole, Target: target, Toolkit: t.options.Toolkit, Sanitize: t.options.Sanitize && target.Kind == device.CPU,
	}
}

func asksForLines(option string) bool {
	return slices.Contains([]string{"-g", "-ggdb", "-G", "--device-debug", "-lineinfo", "--generate-line-info"}, option)
}

func (t *Toolchain) openCache() (_ *cache.Cache, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.cache == nil {
		t.cache, err = cache.Open()
	}
	return t.cache, err
}

// Close removes any files that images refer to and the cache does not keep.
func (t *Toolchain) Close() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.cache != nil {
		t.cache.Close()
	}
}

func hashOf(code []byte) string {
	sum := sha256.Sum256(code)
	return hex.EncodeToString(sum[:])
}
