package hostlib

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

func build(t *testing.T, source string, flags ...string) string {
	t.Helper()
	_, err := exec.LookPath("c++")
	testenv.Need(t, err)
	folder := t.TempDir()
	path := filepath.Join(folder, "libjob.so")
	args := []string{"-shared", "-fPIC", "-o", path, testenv.Write(t, folder, "job.cpp", `extern "C" {`+source+"}")}
	if output, err := exec.Command("c++", append(args, flags...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func open(t *testing.T, path string) *Library {
	t.Helper()
	library, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func refused(t *testing.T, err error, class diag.Class, words string) {
	t.Helper()
	if err == nil || diag.ClassOf(err) != class || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error of class %d that says %q", err, class, words)
	}
}

// TestArguments passes more of each kind than there are registers, and gets back the number of the first that is wrong.
func TestArguments(t *testing.T) {
	var params []string
	var body strings.Builder
	var args []device.Scalar
	for n := range maxArgs {
		cType, arg := "signed char", device.Scalar{Kind: dtype.I8, Bits: uint64(-n)}
		switch n % 4 {
		case 1:
			cType, arg = "float", device.Scalar{Kind: dtype.F32, Bits: uint64(math.Float32bits(float32(-n)))}
		case 2:
			cType, arg.Kind = "long", dtype.I64
		case 3:
			cType, arg = "double", device.Scalar{Kind: dtype.F64, Bits: math.Float64bits(float64(-n))}
		}
		params, args = append(params, fmt.Sprintf("%s a%d", cType, n)), append(args, arg)
		fmt.Fprintf(&body, "if (a%d != -%[1]d) return %[1]d;", n)
	}
	library := open(t, build(t, "int check("+strings.Join(params, ", ")+") {"+body.String()+"return -7;}"))
	if got, err := library.Call("check", args); got != -7 || err != nil {
		t.Errorf("argument %d is wrong: %v", got, err)
	}
	_, err := library.Call("check", append(args, args[0]))
	refused(t, err, diag.Job, "at most 24")
}

func TestOnlyItsOwnFunctions(t *testing.T) {
	library := open(t, build(t, `int puts(const char*); int variable; int greet() { return puts("hello"); }`))
	for name, want := range map[string]bool{"greet": true, "puts": false, "variable": false, "": false} {
		if library.Has(name) != want {
			t.Errorf("Has(%q) is not %v", name, want)
		}
	}
	_, err := library.Call("great", nil)
	refused(t, err, diag.Job, `did you mean "greet"?`)
}

func TestPendingErrorIsAskedOnTheSameThread(t *testing.T) {
	library := open(t, build(t, `
		static __thread const char* pending;
		int fail() { pending = "invalid configuration"; return 3; }
		int succeed() { return 0; }
		const char* gpujob_pending_error() { const char* text = pending; pending = 0; return text; }`))
	_, err := library.Call("fail", nil)
	refused(t, err, diag.UnderTest, "fail left an error pending: invalid configuration")
	if _, err := library.Call("succeed", nil); err != nil {
		t.Error(err)
	}
}

func TestClose(t *testing.T) {
	const source = "int count() { static int calls; return ++calls; }"
	path := build(t, source)
	for range 2 {
		library := open(t, path)
		got, err := library.Call("count", nil)
		err = errors.Join(err, library.Close())
		if got != 1 || err != nil {
			t.Errorf("the first call gave %d: %v", got, err)
		}
	}
	refused(t, open(t, build(t, source, "-Wl,-z,nodelete")).Close(), diag.Job, "stays loaded")
}

func TestOpenRefuses(t *testing.T) {
	needed := build(t, "int helper() { return 1; }")
	const user = "int helper(); int use() { return helper(); }"
	whole, err := os.ReadFile(needed)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		path  string
		class diag.Class
		words string
	}{
		{testenv.Write(t, t.TempDir(), "cut.so", string(whole[:len(whole)/3])), diag.Job, "not a whole shared library"},
		{filepath.Join(t.TempDir(), "absent.so"), diag.Job, "no such file"},
		{build(t, user), diag.Job, "undefined symbol: helper"},
		{build(t, user, "-L"+filepath.Dir(needed), "-ljob"), diag.Machine, "needs libjob.so"},
	} {
		_, err := Open(test.path)
		refused(t, err, test.class, test.words)
	}
}
