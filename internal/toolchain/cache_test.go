package toolchain

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestAHitIsWhatWasBuilt(t *testing.T) {
	p := newProject(t)
	tools := p.process()
	built := p.build(tools, compiles)
	for _, tools := range []*Toolchain{tools, p.process()} {
		if diff := cmp.Diff(built, p.build(tools, hits)); diff != "" || built.Hash != hashOf(built.Code) {
			t.Error(diff)
		}
	}
}

// withSystemHeader has the compiler read a header of its own.
func withSystemHeader(p *project) {
	p.write("system/sub/lib.h", "one")
	p.read = []string{"system/sub/lib.h"}
}

func TestNeverStale(t *testing.T) {
	asLibrary := func(p *project) { p.module.Kind, p.module.Include = plan.Library, nil }
	withOptions := func(options ...string) func(*project) { return func(p *project) { p.module.Options = options } }
	write := func(name string) func(*project) { return func(p *project) { p.write(name, "#define VALUE 2\n") } }
	for name, c := range map[string]struct{ before, change func(*project) }{
		"source":                 {change: func(p *project) { p.write("k.hip", kernel) }},
		"header":                 {change: write("second/value.h")},
		"header earlier on path": {change: write("first/value.h")},
		"header beside source":   {change: write("value.h")},
		"compiler's header":      {change: write("system/sub/lib.h")},
		"compiler's one hidden":  {change: write("second/sub/lib.h")},
		"hidden in a subfolder":  {before: write("second/sub/other.txt"), change: write("second/sub/lib.h")},
		"hidden beside library":  {before: asLibrary, change: write("sub/lib.h")},
		"library's source":       {before: asLibrary, change: write("k.hip")},
		"hidden through -I":      {before: withOptions("-Imore"), change: write("more/sub/lib.h")},
		"hidden through CPATH":   {before: func(p *project) { p.Setenv("CPATH", "a:more") }, change: write("more/lib.h")},
		"file of options":        {before: withOptions("@flags"), change: write("flags")},
		"linked archive":         {before: withOptions("-L", "libs", "-lown"), change: write("libs/libown.a")},
		"header in the job's -I": {before: func(p *project) { p.module.Pos.File, p.module.Options = "jobs/job.yaml", []string{"-Imore"} }, change: write("jobs/more/lib.h")},
		"CPATH":                  {change: func(p *project) { p.Setenv("CPATH", "more") }},
		"option":                 {change: withOptions("-O1")},
		"split of options":       {before: withOptions("-a", "b"), change: withOptions("-ab")},
		"define":                 {change: func(p *project) { p.module.Defines = []plan.Define{{Name: "N", Value: "1"}} }},
		"names wanted":           {change: func(p *project) { p.module.Kernels = nil }},
		"via":                    {change: func(p *project) { p.module.Vias = []device.Via{device.ViaExtra} }},
		"fma":                    {change: func(p *project) { p.module.NoFMA = true }},
		"offline":                {change: func(p *project) { p.module.Offline = true }},
		"compiler":               {change: write("compiler")},
		"architecture":           {change: func(p *project) { p.target.Arch = "gfx942" }},
		"features":               {change: func(p *project) { p.target.Features = ":xnack+" }},
		"warp size":              {change: func(p *project) { p.target.WarpSize = 32 }},
		"gpujob": {change: func(p *project) {
			own := ownBuild
			p.Cleanup(func() { ownBuild = own })
			ownBuild = func() string { return "another" }
		}},
		"header with its size and time kept": {change: func(p *project) {
			info, err := os.Stat("second/value.h")
			p.must(err)
			write("second/value.h")(p)
			p.must(os.Chtimes("second/value.h", info.ModTime(), info.ModTime()))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			withSystemHeader(p)
			if c.before != nil {
				c.before(p)
			}
			tools := p.process()
			p.build(tools, compiles)
			p.build(p.process(), hits)
			c.change(p)
			p.build(tools, compiles) // past both the memory and the disk
			p.build(p.process(), hits)
		})
	}
}

func TestFlagsArePartOfTheKey(t *testing.T) {
	p := newProject(t)
	p.target = cpu
	for _, p.options = range []Options{{}, {Options: []string{"-O1"}}, {Include: []string{"x"}}, {Toolkit: "x"}, {Sanitize: true}} {
		p.build(p.process(), compiles)
	}
}

func TestWhatDoesNotMatterKeepsTheEntry(t *testing.T) {
	p := newProject(t)
	p.module.Include = append(p.module.Include, ".")
	tools := p.process()
	p.build(tools, compiles)
	p.write("report.json", "{}")
	p.must(os.Remove("second/value.h")) // as a fresh checkout does
	p.write("second/value.h", "#define VALUE 1\n")
	p.module.Name, p.module.Pos.Line, p.target.Name = "other", 40, "another card"
	p.build(tools, hits)
	p.build(p.process(), hits)
}

func TestAChangeDuringTheCompileIsNotKept(t *testing.T) {
	for _, path := range []string{"second/value.h", "first/value.h", "system/sub/lib.h", "second/sub/lib.h", "compiler"} {
		t.Run(path, func(t *testing.T) {
			p := newProject(t)
			withSystemHeader(p)
			p.meanwhile = func() { p.write(path, "#define VALUE 2\n") }
			tools := p.process()
			p.build(tools, compiles)
			p.meanwhile = nil
			p.build(tools, compiles)
			p.build(tools, hits)
		})
	}
}

func TestInlineCodeIsSharedUnlessItsPlaceMatters(t *testing.T) {
	for name, c := range map[string]struct {
		body      string
		keepLines bool
		elsewhere bool
	}{
		"plain":         {"*x = 1;", false, hits},
		"static_assert": {"static_assert(true);", false, hits},
		"assert":        {"assert(*x);", false, compiles},
		"__LINE__":      {"*x = __LINE__;", false, compiles},
		"line table":    {"*x = 1;", true, compiles},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.keepLines = c.keepLines
			code := "#include <cstdint>\n__global__ void k(int* x) { " + c.body + " }\n"
			p.inline(code, "one.yaml", 5)
			p.build(p.process(), compiles)
			p.inline(code, "one.yaml", 25)
			p.build(p.process(), c.elsewhere)
			p.inline(code, "other/two.yaml", 5)
			p.build(p.process(), c.elsewhere)
			p.inline(code, "one.yaml", 5)
			p.build(p.process(), hits)
		})
	}
}

func TestInlineCodeGetsItsOwnFoldersHeader(t *testing.T) {
	p := newProject(t)
	tools := p.process()
	for _, folder := range []string{"101", "202"} {
		p.write(folder+"/value.h", "#define VALUE "+folder+"\n")
		p.inline("#include \"value.h\"\n"+kernel, folder+"/job.yaml", 5)
		if code := string(p.build(tools, compiles).Code); !strings.Contains(code, folder) {
			t.Errorf("got %s", code)
		}
	}
}

func TestADamagedEntryIsBuiltAgain(t *testing.T) {
	p := newProject(t)
	p.build(p.process(), compiles)
	path := p.entries()[0]
	good, err := os.ReadFile(path)
	p.must(err)
	for _, bad := range []string{"", string(good[:len(good)-1]), strings.Replace(string(good), "VALUE 1", "VALUE 2", 1)} {
		p.must(os.WriteFile(path, []byte(bad), 0o600))
		p.build(p.process(), compiles)
		p.build(p.process(), hits)
	}
}

func TestOnlyPrivateEntriesAreTrusted(t *testing.T) {
	p := newProject(t)
	p.build(p.process(), compiles)
	entry := p.entries()[0]
	for _, path := range []string{entry, filepath.Dir(entry)} {
		info, err := os.Stat(path)
		p.must(err)
		if info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		p.must(os.Chmod(path, 0o777))
		p.build(p.process(), compiles)
	}
}

func TestBuildsGoOnWithoutACache(t *testing.T) {
	for _, setting := range []string{"off", "k.hip/cannot-be-made"} {
		p := newProject(t)
		p.target = cpu
		t.Setenv("GPUJOB_CACHE", setting)
		tools := p.process()
		image := p.build(tools, compiles)
		p.build(tools, hits)
		if code, err := os.ReadFile(image.Path); err != nil || hashOf(code) != image.Hash {
			t.Errorf("%s: %v", image.Path, err)
		}
		tools.Close()
		if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
		p.build(p.process(), compiles)
	}
}

func TestAFullDiskLeavesNoPartOfAnEntry(t *testing.T) {
	p := newProject(t)
	var usual syscall.Rlimit
	p.must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	signal.Ignore(syscall.SIGXFSZ)
	p.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	defer func() { p.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	p.write("half.h", strings.Repeat("x", 600<<10))
	p.read = []string{"half.h", "half.h"}
	p.build(p.process(), compiles)
	if left, _ := filepath.Glob(filepath.Join(p.cache, "*", "*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestConcurrentBuildsCompileOnce(t *testing.T) {
	p := newProject(t)
	p.meanwhile = func() { time.Sleep(20 * time.Millisecond) }
	var group sync.WaitGroup
	for range 3 {
		tools := p.process()
		for range 3 {
			group.Go(func() {
				if image, err := tools.Build(p.module, gpu); err != nil || !strings.Contains(string(image.Code), "VALUE 1") {
					t.Errorf("the image is wrong: %v", err)
				}
			})
		}
	}
	group.Wait()
	if p.builds.Load() != 1 {
		t.Errorf("%d compiles", p.builds.Load())
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	p := newProject(t)
	t.Setenv("GPUJOB_CACHE_SIZE", "50 kB")
	p.write("bulk.h", strings.Repeat("x", 10_000))
	p.read = []string{"bulk.h"}
	build := func(n int, wantCompile bool) {
		p.module.Options = []string{fmt.Sprint("-O", n)}
		p.build(p.process(), wantCompile)
	}
	build(0, compiles)
	for n := 1; n < 12; n++ {
		build(n, compiles)
		build(0, hits)
		if kept := len(p.entries()); kept > 4 {
			t.Fatalf("%d entries are over the limit", kept)
		}
	}
	build(11, hits)
	build(1, compiles)

	t.Setenv("GPUJOB_CACHE_SIZE", "plenty")
	_, err := p.process().Build(p.module, gpu)
	testenv.WantJobError(t, err, `GPUJOB_CACHE_SIZE is "plenty"`)
}

func TestASharedObjectOutlivesItsEntry(t *testing.T) {
	p := newProject(t)
	p.target = cpu
	t.Setenv("GPUJOB_CACHE_SIZE", "1500")
	tools := p.process()
	image := p.build(tools, compiles)
	entry := p.entries()[0]
	for n := range 5 {
		p.options.Options = []string{fmt.Sprint("-O", n)}
		p.build(p.process(), compiles)
	}
	if _, err := os.Stat(entry); err == nil {
		t.Fatal("the entry was not trimmed")
	}
	if code, err := os.ReadFile(image.Path); err != nil || hashOf(code) != image.Hash || image.Code != nil {
		t.Errorf("%s: %v", image.Path, err)
	}
	p.must(os.RemoveAll(p.cache))
	_, err := os.Stat(p.build(tools, compiles).Path)
	p.must(err)
}

func TestWhatAKilledProcessLeftIsSwept(t *testing.T) {
	p := newProject(t)
	p.target = cpu
	held := filepath.Dir(p.build(p.process(), compiles).Path)
	abandoned := held + "0"
	elsewhere := filepath.Join(filepath.Dir(held), "gpujob-objects-of-another-node")
	for _, folder := range []string{held, abandoned, elsewhere} {
		p.must(os.MkdirAll(folder, 0o700))
		p.must(os.Chtimes(folder, time.Time{}, time.Now().Add(-time.Minute)))
	}
	p.build(p.process(), hits)
	if _, err := os.Stat(elsewhere); err != nil {
		t.Errorf("a recent folder whose lock may not reach here: %v", err)
	}
	_, err := os.Stat(held)
	if _, gone := os.Stat(abandoned); err != nil || gone == nil {
		t.Errorf("the folder in use: %v; the abandoned one: %v", err, gone)
	}
}

func TestInlineCodeIsSharedOnCPUDespiteItsTableOfLines(t *testing.T) {
	for name, c := range map[string]struct {
		header    string
		options   Options
		elsewhere bool
	}{
		"plain":               {"#define VALUE 1", Options{}, hits},
		"a header's line":     {"#define VALUE __LINE__", Options{}, compiles},
		"under a debugger":    {"#define VALUE 1", Options{LineTables: true}, compiles},
		"with debugging data": {"#define VALUE 1", Options{Options: []string{"-g"}}, compiles},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.target, p.keepLines, p.options = cpu, true, c.options
			p.write("jobs/value.h", c.header+"\n")
			for line, wantCompile := range []bool{compiles, c.elsewhere} {
				p.inline("#include \"value.h\"\n"+kernel, "jobs/one.yaml", 5+line)
				p.module.Code.Alias = "alias"
				code, err := os.ReadFile(p.build(p.process(), wantCompile).Path)
				if p.must(err); strings.Contains(string(code), "one.yaml") != c.elsewhere {
					t.Errorf("the code is %s", code)
				}
			}
		})
	}
}
