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
)

// runtimeLastWords finds what Go's runtime prints when it ends the process, whose status is then always 2.
var runtimeLastWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(SIG[A-Z]+: .*)\nPC=0x|^(?:runtime: .*\n)*((?:fatal error|panic): .*)`)
})

// explainDeath says why a worker ended and whose fault that is, and returns its output without the runtime's part.
func explainDeath(activity play.Activity, state *os.ProcessState, output string) (*diag.Error, string) {
	how, fromOutside := "stopped answering", false
	if state != nil {
		status, _ := state.Sys().(syscall.WaitStatus)
		how = fmt.Sprintf("exited with status %d", status.ExitStatus())
		if status.Signaled() {
			how = fmt.Sprintf("was ended by %s (%s)", unix.SignalName(status.Signal()), status.Signal())
			fromOutside = status.Signal() == syscall.SIGKILL || status.Signal() == syscall.SIGTERM
		}
	}
	if found := runtimeLastWords().FindStringSubmatchIndex(output); found != nil && state != nil && state.ExitCode() == 2 {
		how = "crashed (" + string(runtimeLastWords().ExpandString(nil, "$1$2", output, found)) + ")"
		output = output[:found[0]]
	}
	problem := diag.New(diag.Machine, "the worker process %s while %s", how, activity)
	switch hardware := amd.HardwareFault(output); {
	case hardware != "":
		problem.Message = fmt.Sprintf("the GPU had a hardware fault while %s (%s)", activity, hardware)
		problem.Hint = "the kernel may be correct: `dmesg` and `amd-smi metric --ecc` tell what the driver saw"
	case fromOutside:
		problem.Hint = "something outside gpujob ended it, such as the system when memory runs out"
	case activity == play.Launching || activity == play.Calling || activity == play.Looping:
		problem.Class = diag.Code
	case activity == play.Compiling:
		problem.Class, problem.Hint = diag.Job, "some options and sources make a compiler end its process"
	}
	return problem, output
}
