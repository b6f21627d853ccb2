// Package hiptest builds a strict stand-in for libamdhip64, so that the HIP code is tested with no GPU.
//
// It is compiled against the real headers, and shows three gfx90a devices with 1 GiB of memory. It reads real code
// objects, and runs the kernels of package devicetest by their names. It refuses what any of ROCm 5 to 7 refuses, and
// ends the process where they crash or misbehave. The variables that steer it are read at its first call.
package hiptest

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/testenv"
)

// Arch is the architecture of the runtime's devices.
const Arch = "gfx90a"

//go:embed runtime
var sources embed.FS

// Toolkit returns a folder for --toolkit or ROCM_PATH, with the strict runtime and links to the real compilers. Each
// call makes another copy of the runtime, with its own state, that lacks the functions named.
func Toolkit(t testing.TB, without ...string) string {
	t.Helper()
	flags := Flags(t)
	toolkit, scratch := t.TempDir(), t.TempDir()
	code, err := compiled(flags, scratch)
	if err != nil {
		t.Fatal(err)
	}
	linkCompilers(t, toolkit)
	exports := "hip_4.2 { global: hip*; __hip*; _Z2?hip*; local: " + strings.Join(append(without, "*"), "; ") + "; };"
	// The soname and the symbols' version are the real ones, so that a library built by the headers' hipcc uses this runtime.
	run(t, "c++", "-shared", "-pthread", "-Wl,-Bsymbolic", "-Wl,-soname,libamdhip64.so."+strconv.Itoa(Major(t)), "-o", Runtime(toolkit),
		"-Wl,--version-script="+testenv.Write(t, scratch, "exports", exports), testenv.Write(t, scratch, "runtime.o", code))
	return toolkit
}

// Runtime returns the path of a Toolkit's runtime.
func Runtime(toolkit string) string { return filepath.Join(toolkit, "lib", "libamdhip64.so") }

// ShowAllDevices unsets the variables that hide devices until the test ends, which also undoes what opening one sets.
func ShowAllDevices(t testing.TB) {
	for _, variable := range []string{"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"} {
		t.Setenv(variable, "")
		if err := os.Unsetenv(variable); err != nil {
			t.Fatal(err)
		}
	}
}

// Flags returns what a C++ compiler needs to include HIP's headers and this package's "undeclared.h". The headers are the
// first found of those in HIPTEST_INCLUDE, ROCM_PATH, /opt/rocm and /usr.
func Flags(t testing.TB) []string {
	t.Helper()
	_, err := exec.LookPath("c++")
	testenv.Need(t, err)
	include, err := headers()
	testenv.Need(t, err)
	flags := []string{"-std=c++17", "-D__HIP_PLATFORM_AMD__", "-Wno-deprecated-declarations", "-I", unpacked(t)}
	if include != "/usr/include" { // naming that one would put it before the C++ library's wrappers
		flags = append(flags, "-isystem", include)
	}
	return flags
}

func headers() (string, error) {
	for _, include := range []string{os.Getenv("HIPTEST_INCLUDE"), os.Getenv("ROCM_PATH") + "/include", "/opt/rocm/include", "/usr/include"} {
		if _, err := os.Stat(include + "/hip/hip_runtime_api.h"); err == nil {
			return include, nil
		}
	}
	return "", errors.New("HIP's headers (Debian's libamdhip64-dev)")
}

func unpacked(t testing.TB) string {
	folder := t.TempDir()
	files, _ := fs.Sub(sources, "runtime")
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	return folder
}

// Major returns the release of ROCm that the headers are from.
func Major(t testing.TB) int {
	t.Helper()
	source := testenv.Write(t, t.TempDir(), "major.cpp", "#include <hip/hip_version.h>\nHIP_VERSION_MAJOR\n")
	major, err := strconv.Atoi(strings.TrimSpace(run(t, "c++", append(Flags(t), "-E", "-P", source)...)))
	if err != nil {
		t.Fatal(err)
	}
	return major
}

var object struct {
	once sync.Once
	code []byte
	err  error
}

// compiled returns the runtime's object file, which takes seconds to make.
func compiled(flags []string, scratch string) (string, error) {
	object.once.Do(func() {
		path := filepath.Join(scratch, "runtime.o")
		command := exec.Command("c++", append(flags, "-Wall", "-fPIC", "-c", "-xc++", "-", "-o", path)...)
		// One translation unit, since HIP's header and the standard ones are most of the work.
		command.Stdin = strings.NewReader("#include \"device.h\"\n#include \"graph.h\"\n#include \"mapping.h\"\n")
		if output, err := command.CombinedOutput(); err != nil {
			object.err = fmt.Errorf("compiling the strict runtime: %w\n%s", err, output)
			return
		}
		object.code, object.err = os.ReadFile(path)
	})
	return string(object.code), object.err
}

// linkCompilers links the folder of hipRTC and comgr, if the machine has one, as a place that is searched after lib.
// Links to the files alone would not find the libraries beside them.
func linkCompilers(t testing.TB, toolkit string) {
	err := os.Mkdir(filepath.Dir(Runtime(toolkit)), 0o755)
	if hiprtc, missing := dynlib.ROCm.Library("libhiprtc", "", ""); err == nil && missing == nil {
		err = os.Symlink(filepath.Dir(hiprtc), filepath.Join(toolkit, "lib64"))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}
