package gpucc_test

import (
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
)

// onEveryDevice gives a test the way to build a module for cpu, for AMD, and with each of the NVIDIA rigs.
func onEveryDevice(t *testing.T, test func(t *testing.T, build func(plan.Module) error), rigs ...rig) {
	each(t, func(t *testing.T, r rig) {
		test(t, func(module plan.Module) error {
			_, err := r.build(t, module)
			return err
		})
	}, append(rigs, amd())...)
	t.Run("cpu", func(t *testing.T) { test(t, buildForCPU(t)) })
}

func buildForCPU(t *testing.T) func(plan.Module) error {
	target, err := cpu.Describe(device.Options{})
	testenv.Need(t, err)
	tools := toolchain.New(toolchain.Options{})
	t.Cleanup(func() { tools.Close() })
	return func(module plan.Module) error {
		_, err := tools.Build(&module, target)
		return err
	}
}

func TestCallsThatNoGPUHas(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, build func(plan.Module) error) {
		for name, arguments := range map[string]string{
			"atomicDec": "(short*)p, 1", "atomicInc": "(int*)p, 1", "atomicAdd": "(char*)p, 1", "atomicOr": "(unsigned short*)p, 1",
			"atomicExch": "(volatile int*)p, 1", "unsafeAtomicAdd": "(int*)p, 1", "__ldcs": "(S*)p", "__shfl_xor_sync": "~0u, *(S*)p, 1",
		} {
			wantError(t, build(fromCode("struct S { int a, b; };\n__global__ void k(void* p) { "+name+"("+arguments+"); }", "k")), "job.yaml:11:", name)
		}
	}, nvidia())
}

func TestOlderStandards(t *testing.T) {
	for standard, version := range map[string]string{"c++11": "201103L", "c++14": "201402L"} {
		t.Run(standard, func(t *testing.T) {
			onEveryDevice(t, func(t *testing.T, build func(plan.Module) error) {
				module := fromCode(`#include <array>
					#include <cooperative_groups.h>
					#include <cuComplex.h>
					#include <cuda_fp8.h>
					#include <hip/hip_fp8.h>
					static_assert(__cplusplus == `+version+`, "another standard");
					__global__ void k(float2* p, std::array<int, 2> a) {
						*p = *p * std::numeric_limits<float>::max();
						atomicMax(&p->x, __fadd_ru(__vadd4(a[0], __shfl(a[1], 0)), sqrt(a[0])));
						p->x = __fns32(a[0], 0, 1) + __vimax3_s16x2(1, 2, 3) + __hip_ds_bpermute(0, 1) + amd_mixed_dot(1, 2, 3, true) +
							__heq2_mask(*(__half2*)p, *(__half2*)p) + __fadd2_ru(*p, *p).x + make_double4_16a(1, 2, 3, 4).x;
						__hip_atomic_store(&p->y, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
					}`, "k")
				module.Options = []string{"-std=" + standard}
				testenv.Must(t, build(module))
			}, bare(nvidia())) // CUDA 13's own groups need C++17
		})
	}
}

func TestWhatCUDAsHeadersGiveAKernel(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "k.cu", `#include <cuda.h>
		__global__ void k(char* y, const __grid_constant__ CUtensorMap map) {
			static_assert(sizeof map == 128 && alignof(CUtensorMap) >= 64, "");
			cudaGridDependencySynchronize();
			*y = *(const char*)&map;
			cudaTriggerProgrammaticLaunchCompletion();
		}`)
	onEveryDevice(t, func(t *testing.T, build func(plan.Module) error) {
		testenv.Must(t, build(fromFile(plan.Source, path, "k")))
	}, nvidia(), bare(nvidia()))
}
