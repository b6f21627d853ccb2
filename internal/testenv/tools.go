package testenv

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/gpujob/gpujob/internal/dynlib"
)

// NeedGPUCompilers is Need for both vendors' run-time and offline compilers.
func NeedGPUCompilers(t testing.TB) {
	t.Helper()
	const install = "see docs/testing.md"
	need := func(_ string, err error) {
		t.Helper()
		Need(t, err)
	}
	need(dynlib.ROCm.Library("libhiprtc", "", install))
	need(dynlib.ROCm.Program("hipcc", "", install))
	need(dynlib.CUDA.Library("libnvrtc", "", install))
	need(dynlib.CUDA.Program("nvcc", "", install))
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
