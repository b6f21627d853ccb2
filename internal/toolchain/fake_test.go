package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

var (
	gpu = device.Info{Kind: device.HIP, Arch: "gfx90a", WarpSize: 64}
	cpu = device.Info{Kind: device.CPU, Arch: device.HostArch(), WarpSize: 32}
)

// fake is a compiler whose code is its source without #line, and then the files in read.
type fake struct {
	read      []string
	keepLines bool
	refusal   error
	meanwhile func() // runs once it has read its files
	builds    atomic.Int64
}

func (f *fake) Identity(*backend.Request) (string, error) {
	return backend.FileIdentity("compiler"), nil
}

func (f *fake) Platform(*backend.Request) kernelsource.Platform {
	return kernelsource.Platform{Provides: func(header string) bool { return header == "cstdint" }}
}

func (f *fake) Build(request *backend.Request) (*backend.Output, error) {
	f.builds.Add(1)
	if f.refusal != nil {
		return nil, f.refusal
	}
	var code []byte
	if request.Source != nil {
		for line := range strings.Lines(request.Source.Text) {
			if f.keepLines || !strings.HasPrefix(line, "#line") {
				code = append(code, line...)
			}
		}
	}
	for _, path := range f.read {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, diag.New(diag.Job, "%v", err)
		}
		code = append(code, text...)
	}
	if f.meanwhile != nil {
		f.meanwhile()
	}
	kernels := map[string]*device.Signature{"k": {Name: "k", Params: []device.Param{{CType: "int*", Size: 8}}}}
	return &backend.Output{
		Image: device.Image{Code: code, Compiler: "fake", Kernels: kernels},
		Read:  append([]string{filepath.Join(request.Scratch, "unit.cpp")}, f.read...),
	}, nil
}

func (f *fake) BuildLibrary(request *backend.Request, _ []device.Info) (*backend.Output, error) {
	return &backend.Output{Image: device.Image{Code: []byte(request.Module.Kind)}}, nil
}

// project is a working directory with a cache of its own, and a module of k.hip.
type project struct {
	testing.TB
	*fake
	cache   string
	module  *plan.Module
	target  device.Info
	options Options
}

const kernel = "__global__ void k(int* x) { *x = VALUE; }\n"

func newProject(t testing.TB) *project {
	p := &project{TB: t, fake: &fake{}, cache: t.TempDir(), target: gpu}
	t.Setenv("GPUJOB_CACHE", p.cache)
	t.Setenv("GPUJOB_CACHE_SIZE", "")
	t.Setenv("TMPDIR", t.TempDir())
	t.Chdir(t.TempDir())
	p.write("k.hip", "#include \"value.h\"\n"+kernel)
	p.write("second/value.h", "#define VALUE 1\n")
	p.module = &plan.Module{
		Name: "m", Pos: diag.Pos{File: "job.yaml", Line: 2, Column: 3}, Kind: plan.Source,
		Files: []plan.Name{at("k.hip", 3)}, Kernels: []plan.Name{at("k", 9)}, Include: []string{"first", "second"},
	}
	return p
}

func at(text string, line int) plan.Name {
	return plan.Name{Text: text, Pos: diag.Pos{File: "job.yaml", Line: line, Column: 5}}
}

func (p *project) write(name, text string) { testenv.Write(p, ".", name, text) }

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) inline(text, file string, line int) {
	p.module.Files, p.module.Include = nil, nil
	p.module.Code = &plan.Code{Text: text, Pos: diag.Pos{File: file, Line: line, Column: 7}}
}

// process returns a toolchain such as a new process would have.
func (p *project) process() *Toolchain {
	tools := New(p.options)
	tools.compilers = map[device.Kind]backend.Backend{device.HIP: p.fake, device.CUDA: p.fake, device.CPU: p.fake}
	p.Cleanup(tools.Close)
	return tools
}

// build builds the module, and checks whether that took the compiler.
func (p *project) build(tools *Toolchain, wantCompile bool) *device.Image {
	p.Helper()
	before := p.builds.Load()
	image, err := tools.Build(p.module, p.target)
	p.must(err)
	if compiled := p.builds.Load() > before; compiled != wantCompile {
		p.Fatalf("compiled: %t, want %t", compiled, wantCompile)
	}
	return image
}

const compiles, hits = true, false

// entries lists the cache's entries, which are named by their keys.
func (p *project) entries() []string {
	paths, err := filepath.Glob(filepath.Join(p.cache, "*", strings.Repeat("[0-9a-f]", 64)))
	p.must(err)
	return paths
}
