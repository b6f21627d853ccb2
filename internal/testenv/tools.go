package testenv

import (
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
