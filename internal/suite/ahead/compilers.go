// Package ahead compiles the modules of the jobs that are still to come, on all cores, while the devices work.
//
// It only fills the cache. A job still asks its own worker for each module, which finds it there, waits for the process that is
// building it, or builds it. So a compiler's refusal, a crash or a time-out reaches the job that it belongs to, and a file
// that changes meanwhile is noticed as ever.
//
// Each compile has a process to itself, since NVRTC and hipRTC both hold a lock for much of their work.
package ahead

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/worker"
)

// compilerBytes is the memory allowed for each compiler, which may be nvcc on a library of templates.
const compilerBytes = 1 << 30

// compiler is a *worker.Client, outside tests.
type compiler interface {
	Precompile(context.Context, toolchain.Order)
	Close()
}

// Compilers is the workers that compile ahead. Each starts when it is first needed, and then serves one schedule after another.
type Compilers struct {
	start    func() compiler
	workers  []compiler // nil for one that has not started
	spare    string
	schedule atomic.Pointer[Schedule]
}

// New returns compilers for the workers of a configuration, which it changes so that they tell of modules that the cache
// lacks. Under a tool, nothing is compiled ahead.
func New(config *worker.Config, log *slog.Logger) *Compilers {
	c := &Compilers{}
	temporary, err := filepath.Abs(os.TempDir())
	if config.Under != nil || err != nil {
		return c
	}
	c.workers = make([]compiler, min(runtime.GOMAXPROCS(0), int(contents.HostMemory()/compilerBytes)))
	c.spare = filepath.Join(temporary, "gpujob-modules-"+rand.Text())
	config.SpareCache, config.Compiling = c.spare, c.missed
	deviceless := *config
	deviceless.Device = ""
	c.start = func() compiler {
		_ = os.Mkdir(c.spare, 0o700) // another has made it, or else only the usual cache is shared
		return worker.Start(deviceless, log)
	}
	return c
}

func (c *Compilers) missed() {
	if s := c.schedule.Load(); s != nil {
		s.wake(len(c.workers))
	}
}

// Close ends the workers. The last schedule must have been stopped.
func (c *Compilers) Close() {
	var closing sync.WaitGroup
	for _, started := range c.workers {
		if started != nil {
			closing.Go(started.Close)
		}
	}
	closing.Wait()
	_ = os.RemoveAll(c.spare)
}
