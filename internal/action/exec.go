package action

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
)

// Exec runs a program on the host, which takes and gives arrays as .npy files in the folder $dir.
type Exec struct {
	Pos     diag.Pos
	Command [][]string // each word as the pieces between its uses of $dir
	Folder  string     // the job's
	In, Out []plan.Name
}

// Read reads `command`, `in` and `out`.
func (e *Exec) Read(r *planner.Reader, entry yamldoc.Entry) string {
	e.Pos, e.Folder = entry.Key.Pos(), r.Folder()
	r.Mapping(entry.Value)
	program := ""
	for n, item := range entry.Value.Get("command").Elements() {
		pieces, ok := r.CommandWord(item)
		e.Command = append(e.Command, pieces)
		if n > 0 {
			continue
		}
		program = strings.Join(pieces, "$dir")
		if ok && program == "" {
			r.Fail(item.Pos(), "the program's name is empty")
		}
	}
	e.In, e.Out = r.ArrayList(entry.Value.Get("in")), r.ArrayList(entry.Value.Get("out"))
	return program
}

// Effects is the arrays in `out`. Any word of the command may be a file that the program reads.
func (e *Exec) Effects() plan.Effects {
	effects := plan.Effects{External: true}
	for _, name := range e.Out {
		effects.Writes = append(effects.Writes, plan.Write{Array: name})
	}
	for _, pieces := range e.Command {
		switch word := pieces[0]; {
		case len(pieces) > 1:
		case filepath.IsAbs(word):
			effects.Opens = append(effects.Opens, word)
		default:
			effects.Opens = append(effects.Opens, filepath.Join(e.Folder, word))
		}
	}
	return effects
}

// Compile has no formula to compile.
func (e *Exec) Compile(s *play.Step) (play.Compiled, error) {
	return play.Compiled{Run: func() error { return e.run(s) }}, nil
}

func (e *Exec) run(s *play.Step) error {
	dir, err := os.MkdirTemp("", "exec")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fileOf := func(name plan.Name) string { return filepath.Join(dir, name.Text+".npy") }
	for _, name := range e.In {
		if err := saveArray(s, name.Text, fileOf(name)); err != nil {
			return diag.Place(err, name.Pos)
		}
	}
	if err := s.Do(play.Program, play.WorkFunc(func(device.Queue) error { return diag.Place(e.execute(dir), e.Pos) })); err != nil {
		return err
	}
	for _, name := range e.Out {
		if err := readBack(s, name.Text, fileOf(name)); err != nil {
			return diag.Place(err, name.Pos)
		}
	}
	return nil
}

func (e *Exec) execute(dir string) error {
	words := make([]string, len(e.Command))
	for n, pieces := range e.Command {
		words[n] = strings.Join(pieces, dir)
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

func readBack(s *play.Step, name, path string) error {
	if _, err := os.Stat(path); err != nil {
		return diag.New(diag.Job, "the command did not write $dir/%s", filepath.Base(path))
	}
	declared := s.Scope().Arrays[name]
	array, err := arrayfile.Open(path, "", declared.Type)
	if err != nil {
		return err
	}
	if err := arrayfile.Fit(path, array, declared.Shape); err != nil {
		return err
	}
	array.Shape = declared.Shape
	return s.Store(name, array)
}
