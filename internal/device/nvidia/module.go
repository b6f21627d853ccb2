package nvidia

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/driver/cuda"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// defaultShared is the static and dynamic shared memory that a block may have without opting in.
const defaultShared = 48 << 10

type module struct {
	*cuda.Module
	driver  *driver
	kernels map[string]*kernel // one for each function, since what it has opted in to is the function's
}

func (d *driver) Load(image *device.Image, _ []device.Via) (gpu.Module, error) {
	loaded, err := d.context.LoadModule(image.Code)
	if err != nil {
		return nil, err
	}
	return module{loaded, d, map[string]*kernel{}}, nil
}

// Unload lags one module behind. With none left, the driver unmaps its memory for modules, and mapping that again
// doubles the cost of the next.
func (m module) Unload() error {
	previous := m.driver.retired
	m.driver.retired = m.Module
	if previous == nil {
		return nil
	}
	return previous.Unload()
}

// HasVariables looks only into a cubin.
func (*driver) HasVariables(code []byte) bool {
	file, err := codeobject.ReadELF(code)
	if err != nil {
		return true
	}
	symbols, err := file.Symbols()
	return err != nil || slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		stored := int(s.Section) < len(file.Sections) && strings.Contains(file.Sections[s.Section].Name, ".nv.global")
		return stored && s.Size > 0 && !codeobject.IsHeadersConstant(s.Name)
	})
}

func (m module) Kernel(signature *device.Signature) (device.Kernel, error) {
	if known := m.kernels[signature.Symbol]; known != nil {
		return known, nil
	}
	function, err := m.Function(signature.Symbol)
	if err != nil {
		return nil, err
	}
	resources, err := gpu.Resources(function.Attribute,
		cuda.FuncNumRegs, cuda.FuncSharedSizeBytes, cuda.FuncLocalSizeBytes, cuda.FuncMaxThreadsPerBlock)
	if err != nil {
		return nil, err
	}
	k := &kernel{
		function: function, multiprocessors: m.driver.multiprocessors, offsets: gpu.Offsets(signature), resources: resources,
		allowedShared: max(defaultShared-resources.SharedBytes, 0),
	}
	m.kernels[signature.Symbol] = k
	return k, nil
}

func (m module) Global(global *device.Global) (device.Pointer, int64, error) {
	address, size, err := m.Module.Global(global.Symbol)
	if err != nil || !global.Indirect {
		return device.Pointer(address), size, err
	}
	var pointer [8]byte
	err = m.driver.queue.CopyToHost(pointer[:], address)
	return device.Pointer(binary.LittleEndian.Uint64(pointer[:])), global.Bytes, err
}
