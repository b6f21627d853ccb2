package gpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// mostIdle is how many modules are kept for later jobs. Loading and unloading one takes a third of a millisecond or more,
// and a module with no variables cannot be told from a fresh instance.
const mostIdle = 8

type module struct {
	gpu    *gpu
	loaded Module
	key    string // what a Load must ask for to be given this one again; empty if none may
}

func (g *gpu) Load(image *device.Image, vias []device.Via) (device.Module, error) {
	if err := g.ready(); err != nil {
		return nil, err
	}
	key := fmt.Sprint(image.Hash, vias)
	if image.Hash == "" || len(image.Globals) > 0 {
		key = ""
	}
	if n := slices.IndexFunc(g.idle, func(m module) bool { return m.key == key }); n >= 0 {
		reused := g.idle[n]
		g.idle = slices.Delete(g.idle, n, n+1)
		return reused, nil
	}
	loaded, err := g.driver.Load(image, vias)
	if err != nil {
		return nil, g.explain(err, "load the module")
	}
	if key != "" && g.driver.HasVariables(image.Code) {
		key = ""
	}
	return module{g, loaded, key}, nil
}

func (m module) Kernel(signature *device.Signature) (device.Kernel, error) {
	own, err := m.loaded.Kernel(signature)
	if err != nil {
		return nil, m.gpu.explain(err, "look up a kernel")
	}
	return kernel{own, m.gpu}, nil
}

func (m module) Global(global *device.Global) (device.Pointer, error) {
	address, bytes, err := m.loaded.Global(global)
	if err != nil {
		return 0, m.gpu.explain(err, "look up a global")
	}
	if bytes < global.Bytes {
		return 0, diag.New(diag.Job, "global %q has %d bytes on the device, not %d", global.Name, bytes, global.Bytes)
	}
	return address, nil
}

func (m module) Unload() error {
	g, leaving := m.gpu, m
	if m.key != "" {
		g.idle = append(g.idle, m)
		if len(g.idle) <= mostIdle {
			return nil
		}
		leaving, g.idle = g.idle[0], g.idle[1:]
	}
	// Without the wait, AMD's runtime would take the code from under a running kernel.
	waitErr := g.driver.Synchronize()
	unloadErr := leaving.loaded.Unload()
	return g.explain(cmp.Or(waitErr, unloadErr), "unload the module")
}
