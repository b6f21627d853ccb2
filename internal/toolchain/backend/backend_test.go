package backend

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/testenv"
)

var fallback = diag.Pos{File: "job.yaml", Line: 3, Column: 5}

func summary(err error) []string {
	var lines []string
	for _, e := range diag.All(err) {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s | %s", e.Pos, e.Message, e.Hint), " | "))
	}
	return lines
}

func TestLogs(t *testing.T) {
	for name, c := range map[string]struct {
		log  string
		want []string
	}{
		"warnings and their notes are dropped": {`k.hip:1:2: warning: unused
k.hip:9:1: note: about the warning
k.hip:4:7: error: use of undeclared identifier 'cuont'; did you mean 'count'?
k.hip:3:5: note: 'count' declared here
k.hip:4:7: error: use of undeclared identifier 'cuont'; did you mean 'count'?
2 errors generated when compiling for gfx90a.
Error: Failed to compile source (from CL or HIP source to LLVM IR).`,
			[]string{"k.hip:4:7: use of undeclared identifier 'cuont' | did you mean 'count'?\nk.hip:3:5: 'count' declared here"}},
		"gcc in a system header": {`In file included from /usr/include/c++/12/a.h:7,
                 from k.hip:1:
/usr/include/c++/12/b.h: In instantiation of 'void f(T)':
/usr/include/c++/12/a.h:9:3:   required from 'void g(T)'
k.hip:12:6:   required from here
/usr/include/c++/12/b.h:5:2: error: bad type`,
			[]string{"k.hip:12:6: bad type | the compiler met this in /usr/include/c++/12/b.h:5:2"}},
		"clang in a header that was only included": {`In file included from k.hip:1:
In file included from own.h:2:
/usr/include/x.h:5:2: fatal error: 'y.h' file not found`,
			[]string{"own.h:2: 'y.h' file not found | the compiler met this in /usr/include/x.h:5:2"}},
		"generated code": {"<gpujob names>:2:9: error: no template named 'k'",
			[]string{"job.yaml:3:5: no template named 'k'"}},
		"NVRTC in a header": {`<gpujob prelude>(80): error: no instance of function "f" matches the argument list
            argument types are: (float *)
    f(x);
    ^
          detected during:
            instantiation of "void g(T) [with T=float *]" at line 90
            instantiation of "void k(T) [with T=float *]" at line 14 of k.cu
`, []string{`k.cu:14: no instance of function "f" matches the argument list | argument types are: (float *)`}},
		"NVRTC with a caret": {"k.cu(4): catastrophic error: cannot open source file \"x.h\"\n  #include \"x.h\"\n           ^\n",
			[]string{`k.cu:4:10: cannot open source file "x.h"`}},
		"libnvvm": {"k.ll (12, 3): parse expected type", []string{"k.ll:12:3: expected type"}},
		"ptxas": {"ptxas error   : Entry function 'k' uses too much shared data\nptxas fatal   : Ptx assembly aborted due to errors",
			[]string{"job.yaml:3:5: Entry function 'k' uses too much shared data"}},
		"an option": {"g++: error: unrecognized command-line option '-fast'; did you mean '-Ofast'?",
			[]string{"job.yaml:3:5: unrecognized command-line option '-fast' | did you mean '-Ofast'?"}},
		"the linker": {"/usr/bin/ld: a.o: in function `k':\nk.hip:8: undefined reference to `f()'\ncollect2: error: ld returned 1 exit status",
			[]string{"k.hip:8: undefined reference to `f()'"}},
		"nothing known": {"\nsomething odd\n", []string{"job.yaml:3:5: the module does not compile | something odd"}},
	} {
		err := CompileErrors(c.log, fallback)
		if diff := cmp.Diff(c.want, summary(err)); diff != "" || diag.ClassOf(err) != diag.Job {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAFloodIsCutShort(t *testing.T) {
	var log strings.Builder
	for line := 1; line <= 100; line++ {
		fmt.Fprintf(&log, "k.hip:%d:1: error: %s\n", line, strings.Repeat("long", 1000))
		log.WriteString(strings.Repeat("k.hip:200:1: note: candidate\n", 30))
	}
	err := CompileErrors(log.String(), fallback)
	if text := err.Error(); len(diag.All(err)) != mostErrors || len(text) > 3000 || !strings.HasSuffix(text, "and 95 more") {
		t.Errorf("got %s", text)
	}
}

// Each compiler counts columns in its own way; the tab and the macro show it.
func TestRealCompilersAgreeOnThePlace(t *testing.T) {
	const line = "\tKERNEL void k(float* y) { /* é */ y[0] = cuont; }"
	nvcc, nvccErr := dynlib.CUDA.Program("nvcc", "", "install CUDA")
	for _, argv := range [][]string{{"g++", "-fsyntax-only", "-xc++"}, {"clang++-15", "-fsyntax-only", "-xc++"}, {nvcc, "-ptx"}} {
		t.Run(filepath.Base(argv[0]), func(t *testing.T) {
			_, err := exec.LookPath(argv[0])
			if argv[0] == nvcc {
				err = nvccErr
			}
			testenv.Need(t, err)
			path := testenv.Write(t, t.TempDir(), "k.cu", "#define KERNEL static inline\r\n"+line+"\r\n")
			log, err := RunCompiler(append(argv, path))
			if !errors.Is(err, ErrRejected) {
				t.Fatal(err)
			}
			got := diag.All(CompileErrors(log, fallback))
			if want := (diag.Pos{File: path, Line: 2, Column: 43}); len(got) != 1 || got[0].Pos != want || got[0].Source != line {
				t.Errorf("got %v, want one error at %v, from\n%s", got, want, log)
			}
		})
	}
}

func TestRunCompilerTellsWhoseFaultItIs(t *testing.T) {
	shell := func(script string) []string { return []string{"sh", "-c", script} }
	if log, err := RunCompiler(shell("echo $LC_ALL; echo two >&2")); err != nil || log != "C\ntwo\n" {
		t.Errorf("got %q, %v", log, err)
	}
	for _, script := range []string{"exit 1", `echo '    3 | puts("No space left on device")'; exit 1`} {
		if _, err := RunCompiler(shell(script)); !errors.Is(err, ErrRejected) {
			t.Errorf("%s: got %v", script, err)
		}
	}
	for want, argv := range map[string][]string{
		"cannot start":  {filepath.Join(t.TempDir(), "absent")},
		"killed":        shell("kill -9 $$"),
		"No space left": shell("echo 'k.s: Fatal error: cannot write: No space left on device'; exit 1"),
		"cc1plus":       shell("echo 'g++: fatal error: Killed signal terminated program cc1plus'; exit 1"),
	} {
		_, err := RunCompiler(argv)
		if err == nil || errors.Is(err, ErrRejected) || diag.ClassOf(err) != diag.Machine || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", argv, err)
		}
	}
}

func TestReadDepfile(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "k.d", "k.o : k.cu my\\ dir/a\\#$$.h \\\n  /usr/b:c.h k.cu\n\nk.cu:\n")
	if got, err := prerequisitesIn(path); err != nil || !slices.Equal(got, []string{"k.cu", "my dir/a#$.h", "/usr/b:c.h"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFileIdentityFollowsLinks(t *testing.T) {
	folder := t.TempDir()
	link := filepath.Join(folder, "cc")
	if err := os.Symlink(testenv.Write(t, folder, "cc-1", "one"), link); err != nil {
		t.Fatal(err)
	}
	before := FileIdentity(link)
	identity := "CXX=cc " + FileIdentity(filepath.Join(folder, "absent")) + before + " more"
	if !FilesUnchanged(identity) {
		t.Errorf("%q does not hold", identity)
	}
	testenv.Write(t, folder, "cc-1", "another")
	if FileIdentity(link) == before || FilesUnchanged(identity) {
		t.Errorf("still %s", before)
	}
}
