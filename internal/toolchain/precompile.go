package toolchain

import (
	"os"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
)

// Order is a module that a job will need.
type Order struct {
	Module   *plan.Module
	Target   device.Info
	Sanitize bool // whatever the toolchain's options say
}

// Key is the same for two orders if building one builds the other. It reads no file of theirs.
func (o Order) Key() cache.Key {
	keys := keysOf(&backend.Request{Module: o.Module, Target: o.Target, Sanitize: o.Sanitize}, "")
	return keys[len(keys)-1]
}

// Precompile puts a module into the cache, for another process to find. It reports nothing: that process's own build meets
// the same trouble. The toolchain must be in no other use meanwhile.
func (t *Toolchain) Precompile(order Order) {
	for _, file := range order.Module.Files {
		if info, err := os.Stat(file.Text); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
			return
		}
	}
	if isBuilt(order.Module) {
		return
	}
	defer func(options Options) { t.options = options }(t.options)
	t.options.Sanitize = t.options.Sanitize || order.Sanitize
	_, _ = t.Build(order.Module, order.Target)
	t.Close()
}
