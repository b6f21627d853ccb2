package toolchain

import (
	"os"
	"syscall"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
	"github.com/gpujob/gpujob/result"
)

func TestWhatIsPrecompiledIsFoundEvenWithoutACache(t *testing.T) {
	for setting, wantSpared := range map[string]bool{"usual": false, "off": true, "k.hip/cannot-be-made": true} {
		p := newProject(t)
		t.Setenv("GPUJOB_CACHE", setting)
		spare := t.TempDir()
		cache.UseSpare(spare)
		t.Cleanup(func() { cache.UseSpare("") })
		p.target = cpu
		ahead, told := p.process(), 0
		ahead.Compiling = func() { told++ }
		for _, sanitize := range []bool{true, false, false} {
			ahead.Precompile(Order{Module: p.module, Target: p.target, Sanitize: sanitize})
		}
		for _, p.options.Sanitize = range []bool{true, false} {
			p.build(p.process(), hits)
		}
		if spared, _ := os.ReadDir(spare); told != 2 || len(spared) > 0 != wantSpared {
			t.Errorf("%s: it told of %d compiles, and the spare folder has %v", setting, told, spared)
		}
	}
}

func TestAPipeIsLeftForTheJobToRead(t *testing.T) {
	p := newProject(t)
	p.must(syscall.Mkfifo("pipe.hip", 0o600))
	pipe, err := os.OpenFile("pipe.hip", os.O_RDWR, 0)
	p.must(err)
	defer pipe.Close()
	p.module.Files[0].Text = "pipe.hip"
	ahead := p.process()
	ahead.Compiling = func() { t.Fatal("it began to compile") }
	ahead.Precompile(Order{Module: p.module, Target: p.target})
}

func TestARefusalLastsForTheRunWhileItsFilesDo(t *testing.T) {
	p := newProject(t)
	cache.UseSpare(t.TempDir())
	t.Cleanup(func() { cache.UseSpare("") })
	p.module.Runtime, p.refusal = true, diag.At(diag.Pos{File: "k.hip", Line: 2}, "too large").WithCode(result.CodeCompile)
	wantBuilds := func(when string, builds int64) {
		t.Helper()
		if _, err := p.process().Build(p.module, p.target); err == nil || err.Error() != p.refusal.Error() || p.builds.Load() != builds {
			t.Fatalf("%s: %v after %d builds", when, err, p.builds.Load())
		}
	}
	p.process().Precompile(Order{Module: p.module, Target: p.target})
	wantBuilds("at first", 1)
	p.module.Kernels[0].Pos.Line++
	wantBuilds("in another job", 2)
	p.module.Kernels[0].Pos.Line--
	p.write("first/value.h", "#define VALUE 2\n")
	wantBuilds("with another header", 3)
	if kept := p.entries(); kept != nil {
		t.Errorf("later runs would find %v", kept)
	}
}
