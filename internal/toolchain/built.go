package toolchain

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
	"github.com/gpujob/gpujob/internal/userfile"
)

// isBuilt reports whether a module needs no compiler.
func isBuilt(module *plan.Module) bool {
	if module.Kind != plan.Library {
		return module.Kind.IsBuilt()
	}
	path := module.Files[0].Text
	if strings.EqualFold(filepath.Ext(path), ".so") {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, len(elf.ELFMAG))
	_, err = io.ReadFull(file, magic)
	return err == nil && string(magic) == elf.ELFMAG
}

// loadBuilt returns the image of a binary, a Triton kernel or a built library.
func loadBuilt(store *cache.Cache, request *backend.Request) (*device.Image, error) {
	key := keysOf(request, "built")[0]
	if image := store.Get(key); image != nil {
		return image, nil
	}
	module, name := request.Module, request.Module.Files[0]
	watch := cache.NewWatch(false)
	data, release, err := mapFile(name, codeobject.MostBytes)
	if err != nil {
		return nil, err
	}
	defer release()
	file, err := codeobject.Parse(data)
	if err != nil {
		if module.Kind == plan.Library && !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
			err = diag.New(diag.Job, "the file is not a shared library")
		}
		return nil, aboutFile(name, err)
	}
	var image *device.Image
	if module.Kind == plan.Library {
		image, err = libraryImage(name, file, data, request.Target)
	} else {
		image, err = binaryImage(module, file, request.Target)
	}
	if err == nil && module.Kind == plan.Triton {
		err = addTritonParams(module, image)
	}
	if err != nil {
		return nil, err
	}
	watch.Read(texts(module.Files)...)
	if inputs, keep := watch.Inputs(); keep {
		return store.Remember(key, &cache.Entry{Image: *image, Inputs: inputs})
	}
	return image, nil
}

func binaryImage(module *plan.Module, file *codeobject.File, target device.Info) (*device.Image, error) {
	if file.Host != nil {
		return nil, aboutFile(module.Files[0], diag.New(diag.Job, "the file is a host's %s, not a module for a GPU", file.Format).
			WithHint("a shared library goes under `library`; `gpujob build --emit code` makes a binary"))
	}
	object, err := file.For(target)
	if err != nil {
		return nil, aboutFile(module.Files[0], err)
	}
	image, err := backend.ImageOf(module, object)
	if err == nil {
		image.Code = bytes.Clone(image.Code) // it outlives the file's mapping
		image.Hash = hashOf(image.Code)
	}
	return image, err
}

func libraryImage(name plan.Name, file *codeobject.File, data []byte, target device.Info) (*device.Image, error) {
	var err error
	switch {
	case file.Host == nil:
		err = diag.New(diag.Job, "the file is GPU code (%s), not a shared library", file.Format).WithHint("it goes under `binary`")
	case file.Format != codeobject.FormatLibrary:
		err = diag.New(diag.Job, "the file is an %s, not a shared library", file.Format).WithHint("link it with -shared")
	case file.Host.Arch != device.HostArch():
		err = diag.New(diag.Job, "the library is for %s, and this machine is %s", file.Host.Arch, device.HostArch())
	case len(file.Objects) > 0:
		_, err = file.For(target)
	}
	if err != nil {
		return nil, aboutFile(name, err)
	}
	// It is loaded from where it lies, so that it finds its neighbours through $ORIGIN.
	path, err := filepath.Abs(name.Text)
	return &device.Image{Path: path, Hash: hashOf(data)}, err
}

func mapFile(name plan.Name, limit int64) (data []byte, release func(), _ error) {
	data, release, err := userfile.Map(name.Text, limit)
	if err != nil {
		return nil, nil, diag.At(name.Pos, "cannot read %s: %v", name.Text, err)
	}
	return data, release, nil
}

// mostInputBytes bounds IR, assembly and a library's source, which are held in memory several times over.
const mostInputBytes = 256 << 20

// checkInput refuses, before a compiler gets it, a module's one file if that is unreadable, too large or plainly of another kind.
func checkInput(module *plan.Module) error {
	name := module.Files[0]
	data, release, err := mapFile(name, mostInputBytes)
	if err != nil {
		return err
	}
	defer release()
	const headBytes = 4096
	if bytes.IndexByte(data[:min(len(data), headBytes)], 0) < 0 || module.Kind == plan.IR && gpucc.IsBitcode(data) {
		return nil
	}
	return diag.At(name.Pos, "%s is not text", name.Text).WithHint("a code object goes under `binary`")
}

// aboutFile puts a file's name before the problems in it, and places them where the job names it.
func aboutFile(name plan.Name, err error) error {
	problems := diag.All(diag.Place(err, name.Pos))
	for _, problem := range problems {
		if problem.Pos.File != name.Text {
			problem.Message = name.Text + ": " + problem.Message
		}
	}
	return problems
}
