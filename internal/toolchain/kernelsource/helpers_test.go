package kernelsource

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
)

var testPlatform = Platform{
	Kind: device.CPU,
	Macros: func(names []string) []plan.Define {
		defined := []plan.Define{{Name: "__HIPCC__", Value: "1"}, {Name: "__PLATFORM_VERSION__", Value: "7"}}
		return slices.DeleteFunc(defined, func(d plan.Define) bool { return !slices.Contains(names, d.Name) })
	},
	Provides: func(header string) bool {
		return listed(" hip/hip_runtime.h climits cstdint type_traits cooperative_groups.h iostream curand_kernel.h ", header)
	},
}

var jobPos = diag.Pos{File: "job.yaml", Line: 9, Column: 22}

func names(texts ...string) []plan.Name {
	var wanted []plan.Name
	for _, text := range texts {
		wanted = append(wanted, plan.Name{Text: text, Pos: jobPos})
	}
	return wanted
}

// moduleOf writes main.hip to a temporary folder. In source, a line `-- NAME` begins another file.
func moduleOf(t testing.TB, source string, kernels ...string) *plan.Module {
	t.Helper()
	folder := t.TempDir()
	for part := range strings.SplitSeq("main.hip\n"+source, "\n-- ") {
		name, text, _ := strings.Cut(part, "\n")
		testenv.Write(t, folder, name, text)
	}
	return &plan.Module{Kind: plan.Source, Files: names(filepath.Join(folder, "main.hip")), Kernels: names(kernels...)}
}

func codeModule(text string, kernels ...string) *plan.Module {
	code := &plan.Code{Text: text, Pos: diag.Pos{File: "job.yaml", Line: 20, Column: 7}}
	return &plan.Module{Kind: plan.Source, Code: code, Kernels: names(kernels...)}
}

func prepare(t testing.TB, module *plan.Module) *Unit {
	t.Helper()
	unit, err := Prepare(module, testPlatform, false)
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

// refusal returns the one problem that Prepare must find, with its file's folder removed.
func refusal(t *testing.T, module *plan.Module, platform Platform) *diag.Error {
	t.Helper()
	_, err := Prepare(module, platform, false)
	problems := diag.All(err)
	if len(problems) != 1 || problems[0].Class != diag.Job {
		t.Fatalf("want one mistake in the job, got %v", err)
	}
	problems[0].Pos.File = filepath.Base(problems[0].Pos.File)
	return problems[0]
}
