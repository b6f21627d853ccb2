package testenv

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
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
	case "gdb":
		path, err = exec.LookPath(name)
	default:
		path, err = dynlib.CUDA.Program(name, "", install)
	}
	Need(t, err)
	return path
}

// Release returns the release, such as 12.8, of the toolkit that "hipRTC" or "NVRTC" is from.
func Release(t testing.TB, compiler string) float64 {
	t.Helper()
	path, err := filepath.EvalSymlinks(Compiler(t, compiler))
	Must(t, err)
	release, err := strconv.ParseFloat(strings.TrimPrefix(regexp.MustCompile(`so\.\d+\.\d`).FindString(path), "so."), 64)
	Must(t, err)
	return release
}

// NeedRelease is Need for a hipRTC or NVRTC from at least that release.
func NeedRelease(t testing.TB, compiler string, least float64) {
	t.Helper()
	if release := Release(t, compiler); release < least {
		Need(t, fmt.Errorf("%s is of release %.1f, and this test needs %.1f", compiler, release, least))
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
