package gpucc_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

func TestLibraryUnloads(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		module := fromFile(plan.Library, "testdata/library.hip")
		module.Defines = []plan.Define{{Name: "START", Value: "(int)sizeof(\"a $b\")"}}
		output := r.mustBuild(t, module)
		if source, _ := filepath.Abs("testdata/library.hip"); !slices.Contains(output.Read, source) {
			t.Errorf("read only %v", output.Read)
		}
		file, err := codeobject.Parse(output.Image.Code)
		if err != nil || !strings.HasPrefix(file.Objects[0].Arch, r.arch) || !slices.Contains(file.Host.Functions, "gpujob_pending_error") {
			t.Fatalf("got %+v, %v", file, err)
		}
		path := testenv.Write(t, t.TempDir(), "library.so", string(output.Image.Code))
		for range 2 {
			handle, err := dynlib.OpenNow(path)
			if err != nil {
				t.Fatal(err)
			}
			if count, _, _ := purego.SyscallN(handle.Symbol("count")); int32(count) != 6 {
				t.Errorf("the first count is %d, want 6", int32(count))
			}
			if err := handle.Close(); err != nil || dynlib.Loaded(path) {
				t.Fatalf("the library stays loaded: %v", err)
			}
		}
	}, amd(), nvidia())
}

func TestErrorsInALibrary(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		t.Chdir(t.TempDir())
		testenv.Write(t, "my sources", "wrong.hip", "extern \"C\" int f() {\n  return absent;\n}\n")
		_, err := r.build(t, fromFile(plan.Library, "my sources/wrong.hip"))
		wantError(t, err, "absent")
		if want := "my sources/wrong.hip:2:10: "; !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want it at %s", err, want)
		}
	}, amd(), nvidia())
}
