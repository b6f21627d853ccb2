package hip

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Runtime is a loaded libamdhip64. It stays loaded until the process ends.
type Runtime struct {
	path      string
	functions *dynlib.Functions
	device    *Device   // if it is set, each call is made with it as the thread's
	lent      *sync.Map // each loaded *Module, since the runtime goes on reading its image
}

// Open loads the newest libamdhip64 in the first place that has one: ROCM_PATH, HIP_PATH, LD_LIBRARY_PATH,
// CONDA_PREFIX, /opt/rocm, then the system's library folders. It needs no GPU.
func Open() (*Runtime, error) {
	path, err := dynlib.ROCm.Library("libamdhip64", "", "install ROCm's HIP runtime, or set ROCM_PATH")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRuntime, err)
	}
	return OpenPath(path)
}

// OpenPath loads the libamdhip64 at path.
func OpenPath(path string) (*Runtime, error) {
	handle, err := dynlib.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRuntime, err)
	}
	r := &Runtime{path: path, functions: handle.Functions(), lent: new(sync.Map)}
	if !r.Has("hipInit") {
		return nil, fmt.Errorf("%w: %q has no hipInit", ErrNoRuntime, path)
	}
	return r, nil
}

// Path returns the file that the runtime was loaded from.
func (r *Runtime) Path() string { return r.path }

// Has reports whether the runtime exports a C function, such as "hipGetFuncBySymbol".
func (r *Runtime) Has(function string) bool { return r.functions.Has(function) }

// Init starts the runtime, as any other call would (hipInit). With no GPU it returns [ErrNoDevice], or before ROCm 6
// [ErrInvalidDevice]. The variables that hide devices, such as HIP_VISIBLE_DEVICES, are read now and never again.
func (r *Runtime) Init() error { return r.call("hipInit", 0) }

// Version is a release of HIP.
type Version struct{ Major, Minor, Patch int }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Version returns the runtime's release (hipRuntimeGetVersion).
func (r *Runtime) Version() (Version, error) {
	var number int32
	err := r.call("hipRuntimeGetVersion", uintptr(unsafe.Pointer(&number)))
	return Version{int(number / 10_000_000), int(number / 100_000 % 100), int(number % 100_000)}, err
}

// Synchronize waits for all work on the current device (hipDeviceSynchronize).
//
//nolint:misspell // the vendor's spelling
func (r *Runtime) Synchronize() error { return r.call("hipDeviceSynchronize") }

// LastError returns and clears this thread's last error (hipGetLastError). Before ROCm 7, a call that succeeds
// clears it too.
func (r *Runtime) LastError() error { return r.call("hipGetLastError") }

// call runs a function that returns a hipError_t. Its arguments may point to Go's memory.
//
//go:uintptrescapes
func (r *Runtime) call(function string, args ...uintptr) error { return r.callFast(function, args...) }

// callFast is call without its allocation, for arguments that point only to a launchargs.Frame or to C's memory.
func (r *Runtime) callFast(function string, args ...uintptr) error {
	result, err := r.callRaw(function, args...)
	if status := Status(int32(result)); err == nil && status != 0 {
		return fmt.Errorf("%s: %w", function, status)
	}
	return err
}

// callRaw is callFast for a function that returns something else, or nothing.
func (r *Runtime) callRaw(function string, args ...uintptr) (uintptr, error) {
	if r == nil { // a handle's zero value
		return 0, fmt.Errorf("%s: %w", function, ErrInvalidHandle)
	}
	if r.device != nil {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := r.device.SetCurrent(); err != nil {
			return 0, err
		}
	}
	result, found := r.functions.Call(function, args...)
	if !found {
		result, found = r.functions.Call(mangled(function), args...)
	}
	if !found {
		return 0, fmt.Errorf("%s: %w", function, ErrMissingSymbol)
	}
	return result, nil
}

// mangled returns the C++ name of a function for which ROCm 5.2 has no other.
func mangled(function string) string {
	switch function {
	case "hipExtModuleLaunchKernel":
		return "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j"
	case "hipCreateSurfaceObject":
		return "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc"
	case "hipDestroySurfaceObject":
		return "_Z23hipDestroySurfaceObjectP13__hip_surface"
	}
	return function
}
