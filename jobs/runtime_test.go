package jobs_test

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

// The jobs in testdata/runtime use every kind of memory, operation, launch and view, and pass on any device.

func TestRuntimeJobsOnCPU(t *testing.T) {
	if output := gpujob(t, 0, "run", testenv.Path("testdata", "runtime"), "--device", "cpu", "--strict"); strings.Contains(output, "warning") {
		t.Error(output)
	}
}

func TestRuntimeJobsCompile(t *testing.T) {
	for _, c := range []struct {
		compiler string
		release  float64
		args     string
	}{
		{"hipRTC", 6, "--arch gfx90a --skip library"}, {"NVRTC", 12, "--arch sm_90 --skip library --skip kernels.launch"},
		{"hipcc", 0, "--arch gfx90a --tag library"}, {"nvcc", 0, "--arch sm_90 --tag library --tag nvcc"},
	} {
		t.Run(c.compiler, func(t *testing.T) {
			if testenv.Compiler(t, c.compiler); c.release > 0 {
				testenv.NeedRelease(t, c.compiler, c.release)
			}
			gpujob(t, 0, append([]string{"check", testenv.Path("testdata", "runtime")}, strings.Fields(c.args)...)...)
		})
	}
}
