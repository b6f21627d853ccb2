package dynlib

import (
	"encoding/binary"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// noLoad is RTLD_NOLOAD, which purego does not name.
const noLoad = 4

// Handle is a loaded shared library.
type Handle uintptr

// Open loads a vendor's library. The loader binds its functions when they are first called.
func Open(path string) (Handle, error) {
	defer skipExitHandlers()
	return open(path, purego.RTLD_LAZY)
}

// OpenNow loads a library in which an undefined function is an error now, and not the end of the process later.
func OpenNow(path string) (Handle, error) { return open(path, purego.RTLD_NOW) }

// Loaded reports whether the library at path is in memory.
func Loaded(path string) bool {
	handle, err := open(path, purego.RTLD_LAZY|noLoad)
	if err != nil {
		return false
	}
	_ = handle.Close() // gives back the reference that asking took
	return true
}

func open(path string, mode int) (Handle, error) {
	runtime.LockOSThread() // dlerror is thread-local
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(path, mode|purego.RTLD_LOCAL)
	return Handle(handle), err
}

// Symbol returns the address of a symbol in the library or in one that it depends on, or 0.
func (h Handle) Symbol(name string) uintptr {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	address, _ := purego.Dlsym(uintptr(h), name)
	return address
}

// Close gives up the reference that Open took.
func (h Handle) Close() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlclose(uintptr(h))
}

// Bytes returns memory that C owns as a slice.
func Bytes(address uintptr, length int) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), length)
}

// String copies a C string. NULL is empty.
func String(address uintptr) string {
	return unix.BytePtrToString(*(**byte)(unsafe.Pointer(&address)))
}

var fflush = sync.OnceValue(func() uintptr { return Handle(purego.RTLD_DEFAULT).Symbol("fflush") })

// FlushOutput writes out what C has printed, which it holds back when standard output is a pipe.
func FlushOutput() { purego.SyscallN(fflush(), 0) }

// BufferOutputByLine makes C's standard output hold back no whole line.
func BufferOutputByLine() {
	const lineBuffered = 1 // _IOLBF
	c := Handle(purego.RTLD_DEFAULT)
	stream := binary.NativeEndian.Uint64(Bytes(c.Symbol("stdout"), 8))
	purego.SyscallN(c.Symbol("setvbuf"), uintptr(stream), 0, lineBuffered, 0)
}

// Exit ends the process through C's exit, which runs what libraries have registered for that.
func Exit() { purego.SyscallN(Handle(purego.RTLD_DEFAULT).Symbol("exit"), 0) }
