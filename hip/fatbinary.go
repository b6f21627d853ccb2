package hip

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// FatBinary is code registered as a program built by hipcc registers its own. Only such kernels can be given to
// hipLaunchKernel and hipLaunchByPtr. Its globals are its own: a [Module] of the same code has another set.
type FatBinary struct {
	// probe is the same code as a module. The runtime ends the process over registered code that it cannot load, or a
	// registered name that the code lacks, so both are tried here first.
	probe   Module
	wrapper fatBinaryWrapper
	handle  uintptr

	mutex sync.Mutex
	keys  map[string]*byte // the runtime knows each symbol by a host address: that of its name will do
}

type fatBinaryWrapper struct {
	magic, version uint32
	bundle, _      *byte
}

const fatBinaryMagic = 0x48495046 // "HIPF"

// RegisterFatBinary registers an offload bundle, as `hipcc --genco` writes (__hipRegisterFatBinary). It keeps a copy.
// The bundle should have code for every visible device: ROCm 5 insists on that.
func (r *Runtime) RegisterFatBinary(bundle []byte) (*FatBinary, error) {
	if !bytes.HasPrefix(bundle, []byte("__CLANG_OFFLOAD_BUNDLE__")) && !bytes.HasPrefix(bundle, []byte("CCOB")) {
		return nil, fmt.Errorf("__hipRegisterFatBinary: %w: not an offload bundle", ErrInvalidImage)
	}
	b := &FatBinary{keys: map[string]*byte{}}
	err := b.probe.load(r, bundle) // the runtime now holds the probe, and with it all of b
	if err != nil {
		return nil, err
	}
	b.wrapper = fatBinaryWrapper{magic: fatBinaryMagic, version: 1, bundle: &b.probe.image[0]}
	b.handle, err = r.callRaw("__hipRegisterFatBinary", uintptr(unsafe.Pointer(&b.wrapper)))
	if err == nil && b.handle == 0 {
		err = fmt.Errorf("__hipRegisterFatBinary: %w", ErrInvalidImage)
	}
	if err != nil {
		return nil, errors.Join(err, b.probe.Unload())
	}
	return b, nil
}

// Unregister releases the code, whose kernels must have finished and must not be used again (__hipUnregisterFatBinary).
func (b *FatBinary) Unregister() error {
	if _, err := b.probe.live().callRaw("__hipUnregisterFatBinary", b.handle); err != nil {
		return err
	}
	err := b.probe.Unload()
	b.probe.runtime = nil // whatever became of the probe, the kernels are gone
	return err
}

// Kernel is a kernel of a [FatBinary].
type Kernel struct {
	probe Function
	key   uintptr
}

// Kernel looks up a kernel by its symbol, which is mangled unless it is extern "C" (__hipRegisterFunction).
func (b *FatBinary) Kernel(symbol string) (Kernel, error) {
	probe, err := b.probe.Function(symbol)
	if err != nil {
		return Kernel{}, err
	}
	key, err := b.register(symbol, func(key uintptr) (uintptr, error) {
		const noThreadLimit = 1<<32 - 1
		return b.probe.live().callRaw("__hipRegisterFunction", b.handle, key, key, key, noThreadLimit, 0, 0, 0, 0, 0)
	})
	if err != nil {
		return Kernel{}, err
	}
	return Kernel{probe, key}, nil
}

// Global returns the address and size of a variable on the current device (__hipRegisterVar, hipGetSymbolAddress).
func (b *FatBinary) Global(symbol string) (address DevicePtr, bytes int64, err error) {
	if _, bytes, err = b.probe.Global(symbol); err != nil {
		return 0, 0, err
	}
	key, err := b.register(symbol, func(key uintptr) (uintptr, error) {
		return b.probe.live().callRaw("__hipRegisterVar", b.handle, key, key, key, 0, uintptr(bytes), 0, 0)
	})
	if err != nil {
		return 0, 0, err
	}
	err = b.probe.live().call("hipGetSymbolAddress", uintptr(unsafe.Pointer(&address)), key)
	return address, bytes, err
}

// register returns a symbol's key, and announces it to the runtime if it is new.
func (b *FatBinary) register(symbol string, announce func(key uintptr) (uintptr, error)) (uintptr, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.keys[symbol] == nil {
		b.keys[symbol] = dynlib.CString(symbol)
		if _, err := announce(uintptr(unsafe.Pointer(b.keys[symbol]))); err != nil {
			delete(b.keys, symbol)
			return 0, err
		}
	}
	return uintptr(unsafe.Pointer(b.keys[symbol])), nil
}

// Attribute returns one of the kernel's figures (hipFuncGetAttribute).
func (k Kernel) Attribute(attribute FuncAttribute) (int, error) { return k.probe.Attribute(attribute) }

// Function returns the same kernel, with the same globals, for the module calls (hipGetFuncBySymbol).
// Before ROCm 6.2 it returns [ErrMissingSymbol].
func (k Kernel) Function() (Function, error) {
	f := Function{module: k.probe.module}
	if err := f.module.live().call("hipGetFuncBySymbol", uintptr(unsafe.Pointer(&f.handle)), k.key); err != nil {
		return Function{}, err
	}
	return f, nil
}
