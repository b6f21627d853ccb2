package dynlib

import (
	"sync"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Functions calls a library's functions by name. Each is looked up when it is first wanted, which keeps start-up short.
type Functions struct {
	handle    Handle
	addresses sync.Map // by name; reading takes no lock, which a loop of launches would feel
}

// Functions returns the library's functions.
func (h Handle) Functions() *Functions { return &Functions{handle: h} }

// Has reports whether the library has the function.
func (f *Functions) Has(name string) bool { return f.address(name) != 0 }

func (f *Functions) address(name string) uintptr {
	if known, ok := f.addresses.Load(name); ok {
		return known.(uintptr)
	}
	address := f.handle.Symbol(name)
	f.addresses.Store(name, address)
	return address
}

// words lends purego its argument list, which it would otherwise move to the heap on every call.
var words = sync.Pool{New: func() any { return new([16]uintptr) }}

// Call runs a function whose parameters are integers and pointers, and allocates nothing. Go memory among the arguments
// must be on the heap and kept alive: a caller marked go:uintptrescapes sees to both.
func (f *Functions) Call(name string, args ...uintptr) (result uintptr, found bool) {
	address := f.address(name)
	if address == 0 {
		return 0, false
	}
	lent := words.Get().(*[16]uintptr)
	result, _, _ = purego.SyscallN(address, append(lent[:0], args...)...)
	words.Put(lent)
	return result, true
}

// CString returns text as C wants it. Text with a NUL in it becomes empty, so that it cannot pass for a shorter name.
func CString(text string) *byte {
	pointer, err := unix.BytePtrFromString(text)
	if err != nil {
		return new(byte)
	}
	return pointer
}
