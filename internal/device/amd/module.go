package amd

import (
	"cmp"
	"slices"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// module is code in the forms that its vias need. hipLaunchKernel and hipLaunchByPtr take only registered kernels, and
// a registered copy has other globals than a loaded one. So a module that needs registering is only registered, and the
// module calls reach it through hipGetFuncBySymbol. Without that function it is loaded as well, if it has no globals.
type module struct {
	driver     *driver
	loaded     *hip.Module
	registered *hip.FatBinary
	functions  bool // some via needs a hip.Function
}

func needsRegistering(via device.Via) bool {
	return via == device.ViaLaunchKernel || via == device.ViaSetupArgument
}

func (d *driver) Load(image *device.Image, vias []device.Via) (gpu.Module, error) {
	code, err := exposeIndirect(image)
	if err != nil {
		return nil, err
	}
	register := slices.ContainsFunc(vias, needsRegistering)
	m := &module{driver: d, functions: !register || slices.ContainsFunc(vias, func(via device.Via) bool { return !needsRegistering(via) })}
	load := !register || m.functions && !d.runtime.Has("hipGetFuncBySymbol")
	if load && register && (len(image.Globals) > 0 || d.HasVariables(code)) {
		return nil, diag.New(diag.Machine, "%s cannot give the module one set of globals for all the ways in which it is launched", d.info.Driver).
			WithHint("use only params, extra and ext, or only launch_kernel and setup_argument; ROCm 6.2 and later can mix them")
	}
	if load {
		if m.loaded, err = d.runtime.LoadModule(code); err != nil {
			return nil, err
		}
	}
	if register {
		bundle := codeobject.Bundle([]codeobject.Entry{{Target: d.info.Arch, Code: code}})
		if m.registered, err = d.runtime.RegisterFatBinary(bundle); err != nil {
			_ = m.Unload() // the first error is the one to report
			return nil, err
		}
	}
	return m, nil
}

func (m *module) Kernel(signature *device.Signature) (device.Kernel, error) {
	k := &kernel{driver: m.driver, offsets: gpu.Offsets(signature)}
	var err error
	if m.registered != nil {
		if k.registered, err = m.registered.Kernel(signature.Symbol); err != nil {
			return nil, err
		}
	}
	switch {
	case m.loaded != nil:
		k.function, err = m.loaded.Function(signature.Symbol)
	case m.functions:
		k.function, err = k.registered.Function()
	}
	if err != nil {
		return nil, err
	}
	ask := k.registered.Attribute
	if m.functions {
		ask = k.function.Attribute
	}
	k.resources, err = gpu.Resources(ask, hip.FuncNumRegs, hip.FuncSharedSizeBytes, hip.FuncLocalSizeBytes, hip.FuncMaxThreadsPerBlock)
	return k, err
}

func (m *module) Global(global *device.Global) (device.Pointer, int64, error) {
	find := m.loaded.Global
	if m.registered != nil {
		find = m.registered.Global
	}
	address, bytes, err := find(global.Symbol)
	return device.Pointer(address), bytes, err
}

func (m *module) Unload() error {
	var unregisterErr, unloadErr error
	if m.registered != nil {
		unregisterErr = m.registered.Unregister()
	}
	if m.loaded != nil {
		unloadErr = m.loaded.Unload()
	}
	return cmp.Or(unregisterErr, unloadErr)
}
