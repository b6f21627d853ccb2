package scaffold

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

func fromSource(t *testing.T, folder, name, text string) string {
	t.Helper()
	module := &plan.Module{Kind: plan.Source, Files: []plan.Name{{Text: testenv.Write(t, folder, name, text)}}}
	unit, err := kernelsource.Describe(module, kernelsource.Platform{})
	if err != nil {
		t.Fatal(err)
	}
	return string(FromSource(&plan.Module{Files: []plan.Name{{Text: name}}}, unit))
}

// filledIn checks that a job is refused at each of its blanks and nowhere else, and returns its module once they are filled.
func filledIn(t *testing.T, folder, job, arch string) *plan.Module {
	t.Helper()
	target, err := device.Assumed(arch)
	if err != nil {
		t.Fatal(err)
	}
	load := func(text string) (*plan.Job, error) {
		return loader.Load(testenv.Write(t, folder, "job.yaml", text), loader.Options{}).Jobs[0].Plan(target)
	}
	_, err = load(job)
	if err == nil {
		t.Fatalf("a job with blanks is accepted:\n%s", job)
	}
	for _, problem := range diag.All(err) {
		if line := strings.Split(job, "\n")[max(problem.Pos.Line-1, 0)]; !strings.HasPrefix(line[max(problem.Pos.Column-1, 0):], blank) {
			t.Errorf("refused elsewhere than at a blank: %v\n%s", problem, job)
		}
	}
	filled, err := load(strings.ReplaceAll(job, blank, "0"))
	if err != nil {
		t.Fatalf("%v\n%s", err, job)
	}
	return filled.Modules[0]
}

func texts(names []plan.Name) (all []string) {
	for _, name := range names {
		all = append(all, name.Text)
	}
	return all
}

func wantLines(t *testing.T, job string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(job, line) {
			t.Errorf("no %q in\n%s", line, job)
		}
	}
}

func TestSimpleKernel(t *testing.T) {
	folder := t.TempDir()
	job := fromSource(t, folder, "saxpy.hip", `
__global__ void saxpy(float a, const float* x, float* y, float* out, unsigned n) {
  unsigned j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n) out[j] = y[j] += a * x[j];
}`)
	_, body, _ := strings.Cut(job, "version: 1\n")
	const want = `name: saxpy

params:
  N: 1089  # elements in each buffer: an awkward number, so that a missing bound shows
  n: N  # unsigned n
  a: 1.5  # float a

buffers:
  x: {type: f32, count: N, init: "uniform(-1, 1)"}  # const float* x
  y: {type: f32, count: N, init: "uniform(-1, 1)"}  # float* y
  out: {type: f32, count: N}  # float* out

modules:
  kernels:
    source: saxpy.hip  # relative to this file

steps:
  - name: saxpy
    launch:
      kernel: saxpy
      threads: N
      block: 256
      args: [a, x, y, out, n]
    verify:
      y: TODO  # fill in what y[i] must be; to allow for rounding: {equals: ..., rtol: 1e-5}
      out: TODO  # fill in what out[i] must be; to allow for rounding: {equals: ..., rtol: 1e-5}
`
	if diff := cmp.Diff(want, body); diff != "" {
		t.Error(diff)
	}
	filledIn(t, folder, job, "cpu")
}

const variedSource = `
typedef double real;
enum Mode { fast };
struct Empty { __device__ int operator()() const { return 1; } };
struct Body { float3 pos; real mass; short trail[2]; Body* next; };
struct View { const int* from; int* to; unsigned n; };
struct __align__(16) Opaque { int x; };
constexpr int side = 2;
namespace ns {
__constant__ real table[side][3];
__device__ int i, *address;
template <class T, int B, bool odd = false> __global__ void scan(const T* in, T* out, T bias) { extern __shared__ char s[]; out[0] = in[0] + B; }
}
template <class F, Mode m> __global__ void apply(F f, int* out) { *out = f(); }
__global__ void __launch_bounds__(96) move(Body* bodies, View v, float2 by, Mode mode, Opaque* other, void* raw) { bodies->mass += 1; }
__global__ void put(int* sum, int i, int N, float null, bool True, size_t device) { *sum = i; }
__global__ void put(float** rows, int, char f32) { rows[0][0] = 1; }
__global__ void count() { ++ns::i; }
int main() { apply<Empty, fast><<<1, 1>>>(Empty(), nullptr); }`

func TestVariedKernels(t *testing.T) {
	folder := t.TempDir()
	job := fromSource(t, folder, "varied.cu", variedSource)
	module := filledIn(t, folder, job, "cpu")
	want := [][]string{
		{"ns::scan<float, 32>", "apply<Empty, fast>", "move", "put(int*, int, int, float, bool, size_t)", "put(float**, int, char)", "count"},
		{"ns::table", "ns::i"},
	}
	if diff := cmp.Diff(want, [][]string{texts(module.Kernels), texts(module.Globals)}); diff != "" {
		t.Error(diff)
	}
	wantLines(t, job, `in: {type: "${T}", count: N, init:`, "shared: 256 * 16", "block: 64", "trail: {type: i16, count: 2}",
		"table: {type: f64, shape: [2, 3]", "args: [{}, apply_out]", "{from: v_from, to: v_to, n: u32(1)}", "ptr(other)",
		"rows: {type: ptr, init: [rows_0]}", "global_i: TODO", "# ns::address is int*")
}

func TestOutputsPassedByReferenceAreVerified(t *testing.T) {
	job := fromSource(t, t.TempDir(), "k.cu", "__global__ void k(float* in, float* out, float* unseen) { split(in[0] + 1, out[0]); }")
	wantLines(t, job, "out: TODO", "unseen: TODO")
	if strings.Contains(job, "in: TODO") {
		t.Errorf("a buffer that is only read is verified in\n%s", job)
	}
}

func TestJobWithNothingToVerifyIsRefusedAtItsBlank(t *testing.T) {
	folder := t.TempDir()
	job := fromSource(t, folder, "hello.cu", `__global__ void hello() { printf("hello"); }`)
	problems := diag.All(loader.Load(testenv.Write(t, folder, "job.yaml", job), loader.Options{}).Jobs[0].Err)
	if len(problems) != 1 || !strings.Contains(problems[0].Source, blank) {
		t.Errorf("got %v for\n%s", problems, job)
	}
}

func TestPathsAreQuoted(t *testing.T) {
	for _, name := range []string{"my kernels/größe #1: [a].cu", "$HOME.cu", "null", "123", "a\"b\nc\\.hip", "*.cu"} {
		folder := t.TempDir()
		job := fromSource(t, folder, name, "__global__ void k(int* out) { *out = 1; }")
		if got := filledIn(t, folder, job, "cpu").Files[0].Text; got != filepath.Join(folder, name) {
			t.Errorf("%q became %q", name, got)
		}
	}
}

func TestBinary(t *testing.T) {
	folder := t.TempDir()
	testenv.Write(t, folder, "k.cubin", "")
	typed := []device.Param{
		{CType: "const float*", Size: 8, Kind: dtype.Ptr, Pointee: dtype.F32}, {CType: "int*", Size: 8, Kind: dtype.Ptr, Pointee: dtype.I32},
		{CType: "Pair", Size: 12, Kind: dtype.Struct}, {CType: "int", Size: 4, Kind: dtype.I32},
	}
	job := string(FromBinary("k.cubin", &codeobject.Object{
		Kind: device.CUDA,
		Kernels: []*device.Signature{
			{Name: "plain", Symbol: "plain", Params: []device.Param{{Size: 8}, {Size: 4}}, Resources: device.Resources{MaxThreads: 128}},
			{Name: "f", Symbol: "_Z1fPKfPi4Pairi", Params: typed},
			{Name: "f", Symbol: "_Z1fv"},
		},
		Globals: []*device.Global{{Name: "ns::g", Bytes: 16}},
	}))
	if diff := cmp.Diff([]string{"plain", "_Z1fPKfPi4Pairi", "_Z1fv"}, texts(filledIn(t, folder, job, "sm_90").Kernels)); diff != "" {
		t.Error(diff)
	}
	wantLines(t, job, "requires: {device: cuda}", "block: 128", "args: [ptr(arg0), i32(arg1)]", "{words: [u32(1), u32(1), u32(1)]}", "f_arg1: TODO")
	if strings.Contains(job, "f_arg0: TODO") {
		t.Errorf("a const buffer is verified in\n%s", job)
	}
}

func TestSizesFollowFromTheSource(t *testing.T) {
	const line = "int j = blockIdx.x * blockDim.x + threadIdx.x;"
	const grid = line + "int r = blockIdx.y * blockDim.y + threadIdx.y;"
	for name, c := range map[string]struct {
		source string
		want   []string
	}{
		"a size under any name": {"(int* y, int shift, int m) {" + line + "if (j < m) y[j] <<= shift; }",
			[]string{"N: 1089", "m: N", "shift: 3", "randint(-100, 100)"}},
		"no size":   {"(float* y) {" + line + "y[j] = 1; }", []string{"N: 1280"}},
		"one block": {"(float* y, int n) { if (threadIdx.x < n) y[threadIdx.x] = 1; }", []string{"N: 251", "threads: 256"}},
		"a count of passes": {"(float* y, int passes, int n) {" + line + "if (j >= n) return; for (int p = 0; p < passes; p++) y[j] += 1; }",
			[]string{"n: N", "passes: 33"}},
		"rows": {"(const float* x, float* y, int rows, int cols) {" + line + "if (j < rows) y[j] = x[j * cols]; }",
			[]string{"rows: 37", "cols: 45", "count: rows * cols"}},
		"two axes": {"(float* y, int a, int b, int ld) {" + grid + "if (r < a && j < b) y[r * ld + j] = 1; }",
			[]string{"a: 37", "b: 45", "ld: b", "shape: [a, b]", "threads: [b, a]", "block: [16, 16]"}},
		"two axes and no bounds": {"(float* y, int height, int width) {" + grid + "y[r * width + j] = 1; }", []string{"threads: [width, height]"}},
		"a matrix product": {"(const float* a, float* c, int M, int N, int K) {" + grid + "if (r < M && j < N) for (int k = 0; k < K; k++) c[r * N + j] += a[r * K + k]; }",
			[]string{"M: 33", "N: 33", "K: 33", "threads: [N, M]"}},
		"three axes": {"(float* y, int nx, int ny, int nz) {" + grid + "y[(blockIdx.z * ny + r) * nx + j] = 1; }", []string{"shape: [nz, ny, nx]", "block: [8, 8, 4]"}},
		"indices": {"(const int* from, const int* x, int* y, int n) {" + line + "int at = from[j]; int v = x[at]; y[j] = v; }",
			[]string{`from: {type: i32, count: N, init: "randint(0, 100)"}`, `x: {type: i32, count: N, init: "randint(-100, 100)"}`}},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			job := fromSource(t, folder, "k.hip", "__global__ void k"+c.source)
			wantLines(t, job, c.want...)
			filledIn(t, folder, job, "cpu")
		})
	}
}

func TestKernelsShareBuffersOfOneName(t *testing.T) {
	folder := t.TempDir()
	job := fromSource(t, folder, "k.hip", `
__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void a(const float* x, float* y, int n) { if (thread() < n) y[thread()] = x[thread()]; }
__global__ void b(const float* x, float* y, int n) { if (thread() < n) y[thread()] = -x[thread()]; }
__global__ void c(const float* y, int* x, int n) { if (thread() < n) x[thread()] = y[thread()]; }`)
	wantLines(t, job, "args: [y, c_x, n]", "- write: {y: \"uniform(-1, 1)\"}")
	if got := strings.Count(job, "args: [x, y, n]"); got != 2 {
		t.Errorf("%d kernels take x and y in\n%s", got, job)
	}
	filledIn(t, folder, job, "cpu")
}

func TestNameAndWarpSize(t *testing.T) {
	const one, two = "__global__ void blur(int* y) { *y = 1; }", "__global__ void other(int* y) { *y = 2; }"
	wantLines(t, fromSource(t, t.TempDir(), "filters/main.cu", one), "name: blur\nrequires: {warp_size: 32}")
	wantLines(t, fromSource(t, t.TempDir(), "filters/main.hip", one+two), "name: filters\n\n")
	wantLines(t, fromSource(t, t.TempDir(), "filters/box.hip", one), "name: box\n\n")
}
