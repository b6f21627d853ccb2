package amdcc

import (
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

var stderrMutex sync.Mutex

// printedBy returns what the process writes to standard error during some work, or nothing if that cannot be caught.
func printedBy(scratch string, work func()) string {
	stderrMutex.Lock()
	defer stderrMutex.Unlock()
	file, err := os.CreateTemp(scratch, "stderr")
	if err != nil {
		return ""
	}
	defer file.Close()
	saved, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(saved)
	if unix.Dup2(int(file.Fd()), unix.Stderr) != nil {
		return ""
	}
	work()
	_ = unix.Dup2(saved, unix.Stderr)                          // both are open
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, 1<<20)) // a part is better than none
	return string(text)
}
