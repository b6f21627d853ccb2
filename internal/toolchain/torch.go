package toolchain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// torchQuestion prints the folders that may hold PyTorch's headers, and then that of Python's own. It does not import
// PyTorch, which takes seconds. A wheel has the headers in the package, and conda in the environment.
const torchQuestion = `
import sys
sys.path = [folder for folder in sys.path if folder]
import importlib.util, os, sysconfig
found = importlib.util.find_spec("torch")
for package in found and found.submodule_search_locations or []:
    print(os.path.join(package, "include"))
    print(os.path.normpath(os.path.join(package, "../../../../include")))
print(sysconfig.get_path("include"))
`

// torch is an installation of PyTorch. The zero value is none.
type torch struct {
	folder  string   // of its headers
	include []string // all that an extension's build gives the compiler
}

// findTorch looks among the system's headers, and then asks the user's Python.
func findTorch() torch {
	if found := torchIn(backend.SystemFolders()); found != "" {
		return torch{folder: found}
	}
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	python := exec.CommandContext(ctx, cmp.Or(os.Getenv("GPUJOB_PYTHON"), "python3"), "-c", torchQuestion)
	python.WaitDelay = time.Second
	answer, _ := python.Output() // with no answer the headers are missing, and a kernel that needs them says so
	folders := strings.Split(strings.TrimSpace(string(answer)), "\n")
	if found := torchIn(folders); found != "" {
		return torch{found, folders}
	}
	return torch{}
}

func torchIn(folders []string) string {
	for _, folder := range folders {
		if filepath.IsAbs(folder) && backend.FindHeader(kernelsource.TorchMark, []string{folder}) != "" {
			return folder
		}
	}
	return ""
}

// Which PyTorch a module was built with is a part of its key, but Python must not be asked for a module that has no use
// for one. So an empty entry under torchMarker says that this module has, and that it is kept under torch.keys.

func torchMarker(keys []cache.Key) cache.Key { return sha256.Sum256(keys[0][:]) }

func (t torch) keys(plain []cache.Key) []cache.Key {
	keys := make([]cache.Key, len(plain))
	for n, key := range plain {
		text := keyText(key[:])
		text.add(t.folder)
		text.add(t.include...)
		keys[n] = sha256.Sum256(text)
	}
	return keys
}
