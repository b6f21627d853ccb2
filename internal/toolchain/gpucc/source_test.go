package gpucc_test

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
	"github.com/gpujob/gpujob/internal/toolchain/nvcc"
)

func summary(signature *device.Signature) string {
	var params []string
	for _, p := range signature.Params {
		params = append(params, fmt.Sprintf("%s %s@%d+%d/%d %v>%v", p.CType, p.Name, p.Offset, p.Size, p.Align, p.Kind, p.Pointee))
	}
	return signature.Name + "(" + strings.Join(params, ", ") + ")"
}

func TestSignatures(t *testing.T) {
	want := map[string]string{
		"plain_c": "plain_c(const float* in@0+8/8 ptr>f32, Mode mode@8+2/2 i16>none, Pair pair@16+16/16 struct>none, " +
			"unsigned char* bytes@32+8/8 ptr>none, const Mode* modes@40+8/8 ptr>i16)",
		"functor":                "functor(Nothing @0+1/1 struct>none, bool flag@1+1/1 bool>none)",
		"outer::internal":        "outer::internal(int* out@0+8/8 ptr>i32)",
		"outer::inner_c":         "inner_c(long long n@0+8/8 i64>none)",
		"anonymous":              "anonymous(double* out@0+8/8 ptr>f64)",
		"put(float*)":            "put(float* real@0+8/8 ptr>f32)",
		"put(int32_t *)":         "put(int* whole@0+8/8 ptr>i32)",
		"_Z3putPi":               "put(int* whole@0+8/8 ptr>i32)",
		"scale<uint16_t, 1 + 2>": "scale<unsigned short, 3>(unsigned short* values@0+8/8 ptr>u16)",
		"_Z5scaleIdLi4EEvPT_":    "scale<double, 4>(double* values@0+8/8 ptr>f64)",
		"several<char, __half*>": "several<char, __half*>(char @0+1/1 i8>none, __half* @8+8/8 ptr>f16)",
		"max":                    "max(float* values@0+8/8 ptr>f32)",
		"bounded":                "bounded(float* out@0+8/8 ptr>f32)",
	}
	each(t, func(t *testing.T, r rig) {
		image := r.mustBuild(t, fromFile(plan.Source, "testdata/names.hip", slices.Collect(maps.Keys(want))...)).Image
		file, err := codeobject.Parse(image.Code)
		if err != nil {
			t.Fatal(err)
		}
		for name, described := range want {
			signature := image.Kernels[name]
			if got := strings.Replace(summary(signature), "outer::inner_c", "inner_c", 1); got != described {
				t.Errorf("%s is\n%s, want\n%s", name, got, described)
			}
			if built, err := file.Objects[0].Kernel(signature.Symbol); err != nil || len(built.Params) != len(signature.Params) {
				t.Errorf("%s has the symbol %q: %v", name, signature.Symbol, err)
			}
		}
		if got := image.Kernels["put(float*)"].Symbol; got != "_Z3putPf" {
			t.Errorf("put(float*) has the symbol %q", got)
		}
		if got := image.Kernels["bounded"].Resources; got.MaxThreads != 128 || got.SharedBytes != 256 || got.Registers <= 0 {
			t.Errorf("bounded uses %+v", got)
		}
	}, amd(), nvidia(), offline(amd()), offline(nvidia()))
}

func TestGlobals(t *testing.T) {
	want := map[string]int64{"outer::hidden": 4, "outer::table": 64, "unnamed": 8, "coefficients": 6, "fixed": 8}
	each(t, func(t *testing.T, r rig) {
		module := fromFile(plan.Source, "testdata/names.hip", "outer::internal")
		module.Globals = names(slices.Collect(maps.Keys(want))...)
		image := r.mustBuild(t, module).Image
		file, err := codeobject.Parse(image.Code)
		if err != nil {
			t.Fatal(err)
		}
		for name, size := range want {
			global := image.Globals[name]
			if global.Bytes != size || global.ReadOnly != (name == "fixed") {
				t.Errorf("%s is %+v", name, global)
			}
			if global.Indirect {
				size = 8
			}
			if built, err := file.Objects[0].Global(global.Symbol); err != nil || built.Bytes != size {
				t.Errorf("%s has the symbol %q: %+v, %v", name, global.Symbol, built, err)
			}
		}
	}, amd(), nvidia(), offline(nvidia()))
}

// topics are files in testdata. Each has a kernel that checks itself with assert.
var topics = []string{
	"warps", "groups", "narrow", "hip_spelling", "cuda_spelling", "standard", "extensions", "atomics", "fp8", "own", "cub", "hipcub",
	"one_vendors",
}

func TestOneSource(t *testing.T) {
	build := func(t *testing.T, r rig, topics ...string) {
		module := plan.Module{Kind: plan.Source, Whole: true}
		for _, topic := range topics {
			module.Files = append(module.Files, names(filepath.Join("testdata", topic+".hip"))...)
			module.Kernels = append(module.Kernels, names("check_"+topic)...)
		}
		if slices.ContainsFunc(topics, isCUB) {
			r = r.forCUB(t)
		}
		r.mustBuild(t, module)
	}
	// Apart, each calls for its own headers and no others.
	each(t, func(t *testing.T, r rig) {
		for _, topic := range topics {
			t.Run(topic, func(t *testing.T) {
				if topic == "extensions" {
					r.needRelease(t, 0, 12) // NVRTC has designated initialisers only as a part of C++20
				}
				build(t, r, topic)
			})
		}
	}, amd(), bare(nvidia()))
	wave32 := amd()
	wave32.arch = "gfx1030"
	each(t, func(t *testing.T, r rig) { build(t, r, topics...) }, offline(amd()), offline(nvidia()))
	// Beside the headers of the toolkit's groups, offsetof and the 64-bit integers are not as "extensions" asserts.
	together := slices.DeleteFunc(slices.Clone(topics), func(topic string) bool { return topic == "extensions" || isCUB(topic) })
	each(t, func(t *testing.T, r rig) {
		build(t, r, together...)
		build(t, r, "cub", "hipcub")
	}, wave32, nvidia())
}

func TestWrongNames(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		for name, says := range map[string][]string{
			"bonded":         {`did you mean "bounded"?`},
			"internal":       {"outer::internal"},
			"put":            {"put(float*), put(int*)"},
			"put(double*)":   {"put(float*), put(int*)"},
			"scale":          {"template", "scale<"},
			"scale<flot, 2>": {"flot"},
		} {
			module := fromFile(plan.Source, "testdata/names.hip", "functor", name)
			module.Whole = true
			_, err := r.build(t, module)
			wantError(t, err, append(says, "job.yaml:101:5: ")...)
		}
		module := fromCode("__device__ int total;\n__device__ void helper() {}", "helper")
		module.Whole = true
		_, err := r.build(t, module)
		wantError(t, err, "job.yaml:100:5: ", `no kernel "helper"`)
		module.Kernels, module.Globals = nil, names("totl")
		_, err = r.build(t, module)
		wantError(t, err, "job.yaml:100:5: ", `did you mean "total"?`)
	}, amd(), nvidia())
}

func TestErrorsInSource(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		_, err := r.build(t, fromCode("__global__ void k(int* y) {\n  y[threadIdX.x] = 1;\n}", "k"))
		wantError(t, err, "job.yaml:11:", "threadIdX")
		if column := diag.All(err)[0].Pos.Column; column != 5 && !(column == 0 && r.arch == "sm_90" && testenv.Release(t, "NVRTC") < 12.8) {
			t.Errorf("the error is at column %d", column)
		}
		_, err = r.build(t, fromCode("template <class T> __global__ void k(T* y) {\n  *y %= 2;\n}", "k<float>"))
		wantError(t, err, "job.yaml:11:")
		_, err = r.build(t, fromCode("struct S { int n; };\n__global__ void k(S* y) {\n  atomicMax(y, S{});\n}", "k"))
		wantError(t, err, "job.yaml:12:")
	}, amd(), nvidia(), offline(nvidia()))
}

func TestHostHeadersNeedTheOfflineCompiler(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		module := fromCode("#include <iostream>\n__global__ void k() {}", "k")
		module.Whole = true
		_, err := r.build(t, module)
		wantError(t, err, "job.yaml:10", "compiler: offline")
	}, amd(), nvidia())
}

func TestUnknownArch(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		known := r.arch
		r.arch = map[string]string{"gfx90a": "gfx999", "sm_90": "sm_21"}[known]
		_, err := r.build(t, fromCode("__global__ void k() {}", "k"))
		wantError(t, err, r.arch, known)
	}, amd(), nvidia(), offline(nvidia()))

	r := amd()
	r.arch = "gfx1030:xnack+"
	_, err := r.build(t, fromCode("__global__ void k() {}", "k"))
	wantError(t, err, "xnack+")
}

func TestOptionsReachTheCompiler(t *testing.T) {
	const code = "__global__ void k(float* x) { assert(*x > 0); *x = x[1] * x[2] + x[3]; }"
	each(t, func(t *testing.T, r rig) {
		module := fromCode(code, "k")
		fuses := func() bool { return regexp.MustCompile(`\b(v_fmac?_f32|fma\.rn)`).Match(r.mustEmit(t, module, "asm")) }
		if !fuses() {
			t.Error("nothing is fused by default")
		}
		module.NoFMA, module.Defines = true, []plan.Define{{Name: "NDEBUG", Value: "1"}}
		if fuses() {
			t.Error("fma: false fuses")
		}
		if bytes.Contains(r.mustBuild(t, module).Image.Code, []byte("*x > 0")) {
			t.Error("NDEBUG leaves the assertion in")
		}

		header := testenv.Write(t, t.TempDir(), "forced.h", "typedef double Real;\n")
		module = fromCode("__global__ void k(Real* x, WIDTH n) {}", "k")
		module.Options = []string{"-O1", "-D", "WIDTH=short", "-DIndex=1", "-DMove", "-include", header}
		output := r.mustBuild(t, module)
		if params := output.Image.Kernels["k"].Params; params[0].CType != "double*" || params[1].CType != "short" || !slices.Contains(output.Read, header) {
			t.Errorf("got %+v, having read %v", params, output.Read)
		}
		module.Options = []string{"--no-such-option"}
		_, err := r.build(t, module)
		wantError(t, err, "job.yaml:2:3: ", "no-such-option")
	}, amd(), nvidia())
}

func TestToolkitHeaders(t *testing.T) {
	r := nvidia()
	testenv.Compiler(t, "nvcc") // and so a whole toolkit
	output := r.mustBuild(t, fromCode(`#include <cuda/std/limits>
		#include <mma.h>
		__global__ void k(int* x) { *x = cuda::std::numeric_limits<int>::max() - std::numeric_limits<int8_t>::max(); }`, "k"))
	if !slices.ContainsFunc(output.Read, func(path string) bool { return strings.HasSuffix(path, "cuda/std/limits") }) {
		t.Errorf("read only %v", output.Read)
	}
}

func TestEmittedCodeHoldsOnlyTheSourcesKernels(t *testing.T) {
	module := fromCode("__global__ void k() {}\ntemplate <class T> __global__ void t(T) {}", "k", "t<int>")
	kernelsIn := func(t *testing.T, code []byte) (found []string) {
		file, err := codeobject.Parse(code)
		if err != nil {
			t.Fatal(err)
		}
		for _, object := range file.Objects {
			for _, kernel := range object.Kernels {
				found = append(found, object.Arch+" "+kernel.Name)
			}
		}
		return slices.Sorted(slices.Values(found))
	}
	each(t, func(t *testing.T, r rig) {
		if got := kernelsIn(t, r.mustEmit(t, module, "code")); !slices.Equal(got, []string{r.arch + " k", r.arch + " t<int>"}) {
			t.Errorf("got %q", got)
		}
	}, amd(), nvidia())

	older := nvidia()
	older.arch = "sm_80"
	fatbin, err := nvcc.New().Join([][]byte{older.mustEmit(t, module, "asm"), nvidia().mustEmit(t, module, "code")},
		[]device.Info{{Arch: "sm_80"}, {Arch: "sm_90"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := kernelsIn(t, fatbin); !slices.Equal(got, []string{"sm_80 k", "sm_80 t<int>", "sm_90 k", "sm_90 t<int>"}) {
		t.Errorf("the fatbin has %q", got)
	}
}

func TestWhatProgramsDeclareAndCall(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		for _, code := range []string{
			"typedef long int64_t;\n__global__ void k(int64_t*) {}",
			"typedef unsigned long long uint64_t;\n__global__ void k(uint64_t*) {}",
			"__global__ void k(int** p) { p[0] = new int[3]; p[1] = new int; delete[] p[2]; delete p[3]; }",
		} {
			r.mustBuild(t, fromCode(code, "k"))
		}
		functor := r.mustBuild(t, fromCode("template <class F> __global__ void k(F) {}", "k<std::plus<int>>")).Image.Kernels["k<std::plus<int>>"]
		if functor.Params[0].CType != "std::plus<int>" || strings.Contains(functor.Name, "gpujob") {
			t.Errorf("got %s", summary(functor))
		}
		r.needRelease(t, 0, 12.8) // for this part of C++20
		r.mustBuild(t, fromCode("__global__ void k(int* p) { *p = []<class T>(T x) { return sizeof(T); }(*p); }", "k"))
	}, amd(), nvidia())
}

func TestVectorFromFewValues(t *testing.T) {
	code := amd().mustEmit(t, fromCode("__global__ void k(float* x) { float4 v = {7}; *x = v.x + v.w; }", "k"), "ir")
	if !bytes.Contains(code, []byte("store float 7.0")) {
		t.Errorf("the other fields are not zero:\n%s", code)
	}
}
