package toolchain

import (
	"os"
	"syscall"
	"testing"

	"github.com/gpujob/gpujob/internal/toolchain/cache"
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
