package gpucc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/amdcc"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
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
	arch    string
	offline bool
	bare    bool // NVRTC with no toolkit around it
}

func amd() rig          { return rig{gpuBackend: amdcc.New(), arch: "gfx90a"} }
func nvidia() rig       { return rig{gpuBackend: nvcc.New(), arch: "sm_90"} }
func offline(r rig) rig { r.offline = true; return r }
func bare(r rig) rig    { r.bare = true; return r }

func bareNVRTC(t *testing.T) (toolkit string) {
	toolkit = t.TempDir()
	testenv.Write(t, toolkit, "lib/.keep", "")
	for _, name := range []string{"libnvrtc", "libnvrtc-builtins"} {
		path, err := dynlib.CUDA.Library(name, "", "")
		testenv.Need(t, err)
		testenv.Must(t, os.Symlink(path, filepath.Join(toolkit, "lib", filepath.Base(path))))
	}
	return toolkit
}

// needRelease skips unless the rig's run-time compiler is from at least that ROCm or CUDA.
func (r rig) needRelease(t *testing.T, rocm, cuda float64) {
	t.Helper()
	switch {
	case r.offline:
	case strings.HasPrefix(r.arch, "gfx"):
		testenv.NeedRelease(t, "hipRTC", rocm)
	default:
		testenv.NeedRelease(t, "NVRTC", cuda)
	}
}

func (r rig) name() string {
	switch {
	case r.offline:
		return r.arch + "_offline"
	case r.bare:
		return r.arch + "_bare"
	}
	return r.arch
}

func each(t *testing.T, test func(*testing.T, rig), rigs ...rig) {
	t.Helper()
	for _, r := range rigs {
		t.Run(r.name(), func(t *testing.T) { test(t, r) })
	}
}

func (r rig) request(t *testing.T, module plan.Module) (*backend.Request, error) {
	t.Helper()
	target, err := device.Assumed(r.arch)
	if err != nil {
		t.Fatal(err)
	}
	module.Pos, module.Offline = diag.Pos{File: "job.yaml", Line: 2, Column: 3}, r.offline
	request := &backend.Request{Module: &module, Target: target, Scratch: filepath.Join(t.TempDir(), backend.ScratchPrefix)}
	if r.bare {
		request.Toolkit = bareNVRTC(t)
	}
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
	if product != backend.Code {
		r.needRelease(t, 6, 0) // hipRTC 5.2 emits nothing else
	}
	request, err := r.request(t, module)
	if err != nil {
		t.Fatal(err)
	}
	request.Portable = true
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
