package hiptest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The variables that steer the runtime, for a test that passes them to another process itself.
const (
	// FailVariable makes calls fail: "7" the seventh of the process, "hipMalloc" each to that function. The error is
	// hipErrorUnknown, or the number after a colon: "7:2".
	FailVariable = "HIPTEST_FAIL"
	// LogVariable names a file that the runtime adds a line to after each call.
	LogVariable = "HIPTEST_LOG"
)

// Log is the calls that were made to the runtime.
type Log struct {
	t    testing.TB
	path string
}

// Watch records the calls to runtimes that start after it, in this process and in its children.
func Watch(t testing.TB) Log {
	log := Log{t, filepath.Join(t.TempDir(), "calls")}
	t.Setenv(LogVariable, log.path)
	return log
}

type entry struct {
	function string
	injected bool
	live     int
}

func (l Log) entries() []entry {
	text, _ := os.ReadFile(l.path) // there is none before the first call
	var entries []entry
	for line := range strings.Lines(string(text)) {
		var e entry
		if _, err := fmt.Sscan(line, &e.function, &e.injected, &e.live); err != nil {
			l.t.Fatalf("the runtime logged %q: %v", line, err)
		}
		entries = append(entries, e)
	}
	return entries
}

// Calls returns the functions called, in order. "extra" comes before each hipModuleLaunchKernel that was given one.
func (l Log) Calls() []string {
	var functions []string
	for _, e := range l.entries() {
		functions = append(functions, e.function)
	}
	return functions
}

// Injected returns the first function that FailVariable made fail, or "" if the runtime never came to it.
func (l Log) Injected() string {
	for _, e := range l.entries() {
		if e.injected {
			return e.function
		}
	}
	return ""
}

// Live returns how many allocations, modules, streams and other things were unreleased after the last call.
func (l Log) Live() int {
	live := 0
	for _, e := range l.entries() {
		live = e.live
	}
	return live
}
