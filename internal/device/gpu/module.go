package gpu

import (
	"cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

type module struct {
	gpu    *gpu
	loaded Module
}

func (g *gpu) Load(image *device.Image, vias []device.Via) (device.Module, error) {
	if err := g.ready(); err != nil {
		return nil, err
	}
	loaded, err := g.driver.Load(image, vias)
	if err != nil {
		return nil, g.explain(err, "load the module")
	}
	return module{g, loaded}, nil
}

func (m module) Kernel(signature *device.Signature) (device.Kernel, error) {
	kernel, err := m.loaded.Kernel(signature)
	if err != nil {
		return nil, m.gpu.explain(err, "look up a kernel")
	}
	return kernel, nil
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

// Unload waits first: AMD's runtime would take the code from under a running kernel.
func (m module) Unload() error {
	return m.gpu.explain(cmp.Or(m.gpu.driver.Synchronize(), m.loaded.Unload()), "unload the module")
}
