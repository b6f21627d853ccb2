package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

var nvidia = device.Info{Kind: device.CUDA, Arch: "sm_90", WarpSize: 32}

const ptx = ".version 8.0\n.target sm_80\n.global .u32 count;\n.entry _Z1kPi(.param .u64 x) { ret; }\n"

func (p *project) use(kind plan.ModuleKind, path string) {
	p.module.Kind, p.module.Files = kind, []plan.Name{at(path, 3)}
}

func TestBinary(t *testing.T) {
	p := newProject(t)
	p.write("k.ptx", ptx)
	p.use(plan.Binary, "k.ptx")
	p.module.Globals, p.target = []plan.Name{at("count", 6)}, nvidia
	tools := p.process()
	image := p.build(tools, hits)
	if string(image.Code) != ptx+"\x00" || image.Kernels["k"].Symbol != "_Z1kPi" || image.Globals["count"].Bytes != 4 {
		t.Errorf("got %+v", image)
	}

	_, err := tools.Build(p.module, gpu)
	testenv.WantJobError(t, err, "job.yaml:3:5: k.ptx: the PTX has no code for gfx90a; it holds sm_80 PTX")
	_, err = tools.Build(p.module, cpu)
	testenv.WantJobError(t, err, "job.yaml:3:5: ", "variants")

	p.write("k.ptx", strings.NewReplacer("_Z1kPi", "other", "count", "counts").Replace(ptx))
	_, err = tools.Build(p.module, nvidia)
	testenv.WantJobError(t, err, `job.yaml:9:5: the module has no kernel "k"`, `job.yaml:6:5: the module has no global "count"`)

	p.write("k.ptx", ptx[:len(ptx)-4])
	_, err = tools.Build(p.module, nvidia)
	testenv.WantJobError(t, err, "job.yaml:3:5: k.ptx: the PTX is truncated")
}

func TestAFileThatCannotBeRead(t *testing.T) {
	p := newProject(t)
	for _, kind := range []plan.ModuleKind{plan.IR, plan.Binary, plan.Library} {
		for path, want := range map[string]string{"absent": "no such file or directory", "second": "it is a folder"} {
			p.use(kind, path)
			_, err := p.process().Build(p.module, gpu)
			testenv.WantJobError(t, err, "job.yaml:3:5: cannot read "+path+": "+want)
		}
	}
}

func TestBuiltLibrary(t *testing.T) {
	compiler, err := exec.LookPath("c++")
	testenv.Need(t, err)
	p := newProject(t)
	p.write("main.cpp", "int main() {}")
	for _, args := range []string{"-shared -fPIC -o libown.so.1", "-fPIE -pie -o program"} {
		p.must(exec.Command(compiler, append(strings.Fields(args), "main.cpp")...).Run())
	}
	p.use(plan.Library, "libown.so.1")
	library, err := os.ReadFile("libown.so.1")
	p.must(err)
	if image := p.build(p.process(), hits); !filepath.IsAbs(image.Path) || image.Hash != hashOf(library) {
		t.Errorf("got %+v", image)
	}

	const machineOffset, riscV = 18, "\xf3"
	p.write("cut.so", string(library[:len(library)/2]))
	p.write("text.so", "int foo();")
	p.write("other.so", string(library[:machineOffset])+riscV+string(library[machineOffset+1:]))
	for path, want := range map[string]string{
		"cut.so": "truncated", "text.so": "not a shared library", "program": "an executable", "other.so": "is for riscv",
	} {
		p.use(plan.Library, path)
		_, err := p.process().Build(p.module, cpu)
		testenv.WantJobError(t, err, "job.yaml:3:5: "+path+": ", want)
	}
	p.use(plan.Binary, "libown.so.1")
	_, err = p.process().Build(p.module, gpu)
	testenv.WantJobError(t, err, "goes under `library`")
}

func TestEmitRefusesWhatMakesNoSense(t *testing.T) {
	p := newProject(t)
	other := device.Info{Kind: device.HIP, Arch: "gfx1030"}
	for _, c := range []struct {
		kind    plan.ModuleKind
		targets []device.Info
		product backend.Product
		want    string
	}{
		{plan.Source, []device.Info{gpu}, "cod", `did you mean "code"?`},
		{plan.Source, nil, backend.Code, "--arch"},
		{plan.Source, []device.Info{gpu, nvidia}, backend.Code, "several kinds of device"},
		{plan.Source, []device.Info{gpu, other}, backend.Assembly, "one architecture at a time"},
		{plan.Source, []device.Info{cpu}, backend.IR, "only a library"},
		{plan.IR, []device.Info{gpu}, backend.Library, "source file"},
		{plan.Binary, []device.Info{gpu}, backend.Code, "already built"},
	} {
		p.module.Kind = c.kind
		_, err := p.process().Emit(p.module, c.targets, c.product)
		testenv.WantJobError(t, err, c.want)
	}
	p.module.Kind = plan.Source
	if kind, err := p.process().Emit(p.module, []device.Info{cpu, cpu}, backend.Library); err != nil || string(kind) != "library" {
		t.Errorf("the source was built as %q, %v", kind, err)
	}
}

func TestOnlyAMissingHeaderThatCouldMatterIsDoubtful(t *testing.T) {
	p := newProject(t)
	p.write("k.hip", "#include \"config.h\"\n#ifndef VALUE\n#define VALUE 1\n#endif\n#include \"timer.h\"\n"+kernel)
	for _, compiled := range []bool{compiles, hits} {
		image := p.build(p.process(), compiled)
		if !slices.Equal(image.MissingHeaders, []string{"config.h", "timer.h"}) || !slices.Equal(image.DoubtfulHeaders, []string{"config.h"}) {
			t.Errorf("missing are %v, and doubtful %v", image.MissingHeaders, image.DoubtfulHeaders)
		}
	}
}

func TestAnEmptiedKernelWarnsAtItsOwnPlace(t *testing.T) {
	p := newProject(t)
	p.target = cpu
	for _, run := range []struct {
		file     string
		compiled bool
	}{{"a.yaml", compiles}, {"a.yaml", hits}, {"b.yaml", compiles}} {
		p.inline("__global__ void k(int* x) {\n#if __CUDA_ARCH__ >= 800\n*x = 1;\n#endif\n}", run.file, 4)
		warnings := p.build(p.process(), run.compiled).Warnings
		if len(warnings) != 1 || warnings[0].Pos.File != run.file || !strings.Contains(warnings[0].Message, "kernel k does nothing here") {
			t.Errorf("in %s the warnings are %v", run.file, warnings)
		}
	}
}
