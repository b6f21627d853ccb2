package toolchain

import (
	"strings"
	"sync"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// searchLasts is how soon a running process notices a compiler that is installed in front of the one that it found.
const searchLasts = time.Second

// identities remembers the backends' identities, since the search for a compiler takes longer than a small job.
type identities struct {
	mutex sync.Mutex
	known map[compilerUse]knownIdentity
}

type compilerUse struct {
	device  device.Kind
	module  plan.ModuleKind
	offline bool
	options string
}

type knownIdentity struct {
	text  string
	found time.Time
}

func useOf(request *backend.Request) compilerUse {
	module := request.Module
	return compilerUse{request.Target.Kind, module.Kind, module.Offline, strings.Join(module.Options, "\x00")}
}

// recent returns the last identity found, if the compiler's files are still the same, and otherwise searches.
func (i *identities) recent(compiler backend.Backend, request *backend.Request) (string, error) {
	i.mutex.Lock()
	known := i.known[useOf(request)]
	i.mutex.Unlock()
	if time.Since(known.found) < searchLasts && backend.FilesUnchanged(known.text) {
		return known.text, nil
	}
	return i.search(compiler, request)
}

func (i *identities) search(compiler backend.Backend, request *backend.Request) (string, error) {
	text, err := compiler.Identity(request)
	if err == nil {
		i.mutex.Lock()
		defer i.mutex.Unlock()
		i.known[useOf(request)] = knownIdentity{text, time.Now()}
	}
	return text, err
}
