package main

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/testenv"
)

const program = `#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <iostream>
__device__ int table[2] = {1, 2};
__device__ __noinline__ int look(int n) { return table[n & 1] * 3; }
namespace { __global__ void first(int* x) { for (int n = 0; n < *x; n++) x[n] += n; } }
template <class T> __global__ void second(T* x) { *x = look(*x); }
int main() { first<<<1, 1>>>(nullptr); second<int><<<1, 1>>>(nullptr); std::cout << 1; }
`

func TestOracle(t *testing.T) {
	for arch, read := range map[string]func(string) listing{"sm_90": readPTX, "gfx90a": readIR} {
		t.Run(arch, func(t *testing.T) {
			target, err := device.Assumed(arch)
			testenv.Must(t, err)
			command, err := wholeCommand(target)
			testenv.Need(t, err)
			file := func(source string) sample { return sample{Path: testenv.Write(t, t.TempDir(), "k.cu", source)} }
			if got := compareWithWhole(file(program), target); got.Verdict != same || got.Kernels != 2 {
				t.Errorf("got %+v", got)
			}

			listingOf := func(source string) listing {
				text, log, err := compileWhole(command, file(source))
				if err != nil {
					t.Fatal(log)
				}
				return read(text)
			}
			whole := listingOf(program)
			for old, changed := range map[string]string{"{1, 2}": "{1, 4}", "* 3": "* 5", "second<int>": "second<long>"} {
				if got := compareKernels(whole.kernels, whole, listingOf(strings.Replace(program, old, changed, 1))); got.Verdict != differs {
					t.Errorf("with %s, got %+v", changed, got)
				}
			}
		})
	}
}
