package main

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
)

//go:embed work
var work embed.FS

// lab is a folder with the jobs, the baselines and their caches, in which every command runs.
type lab struct {
	device         string
	rounds, shrink int

	program, folder string
	buildBaseline   func() error
}

func (l *lab) open(program string) (err error) {
	if l.program, err = filepath.Abs(program); err != nil {
		return err
	}
	if l.folder, err = os.MkdirTemp("", "speed"); err != nil {
		return err
	}
	l.buildBaseline = sync.OnceValue(func() error {
		_, err := output(l.command("nvcc", "-O2", "-arch=native", "-o", "baseline", "baseline.cu"))
		return err
	})
	files, _ := fs.Sub(work, "work") // the name is valid
	return os.CopyFS(l.folder, files)
}

func (l *lab) close() { _ = os.RemoveAll(l.folder) }

func (l *lab) path(name string) string { return filepath.Join(l.folder, name) }

func (l *lab) size(full int) int { return max(full/l.shrink, 1) }

// start makes a command that has not run yet.
type start func() (*exec.Cmd, error)

func (l *lab) command(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Dir = l.folder
	command.Env = append(os.Environ(), "GPUJOB_CACHE="+l.path("cache"), "CUPY_CACHE_DIR="+l.path("cupy-cache"))
	return command
}

// gpujob plays jobs on the lab's device, unless the arguments name another.
func (l *lab) gpujob(verb string, arguments ...string) start {
	return func() (*exec.Cmd, error) {
		return l.command(l.program, append([]string{verb, "--device", l.device}, arguments...)...), nil
	}
}

func (l *lab) cpp(arguments ...string) start {
	return func() (*exec.Cmd, error) { return l.command(l.path("baseline"), arguments...), l.buildBaseline() }
}

func (l *lab) cupy(arguments ...string) start {
	return func() (*exec.Cmd, error) {
		return l.command("python3", append([]string{"baseline.py"}, arguments...)...), nil
	}
}

func (s start) with(variables ...string) start {
	return func() (*exec.Cmd, error) {
		command, err := s()
		command.Env = append(command.Env, variables...)
		return command, err
	}
}

// cold gives each run an empty compile cache, and turns off the one that NVIDIA's own libraries keep.
func (l *lab) cold(s start) start {
	return func() (*exec.Cmd, error) {
		cache, err := os.MkdirTemp(l.folder, "cold")
		if err != nil {
			return nil, err
		}
		return s.with("GPUJOB_CACHE="+cache, "CUPY_CACHE_DIR="+cache, "CUDA_CACHE_DISABLE=1")()
	}
}

func setN(n int) string { return "--set=N=" + strconv.Itoa(n) }

// writeSuite makes a folder of copies of a job, and returns its name.
func (l *lab) writeSuite(file string, jobs int) (string, error) {
	job, err := os.ReadFile(l.path(file))
	if err != nil {
		return "", err
	}
	job = bytes.Replace(job, []byte("source: "), []byte("source: ../"), 1)
	folder, err := os.MkdirTemp(l.folder, "suite")
	for n := 0; n < jobs && err == nil; n++ {
		err = os.WriteFile(filepath.Join(folder, fmt.Sprintf("job%d.yaml", n)), job, 0o644)
	}
	return folder, err
}
