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
		arch     string
		library  bool
	}{{"hipRTC", 6, "gfx90a", false}, {"NVRTC", 12, "sm_90", false}, {"hipcc", 0, "gfx90a", true}, {"nvcc", 0, "sm_90", true}} {
		t.Run(c.compiler, func(t *testing.T) {
			choice := "--tag"
			if testenv.Compiler(t, c.compiler); !c.library {
				testenv.NeedRelease(t, c.compiler, c.release)
				choice = "--skip-tag"
			}
			gpujob(t, 0, "check", testenv.Path("testdata", "runtime"), "--arch", c.arch, choice, "library")
		})
	}
}
