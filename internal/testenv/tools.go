package testenv

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gpujob/gpujob/internal/dynlib"
)

// Compiler returns the path of "hipRTC", "hipcc", "NVRTC", "libnvvm" or "nvcc", as Need does.
func Compiler(t testing.TB, name string) string {
	t.Helper()
	const install = "see docs/testing.md"
	var path string
	var err error
	switch name {
	case "hipRTC":
		if path, err = dynlib.ROCm.Library("libhiprtc", "", install); err != nil {
			path, err = dynlib.ROCm.Library("libamdhip64", "", install) // which has it early in ROCm 5
		}
	case "hipcc":
		path, err = dynlib.ROCm.Program(name, "", install)
	case "NVRTC":
		path, err = dynlib.CUDA.Library("libnvrtc", "", install)
	case "libnvvm":
		path, err = dynlib.CUDA.Library(name, "", install)
	default:
		path, err = dynlib.CUDA.Program(name, "", install)
	}
	Need(t, err)
	return path
}

// Release returns the major release of the toolkit that "hipRTC" or "NVRTC" is from.
func Release(t testing.TB, compiler string) (major int) {
	t.Helper()
	path, err := filepath.EvalSymlinks(Compiler(t, compiler))
	Must(t, err)
	_, version, _ := strings.Cut(filepath.Base(path), ".so.")
	_, err = fmt.Sscanf(version, "%d", &major)
	Must(t, err)
	return major
}

// NeedRelease is Need for a hipRTC or NVRTC from at least that major release.
func NeedRelease(t testing.TB, compiler string, least int) {
	t.Helper()
	if major := Release(t, compiler); major < least {
		Need(t, fmt.Errorf("%s is of release %d, and this test needs %d", compiler, major, least))
	}
}

var findNumPy = sync.OnceValues(func() (string, error) {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import numpy").Run() == nil {
			return exec.LookPath(python)
		}
	}
	return "", errors.New("no python3 has NumPy")
})

// NumPy returns the path of a python3 that has NumPy, as Need does.
func NumPy(t testing.TB) string {
	t.Helper()
	python, err := findNumPy()
	Need(t, err)
	return python
}

// WithOwnCache runs a package's tests with a compile cache that is theirs alone, and returns their status.
func WithOwnCache(m *testing.M) int {
	folder, err := os.MkdirTemp("", "cache")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	if err := os.Setenv("GPUJOB_CACHE", folder); err != nil {
		log.Print(err)
		return 1
	}
	return m.Run()
}
