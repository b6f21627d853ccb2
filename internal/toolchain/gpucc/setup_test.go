package gpucc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/dynlib"
	"github.com/gpujob/gpujob/internal/kernelsource"
	"github.com/gpujob/gpujob/internal/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/amdcc"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/nvcc"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

type gpuBackend interface {
	backend.Backend
	Emit(*backend.Request, backend.Product) ([]byte, error)
}

// rig is a backend, with a target and a choice among its compilers.
type rig struct {
	gpuBackend
	arch, toolkit string
	offline       bool
}

// rocmVariable names a ROCm to test in place of the usual one. Two cannot be loaded in one process.
const rocmVariable = "GPUJOB_TEST_ROCM"

func amd() rig          { return rig{amdcc.New(), "gfx90a", os.Getenv(rocmVariable), false} }
func nvidia() rig       { return rig{nvcc.New(), "sm_90", "", false} }
func offline(r rig) rig { r.offline = true; return r }

// bareNVRTC is NVRTC with no toolkit around it.
func bareNVRTC(t *testing.T) rig {
	r := nvidia()
	r.toolkit = t.TempDir()
	testenv.Write(t, r.toolkit, "lib/.keep", "")
	for _, name := range []string{"libnvrtc", "libnvrtc-builtins"} {
		path, err := dynlib.CUDA.Library(name, "", "")
		testenv.Need(t, err)
		if err := os.Symlink(path, filepath.Join(r.toolkit, "lib", filepath.Base(path))); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func (r rig) name() string {
	switch {
	case r.offline:
		return r.arch + "_offline"
	case r.toolkit != "":
		return r.arch + "_toolkit"
	}
	return r.arch
}

func each(t *testing.T, test func(*testing.T, rig), rigs ...rig) {
	t.Helper()
	for _, r := range rigs {
		t.Run(r.name(), func(t *testing.T) { test(t, r) })
	}
}

func TestDebiansROCm5(t *testing.T) {
	if os.Getenv(rocmVariable) != "" {
		return
	}
	_, err := dynlib.ROCm.Library("libamdhip64", "/usr", "")
	testenv.Need(t, err)
	self := exec.Command(os.Args[0], "-test.run", "^Test(Signatures|Globals|OneSource|ErrorsInSource|UnknownArch|HandwrittenIR)$/^gfx90a_toolkit$")
	self.Env = append(os.Environ(), rocmVariable+"=/usr")
	if output, err := self.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func (r rig) request(t *testing.T, module plan.Module) (*backend.Request, error) {
	t.Helper()
	target, err := device.Assumed(r.arch)
	if err != nil {
		t.Fatal(err)
	}
	module.Pos, module.Offline = diag.Pos{File: "job.yaml", Line: 2, Column: 3}, r.offline
	request := &backend.Request{Module: &module, Target: target, Toolkit: r.toolkit, Scratch: filepath.Join(t.TempDir(), backend.ScratchPrefix)}
	testenv.Write(t, request.Scratch, ".keep", "")
	_, err = r.Identity(request)
	testenv.Need(t, err)
	if module.Kind == plan.Source {
		request.Source, err = kernelsource.Prepare(&module, r.Platform(request), false)
	}
	return request, err
}

func (r rig) build(t *testing.T, module plan.Module) (*backend.Output, error) {
	t.Helper()
	request, err := r.request(t, module)
	if err != nil {
		return nil, err
	}
	return r.Build(request)
}

func (r rig) mustBuild(t *testing.T, module plan.Module) *backend.Output {
	t.Helper()
	output, err := r.build(t, module)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func (r rig) mustEmit(t *testing.T, module plan.Module, product backend.Product) []byte {
	t.Helper()
	request, err := r.request(t, module)
	if err != nil {
		t.Fatal(err)
	}
	output, err := r.Emit(request, product)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// names places the nth text on line 100+n of a job.
func names(texts ...string) []plan.Name {
	placed := make([]plan.Name, len(texts))
	for n, text := range texts {
		placed[n] = plan.Name{Text: text, Pos: diag.Pos{File: "job.yaml", Line: 100 + n, Column: 5}}
	}
	return placed
}

func fromFile(kind plan.ModuleKind, path string, kernels ...string) plan.Module {
	return plan.Module{Kind: kind, Files: names(path), Kernels: names(kernels...)}
}

// fromCode begins its text on line 10 of a job.
func fromCode(text string, kernels ...string) plan.Module {
	return plan.Module{Kind: plan.Source, Code: &plan.Code{Text: text, Pos: diag.Pos{File: "job.yaml", Line: 10, Column: 1}}, Kernels: names(kernels...)}
}

// wantError checks that err is a mistake in the job which says each of the parts, and names nothing of gpujob's.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	testenv.WantJobError(t, err, parts...)
	for _, part := range []string{"gpujob", "comgr-"} {
		if strings.Contains(err.Error(), part) {
			t.Errorf("the error mentions %q:\n%v", part, err)
		}
	}
}
