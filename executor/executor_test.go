package executor_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpujob/gpujob/executor"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/pipeline"
	"github.com/gpujob/gpujob/result"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

func open(t *testing.T) *executor.Executor {
	t.Helper()
	device, err := executor.Open(t.Context(), executor.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { device.Close() })
	return device
}

const accidents = `
#include <hip/hip_runtime.h>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
extern "C" int leave() { std::puts("last words"); std::exit(0); }
extern "C" int give_up() { std::puts("last words"); std::abort(); }
extern "C" int stray() { std::puts("last words"); return *static_cast<volatile int*>(nullptr); }
extern "C" int stall() { std::puts("last words"); return raise(SIGSTOP); }
extern "C" int chatter() { for (int n = 0; n < 500000; ++n) std::printf("line %d\n", n); return 1; }
extern "C" int close_output() { std::puts("last words"); close(1); close(2); return 1; }
`

// load returns a job whose second of three steps has this action.
func load(t *testing.T, action string) *pipeline.Job {
	t.Helper()
	folder := t.TempDir()
	module := `{source: kernels.hip, globals: {seen: {type: i32}}}`
	if strings.HasPrefix(action, "call") {
		module = `{library: ` + library(t) + `}`
	}
	testenv.Write(t, folder, "kernels.hip", `
		__device__ int seen;
		__global__ void put(int* y, int value) { assert(value != 0); *y = value + seen++; }
		__global__ void spin(volatile int* y) { while (*y == 1) {} }`)
	jobs, err := pipeline.Load(testenv.Write(t, folder, "job.yaml", fmt.Sprintf(`
buffers: {y: {type: i32, init: [1]}}
modules: {m: %s}
steps:
  - verify: {y: 1}
  - {%s}
  - verify: {y: 1}`, module, action)), pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return jobs[0]
}

// library keeps the source at one path, so that it is compiled once.
func library(t *testing.T) string {
	return testenv.Write(t, os.Getenv("GPUJOB_CACHE")+"/sources", "accidents.hip", accidents)
}

const sound = "launch: {kernel: put, grid: 1, block: 1, args: [y, 1]}"

func statuses(job result.Job) string {
	var words []string
	for _, step := range job.Steps {
		words = append(words, string(step.Status))
	}
	return strings.Join(words, " ")
}

func mustPass(t *testing.T, device *executor.Executor, job *pipeline.Job) {
	t.Helper()
	if outcome, err := device.Run(t.Context(), job); err != nil || outcome.Status != result.Passed {
		t.Fatalf("a sound job gave %s: %s (%v)", outcome.Status, outcome.Message, err)
	}
}

func TestTheDeviceIsTheOneInEachResult(t *testing.T) {
	device := open(t)
	played, err := device.Run(t.Context(), load(t, sound))
	if err != nil {
		t.Fatal(err)
	}
	if got := device.Device(); got.ID != "cpu" || got.Name != played.Device.Name {
		t.Errorf("the device is %+v, and the job ran on %+v", got, played.Device)
	}
}

func TestAnAccidentCostsOneJob(t *testing.T) {
	device, next := open(t), load(t, sound)
	for _, c := range []struct{ action, steps, cause, output string }{
		{"launch: {kernel: put, grid: 1, block: 1, args: [null, 1]}", "passed failed skipped", "illegal address", ""},
		{"launch: {kernel: put, grid: 1, block: 1, args: [y, 0]}", "passed failed skipped", "value != 0", ""},
		{"launch: {kernel: spin, grid: 1, block: 1, args: [y]}, timeout: 50ms", "passed failed skipped", "timed out after 50ms", ""},
		{"call: {function: leave}", "passed failed skipped", "exited with status 0", "last words\n"},
		{"call: {function: give_up}", "passed failed skipped", "SIGABRT", "last words\n"},
		{"call: {function: stray}", "passed failed skipped", "SIGSEGV", "last words\n"},
		{"call: {function: stall}, timeout: 2s", "passed failed skipped", "timed out", "last words\n"},
		{"call: {function: close_output}", "passed failed passed", "returned 1", "last words\n"},
	} {
		outcome, err := device.Run(t.Context(), load(t, c.action))
		if err != nil || outcome.Status != result.Failed || statuses(outcome) != c.steps {
			t.Fatalf("%s: %s with steps %s (%v)", c.action, outcome.Status, statuses(outcome), err)
		}
		if step := outcome.Steps[1]; !strings.Contains(step.Message, c.cause) || c.output != "" && step.Output != c.output {
			t.Errorf("%s: the cause is %q and the output %q, want %q and %q", c.action, step.Message, step.Output, c.cause, c.output)
		}
		mustPass(t, device, next)
	}
}

func TestOnlyAMebibyteOfOutputIsKept(t *testing.T) {
	outcome, err := open(t).Run(t.Context(), load(t, "call: {function: chatter}"))
	if err != nil {
		t.Fatal(err)
	}
	output := outcome.Steps[1].Output
	if len(output) > 1<<20 || !strings.HasPrefix(output, "line 0\n") || !strings.HasSuffix(output, "line 499999\n") ||
		!strings.Contains(output, "bytes left out") || outcome.Steps[2].Output != "" {
		t.Errorf("%d bytes were kept, and the next step has %d", len(output), len(outcome.Steps[2].Output))
	}
}

func TestGlobalsDoNotCarryFromJobToJob(t *testing.T) {
	device, job := open(t), load(t, sound)
	mustPass(t, device, job)
	mustPass(t, device, job)
}

func TestAWorkerKilledBetweenJobsCostsNone(t *testing.T) {
	device, job := open(t), load(t, sound)
	workers := testenv.Children(os.Getpid())
	if len(workers) != 1 || syscall.Kill(workers[0], syscall.SIGKILL) != nil {
		t.Fatalf("the workers are %v", workers)
	}
	for len(testenv.Children(os.Getpid())) > 0 {
		time.Sleep(time.Millisecond)
	}
	mustPass(t, device, job)
}

func TestAJobThatCannotBePlayedIsAnError(t *testing.T) {
	device := open(t)
	outcome, err := device.Run(t.Context(), load(t, "launch: {kernel: put, grid: 1, block: 1, args: [y]}"))
	if err == nil || !strings.Contains(err.Error(), "job.yaml:6:") || outcome.ExitStatus != result.ExitBadJob {
		t.Errorf("the error is %v, and the exit status %d", err, outcome.ExitStatus)
	}
	if _, err := executor.Open(t.Context(), executor.Options{Device: "hip", Toolkit: t.TempDir()}); err == nil {
		t.Error("a device was opened from an empty toolkit")
	}
}

func TestACompilerThatDiesCostsOneJob(t *testing.T) {
	t.Setenv("CXX", testenv.Write(t, t.TempDir(), "c++", "#!/bin/sh\nkill -ABRT $PPID\nsleep 60\n"))
	if err := os.Chmod(os.Getenv("CXX"), 0o755); err != nil {
		t.Fatal(err)
	}
	device := open(t)
	outcome, err := device.Run(t.Context(), load(t, sound))
	if err == nil || !strings.Contains(outcome.Message, "while compiling") || statuses(outcome) != "skipped skipped skipped" {
		t.Errorf("the job gave %q with steps %s (%v)", outcome.Message, statuses(outcome), err)
	}
	t.Setenv("CXX", "")
	mustPass(t, device, load(t, sound))
}

func TestCancellingEndsTheJobAndNotTheExecutor(t *testing.T) {
	device := open(t)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	outcome, err := device.Run(ctx, load(t, "launch: {kernel: spin, grid: 1, block: 1, args: [y]}"))
	if !errors.Is(err, context.DeadlineExceeded) || outcome.Status != result.Error {
		t.Errorf("the job gave %s (%v)", outcome.Status, err)
	}
	mustPass(t, device, load(t, sound))

	device.Close()
	if _, err := device.Run(t.Context(), load(t, sound)); !errors.Is(err, executor.ErrClosed) {
		t.Errorf("after Close the error is %v", err)
	}
	if left := testenv.Children(os.Getpid()); left != nil {
		t.Errorf("the processes %v are left", left)
	}
}

func TestAJobCannotSaveOverItsInput(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.Write(t, ".", "x.bin", "abc")
	job := "buffers: {x: {type: u8, file: x.bin}}\nsteps: [{write: {x: 0}}, {save: {x: x.bin}}]"
	jobs, err := pipeline.Load(testenv.Write(t, ".", "job.yaml", job), pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = open(t).Run(t.Context(), jobs[0])
	if kept, _ := os.ReadFile("x.bin"); err == nil || string(kept) != "abc" {
		t.Errorf("the file holds %q, and the error is %v", kept, err)
	}
}
