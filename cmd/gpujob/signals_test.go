package main

import (
	"os"
	"os/exec"
	"path/filepath"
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
