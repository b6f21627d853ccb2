package hip

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Module is code loaded on one device, with its own copy of the code's globals.
type Module struct {
	runtime *Runtime
	handle  uintptr
	image   []byte
}

// LoadModule loads a code object or an offload bundle on the current device (hipModuleLoadData). It keeps a copy of
// image. The runtime trusts the sizes written in an image, and crashes on one that is truncated.
func (r *Runtime) LoadModule(image []byte) (*Module, error) {
	m := new(Module)
	if err := m.load(r, image); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Module) load(r *Runtime, image []byte) error {
	const smallestHeader = 64
	if len(image) < smallestHeader {
		return fmt.Errorf("hipModuleLoadData: %w: only %d bytes", ErrInvalidImage, len(image))
	}
	*m = Module{runtime: r, image: slices.Clone(image)}
	if err := r.call("hipModuleLoadData", uintptr(unsafe.Pointer(&m.handle)), uintptr(unsafe.Pointer(&m.image[0]))); err != nil {
		return err
	}
	r.lent.Store(m, nil)
	return nil
}

// live returns nil once the module is unloaded, which makes a call an error and not a use of freed memory.
func (m *Module) live() *Runtime {
	if m == nil {
		return nil
	}
	return m.runtime
}

// Unload releases the module, whose functions must have finished and must not be used again (hipModuleUnload).
func (m *Module) Unload() error {
	if err := m.live().call("hipModuleUnload", m.handle); err != nil {
		return err
	}
	m.runtime.lent.Delete(m)
	*m = Module{}
	return nil
}

// Function looks up a kernel by its symbol, which is mangled unless it is extern "C" (hipModuleGetFunction).
func (m *Module) Function(symbol string) (Function, error) {
	f := Function{module: m}
	err := m.live().call("hipModuleGetFunction", uintptr(unsafe.Pointer(&f.handle)), m.handle,
		uintptr(unsafe.Pointer(dynlib.CString(symbol))))
	if err != nil {
		return Function{}, fmt.Errorf("kernel %q: %w", symbol, err)
	}
	return f, nil
}

// Global returns the address and size of a __device__ or __constant__ variable (hipModuleGetGlobal).
func (m *Module) Global(symbol string) (address DevicePtr, bytes int64, err error) {
	err = m.live().call("hipModuleGetGlobal", uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(&bytes)), m.handle,
		uintptr(unsafe.Pointer(dynlib.CString(symbol))))
	if err != nil {
		return 0, 0, fmt.Errorf("global %q: %w", symbol, err)
	}
	return address, bytes, nil
}

// Function is a kernel as the module calls know it: a hipFunction_t.
type Function struct {
	module *Module
	handle uintptr
}

// FuncAttribute is a figure that the runtime knows about a kernel.
type FuncAttribute int32

// The attributes.
const (
	FuncMaxThreadsPerBlock        FuncAttribute = 0
	FuncSharedSizeBytes           FuncAttribute = 1 // static shared memory
	FuncConstSizeBytes            FuncAttribute = 2
	FuncLocalSizeBytes            FuncAttribute = 3 // each thread's scratch memory
	FuncNumRegs                   FuncAttribute = 4 // each thread's vector registers
	FuncMaxDynamicSharedSizeBytes FuncAttribute = 8 // AMD's GPUs allow this much with no opting in
)

// Attribute returns one of the kernel's figures (hipFuncGetAttribute).
func (f Function) Attribute(attribute FuncAttribute) (int, error) {
	var value int32
	err := f.module.live().call("hipFuncGetAttribute", uintptr(unsafe.Pointer(&value)), uintptr(attribute), f.handle)
	return int(value), err
}
