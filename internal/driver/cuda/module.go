package cuda

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Options of the driver's PTX compiler.
const (
	jitErrorLogBuffer          = 5
	jitErrorLogBufferSizeBytes = 6
)

// Module is loaded code, with its own copy of the code's globals.
type Module struct {
	context *Context
	handle  uintptr
	image   []byte // the driver loads each kernel when it is first wanted
}

// LoadModule loads a cubin, a fatbin or PTX. An error ends with what the PTX compiler said, on further lines.
func (c *Context) LoadModule(image []byte) (*Module, error) {
	m := &Module{context: c, image: append(slices.Clip(image), 0)} // PTX is a C string
	log := new([4096]byte)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(log)
	options := [...]int32{jitErrorLogBuffer, jitErrorLogBufferSizeBytes}
	values := [...]uintptr{uintptr(unsafe.Pointer(log)), uintptr(len(log))}
	err := c.call("cuModuleLoadDataEx", uintptr(unsafe.Pointer(&m.handle)), uintptr(unsafe.Pointer(&m.image[0])),
		uintptr(uint32(len(options))), uintptr(unsafe.Pointer(&options[0])), uintptr(unsafe.Pointer(&values[0])))
	if err == nil {
		return m, nil
	}
	if said := strings.TrimSpace(unix.ByteSliceToString(log[:])); said != "" {
		err = fmt.Errorf("%w\n%s", err, said)
	}
	return nil, err
}

// Unload releases the module.
func (m *Module) Unload() error { return m.context.call("cuModuleUnload", m.handle) }

// Global returns the address and size of a variable.
func (m *Module) Global(symbol string) (address Pointer, bytes int64, err error) {
	err = m.context.call("cuModuleGetGlobal_v2", uintptr(unsafe.Pointer(&address)), uintptr(unsafe.Pointer(&bytes)), m.handle,
		uintptr(unsafe.Pointer(dynlib.CString(symbol))))
	if err != nil {
		return 0, 0, fmt.Errorf("global %q: %w", symbol, err)
	}
	return address, bytes, nil
}

// Function is a kernel.
type Function struct {
	context *Context
	handle  uintptr
}

// Function looks up a kernel.
func (m *Module) Function(symbol string) (Function, error) {
	f := Function{context: m.context}
	err := m.context.call("cuModuleGetFunction", uintptr(unsafe.Pointer(&f.handle)), m.handle,
		uintptr(unsafe.Pointer(dynlib.CString(symbol))))
	if err != nil {
		return Function{}, fmt.Errorf("kernel %q: %w", symbol, err)
	}
	return f, nil
}

// FuncAttribute is a CUfunction_attribute.
type FuncAttribute int32

// The attributes.
const (
	FuncMaxThreadsPerBlock            FuncAttribute = 0
	FuncSharedSizeBytes               FuncAttribute = 1
	FuncLocalSizeBytes                FuncAttribute = 3
	FuncNumRegs                       FuncAttribute = 4
	FuncMaxDynamicSharedSizeBytes     FuncAttribute = 8
	FuncNonPortableClusterSizeAllowed FuncAttribute = 14
)

// Attribute returns one of the kernel's figures.
func (f Function) Attribute(attribute FuncAttribute) (int, error) {
	var value int32
	err := f.context.call("cuFuncGetAttribute", uintptr(unsafe.Pointer(&value)), uintptr(attribute), f.handle)
	return int(value), err
}

// SetAttribute changes one of the kernel's limits.
func (f Function) SetAttribute(attribute FuncAttribute, value int32) error {
	return f.context.call("cuFuncSetAttribute", f.handle, uintptr(attribute), uintptr(value))
}
