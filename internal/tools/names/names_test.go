package main

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

func TestDeviceFunctions(t *testing.T) {
	got := deviceFunctions(`
		/* __device__ int commented(); */
		#define MAKER(name) \
			__device__ int in_macro() {
		extern "C" {
		__device__ __attribute__((const, aligned(4))) float in_c(float);
		}
		int for_host(int);
		__SM_20_DECL__ DEPRECATED("use other(), or }") int by_macro(int x) { return called(x); }
		template <class T> static __device__ T twice(T); template <> __device__ int twice(int);
		__device__ V operator+(V a, V b) { return make(a, b); }
		struct V { __device__ int member(); };
		__device__ int V::outside() { return '{'; }
		namespace detail { __device__ int hidden(); }
		_CG_BEGIN_NAMESPACE _CG_QUALIFIER void sync(); _CG_END_NAMESPACE
		__HOST_DEVICE__ void last();`)
	if want := []string{"by_macro", "in_c", "last", "twice"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReport(t *testing.T) {
	_, err := cpu.Describe(device.Options{})
	testenv.Need(t, err)
	folder := t.TempDir()
	var header strings.Builder
	// More are absent than one compile reports. __syncthreads is a macro.
	for name := range strings.FieldsSeq("__fns32 __hadd2 __syncthreads tex2D no1 no2 no3 no4 no5 no6 no7") {
		header.WriteString("__device__ int " + name + "(int);\n")
	}
	testenv.Write(t, folder, "vendor.h", header.String())
	var out strings.Builder
	err = run([]string{"-targets", "cpu", folder}, &out)
	const want = "11 device functions, of which 10 are wanted on every target\n    1  textures and surfaces\n" +
		"cpu lacks 7\n       no1 no2 no3 no4 no5 no6 no7\n"
	if !errors.Is(err, errUnexplained) || out.String() != want {
		t.Errorf("got %v after\n%s", err, &out)
	}
}

func TestAFolderWithNoFunctionsIsAnError(t *testing.T) {
	if err := run([]string{t.TempDir()}, &strings.Builder{}); err == nil || !strings.Contains(err.Error(), "no header") {
		t.Errorf("got %v", err)
	}
}
