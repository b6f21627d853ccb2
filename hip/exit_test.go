package hip_test

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/testenv"
)

// Under the race detector, this order of threads reaches the fault in ROCm 6.3's exit handler.
func TestExitFromAThreadThatDidNotLoadTheRuntime(t *testing.T) {
	const library = "HIP_TEST_EXIT_LIBRARY"
	if path := os.Getenv(library); path != "" {
		runtime.LockOSThread() // so the goroutine below runs on another thread
		loaded := make(chan *hip.Runtime)
		go func() { loaded <- must(hip.OpenPath(path)) }()
		_ = (<-loaded).Init() // the fault needs no GPU
		os.Exit(0)
	}
	path, err := dynlib.ROCm.Library("libamdhip64", "", "")
	testenv.Need(t, err)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), library+"="+path)
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
