package hostcc_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/hostcc"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

// names puts name n on line 100+n of the job.
func names(texts ...string) (list []plan.Name) {
	for n, text := range texts {
		list = append(list, plan.Name{Text: text, Pos: diag.Pos{File: "job.yaml", Line: 100 + n}})
	}
	return list
}

func build(t *testing.T, module plan.Module, code string) (*device.Image, error) {
	t.Helper()
	_, err := hostcc.FindCompiler()
	testenv.Need(t, err)
	if module.Kind == "" {
		module.Kind, module.Code = plan.Source, &plan.Code{Text: code, Pos: diag.Pos{File: "job.yaml", Line: 1, Column: 1}}
	}
	target, err := device.Assumed("cpu")
	if err != nil {
		t.Fatal(err)
	}
	tools := toolchain.New(toolchain.Options{})
	t.Cleanup(tools.Close)
	return tools.Build(&module, target)
}

const declarations = `#include <hip/hip_fp16.h>
enum class Mode : short { on };
struct Mixed { char c; double d; };
extern "C" __global__ void plain(const float* in, char c, double d, bool b, size_t n) {}
static __global__ void hidden(Mode mode, Mixed mixed, float4 v, __half h, __half* hs, float4* vs, int (*rows)[4], char* text, float** all) {}
__device__ int stage() { __shared__ int cells[N]; return cells[threadIdx.x]; }
namespace ns {
constexpr int twice = 2;
template <class T, int size = 8>
__global__ void __launch_bounds__(size * twice, 1) tiled(T* out) { __shared__ T tile[size]; extern __shared__ int more[]; *out = tile[0] + stage() + *more; }
__device__ const int fixed[3] = {1, 2, 3};
}
__global__ void put(int*) {}
__global__ void put(float*) {}
__launch_bounds__(N) __global__ void max(unsigned n) {}
static __device__ double table[4][2];
__constant__ float gain;
`

func summary(s *device.Signature) string {
	text := fmt.Sprintf("%s shared %d threads %d:", s.Name, s.Resources.SharedBytes, s.Resources.MaxThreads)
	for _, p := range s.Params {
		text += fmt.Sprintf(" %s %s@%d+%d %s/%s;", p.CType, p.Name, p.Offset, p.Size, p.Kind, p.Pointee)
	}
	return text
}

func TestSignaturesAndGlobals(t *testing.T) {
	want := map[string]string{
		"plain": "plain shared 0 threads -1: const float* in@0+8 ptr/f32; char c@8+1 i8/none; double d@16+8 f64/none; " +
			"bool b@24+1 bool/none; unsigned long n@32+8 u64/none;",
		"hidden": "hidden shared 0 threads -1: Mode mode@0+2 i16/none; Mixed mixed@8+16 struct/none; float4 v@32+16 struct/none; " +
			"__half h@48+2 f16/none; __half* hs@56+8 ptr/f16; float4* vs@64+8 ptr/none; int (*) [4] rows@72+8 ptr/i32; " +
			"char* text@80+8 ptr/none; float** all@88+8 ptr/ptr;",
		"ns::tiled<double, 32>": "ns::tiled<double, 32> shared 276 threads 64: double* out@0+8 ptr/f64;",
		"ns::tiled<int>":        "ns::tiled<int> shared 52 threads 16: int* out@0+8 ptr/i32;",
		"put(float*)":           "put shared 0 threads -1: float* @0+8 ptr/f32;",
		"_Z3putPi":              "put shared 0 threads -1: int* @0+8 ptr/i32;",
		"max":                   "max shared 0 threads 5: unsigned int n@0+4 u32/none;",
		"ns::fixed":             "12 true", "table": "64 false", "gain": "4 false",
	}
	image, err := build(t, plan.Module{
		Options: []string{"-DN=5"}, Globals: names("ns::fixed", "table", "gain"),
		Kernels: names("plain", "hidden", "ns::tiled<double, 32>", "ns::tiled<int>", "put(float*)", "_Z3putPi", "max"),
	}, declarations)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for name, signature := range image.Kernels {
		got[name] = summary(signature)
	}
	for name, global := range image.Globals {
		got[name] = fmt.Sprint(global.Bytes, global.ReadOnly)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	testenv.WantJobError(t, err, parts...)
	if strings.Contains(err.Error(), "gpujob") {
		t.Errorf("the error shows generated code:\n%v", err)
	}
}

func TestWrongNames(t *testing.T) {
	_, err := build(t, plan.Module{Options: []string{"-DN=5"}, Kernels: names("plain", "put", "ns::tiled", "put(long*)", "ns::tiled<7>")}, declarations)
	wantError(t, err, `job.yaml:101: kernel "put" has 2 overloads`, "put(int*), put(float*)", `job.yaml:102: kernel "ns::tiled" is a template`,
		`job.yaml:103: the module has no kernel "put(long*)"`, `job.yaml:104: the module has no kernel "ns::tiled<7>"`)
}

func TestErrorsInSource(t *testing.T) {
	for code, parts := range map[string][]string{
		"__global__ void k(int* y) {\n  y[threadIdX.x] = 1;\n}":                                 {"job.yaml:2:5", "threadIdX"},
		"template <class T> __device__ T f(T t) { return t.x; }\n__global__ void k() { f(1); }": {"job.yaml:1:"},
		"__global__ void k(float4* y) {\n  atomicAnd(&y->x, 1.0f);\n}":                          {"job.yaml:2:"},
		"__device__ int f(float2);\n__global__ void k(int* y) { *y = f({}); }":                  {"f(float2)", "not defined"},
	} {
		_, err := build(t, plan.Module{Kernels: names("k")}, code)
		wantError(t, err, parts...)
	}
}

func TestErrorInATemplateIsTheSources(t *testing.T) {
	_, err := build(t, plan.Module{Kernels: names("k<int>")}, "template <class T>\n__global__ void k(T* y) { y->x = 1; }")
	wantError(t, err, "job.yaml:2:")
}

func TestErrorsInALibrary(t *testing.T) {
	for code, parts := range map[string][]string{
		"__global__ void k(int*) {}\nvoid f() {\n  k<<<1,\n 1>>>(nullptr);\n  missing();\n}": {"l.hip:5:", "missing"},
		"__global__ void k(int*) {}\nvoid f() {\n  k<<<1, 1>>>(1.5);\n}":                     {"l.hip:3:"},
		"#include <hip/hip_texture_types.h>\n":                                               {"hip/hip_texture_types.h"},
	} {
		path := testenv.Write(t, t.TempDir(), "l.hip", code)
		_, err := build(t, plan.Module{Kind: plan.Library, Files: names(path)}, "")
		wantError(t, err, parts...)
	}
}

func TestWholeProgram(t *testing.T) {
	image, err := build(t, plan.Module{Whole: true, Kernels: names("k")}, `#include <vector>
__global__ void k(int* y) { *y = 1; }
int main() {
  dim3 blockDim(32), gridDim(1);
  int* y;
  hipMalloc(&y, 4);
  k<<<gridDim, blockDim>>>(y);
}`)
	if err != nil || len(image.Kernels["k"].Params) != 1 {
		t.Fatalf("got %v, %v", image, err)
	}
}
