package kernelsource

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestUnknownNames(t *testing.T) {
	const source = `__global__ void vector_add() {}
namespace ns { template <class T> __global__ void scan(T*) {} __constant__ int table[4]; }
void plain() {}
int counter;`
	for _, c := range []struct{ kernel, global, hint string }{
		{kernel: "vectorAdd", hint: `did you mean "vector_add"?`},
		{kernel: "scan<int>", hint: `did you mean "ns::scan"?`},
		{kernel: "transpose", hint: "the kernels are: ns::scan, vector_add"},
		{kernel: "<", hint: "the kernels are: ns::scan, vector_add"},
		{kernel: "plain", hint: "main.hip:3:6 is not marked __global__"},
		{global: "ns::tabel", hint: `did you mean "ns::table"?`},
		{global: "counter", hint: "main.hip:4:5 is not marked __device__ or __constant__"},
	} {
		module := moduleOf(t, source, c.kernel)
		if c.global != "" {
			module.Kernels, module.Globals = nil, names(c.global)
		}
		if err := refusal(t, module, testPlatform); err.Pos != jobPos || !strings.HasSuffix(err.Hint, c.hint) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestWantedNamesChooseWhatIsKept(t *testing.T) {
	const source = `struct P { int x; };
namespace a { template <class T> __global__ void k(T*) { in_a; } }
namespace b { namespace { __global__ void k() { in_b; } } }
__global__ void put(float* x) { floats; }
__global__ void put(int* x) { tex2D(x); }
static __device__ int hidden;`
	for name, want := range map[string][]string{
		"a::k<P>":                 {"struct P", "in_a"},
		"::a::k< int >":           {"in_a"},
		"_ZN1a1kI1PEEvPT_":        {"struct P", "in_a"},
		"b::k":                    {"in_b"},
		"_ZN1b12_GLOBAL__N_11kEv": {"in_b"},
		"put(float *)":            {"floats"},
		"_Z3putPf":                {"floats"},
	} {
		text := prepare(t, moduleOf(t, source, name)).Text
		for _, piece := range []string{"struct P", "in_a", "in_b", "floats", "hidden"} {
			if strings.Contains(text, piece) != slices.Contains(want, piece) {
				t.Errorf("%s: wrong about %q in\n%s", name, piece, text)
			}
		}
	}
	if unit, err := Prepare(moduleOf(t, strings.ReplaceAll(source, "tex2D", "")), testPlatform, true); err != nil || !strings.Contains(unit.Text, "hidden") {
		t.Errorf("all does not keep a device variable: %v", err)
	}
}

func TestFeaturesThatCannotRun(t *testing.T) {
	const ptx, amd = `asm volatile("mov.u32 %0, %%laneid;" : "=r"(n));`, `__asm__("v_add_f32 %0, %1, %2" : "=v"(n));`
	for _, c := range []struct {
		body string
		kind device.Kind
		want feature
	}{
		{"n = tex2DLod<float>(t, 0, 0, 1);", device.CUDA, mipmaps},
		{"n = texCubemap<float>(t, 0, 0, 1);", device.HIP, cubeMaps},
		{"surfCubemapwrite(n, s, 0, 0, 1);", device.CUDA, cubeSurfaces},
		{"cg::this_multi_grid().sync();", device.CUDA, multiGridSync},
		{"hipTextureObject_t t; surf2Dwrite(tex2D<float>(t, 0, 0), s, 0, 0); cg::this_grid().sync();", device.CPU, feature{}},
		{"other<<<1, 1>>>();", device.CUDA, dynamicParallelism},
		{ptx, device.HIP, nvidiaAssembly}, {ptx, device.CPU, nvidiaAssembly}, {ptx, device.CUDA, feature{}},
		{amd, device.CUDA, amdAssembly}, {amd, device.CPU, amdAssembly}, {amd, device.HIP, feature{}},
		{`asm volatile("" ::: "memory"); int tex2DLod = 0;`, device.CPU, feature{}},
	} {
		source := "__device__ void f(int n) {\n" + c.body + "}\n__global__ void k() { f(0); }\n__global__ void other() { int f = 0; f++; }"
		platform := testPlatform
		platform.Kind = c.kind
		_, err := Prepare(moduleOf(t, source, "k"), platform, false)
		if (err != nil) != (c.want != feature{}) || err != nil && (diag.All(err)[0].Code != c.want.code || !strings.Contains(err.Error(), c.want.name)) {
			t.Errorf("%s on %s: got %v", c.body, c.kind, err)
		} else if err != nil && (!strings.Contains(err.Error(), "main.hip:2:") || strings.Contains(err.Error(), "\n")) {
			t.Errorf("want one line with the place, got %v", err)
		}
		for _, module := range []*plan.Module{moduleOf(t, source, "other"), codeModule(source, "other")} {
			if _, err := Prepare(module, platform, false); err != nil {
				t.Errorf("%s is not reached, but: %v", c.body, err)
			}
		}
	}
}

func TestExplain(t *testing.T) {
	unit := prepare(t, moduleOf(t, `#include <vector>
#include "config.h"
int helper() { return 1; }
__device__ int load(float) { return tex1DLod(t, 0, 1); }
__device__ int load(int) { return helper(); }
__global__ void k() { load(1.0f); }`, "k"))
	for message, want := range map[string]string{
		"'helper' was not declared in this scope":   "main.hip:3:5 is a host function",
		`identifier "WIDTH" is undefined`:           "these headers were not found: config.h;",
		"use of deleted function 'int load(float)'": "main.hip:4:37: mipmaps cannot run",
	} {
		if got := unit.Explain(diag.At(jobPos, "%s", message)).Error(); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", message, got)
		}
	}
	if got := unit.Explain(diag.At(jobPos, "expected ';'")); diag.All(got)[0].Hint != "" {
		t.Errorf("a needless hint: %v", got)
	}
}

func TestHeaders(t *testing.T) {
	const source = `#include <cstdint>
#include <iostream>
#include <curand_kernel.h>
#include "own.h"
#include "absent.h"
__global__ void plain() {}
__global__ void random(curandState* s) {}
int main() {}
-- own.h
`
	module := moduleOf(t, source, "plain")
	folder := filepath.Dir(module.Files[0].Text)
	includes := func(unit *Unit) (headers []string) {
		for line := range strings.Lines(unit.Text) {
			if header, ok := strings.CutPrefix(line, "#include "); ok {
				headers = append(headers, strings.TrimSpace(header))
			}
		}
		return headers
	}
	unit := prepare(t, module)
	got := [][]string{includes(unit), unit.Read, unit.Absent, {unit.Missing[0].Text, filepath.Base(unit.Missing[0].Pos.String())}}
	module.Kernels = names("random")
	got = append(got, includes(prepare(t, module)), prepare(t, module).Libraries)
	module.Whole = true
	got = append(got, includes(prepare(t, module)))
	want := [][]string{
		{"<cstdint>"}, {module.Files[0].Text, filepath.Join(folder, "own.h")}, {filepath.Join(folder, "absent.h")}, {"absent.h", "main.hip:5:10"},
		{"<cstdint>", "<curand_kernel.h>"}, {"curand"}, {"<cstdint>", "<iostream>", "<curand_kernel.h>", `"absent.h"`},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(prepare(t, module).Text, "int main() {}") {
		t.Error("a whole module lost its host code")
	}
}

func TestCUBIsALibraryOnlyWhereItIsMissing(t *testing.T) {
	module := moduleOf(t, `#include <cub/cub.cuh>
#ifdef USE_ROCM
namespace cub = hipcub;
#endif
struct Pair { int a, b; };
template <> struct cub::Traits<Pair> { using Sum = cub::Sum; };
static cub::CachingDeviceAllocator allocator;
__global__ void k(Pair* p) { *p = cub::WarpReduce<Pair>().Sum(*p); }`, "k")
	if got := prepare(t, module).Libraries; !slices.Equal(got, []string{"cub"}) {
		t.Errorf("without its header, the libraries are %v", got)
	}
	unit, err := Prepare(module, Platform{Provides: func(string) bool { return true }}, false)
	testenv.Must(t, err)
	if len(unit.Libraries) > 0 || strings.Contains(unit.Text, "allocator") ||
		!strings.Contains(unit.Text, "#include <cub/cub.cuh>") || !strings.Contains(unit.Text, "cub::Traits<Pair>") {
		t.Errorf("with it, the libraries are %v in\n%s", unit.Libraries, unit.Text)
	}
}

func TestEncodings(t *testing.T) {
	const source = "#define N \\\n 4 // größe\n__global__ void k(int* out) { *out = N; }\nint main() {}\n"
	module := moduleOf(t, source, "k")
	want := prepare(t, module).Text
	encode := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(source, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	latin := strings.NewReplacer("ö", "\xf6", "ß", "\xdf")
	for name, saved := range map[string]string{
		"BOM": "\ufeff" + source, "CRLF": strings.ReplaceAll(source, "\n", "\r\n"), "Latin-1": latin.Replace(source),
		"no-break spaces": strings.ReplaceAll(source, " ", "\u00a0"),
		"UTF-16LE":        encode(unicode.LittleEndian), "UTF-16BE": encode(unicode.BigEndian),
	} {
		if err := os.WriteFile(module.Files[0].Text, []byte(saved), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := prepare(t, module).Text; latin.Replace(got) != latin.Replace(want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestCommentsHoldNoEndOfFileByte(t *testing.T) {
	if text := prepare(t, moduleOf(t, "/* \xff */ __global__ void k() { f('\xff'); }", "k")).Text; strings.Count(text, "\xff") != 1 {
		t.Errorf("got %q", text)
	}
}

func TestGuessedQualifiers(t *testing.T) {
	unit, err := Prepare(moduleOf(t, `#ifdef __CUDACC__
#define HD __host__ __device__
#else
#define HD
#endif
#define DEFINE(name) HD int help_##name() { return 1; } __global__ void name() { help_##name(); } void launch() { HOST; }
DEFINE(k)`), testPlatform, true)
	if err != nil {
		t.Fatal(err)
	}
	if _, used, _ := strings.Cut(unit.Text, "HOST"); len(unit.Kernels) != 1 || !strings.Contains(used, "help_k() { return 1; }") || strings.Contains(used, "HOST") {
		t.Errorf("got %v in\n%s", unit.Kernels, unit.Text)
	}
}

func TestUnmarkedFunctionsAreMarkedForAMD(t *testing.T) {
	platform := testPlatform
	platform.Kind = device.HIP
	unit, err := Prepare(moduleOf(t, `struct A { __device__ int f(); };
int A::f() { return 1; }
extern "C" int portable() { return 2; }
__host__ __device__ int both() { return portable(); }
__global__ void k() { A().f(); both(); }`, "k"), platform, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"\n__device__ int A::f()", `extern "C" __host__ __device__ int portable()`, "\n__global__ void k()"} {
		if !strings.Contains(unit.Text, want) {
			t.Errorf("no %q in\n%s", want, unit.Text)
		}
	}
}

func TestIndentingCodeChangesNoToken(t *testing.T) {
	const raw, spliced = "R\"(a\nb)\"", "\"c\\\nd\""
	text := prepare(t, codeModule("__global__ void k() { f("+raw+", "+spliced+"); }", "k")).Text
	if !strings.Contains(text, raw) || !strings.Contains(text, spliced) {
		t.Errorf("a string changed in\n%s", text)
	}
}

func TestBadSources(t *testing.T) {
	var bomb, pasteBomb, headerBomb strings.Builder
	for n := range 40 {
		fmt.Fprintf(&bomb, "#define M%d M%d M%[2]d\n", n, n+1)
		fmt.Fprintf(&pasteBomb, "#define P%d(x) P%d(x##x)\n", n, n+1)
		fmt.Fprintf(&headerBomb, "#include \"%d.h\"\n#include \"%[1]d.h\"\n-- %[1]d.h\n", n)
	}
	for _, c := range []struct{ source, want string }{
		{`#include "main.hip"`, "headers nest more than 200 deep"},
		{headerBomb.String(), "includes more than 20000 headers"},
		{bomb.String() + "M0", "macros expand to more than"},
		{pasteBomb.String() + "P0(a)", "macros expand to more than"},
		{"#define F(x) x\n" + strings.Repeat("F(", 300) + strings.Repeat(")", 300), "macro arguments nest"},
		{strings.Repeat("#ifdef A\n", 300), "conditionals nest"},
		{"#if 1\n", "has no #endif"},
		{"#else\n", "has no #if"},
		{"#include \"h\"\n-- h\n\x00", "has a NUL byte"},
		{"/* open", "never closed"},
		{`#include "/dev/null"`, "not a plain file"},
		{"#if __PLATFORM_VERSION__ > 8\n__global__ void k() {}\n#else\n#error too old\n#endif", "#error too old"},
	} {
		if err := refusal(t, moduleOf(t, c.source, "k"), testPlatform); !strings.Contains(err.Message, c.want) || err.Pos.Line == 0 {
			t.Errorf("want %q with a place, got %v", c.want, err.Message)
		}
	}
	if err := refusal(t, &plan.Module{Files: names("nowhere.hip")}, testPlatform); err.Pos != jobPos {
		t.Errorf("got %v", err)
	}
}

func TestConditions(t *testing.T) {
	p, err := preprocess(codeModule("#define TWO 2\n#define HAS(x) defined(x)\n#undef GONE\n"+
		"#if __PLATFORM_VERSION__ + __HIPCC__\n#endif"), testPlatform)
	if err != nil {
		t.Fatal(err)
	}
	yes, no, perhaps, hardly := truth(true, true), truth(false, true), truth(true, false), truth(false, false)
	for text, want := range map[string]value{
		"1 + TWO * 3 == 7": yes, "-1 < 0": yes, "-1 < 0u": no, "0x10 >> 2 == 04": yes, "1'000L / 7 % 5 == 2": yes,
		"-7 / 2 == -3": yes, "~0 == -1": yes, "(1 ? 2 : 3) == 2 && not 0": yes, "0xFFFFFFFFFFFFFFFF > 0": yes,
		"defined TWO": yes, "defined(GONE)": no, "__PLATFORM_VERSION__ >= 7": yes, "defined(__HIPCC__) || UNKNOWN": yes,
		"0 && 1 / 0": no, "INT_MAX > 0": hardly, "!defined(UNKNOWN)": perhaps, "__has_builtin(x)": hardly, "'a' == 97": hardly, "1 +": hardly,
	} {
		if got := p.evaluate(lexAll(text)); got != want {
			t.Errorf("%s: got %#v", text, got)
		}
	}
}

func TestDescribe(t *testing.T) {
	unit, err := Describe(moduleOf(t, `
constexpr int side = 4;
typedef float real;
enum Mode : unsigned char { fast };
typedef struct { real x, *p, m[side]; static int n; } Body;
struct Odd { int bits : 3; };
namespace ns {
__constant__ real table[side * 2][3], *pointer;
extern "C" __global__ void plain(const real*, real*, unsigned, Body);
__global__ void __launch_bounds__(side * 16, 2) plain(const real* __restrict__ in, real* out, unsigned n, Body b) {
  extern __shared__ real s[];
  out[n] = in[n] + tex1D(t, 0);
}
}
template <typename T, int N = 8> __global__ void tile(T* sums, T cells[]) { sums[0] += 1; f(cells); }
template __global__ void tile<char, 2>(char*, char*);
template <class T> void launch(T* p) { tile<<<1, 1>>>(p, p); constexpr int n = side + 1; tile<T, n><<<1, 1>>>(p, p); }
int main(int count) { using Number = unsigned int; launch<Number>(0); tile<int, count><<<1, 1>>>(); }`), testPlatform)
	if err != nil {
		t.Fatal(err)
	}
	want := &Unit{
		Kernels: []Kernel{{
			Name: "ns::plain", ExternC: true, Defined: true, DynamicShared: true, MaxThreads: 64,
			Params: []Parameter{{Type: "const real*", Name: "in", Restrict: true}, {Type: "real*", Name: "out"}, {Type: "unsigned", Name: "n"}, {Type: "Body", Name: "b"}},
			Access: []Access{{Reads: true}, {Writes: true}, {true, true}, {}}, Roles: []Role{{}, {}, {Indexes: true}, {}}, OneBlock: true,
		}, {
			Name: "tile", Defined: true, Template: []Parameter{{Type: "typename", Name: "T"}, {Type: "int", Name: "N", Default: "8"}},
			Params: []Parameter{{Type: "T*", Name: "sums"}, {Type: "T[]", Name: "cells"}}, Access: []Access{{true, true}, {true, true}},
			Instances: [][]string{{"char", "2"}, {"unsigned int"}, {"unsigned int", "( side + 1)"}}, Roles: []Role{{}, {}}, OneBlock: true,
		}},
		Globals: []Global{{Name: "ns::table", Type: "real[8][3]"}, {Name: "ns::pointer", Type: "real*"}},
		Types: []Type{{Name: "real", Is: "float"}, {Name: "Mode", Is: "unsigned char"}, {Name: "Body", Fields: []Parameter{
			{Type: "real", Name: "x"}, {Type: "real*", Name: "p"}, {Type: "real[4]", Name: "m"},
		}}},
	}
	if diff := cmp.Diff(want, unit, cmpopts.IgnoreTypes(diag.Pos{}), cmpopts.IgnoreFields(Unit{}, "Read", "omissions", "hidden")); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkPrepare(b *testing.B) {
	module := codeModule(`#include <hip/hip_runtime.h>
__global__ void saxpy(float a, const float* x, float* y, int n) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n) y[j] = a * x[j] + y[j];
}`, "saxpy")
	for b.Loop() {
		prepare(b, module)
	}
}

func TestAStringKeepsItsNoBreakSpace(t *testing.T) {
	const want = "puts(\"a\u00a0b\"); }"
	if got := prepare(t, moduleOf(t, "__global__\u00a0void k() { puts(\"a\u00a0b\");\u00a0}\n", "k")).Text; !strings.Contains(got, want) {
		t.Errorf("%q is not in %q", want, got)
	}
}
