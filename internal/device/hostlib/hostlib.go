// Package hostlib loads a job's shared library and calls its functions, the same way for every device.
package hostlib

import (
	"debug/elf"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/result"
)

const (
	pendingError = "gpujob_pending_error"
	maxArgs      = 24 // what purego can pass on every processor, whatever their kinds
)

// Library is a loaded shared library. Its Call does not wait for a device: each device wraps it to do that.
type Library struct {
	path      string
	handle    dynlib.Handle
	functions map[string]bool
}

// Open loads the library at path.
func Open(path string) (*Library, error) {
	path, err := filepath.Abs(path) // the loader would search for a bare name
	if err != nil {
		return nil, err
	}
	functions, err := exported(path)
	if err != nil {
		return nil, diag.New(diag.Job, "%s is not a whole shared library: %v", path, err)
	}
	handle, err := dynlib.OpenNow(path)
	if err != nil {
		if needed, _, found := strings.Cut(err.Error(), ": cannot open shared object file"); found && needed != path {
			return nil, diag.New(diag.Machine, "the library needs %s, which was not found", needed).
				WithHint("install it, or add its folder to LD_LIBRARY_PATH")
		}
		return nil, diag.New(diag.Job, "the library cannot be loaded: %v", err)
	}
	countUsers(path, 1)
	return &Library{path, handle, functions}, nil
}

// users counts how often each path is open: the devices of one job share a library.
var users struct {
	sync.Mutex
	byPath map[string]int
}

func countUsers(path string, change int) int {
	users.Lock()
	defer users.Unlock()
	if users.byPath == nil {
		users.byPath = map[string]int{}
	}
	users.byPath[path] += change
	return users.byPath[path]
}

// exported reads the functions that a library defines. It also refuses a truncated file, on which the loader crashes.
func exported(path string) (map[string]bool, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	functions := map[string]bool{}
	for _, symbol := range symbols {
		kind := elf.ST_TYPE(symbol.Info)
		if symbol.Section != elf.SHN_UNDEF && (kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC) {
			functions[symbol.Name] = true
		}
	}
	return functions, err
}

// Has reports whether the library itself, and not one that it depends on, exports the function.
func (l *Library) Has(function string) bool { return l.functions[function] }

// Functions returns the functions of the library and of those that it depends on.
func (l *Library) Functions() *dynlib.Functions { return l.handle.Functions() }

// Call runs a function. Then, on the same thread, it asks `const char* gpujob_pending_error(void)`, which the
// libraries that gpujob builds export, and returns any text but NULL as the code's fault.
func (l *Library) Call(function string, args []device.Scalar) (int32, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	result, err := l.Callback(function, args)
	if err != nil {
		return 0, err
	}
	dynlib.FlushOutput()
	if ask := l.address(pendingError); ask != 0 {
		if text, _, _ := purego.SyscallN(ask); text != 0 {
			return result, Pending(function, dynlib.String(text))
		}
	}
	return result, nil
}

// Start is Call, which waits for nothing here.
func (l *Library) Start(function string, args []device.Scalar) (int32, error) {
	return l.Call(function, args)
}

// Callback only runs a function.
func (l *Library) Callback(function string, args []device.Scalar) (int32, error) {
	address := l.address(function)
	if address == 0 {
		return 0, l.unknown(function)
	}
	if len(args) > maxArgs {
		return 0, diag.New(diag.Job, "a call takes at most %d arguments, not %d", maxArgs, len(args))
	}
	return call(address, args), nil
}

// Pending is the fault of a function that returned without collecting one of the runtime's errors.
func Pending(function, text string) error {
	return diag.New(diag.UnderTest, "%s left an error pending: %s", function, text).WithCode(result.CodeRefused)
}

func (l *Library) address(function string) uintptr {
	if !l.Has(function) {
		return 0
	}
	return l.handle.Symbol(function)
}

func (l *Library) unknown(function string) error {
	plain := slices.DeleteFunc(slices.Collect(maps.Keys(l.functions)), func(name string) bool {
		return strings.HasPrefix(name, "_") || name == pendingError
	})
	return diag.New(diag.Job, "the library has no extern \"C\" function %q", function).
		WithHint("%s", diag.Suggest(function, "functions", plain))
}

// call puts floats and integers each in their own registers. An f32 is the low half of its register or stack slot,
// so it travels as the f64 with the same bits.
func call(address uintptr, args []device.Scalar) int32 {
	types, values := make([]reflect.Type, len(args)), make([]reflect.Value, len(args))
	for n, arg := range args {
		values[n] = reflect.ValueOf(arg.Bits)
		if arg.Kind == dtype.F32 || arg.Kind == dtype.F64 {
			values[n] = reflect.ValueOf(math.Float64frombits(arg.Bits))
		}
		types[n] = values[n].Type()
	}
	function := reflect.New(reflect.FuncOf(types, []reflect.Type{reflect.TypeFor[int32]()}, false))
	purego.RegisterFunc(function.Interface(), address)
	return int32(function.Elem().Call(values)[0].Int())
}

// Close unloads the library, and fails if it stays in memory.
func (l *Library) Close() error {
	err := l.handle.Close()
	l.functions = nil
	dynlib.FlushOutput()
	if err != nil {
		return diag.New(diag.Job, "the library cannot be unloaded: %v", err)
	}
	if countUsers(l.path, -1) == 0 && dynlib.Loaded(l.path) {
		return diag.New(diag.Job, "the library stays loaded after it is closed, so its next use would not start afresh").
			WithHint("build it with -fno-gnu-unique and without -z nodelete; a thread_local object with a destructor,\n" +
				"or another module that uses the same library, also keeps it loaded")
	}
	return nil
}
