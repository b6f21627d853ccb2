package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/report"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gpujob": main})
}

// TestCommands plays the terminal transcripts in testdata/commands, on cpu. One that is named
// "tools_hipcc", say, needs that compiler.
func TestCommands(t *testing.T) {
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: testenv.Path("testdata", "commands"),
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{"ROCM_PATH", "CUDA_HOME", "LD_LIBRARY_PATH", "CXX"} {
				env.Setenv(name, os.Getenv(name))
			}
			env.Setenv("GPUJOB_CACHE", filepath.Join(cache, "gpujob"))
			env.Setenv("GPUJOB_DEVICE", "cpu")
			env.Setenv("JOBS", testenv.Path("jobs"))
			env.Values[testKey{}] = env.T()
			if compiler, needed := strings.CutPrefix(filepath.Base(env.WorkDir), "script-tools_"); needed {
				compiler, _, _ = strings.Cut(compiler, "-")
				testenv.Compiler(env.T().(testing.TB), compiler)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "statuses": statuses, "field": field, "valid": valid, "needs": needs, "python": python},
	})
}

type testKey struct{}

// needs COMPILER RELEASE skips the rest of a transcript where the compiler is older.
func needs(ts *testscript.TestScript, _ bool, args []string) {
	release, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	testenv.NeedRelease(ts.Value(testKey{}).(testing.TB), args[0], release)
}

// python gives the rest of a transcript a Python that has NumPy, or skips it.
func python(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("GPUJOB_PYTHON", testenv.NumPy(ts.Value(testKey{}).(testing.TB)))
}

// exits STATUS COMMAND... runs a command that must end with that status and print no Go stack trace.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
	if strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("a stack trace was printed")
	}
}

// statuses FILE STATUS... holds a JSON report to the status of each job, followed by those of its steps:
// `failed:passed,failed`.
func statuses(ts *testscript.TestScript, _ bool, args []string) {
	read, err := report.Read(ts.MkAbs(args[0]))
	ts.Check(err)
	var jobs []string
	for _, job := range read.Jobs {
		var steps []string
		for _, step := range job.Steps {
			steps = append(steps, string(step.Status))
		}
		jobs = append(jobs, string(job.Status)+":"+strings.Join(steps, ","))
	}
	if got, want := strings.Join(jobs, " "), strings.Join(args[1:], " "); got != want {
		ts.Fatalf("the statuses are %s, want %s", got, want)
	}
}

// field FILE PATH JSON holds one value in a JSON file, at a path such as jobs.0.name, to its compact text.
func field(ts *testscript.TestScript, _ bool, args []string) {
	value := json.RawMessage(ts.ReadFile(args[0]))
	for key := range strings.SplitSeq(args[1], ".") {
		members := map[string]json.RawMessage{}
		var items []json.RawMessage
		if json.Unmarshal(value, &items) != nil {
			ts.Check(json.Unmarshal(value, &members))
		}
		for n, item := range items {
			members[fmt.Sprint(n)] = item
		}
		value = members[key]
	}
	got, err := json.Marshal(value)
	ts.Check(err)
	if string(got) != args[2] {
		ts.Fatalf("%s is %s, want %s", args[1], got, args[2])
	}
}
