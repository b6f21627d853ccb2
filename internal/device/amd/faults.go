package amd

import (
	"os"
	"regexp"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/result"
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

// FaultIn returns the fault that the runtime told of before it aborted, if any, and the line in which it did.
func FaultIn(output string) (_ result.Code, line string) {
	for _, fault := range []struct {
		code    result.Code
		pattern string
	}{
		{result.CodeHardware, `HW Exception by GPU node-.*|Memory access fault by GPU node-.*ECC failure.*`},
		{result.CodeIllegalAddress, `Memory access fault by GPU node-.*|HSA_STATUS_ERROR_MEMORY_.*`},
		{result.CodeAssert, "Device-side assertion `.*"},
		{result.CodeTrap, `HSA_STATUS_ERROR_(EXCEPTION|ILLEGAL_INSTRUCTION).*`},
	} {
		if line := regexp.MustCompile(fault.pattern).FindString(output); line != "" {
			return fault.code, line
		}
	}
	return "", ""
}
