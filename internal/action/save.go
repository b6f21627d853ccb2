package action

import (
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

// Save writes each of Arrays to the .npy or .bin file at the same place in Paths.
type Save struct {
	Arrays []string
	Paths  []plan.Name // relative to --out, which they do not leave
}

// Read reads a mapping of arrays to paths.
func (v *Save) Read(r *planner.Reader, entry yamldoc.Entry) string {
	for _, pair := range entry.Value.Entries {
		array, _ := r.ArrayNamed(pair.Key)
		path, ok := r.Name(pair.Value)
		switch {
		case !ok:
		case !filepath.IsLocal(path.Text):
			r.Fail(path.Pos, "%s lies outside the output folder, which `save` cannot leave", path.Text).
				Hint("give a relative path that stays inside it, and choose the folder with --out")
		default:
			r.CheckWritable(path, "`save`")
		}
		path.Text = filepath.Clean(path.Text)
		v.Arrays, v.Paths = append(v.Arrays, array.Text), append(v.Paths, path)
	}
	return strings.Join(v.Arrays, ", ")
}

// Effects is the files, which someone else will judge.
func (v *Save) Effects() plan.Effects {
	return plan.Effects{Saves: v.Paths, Checks: true, External: true}
}

// Compile has no formula to compile.
func (v *Save) Compile(s *play.Step) (play.Compiled, error) {
	save := play.WorkFunc(func(device.Queue) error {
		for n, array := range v.Arrays {
			path := filepath.Join(s.OutFolder(), v.Paths[n].Text)
			if err := saveArray(s, array, path); err != nil {
				return diag.Place(err, v.Paths[n].Pos)
			}
			s.Note("saved " + path)
		}
		s.CountAsCheck()
		return nil
	})
	return play.Compiled{Run: func() error { return s.Do(play.Once, save) }}, nil
}

func saveArray(s *play.Step, name, path string) error {
	array, err := s.Fetch(name)
	if err != nil {
		return err
	}
	return arrayfile.Save(path, array)
}
