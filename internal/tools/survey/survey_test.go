package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

func TestDraw(t *testing.T) {
	checkout := t.TempDir()
	for name, text := range map[string]string{
		"a-cuda/kernels.h": "__global__ void k() {}",
		"a-cuda/main.cu":   `#include "kernels.h"`,
		"a-hip/main.cu":    `#include "kernels.h"`,
		"b/host.cpp":       "__global__ void elsewhere(); int main() {}",
		"b/own.hip":        "__global__ void k() {}",
	} {
		testenv.Write(t, checkout, name, text)
	}
	paths := func(seed uint64, count int, seen ...round) (drawn []string) {
		samples, err := lot{seed: seed, count: count, seen: seen}.draw([]string{checkout})
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range samples {
			drawn = append(drawn, strings.TrimPrefix(s.Path, checkout+string(filepath.Separator)))
		}
		return drawn
	}
	all := paths(7, 10)
	if diff := cmp.Diff([]string{"a-cuda/main.cu", "a-hip/main.cu", "b/own.hip"}, slices.Sorted(slices.Values(all))); diff != "" {
		t.Error(diff)
	}
	if again := paths(7, 2); !slices.Equal(again, all[:2]) {
		t.Errorf("the same seed drew %v, then %v", all, again)
	}
	if rest := paths(8, 10, round{7, 2}); !slices.Equal(rest, all[2:]) {
		t.Errorf("after %v, another seed drew %v", all[:2], rest)
	}
}

func TestDrawOfOwnKernels(t *testing.T) {
	checkout := t.TempDir()
	const kernel = "__global__ void k() {}"
	for name, text := range map[string]string{
		"k.h": kernel, "uses.cu": `#include "k.h"`, "negative.cu": kernel, "ship.cu": kernel, "rocm/k.cu": kernel, "k.hip": kernel,
	} {
		testenv.Write(t, checkout, name, text)
	}
	samples, err := lot{count: 10, direct: true, skip: regexp.MustCompile(`negative`)}.draw([]string{checkout})
	testenv.Must(t, err)
	got := map[string]string{}
	for _, s := range samples {
		got[strings.TrimPrefix(s.Path, checkout)] = s.arch("own")
	}
	if diff := cmp.Diff(map[string]string{"/ship.cu": "sm_90", "/rocm/k.cu": "gfx90a", "/k.hip": "gfx90a"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMakeOptions(t *testing.T) {
	root := t.TempDir()
	testenv.Write(t, root, "a/Makefile", `# -DCOMMENT
FLAGS := -DPLAIN -DN=32 -I../b -I inc \
         -I$(SDK) -I/usr/x -Isrc/$(X) -DM=$(M) -D__HIP_PLATFORM_AMD__
ifeq ($(DEBUG),yes)
  FLAGS += -DDEBUG
endif
FLAGS +=-DLAST
`)
	want := []string{"-DPLAIN", "-DN=32", "-I" + filepath.Join(root, "b"), "-I" + filepath.Join(root, "a/inc"), "-DLAST"}
	if diff := cmp.Diff(want, makeOptions(root, filepath.Join(root, "a/src"))); diff != "" {
		t.Error(diff)
	}
}

func TestProgram(t *testing.T) {
	folder := t.TempDir()
	part := testenv.Write(t, folder, "kernels/k.cu", "__global__ void k(Real*) {}")
	testenv.Write(t, folder, "kernels/all.cu", `#include "k.cu"`)
	main := testenv.Write(t, folder, "main.cu", "typedef float Real;\n#include \"kernels/all.cu\"")
	if got, found := (sample{Path: part}).program(); !found || got.Path != main {
		t.Errorf("the part's program is %q", got.Path)
	}
	if got, found := (sample{Path: filepath.Join(folder, "kernels/other.cu")}).program(); found {
		t.Errorf("a file that nothing includes has the program %q", got.Path)
	}
}

func TestKernelNames(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "k.cu", `
template <class T> __global__ void used(T*) {}
template <class T, T N, bool B, int M = 2> __global__ void unused(T*) {}
__global__ void put(int*) {}
__global__ void put(float*) {}
__global__ void stale(int*, int);
__global__ void stale(int*) {}
int main() { used<int><<<1, 1>>>(0); used<float><<<1, 1>>>(0); used<int><<<2, 2>>>(0); }`)
	unit, err := kernelsource.Describe(sample{Path: path}.module(), kernelsource.Platform{})
	if err != nil {
		t.Fatal(err)
	}
	names, unnamed := kernelNames(unit, 64)
	var got []string
	for _, name := range names {
		got = append(got, name.Text)
	}
	if want := []string{"used<int>", "used<float>", "put(int*)", "put(float*)", "stale(int*)"}; !slices.Equal(got, want) || len(unnamed) != 1 {
		t.Fatalf("got %v, and %d unnamed", got, len(unnamed))
	}
	if got := unit.Spell(unnamed[0], guesses(unnamed[0])[1]); got != "unused<int, (int)4, (bool)4>" {
		t.Errorf("guessed %s", got)
	}
}

func TestFeatureIsSetAside(t *testing.T) {
	t.Setenv("GPUJOB_CACHE", t.TempDir())
	path := testenv.Write(t, t.TempDir(), "k.cu", "__global__ void k(float* out) { *out = tex1DLod<float>(t, 0, 1); }")
	target, err := device.Assumed("cpu")
	if err != nil {
		t.Fatal(err)
	}
	if got := compile(sample{Path: path}.module(), target, 1); got.Verdict != cannotRun || got.Cause != "textures" {
		t.Errorf("got %+v", got)
	}
}

func TestSpread(t *testing.T) {
	for most, want := range map[int][]int{1: {0}, 2: {0, 4}, 3: {0, 2, 4}, 9: {0, 1, 2, 3, 4}} {
		if got := spread([]int{0, 1, 2, 3, 4}, most); !slices.Equal(got, want) {
			t.Errorf("at most %d are %v", most, got)
		}
	}
}

func TestReport(t *testing.T) {
	outcomes := []outcome{
		{Verdict: compiles, Guessed: true}, {Verdict: fails, Cause: "rare"}, {Verdict: fails, Cause: "usual"}, {Verdict: fails, Cause: "usual"},
		{Verdict: needsLibrary, Cause: "cub"}, {Verdict: cannotRun, Cause: "textures"},
	}
	got := report([]*tally{{arch: "cpu", outcomes: outcomes}})
	for _, want := range []string{"| cpu | 1 | 3 | 25% | 1 | 1 | 0 | 1 |", "cpu, fail:\n   2  usual\n   1  rare\n", "   1  cub", "   1  textures"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
