package gpucc_test

import (
	"fmt"
	"testing"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// Each branch calls a function that only it needs, so a wrong belief about a macro leaves that function out.
func TestTheCompilerIsAskedForItsMacros(t *testing.T) {
	var code string
	for n, condition := range []string{
		"defined(__AMDGCN_WAVEFRONT_SIZE)", "defined(__CUDA_ARCH_FEAT_SM90_ALL)", "__cplusplus > 201703L", "__CUDA_ARCH__ >= 900",
		"defined(__FAST_MATH__)", "defined(__HIPCC_RTC__) || defined(__NVCC__)", "__has_builtin(__builtin_trap)",
	} {
		code += fmt.Sprintf("__device__ int yes%[1]d() { return 1; }\n__device__ int no%[1]d() { return 0; }\n"+
			"#if %[2]s\n#define F%[1]d yes%[1]d\n#else\n#define F%[1]d no%[1]d\n#endif\n", n, condition)
	}
	path := testenv.Write(t, t.TempDir(), "k.hip", "#ifndef __has_builtin\n#define __has_builtin(x) 0\n#endif\n"+code+
		"__global__ void k(int* x) { *x = F0() + F1() + F2() + F3() + F4() + F5() + F6(); }\n")
	each(t, func(t *testing.T, r rig) {
		module := fromFile(plan.Source, path, "k")
		r.mustBuild(t, module)

		module.Options = []string{"-D__ASKED=3 + 4"}
		request, err := r.request(t, module)
		testenv.Must(t, err)
		got := r.Platform(request).Macros([]string{"__cplusplus", "__ABSENT__", "__ASKED", "__LINE__"})
		if fmt.Sprint(got) != "[{__cplusplus 201703L} {__ASKED 3 + 4}]" {
			t.Errorf("got %v", got)
		}
	}, amd(), nvidia(), offline(amd()))
}

// needHeader skips where the toolkit lacks a header, which is no missing tool: CI's own ROCm is too old for some.
func (r rig) needHeader(t *testing.T, header string) {
	if !r.provides(t, header) {
		t.Skipf("this toolkit has no %s", header)
	}
}

func (r rig) provides(t *testing.T, header string) bool {
	request, err := r.request(t, fromCode(""))
	testenv.Must(t, err)
	return r.Platform(request).Provides(header)
}

func TestHIPsOwnHeadersCompileBesideOurs(t *testing.T) {
	for header, body := range map[string]string{
		"hip/hip_fp8.h": `__hip_bfloat16 b = __shfl_sync(0xffffffff, __float2bfloat16(*x), 1);
			*x = __hip_cvt_float_to_fp8(__bfloat162float(b), __HIP_SATFINITE, __HIP_E4M3_FNUZ) + __shfl_down_sync(~0ULL, *x, 1);`,
		"hipcub/block/block_reduce.hpp": `__shared__ hipcub::BlockReduce<float, 64>::TempStorage storage;
			*x = hipcub::BlockReduce<float, 64>(storage).Sum(x[threadIdx.x]) + __reduce_add_sync(0xffffffff, 1);`,
	} {
		t.Run(header, func(t *testing.T) {
			each(t, func(t *testing.T, r rig) {
				r.needHeader(t, header)
				r.mustBuild(t, fromCode("#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>\n#include <"+header+">\n__global__ void k(float* x) {"+body+"}", "k"))
			}, amd(), offline(amd()))
		})
	}
}

func TestGenericTargets(t *testing.T) {
	r := amd()
	r.needHeader(t, "hip/amd_detail/amd_hip_fp8.h") // a whole ROCm that is new enough
	for _, r.arch = range []string{"gfx9-4-generic", "gfx11-generic"} {
		each(t, func(t *testing.T, r rig) {
			file, err := codeobject.Parse(r.mustBuild(t, fromCode("__global__ void k(float* x) { x[threadIdx.x] = sinf(*x); }", "k")).Image.Code)
			testenv.Must(t, err)
			if file.Objects[0].Arch != r.arch {
				t.Errorf("the code is for %s", file.Objects[0].Arch)
			}
		}, r, offline(r))
	}
}

func TestADeviceGetsItsArchitectureSpecificTarget(t *testing.T) {
	testenv.NeedRelease(t, "NVRTC", 12)
	const code = "#ifndef __CUDA_ARCH_FEAT_SM90_ALL\n#ifdef __CUDA_ARCH__\n#error not sm_90a\n#endif\n#endif\n" +
		`extern "C" __global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }`
	each(t, func(t *testing.T, r rig) { r.mustBuild(t, fromCode(code, "k")) }, nvidia(), offline(nvidia()))
	t.Run("portable", func(t *testing.T) {
		request, err := nvidia().request(t, fromCode(`__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }`, "k"))
		testenv.Must(t, err)
		request.Portable = true
		_, err = nvidia().Emit(request, backend.Code)
		wantError(t, err, "sm_90")
	})
	t.Run("library", func(t *testing.T) {
		nvidia().mustBuild(t, fromFile(plan.Library, testenv.Write(t, t.TempDir(), "k.cu", code)))
	})
}
