package gpucc_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
)

func isCUB(topic string) bool { return strings.HasSuffix(topic, "cub") }

// forCUB returns the offline rig where the toolkit has a CUB that its run-time compiler cannot read.
func (r rig) forCUB(t *testing.T) rig {
	if r.provides(t, "cub/cub.cuh") {
		return r
	}
	return offline(r)
}

func TestWaysToNameCUB(t *testing.T) {
	const kernel = `__global__ void k(float* x) {
		__shared__ cub::BlockReduce<float, 64>::TempStorage storage;
		*x = cub::BlockReduce<float, 64>(storage).Reduce(x[threadIdx.x], cub::Max());
	}`
	for name, opening := range map[string]string{
		"one header": "#include <cub/block/block_reduce.cuh>",
		"alias":      "#include <hipcub/hipcub.hpp>\nnamespace cub = hipcub;",
		"macro":      "#include <hipcub/block/block_reduce.hpp>\n#include <hipcub/thread/thread_operators.hpp>\n#define cub hipcub",
	} {
		t.Run(name, func(t *testing.T) {
			module := fromFile(plan.Source, testenv.Write(t, t.TempDir(), "k.cu", opening+"\n"+kernel), "k")
			module.Defines = []plan.Define{{Name: "prefix_of", Value: "4"}} // a word of gpujob's own CUB
			each(t, func(t *testing.T, r rig) { r.forCUB(t).mustBuild(t, module) }, amd(), nvidia())
			t.Run("cpu", func(t *testing.T) { testenv.Must(t, buildForCPU(t)(module)) })
		})
	}
}

func TestTheToolkitsCUBWins(t *testing.T) {
	module := fromCode("#include <cub/cub.cuh>\n__global__ void k(int* x) { *x = cub::BlockReduce<int, 64>().Sum(*x); }", "k")
	each(t, func(t *testing.T, r rig) {
		header := map[string]string{"gfx90a": "hipcub/block/block_radix_sort.hpp", "sm_90": "cub/block/block_radix_sort.cuh"}[r.arch]
		offline(r).needHeader(t, header)
		read := r.forCUB(t).mustBuild(t, module).Read
		if !slices.ContainsFunc(read, func(path string) bool { return filepath.Base(path) == filepath.Base(header) }) {
			t.Errorf("read only %v", read)
		}
	}, amd(), nvidia())
}

// Each of these kernels relies on more than CUB promises.
func TestMisuseOfCUBFailsOnTheCPU(t *testing.T) {
	for name, test := range map[string]struct{ body, says string }{
		"a result outside the first thread": {"const int sum = Reduce(storage).Sum(1); assert(sum == 128);", "sum == 128"},
		"only some threads":                 {"if (threadIdx.x < 64) Reduce(storage).Sum(1); else __syncthreads();", "barrier"},
	} {
		t.Run(name, func(t *testing.T) {
			host, err := cpu.Open(device.Options{})
			testenv.Need(t, err)
			defer host.Close()
			tools := toolchain.New(toolchain.Options{})
			defer tools.Close()
			err = runKernel(t, tools, host, fromCode("#include <cub/cub.cuh>\nusing Reduce = cub::BlockReduce<int, 128>;\n"+
				"__global__ void k(int) { __shared__ Reduce::TempStorage storage;\n"+test.body+" }", "k"))
			if err == nil || !strings.Contains(err.Error(), test.says) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOwnCUBUnderCxx11(t *testing.T) {
	module := fromFile(plan.Source, "testdata/cub.hip", "check_cub")
	module.Options = []string{"-std=c++11"}
	each(t, func(t *testing.T, r rig) {
		r.needHeader(t, "cub/cub.cuh")
		r.mustBuild(t, module)
	}, amd(), bare(nvidia()))
	t.Run("cpu", func(t *testing.T) { testenv.Must(t, buildForCPU(t)(module)) })
}

func TestThrustNeedsTheOfflineCompiler(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		_, err := r.build(t, fromCode("#include <thrust/functional.h>\n__global__ void k(int* x) { *x = thrust::plus<int>()(*x, 1); }", "k"))
		wantError(t, err, "compiler: offline")
	}, amd(), nvidia())
}
