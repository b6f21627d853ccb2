package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

const endlessSuite = `
name: before
buffers: {y: {type: i32, init: [1]}}
steps:
  - verify: {y: 1}
---
name: endless
buffers: {y: {type: i32, init: [1]}}
steps:
  - exec: {command: [sh, -c, "touch started; sleep 600 & sleep 600"], out: [y]}
  - verify: {y: 1}
---
name: after
buffers: {y: {type: i32, init: [1]}}
steps:
  - verify: {y: 1}
`

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func TestASignalLeavesNoProcessOrFileBehind(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			folder, temporary := t.TempDir(), t.TempDir()
			reportPath := filepath.Join(folder, "report.json")
			command := exec.Command("gpujob", "run", testenv.Write(t, folder, "jobs.yaml", endlessSuite), "--device", "cpu", "--json", reportPath)
			command.Env = append(os.Environ(), "TMPDIR="+temporary)
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			eventually(t, "the endless step began", func() bool {
				_, err := os.Stat(filepath.Join(folder, "started"))
				return err == nil
			})
			worker := testenv.Children(command.Process.Pid)[0]
			if err := command.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			_ = command.Wait() // the status is tested below
			eventually(t, "the worker and its children ended", func() bool { return testenv.Processes(-1, worker) == nil })
			if left, _ := os.ReadDir(temporary); len(left) > 0 {
				t.Errorf("the temporary files %v are left", left)
			}
			if signal == syscall.SIGKILL {
				return
			}
			got, err := report.Read(reportPath)
			if err != nil {
				t.Fatal(err)
			}
			if status := command.ProcessState.ExitCode(); status != result.ExitInterrupted || !got.Interrupted || len(got.Jobs) != 3 ||
				got.Jobs[0].Status != result.Passed || got.Jobs[1].Status != result.Error || got.Jobs[2].Status != result.Skipped {
				t.Errorf("exit status %d, with the report %+v", status, got)
			}
		})
	}
}

func TestAFailureOutranksAnInterruption(t *testing.T) {
	folder := t.TempDir()
	job := testenv.Write(t, folder, "job.yaml", `
buffers: {y: {type: i32, init: [1]}}
steps:
  - verify: {y: 2}
  - exec: {command: [sh, -c, "touch started; sleep 600"], out: [y]}`)
	command := exec.Command("gpujob", "run", job, "--device", "cpu")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the endless step began", func() bool {
		_, err := os.Stat(filepath.Join(folder, "started"))
		return err == nil
	})
	if err := command.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != result.ExitFailed {
		t.Errorf("the command ended with %v", err)
	}
}

func TestAKilledRunLeavesWhatHadEndedAndNoPass(t *testing.T) {
	folder := t.TempDir()
	const passes = "buffers: {y: {type: i32, init: [1]}}\nsteps: [{verify: {y: 1}}]\n"
	job := testenv.Write(t, folder, "jobs.yaml", passes)
	reports := map[string]string{"--json": "r.json", "--junit": "r.xml", "--html": "r.html"}
	run := func() *exec.Cmd {
		command := exec.Command("gpujob", "run", job, "--device", "cpu")
		for flag, name := range reports {
			command.Args = append(command.Args, flag, filepath.Join(folder, name))
		}
		testenv.Must(t, command.Start())
		return command
	}
	killOnce := func(what string, holds func(*result.Report) bool) {
		command := run()
		eventually(t, what, func() bool {
			got, err := report.Read(filepath.Join(folder, "r.json"))
			return err == nil && got.Unfinished && holds(got)
		})
		testenv.Must(t, command.Process.Kill())
		_ = command.Wait() // it was killed
		for _, name := range reports {
			if text, _ := os.ReadFile(filepath.Join(folder, name)); !bytes.Contains(text, []byte("the run has not ended")) {
				t.Errorf("%s does not say that the run has not ended:\n%.2000s", name, text)
			}
		}
		if exec.Command("gpujob", "report", filepath.Join(folder, "r.json")).Run() == nil {
			t.Error("the report reads as passed")
		}
	}
	testenv.Must(t, run().Wait())
	testenv.Write(t, folder, "jobs.yaml", strings.Replace(passes, "verify: {y: 1}", "exec: {command: [sleep, '600']}, verify: {y: 1}", 1))
	killOnce("the earlier report was withdrawn", func(r *result.Report) bool { return len(r.Jobs) == 0 })
	testenv.Write(t, folder, "jobs.yaml", strings.Replace(endlessSuite, "{y: 1}", "{y: 2}", 1))
	killOnce("the failure was written", func(r *result.Report) bool { return len(r.Jobs) == 1 && r.Jobs[0].Status == result.Failed })
}

func TestASignalActsWhileJobsLoad(t *testing.T) {
	folder := t.TempDir()
	pipe := filepath.Join(folder, "jobs.yaml") // which takes as long to read as the test likes
	testenv.Must(t, syscall.Mkfifo(pipe, 0o600))
	command := exec.Command("gpujob", "run", pipe, "--device", "cpu")
	testenv.Must(t, command.Start())
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	testenv.Must(t, err)
	defer writer.Close()
	testenv.Must(t, command.Process.Signal(syscall.SIGTERM))
	if err := command.Wait(); command.ProcessState.ExitCode() != result.ExitInterrupted {
		t.Errorf("the command ended with %v", err)
	}
}
