package amd

import (
	"os"
	"regexp"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device/gpu"
)

// prepareForFaults makes every ROCm meet a fault in the same way: it prints the reason, writes no file, and aborts.
func prepareForFaults() {
	// Left to itself, ROCm 7 keeps the reason and fails later calls, so that a memory error looks like a kernel's fault.
	const skipAbort = "HIP_SKIP_ABORT_ON_GPU_ERROR"
	if os.Getenv(skipAbort) == "" {
		gpu.Setenv(skipAbort, "0")
	}
	// The limit on core files is the one switch for `gpucore` files that all versions obey.
	var limit unix.Rlimit
	if os.Getenv("HSA_COREDUMP_PATTERN") == "" && unix.Getrlimit(unix.RLIMIT_CORE, &limit) == nil {
		limit.Cur = 0
		_ = unix.Setrlimit(unix.RLIMIT_CORE, &limit) // a limit can always be lowered
	}
}

// HardwareFault returns the line in which the runtime, before it aborted, laid a fault to the GPU and not to a kernel.
func HardwareFault(output string) string {
	return regexp.MustCompile(`HW Exception by GPU node-.*|Memory access fault by GPU node-.*ECC failure.*`).FindString(output)
}
