package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

const stagedJob = `
matrix:
  way:
    - {STAGE: 64, BLOCK: 64, COUNT: 64}
    - {STAGE: 64, BLOCK: 64, COUNT: 63}
    - {STAGE: 64, BLOCK: 2048, COUNT: 64}
    - {STAGE: 1000000, BLOCK: 64, COUNT: 64}
buffers:
  a: {type: i32, count: 64, init: i}
  b: {type: i32, count: 64, init: 3 * i}
  c: {type: i32, count: 64}
modules:
  m:
    defines: {STAGE: $STAGE}
    code: |
      extern "C" __global__ void add(const int* a, const int* b, int* c, int n) {
        __shared__ volatile int stage[STAGE];
        const int j = threadIdx.x;
        if (j < n) stage[j] = a[j];
        if (j < n) c[j] = stage[j] + b[j];
      }
steps:
  - launch: {kernel: add, grid: 1, block: BLOCK, args: [a, b, c, COUNT], bench: {cache: warm}}
    verify: {c: 4 * i}
`

func TestTuningOnAGPU(t *testing.T) {
	toolkit := compilingToolkit(t)
	hiptest.ShowAllDevices(t)
	job := testenv.Write(t, t.TempDir(), "staged.yaml", stagedJob)
	status, got := runForReport(t, io.Discard, "tune", job, "--device", "hip", "--toolkit", toolkit)
	if status != result.ExitFailed || len(got.Tunings) != 1 || got.Tunings[0].Winner != "staged[STAGE=64,BLOCK=64,COUNT=64]" {
		t.Fatalf("the run gives %d: %+v", status, got)
	}
	for n, want := range []string{"passed: ", "failed: launch add: c", "skipped: it does not fit: the block", "skipped: it does not fit: local memory"} {
		if c := got.Tunings[0].Candidates[n]; !strings.HasPrefix(string(c.Status)+": "+c.Message, want) || (c.MedianSeconds > 0) != (n == 0) {
			t.Errorf("candidate %d is %+v, want %q", n, c, want)
		}
	}
	status, got = runForReport(t, io.Discard, "tune", job, "--device", "all", "--toolkit", toolkit)
	if status != result.ExitBadJob || got.Problems[0].Message != "tuning takes one device, and was given 3" {
		t.Errorf("on three devices the run gives %d: %+v", status, got.Problems)
	}
}
