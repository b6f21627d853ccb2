package cpu

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/hostcc"
	"github.com/gpujob/gpujob/result"
)

// image is a loaded shared object that hostcc built: a module, or a library.
type image struct {
	*manifest.File
	host   *host
	model  *model
	path   string
	copied *os.File // what path names, unless it is loaded from where it lies
	handle dynlib.Handle
	base   uint64
}

// load loads a shared object. A private copy has its own globals, whatever else is loaded.
func (h *host) load(path string, private bool) (*image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.New(diag.Machine, "cannot read the module: %v", err)
	}
	file, err := manifest.Parse(data)
	switch {
	case errors.Is(err, manifest.ErrAbsent):
		return nil, err
	case err != nil:
		return nil, diag.New(diag.Job, "cannot load %s: %v", path, err)
	case file.ABI != hostcc.ABI():
		return nil, diag.New(diag.Job, "%s was built by another version of gpujob", path).WithHint("build it again")
	case file.WarpSize != h.info.WarpSize:
		return nil, diag.New(diag.Job, "%s was built for warps of %d, and the device's have %d", path, file.WarpSize, h.info.WarpSize).
			WithHint("name the library's source in the job, and it is built for the device")
	}
	i := &image{File: file, host: h, path: path}
	if i.model, err = loadModel(file.Runtime, h.info); err != nil {
		return nil, err
	}
	i.model.asked.Store(h)
	if private {
		if i.copied, err = inMemory(file.ELF); err != nil {
			return nil, err
		}
		i.path = i.copied.Name()
	}
	if i.handle, err = dynlib.OpenNow(i.path); err != nil {
		i.copied.Close()
		return nil, diag.New(diag.Job, "cannot load the module: %v", err)
	}
	i.base = uint64(i.handle.Symbol(manifest.LocatorSymbol)) - file.LocateDynamic
	i.model.addModule(i.base, file)
	h.images[i] = true
	if file.Sanitized {
		h.sanitizer = i.model
	}
	return i, nil
}

// release gives up the loader's handle.
func (i *image) release() error {
	delete(i.host.images, i)
	i.host.memory.dropGlobals(i.base, i.base+i.End)
	i.model.removeModule(i.base)
	return i.handle.Close()
}

// stuck holds the copies that the loader will not let go of. It knows them by name, so their names must stay taken.
var stuck []*os.File

func (i *image) discardCopy() {
	if i.copied != nil && dynlib.Loaded(i.path) {
		stuck = append(stuck, i.copied)
		return
	}
	i.copied.Close()
}

func (i *image) close() error {
	if !i.host.images[i] {
		return nil
	}
	defer i.discardCopy()
	return i.release()
}

type module struct{ *image }

func (h *host) Load(built *device.Image, _ []device.Via) (device.Module, error) {
	if built.Path == "" {
		return nil, diag.New(diag.Job, "cannot load the module: %v", manifest.ErrAbsent)
	}
	loaded, err := h.load(built.Path, true)
	if errors.Is(err, manifest.ErrAbsent) {
		err = diag.New(diag.Job, "cannot load the module: %v", err)
	}
	if err != nil {
		return nil, err
	}
	return module{loaded}, nil
}

func (m module) Unload() error { return m.close() }

func (m module) Global(global *device.Global) (device.Pointer, error) {
	// The symbol is a table that begins with the address, so a static variable can be found too.
	table := m.handle.Symbol(global.Symbol)
	if table == 0 {
		return 0, diag.New(diag.Job, "the module has no global %q", global.Name)
	}
	address := device.Pointer(binary.NativeEndian.Uint64(dynlib.Bytes(table, 8)))
	m.host.memory.addGlobal(address, global.Bytes)
	return address, nil
}

func (m module) Kernel(signature *device.Signature) (device.Kernel, error) {
	entry := m.handle.Symbol(signature.Symbol)
	if entry == 0 {
		return nil, diag.New(diag.Job, "the module has no kernel %q", signature.Name)
	}
	return &kernel{m.image, signature, entry}, nil
}

type kernel struct {
	image     *image
	signature *device.Signature
	entry     uintptr
}

func (k *kernel) Resources() device.Resources    { return k.signature.Resources }
func (*kernel) EntryPoint(*device.Launch) string { return "gpujob_launch" }

func (k *kernel) Resident(*device.Launch) (int64, error) { return resident(k.image.host.info), nil }

// BestBlock is the largest that the kernel allows, as a GPU's most often is.
func (k *kernel) BestBlock(int64) (int64, error) { return k.image.host.mostThreads(k.signature), nil }

func (h *host) mostThreads(signature *device.Signature) int64 {
	if signature.Resources.MaxThreads == device.Unknown {
		return h.info.MaxThreads
	}
	return min(h.info.MaxThreads, signature.Resources.MaxThreads)
}

// admit refuses a launch that a GPU's runtime would.
func (h *host) admit(l *device.Launch, signature *device.Signature) *diag.Error {
	limit := h.mostThreads(signature)
	product := func(d device.Dim3) float64 { return float64(d[0]) * float64(d[1]) * float64(d[2]) }
	switch {
	case product(l.Block) > float64(limit):
		return diag.New(diag.Job, "a block of %s has at most %d threads, not %.0f", signature.Name, limit, product(l.Block))
	case product(l.Block) == 0 || product(l.Grid) == 0 || slices.Max(l.Grid[:]) > h.info.MaxGrid[0]:
		return diag.New(diag.Job, "cpu refuses a grid of %v blocks of %v threads", l.Grid, l.Block)
	case l.Cooperative && product(l.Grid) > float64(resident(h.info)):
		return diag.New(diag.Job, "a cooperative launch has at most %d blocks, not %.0f", resident(h.info), product(l.Grid))
	}
	return nil
}

func (h *host) launch(l *device.Launch) error {
	if h.fault != nil {
		return h.fault
	}
	if l.Cluster != (device.Dim3{}) {
		return diag.New(diag.Machine, "%s has no clusters", h.info.ID)
	}
	k := l.Kernel.(*kernel)
	resources := k.signature.Resources
	if err := h.admit(l, k.signature); err != nil {
		return err.WithCode(result.CodeRefused)
	}
	buffers := inImages(l.Buffers)
	if k.image.Sanitized {
		k.image.model.setBuffers(h.memory.regions(buffers), h.memory.outputs(buffers))
	}
	switch k.image.model.launch(k.entry, l) {
	case done:
		return nil
	case faulted:
		k.image.model.call("gpujob_raise_postponed")
		return h.collectFault(k.image.model, buffers)
	case tooMuchShared:
		return diag.New(diag.Job, "a block has %d bytes of shared memory, and %s needs %d static and %d dynamic",
			h.info.MaxShared, k.signature.Name, resources.SharedBytes, l.Shared).WithCode(result.CodeRefused)
	}
	return diag.New(diag.Job, "cannot launch %s: its module is not loaded", k.signature.Name)
}

// collectFault takes the runtime's fault, if it has one, and makes it the device's.
func (h *host) collectFault(m *model, buffers []device.Region) error {
	taken := m.takeFault()
	if taken == nil {
		return nil
	}
	r := report{fault: taken, buffers: buffers, manifest: &manifest.Manifest{}, lines: m.linesOf(taken.module)}
	for loaded := range h.images {
		if loaded.base == taken.module {
			r.manifest = &loaded.Manifest
		}
	}
	h.fault = r.explain()
	return h.fault
}
