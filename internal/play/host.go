package play

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

func (r *run) playSave(s *step) error {
	if r.prover.rehearsing {
		return nil
	}
	for _, save := range s.Save {
		path := filepath.Join(r.options.Out, save.Path.Text)
		if err := r.save(save.Array, path); err != nil {
			return diag.Place(err, save.Path.Pos)
		}
		note(&s.report, "saved "+path)
	}
	r.end.Checked = true
	return nil
}

func (r *run) save(name plan.Name, path string) error {
	array, err := r.actual(r.arrays[name.Text])
	if err != nil {
		return err
	}
	return arrayfile.Save(path, array)
}

func (r *run) playExec(s *step) error {
	folder, err := os.MkdirTemp("", "exec")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	fileOf := func(name plan.Name) string { return filepath.Join(folder, name.Text+".npy") }
	for _, name := range s.Exec.In {
		if err := r.save(name, fileOf(name)); err != nil {
			return diag.Place(err, name.Pos)
		}
	}
	if err := r.settle(); err != nil {
		return err
	}
	r.board.Begin(Executing, cmp.Or(s.Timeout, r.options.HostTimeout))
	if err := execute(s.Exec, folder); err != nil {
		return diag.Place(err, s.Exec.Pos)
	}
	r.begin(Filling)
	for _, name := range s.Exec.Out {
		if err := r.readBack(r.arrays[name.Text], fileOf(name)); err != nil {
			return diag.Place(err, name.Pos)
		}
	}
	return nil
}

func execute(e *plan.Exec, folder string) error {
	words := make([]string, len(e.Command))
	for n, pieces := range e.Command {
		words[n] = strings.Join(pieces, folder)
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Stdout, command.Stderr = e.Folder, os.Stdout, os.Stderr
	switch err := command.Run(); {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return diag.New(diag.Machine, "the program %q is not on PATH", words[0]).
			WithHint("install it; or, for a program in the job's folder, write ./%s", words[0])
	default:
		return diag.New(diag.Job, "the command %s failed: %v", words[0], err).WithCode(diag.CodeOfExit(err))
	}
}

func (r *run) readBack(a *array, path string) error {
	if _, err := os.Stat(path); err != nil {
		return diag.New(diag.Job, "the command did not write $dir/%s", filepath.Base(path))
	}
	array, err := arrayfile.Open(path, "", a.Type)
	if err != nil {
		return err
	}
	shape := r.scope.Arrays[a.Name].Shape
	if err := arrayfile.Fit(path, array, shape); err != nil {
		return err
	}
	array.Shape = shape
	return r.store(a, array, false)
}
