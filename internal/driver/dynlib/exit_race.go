//go:build race

package dynlib

import "github.com/ebitengine/purego"

// skipExitHandlers makes C's exit end the process, with its status, before the handlers registered so far.
//
// Go runs them only under the race detector. That of libamdhip64 6.3 uses freed memory if the thread that exits has called
// the runtime but did not load it, and Go chooses those threads.
func skipExitHandlers() {
	c := Handle(purego.RTLD_DEFAULT)
	purego.SyscallN(c.Symbol("on_exit"), c.Symbol("_exit"), 0)
}
