package toolchain

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// withCompiler returns a toolchain with the real backends, once the project's target has a compiler.
func (p *project) withCompiler(archs ...string) (*Toolchain, []device.Info) {
	var targets []device.Info
	for _, arch := range archs {
		target, err := device.Assumed(arch)
		p.must(err)
		targets = append(targets, target)
	}
	p.target = targets[0]
	tools := New(p.options)
	p.Cleanup(tools.Close)
	_, err := tools.compilers[p.target.Kind].Identity(tools.request(p.module, p.target))
	testenv.Need(p, err)
	return tools, targets
}

// noCompiling is a real backend that must not be asked to build.
type noCompiling struct {
	backend.Backend
	t testing.TB
}

func (n noCompiling) Build(*backend.Request) (*backend.Output, error) {
	n.t.Fatal("the cache missed")
	return nil, nil
}

func TestRealBuildsAreCachedUntilAHeaderChanges(t *testing.T) {
	for _, arch := range []string{"cpu", "gfx90a", "sm_90"} {
		for _, how := range []string{"source", "whole", "offline", "library"} {
			if arch == "cpu" && how == "offline" {
				continue
			}
			t.Run(arch+" "+how, func(t *testing.T) {
				p := newProject(t)
				p.module.Whole, p.module.Offline = how == "whole", how == "offline"
				if how == "library" {
					p.module.Kind, p.module.Kernels = plan.Library, nil
				}
				build := func(mayCompile bool) *device.Image {
					tools, _ := p.withCompiler(arch)
					if !mayCompile {
						tools.compilers[p.target.Kind] = noCompiling{tools.compilers[p.target.Kind], t}
					}
					image, err := tools.Build(p.module, p.target)
					p.must(err)
					return image
				}
				built, cached := build(compiles), build(hits)
				if diff := cmp.Diff(built.Kernels, cached.Kernels); diff != "" || built.Hash != cached.Hash {
					t.Errorf("the hit differs: %s", diff)
				}
				p.write("first/value.h", "#error found the new header\n")
				tools, _ := p.withCompiler(arch)
				_, err := tools.Build(p.module, p.target)
				testenv.WantJobError(t, err, "first/value.h:1:", "found the new header")
			})
		}
	}
}

func TestWhatIsEmittedLoadsAsABinary(t *testing.T) {
	for format, archs := range map[string][]string{
		codeobject.FormatBundle: {"gfx90a:xnack-", "gfx1030"},
		codeobject.FormatFatbin: {"sm_80", "sm_90"},
		codeobject.FormatCubin:  {"sm_90", "sm_90"},
	} {
		t.Run(format, func(t *testing.T) {
			p := newProject(t)
			p.module.Kernels = nil
			tools, targets := p.withCompiler(archs...)
			data, err := tools.Emit(p.module, targets, backend.Code)
			p.must(err)
			if file, err := codeobject.Parse(data); err != nil || file.Format != format {
				t.Fatalf("got %+v, %v", file, err)
			}
			p.write("k.code", string(data))
			p.checkBinary(tools, "k.code", targets)
		})
	}
}

func (p *project) checkBinary(tools *Toolchain, path string, targets []device.Info) {
	p.use(plan.Binary, path)
	p.module.Kernels = []plan.Name{at("k", 9)}
	for _, target := range targets {
		image, err := tools.Build(p.module, target)
		p.must(err)
		file, err := codeobject.Parse(image.Code)
		p.must(err)
		if len(file.Objects) != 1 || file.Objects[0].Arch != target.Arch || image.Kernels["k"].Params[0].CType != "int*" {
			p.Errorf("for %s got %+v and %+v", target.Arch, file.Objects[0].Target(), image.Kernels["k"])
		}
	}
}

func TestABundleFromHipcc(t *testing.T) {
	hipcc, err := exec.LookPath("hipcc")
	testenv.Need(t, err)
	p := newProject(t)
	command := exec.Command(hipcc, "--genco", "--offload-arch=gfx90a", "--offload-arch=gfx1030", "-Isecond", "k.hip", "-o", "k.code")
	// ROCM_PATH may name an installation that has only the runtime.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "ROCM_PATH=") })
	if log, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	p.checkBinary(p.process(), "k.code", []device.Info{gpu, {Kind: device.HIP, Arch: "gfx1030"}})
	_, err = p.process().Build(p.module, device.Info{Kind: device.HIP, Arch: "gfx942"})
	testenv.WantJobError(t, err, "k.code: the offload bundle has no code for gfx942; it holds gfx1030, gfx90a")
}

func TestDeclarations(t *testing.T) {
	p := newProject(t)
	p.module.Kernels = nil
	unit, err := p.process().Declarations(p.module, gpu)
	p.must(err)
	if len(unit.Kernels) != 1 || unit.Kernels[0].Params[0].Name != "x" {
		t.Errorf("got %+v", unit.Kernels)
	}
}

func BenchmarkHit(b *testing.B) {
	for _, arch := range []string{"cpu", "gfx90a", "sm_90"} {
		p := newProject(b)
		tools, _ := p.withCompiler(arch)
		build := func(tools *Toolchain) {
			_, err := tools.Build(p.module, p.target)
			p.must(err)
		}
		build(tools)
		b.Run(arch+"/memory", func(b *testing.B) {
			for b.Loop() {
				build(tools)
			}
		})
		b.Run(arch+"/disk", func(b *testing.B) {
			for b.Loop() {
				fresh := New(Options{})
				fresh.identities.known = tools.identities.known // a process searches for its compiler once
				build(fresh)
				fresh.Close()
			}
		})
	}
}
