package backend

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/gpujob/gpujob/internal/diag"
)

// ErrRejected means that a compiler ran and refused its input; its log says why.
var ErrRejected = errors.New("the compiler rejected its input")

// longestLog bounds what is kept of a compiler's output. The errors that matter come first.
const longestLog = 4 << 20

// machineTrouble matches what a compiler's driver says when the machine, not the source, stopped one of its programs.
// Such a line is not indented, as quoted source is.
var machineTrouble = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:\S.*)?(?:No space left on device|Disk quota exceeded|File size limit exceeded|` +
		`Cannot allocate memory|virtual memory exhausted|out of memory allocating|LLVM ERROR: out of memory|` +
		`signal terminated program|unable to execute command: Killed|died due to signal|cannot execute 'cc1plus').*`)
})

// RunCompiler runs a program and returns all that it printed.
// The error is ErrRejected for a plain failure, and otherwise the machine's.
func RunCompiler(argv []string) (log string, err error) {
	var output boundedLog
	command := exec.Command(argv[0], argv[1:]...)
	command.Stdout, command.Stderr = &output, &output
	command.Env = append(command.Environ(), "LC_ALL=C")
	// The compiler ends with a worker that is killed. The signal follows the thread that started it, so that is held.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	err = command.Run()
	log = output.text.String()
	if err == nil {
		return log, nil
	}
	name := filepath.Base(argv[0])
	exit, ran := errors.AsType[*exec.ExitError](err)
	if !ran {
		return log, diag.New(diag.Machine, "cannot start %s: %v", name, err)
	}
	if !exit.Exited() {
		return log, diag.New(diag.Machine, "%s did not finish: %v", name, exit).WithCode(diag.CodeOfExit(err)).WithHint("%s", firstLines(log))
	}
	if trouble := machineTrouble().FindString(log); trouble != "" {
		return log, diag.New(diag.Machine, "%s did not finish: %s", name, shortened(trouble))
	}
	return log, ErrRejected
}

type boundedLog struct{ text strings.Builder }

func (l *boundedLog) Write(p []byte) (int, error) {
	l.text.Write(p[:min(len(p), longestLog-l.text.Len())])
	return len(p), nil
}
