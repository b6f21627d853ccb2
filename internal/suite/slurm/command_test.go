package slurm_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gpujob/gpujob/internal/cli"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gpujob": func() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }})
}

const (
	passing = "buffers: {y: {type: i32, init: [1]}}\nsteps:\n  - verify: {y: 1}\n"
	failing = "buffers: {y: {type: i32, init: [1]}}\nsteps:\n  - verify: {y: 2}\n"
	invalid = "buffers: {y: {type: i32, init: [1]}}\nsteps:\n  - verify: {z: 1}\n"
	saving  = passing + "  - save: {y: y.npy}\n"
)

// project is a working directory in which the command runs.
type project struct {
	*testing.T
	folder string
	env    []string
}

func newProject(t *testing.T, name string, files map[string]string) *project {
	p := &project{T: t, folder: filepath.Join(t.TempDir(), name)}
	p.env = []string{"GPUJOB_DEVICE=", "GITHUB_ACTIONS=", "GPUJOB_CACHE=" + t.TempDir()}
	for name, text := range files {
		testenv.Write(t, p.folder, name, text)
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.folder, name) }

// process is a command that has started.
type process struct {
	*project
	command        *exec.Cmd
	stdout, stderr bytes.Buffer
}

func (p *project) start(name string, args ...string) *process {
	ctx, cancel := context.WithTimeout(p.Context(), 5*time.Minute)
	p.Cleanup(cancel)
	started := &process{project: p, command: exec.CommandContext(ctx, name, args...)}
	started.command.Dir = p.folder
	started.command.Env = append(started.command.Environ(), p.env...)
	started.command.Stdout, started.command.Stderr = &started.stdout, &started.stderr
	if err := started.command.Start(); err != nil {
		p.Fatal(err)
	}
	return started
}

func (p *project) submit(args ...string) *process {
	return p.start("gpujob", append([]string{"submit", "--json=report.json"}, args...)...)
}

// ends waits for the command, and holds it to an exit status and to texts in its output.
func (p *process) ends(status int, texts ...string) *process {
	p.Helper()
	_ = p.command.Wait() // the status is tested below
	output := p.stdout.String() + p.stderr.String()
	if got := p.command.ProcessState.ExitCode(); got != status {
		p.Fatalf("exit status %d, want %d:\n%s", got, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			p.Errorf("the output lacks %q:\n%s", text, output)
		}
	}
	return p
}

// reports holds the JSON report to its jobs, each as "name:status".
func (p *process) reports(want string) *result.Report {
	p.Helper()
	r, err := report.Read(p.path("report.json"))
	if err != nil {
		p.Fatal(err)
	}
	var jobs []string
	for _, job := range r.Jobs {
		jobs = append(jobs, fmt.Sprintf("%s:%s", job.Name, job.Status))
	}
	if got := strings.Join(jobs, " "); got != want {
		p.Fatalf("the jobs are %s, want %s:\n%s%s", got, want, &p.stdout, &p.stderr)
	}
	return r
}

// withStandIns gives the project a Slurm whose sbatch keeps its arguments in a file, and refuses.
func (p *project) withStandIns() *project {
	bin := p.TempDir()
	for name, script := range map[string]string{
		"sbatch": `echo "$*" >sbatch.args; echo "sbatch: error: Unable to contact slurm controller" >&2; exit 1`,
		"squeue": "", "scancel": "", "scontrol": `[ "$2" = config ] && echo "MaxArraySize = 5" || echo n1`,
	} {
		if err := os.Chmod(testenv.Write(p.T, bin, name, "#!/bin/sh\n"+script), 0o755); err != nil {
			p.Fatal(err)
		}
	}
	p.env = append(p.env, "PATH="+bin)
	return p
}

func TestWithoutSlurmTheMachineIsAtFault(t *testing.T) {
	p := newProject(t, "p", map[string]string{"a.yaml": passing})
	p.env = append(p.env, "PATH="+t.TempDir())
	p.submit(".").ends(3, "sbatch is not on PATH").reports("a:skipped")
}

func TestMistakesAreFoundBeforeAnythingIsSubmitted(t *testing.T) {
	p := newProject(t, "p", map[string]string{"a.yaml": passing, "bad.yaml": invalid, "s.yaml": saving, "t.yaml": saving}).withStandIns()
	for _, test := range []struct {
		args   string
		status int
		text   string
	}{
		{"bad.yaml", 2, "bad.yaml:3:14"},
		{"s.yaml t.yaml", 2, "y.npy has two writers"},
		{"a.yaml --set N=1", 2, "no job has such a param"},
		{"a.yaml --device tpu", 2, "unknown device"},
		{"a.yaml --device all --sanitize", 2, "work only on cpu"},
		{"a.yaml --repeat never", 2, "--repeat"},
		{"a.yaml --junit a.yaml", 2, "--junit would write a.yaml"},
		{"a.yaml --junit no/folder.xml", 3, "cannot write no/folder.xml"},
		{"a.yaml --shards 0", 2, "at least 1"},
		{"a.yaml --shards 5", 2, "MaxArraySize allows 4"},
		{"a.yaml --shards 2 --each-node n1", 2, "cannot go with --each-node"},
		{"a.yaml --each-node n[1-", 2, "not a list of nodes"},
		{"a.yaml --each-node=", 2, "not a list of nodes"},
		{"a.yaml --gpus many", 2, "--gpus"},
		{"a.yaml --time soon", 2, "--time"},
		{"a.yaml --sbatch 16G", 2, "not an option"},
		{"a.yaml --sbatch=-a1-4", 2, "--shards says"},
		{"a.yaml --work-dir a.yaml/work", 3, "cannot prepare"},
		{"--collect .", 2, "holds no submission"},
		{"--collect . a.yaml", 2, "no paths"},
		{"--collect . --seed 1", 2, "--seed cannot go with --collect"},
		{"a.yaml --list", 0, "a\ta.yaml"},
	} {
		p.submit(strings.Fields(test.args)...).ends(test.status, test.text)
		if exists(p.path("sbatch.args")) {
			t.Fatalf("%s was submitted", test.args)
		}
	}
}

func TestWhatSbatchIsAskedFor(t *testing.T) {
	p := newProject(t, "p", map[string]string{"a.yaml": passing}).withStandIns()
	for args, want := range map[string]string{
		"":                                    "--gres=gpu:1 --array=1 ",
		"--device cpu":                        "--array=1 ",
		"--sanitize":                          "--array=1 ",
		"--gpus 0 --toolkit /only/on/nodes":   "--array=1 ",
		"--sbatch=--gpus=2 --time 1-0":        "--time=1-0 --gpus=2 --array=1 ",
		"--partition p --gpus a:2 --time 61s": "--partition=p --time=2 --gres=gpu:a:2 --array=1 ",
		"--each-node n1":                      "--gres=gpu:1 --exclusive --nodelist=n1 ",
	} {
		p.submit(append(strings.Fields(args), "a.yaml")...).ends(3, "Unable to contact slurm controller").reports("a:skipped")
		if got, _ := os.ReadFile(p.path("sbatch.args")); !strings.HasPrefix(string(got), want) {
			t.Errorf("for %q sbatch got %s, want %s...", args, got, want)
		}
	}
	if left, _ := os.ReadDir(p.path(".gpujob-slurm")); len(left) > 0 {
		t.Errorf("refused submissions left %v", left)
	}
}
