package worker

import (
	"fmt"
	"os"
	"regexp"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device/amd"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/result"
)

// runtimeLastWords finds what Go's runtime prints when it ends the process, whose status is then always 2.
var runtimeLastWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(SIG[A-Z]+: .*)\nPC=0x|^(?:runtime: .*\n)*((?:fatal error|panic): .*)`)
})

// explainDeath says why a worker ended and whose fault that is, and returns its output without the runtime's part.
func explainDeath(activity play.Activity, state *os.ProcessState, output string) (*diag.Error, string) {
	how, signal := "stopped answering", syscall.Signal(0)
	if state != nil {
		status, _ := state.Sys().(syscall.WaitStatus)
		how = fmt.Sprintf("exited with status %d", status.ExitStatus())
		if status.Signaled() {
			signal = status.Signal()
			how = fmt.Sprintf("was ended by %s (%s)", unix.SignalName(signal), signal)
		}
	}
	if found := runtimeLastWords().FindStringSubmatchIndex(output); found != nil && state != nil && state.ExitCode() == 2 {
		how = "crashed (" + string(runtimeLastWords().ExpandString(nil, "$1$2", output, found)) + ")"
		output = output[:found[0]]
	}
	problem := diag.New(diag.Machine, "the worker process %s while %s", how, activity)
	fault, line := amd.FaultIn(output)
	switch {
	case fault == result.CodeHardware:
		problem.Code, problem.Message = fault, fmt.Sprintf("the GPU had a hardware fault while %s (%s)", activity, line)
		problem.Hint = "the kernel may be correct: `dmesg` and `amd-smi metric --ecc` tell what the driver saw"
	case signal == syscall.SIGKILL || signal == syscall.SIGTERM:
		problem.Hint = "something outside gpujob ended it, such as the system when memory runs out"
		if signal == syscall.SIGTERM {
			problem.Code = result.CodeTerminated
		}
	case activity == play.Launching || activity == play.Calling || activity == play.Looping:
		problem.Class, problem.Code = diag.UnderTest, fault
	case activity == play.Compiling:
		problem.Class, problem.Hint = diag.Job, "some options and sources make a compiler end its process"
	}
	return problem, output
}
