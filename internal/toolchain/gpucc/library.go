package gpucc

import (
	"unsafe"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Library is a compiler's shared library. Its functions share a prefix, and return a status that is 0 for success.
type Library struct {
	functions *dynlib.Functions
	prefix    string
}

// Open loads a library, which stays loaded.
func Open(path, prefix string) (Library, error) {
	handle, err := dynlib.Open(path)
	if err != nil {
		return Library{}, diag.New(diag.Machine, "cannot load %s: %v", path, err)
	}
	return Library{handle.Functions(), prefix}, nil
}

// Has reports whether the library has a function.
func (l Library) Has(function string) bool { return l.functions.Has(l.prefix + function) }

// Call runs a function, and returns any status but success as the machine's error.
//
//go:uintptrescapes
func (l Library) Call(function string, args ...uintptr) error {
	status, found := l.functions.Call(l.prefix+function, args...)
	if !found {
		return diag.New(diag.Machine, "the compiler has no function %s%s", l.prefix, function).WithHint("install a newer toolkit")
	}
	if int32(status) != 0 {
		return diag.New(diag.Machine, "%s%s failed with status %d", l.prefix, function, int32(status))
	}
	return nil
}

// Version calls a function that gives a major and a minor number.
func (l Library) Version() (major, minor int32, err error) {
	err = l.Call("Version", uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	return major, minor, err
}

// Get returns a program's product, through the pair of functions that give its size and its bytes.
func (l Library) Get(program uintptr, product string) ([]byte, error) {
	var size uintptr
	if err := l.Call("Get"+product+"Size", program, uintptr(unsafe.Pointer(&size))); err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size+1) // some count the NUL that they write, and some do not
	return data[:size], l.Call("Get"+product, program, uintptr(unsafe.Pointer(&data[0])))
}

// CStrings is an array of C strings, for the length of a call.
type CStrings []*byte

// NewCStrings copies texts.
func NewCStrings(texts []string) CStrings {
	array := make(CStrings, len(texts), len(texts)+1)
	for n, text := range texts {
		array[n] = dynlib.CString(text)
	}
	return array
}

// Pointer returns the array's address.
func (s CStrings) Pointer() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }
