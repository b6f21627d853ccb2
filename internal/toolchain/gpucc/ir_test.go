package gpucc_test

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
)

var irFor = map[string]string{
	"gfx90a": `target triple = "amdgcn-amd-amdhsa"
@offset = protected addrspace(1) externally_initialized global i32 7
define protected amdgpu_kernel void @store(i32 addrspace(1)* %to, i16 %n) {
  %value = load i32, i32 addrspace(1)* @offset
  store i32 %value, i32 addrspace(1)* %to
  ret void
}
`,
	"sm_90": `target triple = "nvptx64-nvidia-cuda"
@offset = addrspace(1) global i32 7
define void @store(i32* %to, i16 %n) {
  %value = load i32, i32 addrspace(1)* @offset
  store i32 %value, i32* %to
  ret void
}
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
!nvvm.annotations = !{!0}
!0 = !{void (i32*, i16)* @store, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
`,
}

func fromIR(t *testing.T, text string, kernels ...string) plan.Module {
	return fromFile(plan.IR, testenv.Write(t, t.TempDir(), "k.ll", text), kernels...)
}

func TestHandwrittenIR(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		r.needRelease(t, 0, 12) // for version 2 of NVVM IR
		text := irFor[r.arch]
		module := fromIR(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), "store")
		module.Globals = names("offset")
		image := r.mustBuild(t, module).Image
		if p := image.Kernels["store"].Params; len(p) != 2 || p[1].Offset != 8 || p[1].Size != 2 || image.Globals["offset"].Bytes != 4 {
			t.Errorf("got %+v and %+v", p, image.Globals["offset"])
		}

		_, err := r.build(t, fromIR(t, text, "stor"))
		wantError(t, err, "job.yaml:100:5: ", `did you mean "store"?`)
		_, err = r.build(t, fromIR(t, strings.Replace(text, "store i32 %value", "stow i32 %value", 1), "store"))
		wantError(t, err, "k.ll:5:3: ")
		_, err = r.build(t, fromIR(t, `target triple = "x86_64-pc-linux-gnu"`, "store"))
		wantError(t, err, "k.ll:1:18: ", "x86_64-pc-linux-gnu")
		_, err = r.build(t, fromIR(t, "", "store"))
		wantError(t, err)
		_, err = r.build(t, fromIR(t, "BC\xc0\xde cut short", "store"))
		wantError(t, err, "k.ll: ")
		r.arch = map[string]string{"gfx90a": "gfx999", "sm_90": "sm_21"}[r.arch]
		_, err = r.build(t, fromIR(t, text, "store"))
		wantError(t, err, r.arch)
	}, amd(), nvidia())
}

func TestIRThatCannotLoad(t *testing.T) {
	undefined := strings.Replace(irFor["gfx90a"], "  ret void", "  call void @absent()\n  ret void", 1) + "declare void @absent()\n"
	_, err := amd().build(t, fromIR(t, undefined, "store"))
	wantError(t, err, "absent")
	_, err = nvidia().build(t, fromIR(t, strings.ReplaceAll(irFor["sm_90"], "i32*", "ptr"), "store"))
	wantError(t, err, "k.ll:3:", "not ptr")
}

func TestEmittedIRLoadsAgain(t *testing.T) {
	module := fromCode("template <class T> __global__ void wave(T* x) { x[threadIdx.x] = sinf(*x); }\n"+
		"__global__ void axpy(float* x) { *x = x[1] * x[2] + x[3]; }", "wave<float>", "axpy")
	each(t, func(t *testing.T, r rig) {
		text := string(r.mustEmit(t, module, "ir"))
		if !strings.Contains(text, "amdgpu_kernel void @_Z4waveIfEvPT_(") || strings.Contains(text, "gpujob") || strings.Contains(text, "comgr-") {
			t.Fatalf("got\n%s", text)
		}
		if params := r.mustBuild(t, fromIR(t, text, "wave<float>")).Image.Kernels["wave<float>"].Params; params[0].CType != "float*" {
			t.Errorf("got %+v", params)
		}
		unfused := fromIR(t, text)
		unfused.NoFMA = true
		_, axpy, _ := strings.Cut(string(r.mustEmit(t, unfused, "asm")), "_Z4axpyPf:")
		axpy, _, _ = strings.Cut(axpy, "s_endpgm")
		if !strings.Contains(axpy, "v_mul_f32") {
			t.Errorf("fma: false gives\n%s", axpy)
		}
		r.arch = "gfx1030"
		_, err := r.build(t, fromIR(t, text, "wave<float>"))
		wantError(t, err, "the IR is for gfx90a")
	}, amd(), offline(amd()))

	request, err := nvidia().request(t, module)
	if err == nil {
		_, err = nvidia().Emit(request, "ir")
	}
	wantError(t, err, "--emit asm")
}
