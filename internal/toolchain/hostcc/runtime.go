package hostcc

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
)

const abiHeader = "include/gpujob/abi.h"

// ABI identifies what modules, the runtime and the device expect of each other.
var ABI = sync.OnceValue(func() string {
	sum := hashOf("", abiHeader, "runtime/host.h")
	return hex.EncodeToString(sum[:6])
})

func hashOf(text string, files ...string) [sha256.Size]byte {
	all := []byte(text)
	for _, file := range files {
		contents, _ := sources.ReadFile(file) // it is embedded
		all = append(all, contents...)
	}
	return sha256.Sum256(all)
}

// fetchRuntime returns the runtime's shared object, which takes longer to build than most modules and so has its own
// entry in the cache.
func (c *compiler) fetchRuntime() ([]byte, error) {
	store, err := cache.Open()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	files, _ := fs.Glob(sources, "runtime/*") // the pattern is sound
	flags := strings.Fields(commonFlags + " -O2 -shared -s -fvisibility=hidden -fno-exceptions -static-libgcc -pthread " +
		"-Wl,-z,now,--as-needed,-soname,libgpujob-cpu-" + ABI() + ".so")
	flags = append(flags, processorFlags()...)
	key := cache.Key(hashOf(c.identity+strings.Join(flags, " "), append(files, abiHeader)...))
	defer store.Lock(key)()
	if image := store.Get(key); image != nil {
		return image.Code, nil
	}
	code, err := c.buildRuntime(files, flags)
	if err != nil {
		return nil, err
	}
	_, err = store.Put(key, &cache.Entry{Image: device.Image{Code: code}})
	return code, err
}

func (c *compiler) buildRuntime(files, flags []string) ([]byte, error) {
	scratch, err := cache.NewFolder(backend.ScratchPrefix)
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	path := func(name string) string { return filepath.Join(scratch.Path, name) }
	// One translation unit reads the C library's headers once.
	var unit string
	for _, file := range files {
		if filepath.Ext(file) == ".cc" {
			unit += `#include "` + file + "\"\n"
		}
	}
	if err := errors.Join(os.CopyFS(scratch.Path, sources), os.WriteFile(path("all.cc"), []byte(unit), 0o600)); err != nil {
		return nil, err
	}
	log, err := c.run(slices.Concat(flags, []string{"-I", path("include"), path("all.cc"), "-o", path("runtime.so")})...)
	if errors.Is(err, backend.ErrRejected) {
		return nil, diag.New(diag.Machine, "%s cannot build the cpu device's runtime", c.name).
			WithHint("%s\n%s", diag.All(backend.CompileErrors(log, diag.Pos{}))[0], installHint)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path("runtime.so"))
}
