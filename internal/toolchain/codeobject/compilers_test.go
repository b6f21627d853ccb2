package codeobject

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/testenv"
)

// kernels needs no header, which keeps the compilers quick.
const kernels = `
#ifdef __HIP__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(n) __attribute__((amdgpu_flat_work_group_size(1, n)))
#endif
struct Mixed { char c; short s; int i[2]; };
struct Large { char bytes[5000]; };
namespace ns { __device__ int counter; }
__constant__ float table[16];
template <class T, int N> __global__ void __launch_bounds__(128) mix(char c, const T* x, T* y, Mixed m, unsigned long long n) {
	__shared__ volatile T tile[N];
	volatile int local[20];
	tile[n] = x[0], local[n] = c;
	y[0] = tile[c] + table[n] + ns::counter + local[m.s];
}
template __global__ void mix<float, 64>(char, const float*, float*, Mixed, unsigned long long);
extern "C" __global__ void large(int* to, Large from) { *to = from.bytes[7]; }
`

func run(t *testing.T, program string, args ...string) (output []byte, log string) {
	t.Helper()
	folder := t.TempDir()
	command := exec.Command(program, append(args, testenv.Write(t, folder, "k.cu", kernels), "-o", filepath.Join(folder, "out"))...)
	printed, err := command.CombinedOutput()
	if err == nil {
		output, err = os.ReadFile(filepath.Join(folder, "out"))
	}
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, printed)
	}
	return output, string(printed)
}

func checkKernels(t *testing.T, object *Object) {
	t.Helper()
	for name, want := range map[string]string{
		"mix<float, 64>": "0+1 i8, 8+8 ptr, 16+8 ptr, 24+12 struct, 40+8 u64",
		"large":          "0+8, 8+5000 struct",
	} {
		kernel, err := object.Kernel(name)
		if err != nil {
			t.Fatal(err)
		}
		var layout []string
		for _, p := range kernel.Params {
			layout = append(layout, fmt.Sprintf("%d+%d %s", p.Offset, p.Size, p.Kind))
		}
		if name == "large" { // only some formats tell that it is a pointer
			layout[0], _, _ = strings.Cut(layout[0], " ")
		} else if r := kernel.Resources; r.MaxThreads != 128 || !object.PTX && (r.SharedBytes != 256 || r.LocalBytes < 80 || r.Registers < 1) {
			t.Errorf("%s: got %+v", object.Target(), r)
		}
		if got := strings.Join(layout, ", "); got != want {
			t.Errorf("%s for %s: got %s, want %s", name, object.Target(), got, want)
		}
	}
	var globals []string
	for _, global := range object.Globals {
		globals = append(globals, fmt.Sprint(global.Name, " ", global.Bytes))
	}
	slices.Sort(globals)
	if !slices.Equal(globals, []string{"ns::counter 4", "table 64"}) {
		t.Errorf("%s: got globals %q", object.Target(), globals)
	}
}

func checkFile(t *testing.T, data []byte, format, targets string) *File {
	t.Helper()
	file := mustParse(t, data)
	if got := strings.Join(sortedTargets(file), ", "); file.Format != format || got != targets {
		t.Fatalf("got a %s for %s, want a %s for %s", file.Format, got, format, targets)
	}
	for _, object := range file.Objects {
		if len(object.Kernels) > 0 || file.Host == nil {
			checkKernels(t, object)
		}
	}
	return file
}

func sortedTargets(file *File) []string { return slices.Sorted(slices.Values(targetsOf(file.Objects))) }

func TestWhatNvccMakes(t *testing.T) {
	nvcc, err := dynlib.CUDA.Program("nvcc", "", "install CUDA")
	testenv.Need(t, err)
	const both = "-gencode=arch=compute_80,code=[sm_80,compute_80]"
	for _, c := range []struct{ options, format, targets string }{
		{"-cubin -arch=sm_75", FormatCubin, "sm_75"},
		{"-cubin -arch=sm_90a", FormatCubin, "sm_90a"},
		{"-cubin -arch=sm_120", FormatCubin, "sm_120"},
		{"-ptx -arch=sm_90 -G", FormatPTX, "sm_90 PTX"},
		{"-fatbin -Xfatbin=-compress-all --compress-mode=speed " + both, FormatFatbin, "sm_80, sm_80 PTX"},
		{"-shared -Xcompiler=-fPIC -cudart=none " + both, FormatLibrary, "sm_80, sm_80 PTX"},
	} {
		t.Run(c.options, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(c.options, "sm_120") || strings.Contains(c.options, "--compress-mode") {
				testenv.NeedRelease(t, "NVRTC", 12.8)
			}
			data, log := run(t, nvcc, append(strings.Fields(c.options), "-Xptxas=-v")...)
			file := checkFile(t, data, c.format, c.targets)
			if c.format != FormatCubin {
				return
			}
			kernel, _ := file.Objects[0].Kernel("mix<float,64>")
			if used := fmt.Sprintf("Used %d registers.* 256 bytes smem", kernel.Resources.Registers); !regexp.MustCompile(used).MatchString(log) {
				t.Errorf("ptxas does not say %q:\n%s", used, log)
			}
		})
	}
}

func lookPath(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name + "-15")
	if err != nil {
		path, err = exec.LookPath(name)
	}
	testenv.Need(t, err)
	return path
}

func TestWhatClangMakes(t *testing.T) {
	clang := lookPath(t, "clang++")
	for _, version := range []string{"4", "5"} {
		data, _ := run(t, clang, "-O2", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-mcode-object-version="+version,
			"--offload-arch=gfx90a:xnack-", "--offload-arch=gfx1030", "-xhip")
		checkFile(t, data, FormatBundle, "gfx1030, gfx90a:xnack-")
	}
}

func TestClangReadsOurBundle(t *testing.T) {
	folder, code := t.TempDir(), writeAMD(t, gfx90aXnack)
	bundle := testenv.Write(t, folder, "in", string(Bundle([]Entry{{"gfx1030", writeAMD(t, gfx1030)}, {"gfx90a:xnack+", code}})))
	out := filepath.Join(folder, "out")
	log, err := exec.Command(lookPath(t, "clang-offload-bundler"), "--unbundle", "--type=o", "--input="+bundle, "--output="+out,
		"--targets=hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+").CombinedOutput()
	if got, _ := os.ReadFile(out); err != nil || !bytes.Equal(got, code) {
		t.Errorf("got %d bytes, want %d: %v\n%s", len(got), len(code), err, log)
	}
}
