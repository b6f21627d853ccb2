package kernelsource

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
)

func TestFalseConditionIsTheReason(t *testing.T) {
	const kernel = "\n__global__ void k(int* out) { *out = 1; }\n#endif"
	if hint := refusal(t, moduleOf(t, "#define ON 0\n#if ON"+kernel, "k"), testPlatform).Hint; !strings.Contains(hint, "k is under `#if ON` at ") {
		t.Errorf("for a certain condition, the hint is %q", hint)
	}
	for source, want := range map[string]string{
		"#ifdef __NO_SUCH_AMD__":              "k is under `#ifdef __NO_SUCH_AMD__` at ",
		"#ifndef SLOW\n#else":                 "the #else of `#ifndef SLOW`",
		"#include \"config.h\"\n#if USE_FAST": "nothing defines USE_FAST, and these headers were not found: config.h",
	} {
		reason, certain := prepare(t, moduleOf(t, source+kernel, "k")).WhyRefused("k", "")
		if !certain || !strings.Contains(reason, want) {
			t.Errorf("for %q, the reason is %q", source, reason)
		}
	}
}

func TestEmptiedKernelIsWarnedOf(t *testing.T) {
	for body, warns := range map[string]bool{
		"#if __CUDA_ARCH__ >= 800\n*out = 1;\n#endif":                     true,
		"int n = 1;\n#ifndef __HIPCC__\n*out = n;\n#endif":                true,
		"#ifdef __CUDA_ARCH__\n*out = 1;\n#else\n(void)out;\n#endif":      true,
		"#ifdef __CUDA_ARCH__\n*out = 1;\n#else\n*out = 2;\n#endif":       false,
		"#include <climits>\n#if INT_MAX > 32767\n*out = 1;\n#endif":      false,
		"*out = 1;\n#ifdef __CUDA_ARCH__\n__threadfence_block();\n#endif": false,
		"": false,
	} {
		warnings := prepare(t, moduleOf(t, "__global__ void k(int* out) {\n"+body+"\n}", "k")).Warnings
		if warns != (len(warnings) == 1) || warns && warnings[0].Pos.Line != 1 {
			t.Errorf("for %q, the warnings are %v", body, warnings)
		}
	}
}

func TestDoubtfulHeaders(t *testing.T) {
	const kernel = "\n__global__ void k(int* out) { *out = N; }"
	for source, want := range map[string][]string{
		"#include \"a.h\"\n#define N 1":                                                nil,
		"#include \"a.h\"\n#ifndef N\n#define N 1\n#endif\n#include \"later.h\"":       {"a.h"},
		"#include \"a.h\"\n#if BIG\nconst int N = 2;\n#else\nconst int N = 1;\n#endif": {"a.h"},
		"#include \"a.h\"\n#define N 1\n#ifdef LOG\nvoid log() {}\n#endif":             nil,
		"#include <cublas_v2.h>\n#ifndef N\n#define N 1\n#endif":                       nil,
	} {
		if got := prepare(t, moduleOf(t, source+kernel, "k")).Doubtful; !slices.Equal(got, want) {
			t.Errorf("for %q, got %v", source, got)
		}
	}
}

func TestUnresolvedHostMemberIsExplained(t *testing.T) {
	unit := prepare(t, moduleOf(t, "struct Acc {\n int s; Acc() : s(1) {} };\n__global__ void k(int* out) { *out = Acc().s; }", "k"))
	problem := diag.All(unit.Explain(diag.At(jobPos, "Unresolved extern function '_ZN3AccC1Ev'")))[0]
	if problem.Message != "a kernel calls Acc::Acc, which is a host function" || problem.Pos.Line != 2 {
		t.Errorf("got %v", problem)
	}
}
