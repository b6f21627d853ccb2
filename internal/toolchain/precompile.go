package toolchain

import (
	"crypto/sha256"
	"os"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
	"github.com/gpujob/gpujob/result"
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

// Precompile puts a module into the cache, for another process to find. It reports nothing: that process's own build finds
// the compiler's refusal there, or meets the same trouble. The toolchain must be in no other use meanwhile.
func (t *Toolchain) Precompile(order Order) {
	for _, file := range order.Module.Files {
		if info, err := os.Stat(file.Text); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
			return
		}
	}
	if isBuilt(order.Module) {
		return
	}
	defer func(options Options) { t.options, t.isAhead = options, false }(t.options)
	t.options.Sanitize, t.isAhead = t.options.Sanitize || order.Sanitize, true
	_, _ = t.Build(order.Module, order.Target)
	t.Close()
}

// refusalKey is that of a module's errors. They have positions, so all of the module counts.
func refusalKey(keys []cache.Key, module *plan.Module) cache.Key {
	written, _ := msgpack.Marshal(module) // it is plain data
	return sha256.Sum256(append(written, keys[len(keys)-1][:]...))
}

// isLasting reports whether a build would fail in the same way for as long as the files that extraction read stay the same.
// A compiler that fails does not say what it read itself.
func isLasting(request *backend.Request, err error) bool {
	return request.Source != nil && !request.Module.Whole && !request.Source.AskedForTorch &&
		!slices.ContainsFunc(diag.All(err), func(problem *diag.Error) bool { return problem.Code != result.CodeCompile })
}
