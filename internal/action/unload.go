package action

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
)

// Unload unloads a module, which begins afresh when it is next used.
type Unload struct{ Module plan.Name }

// Read reads the module's name.
func (u *Unload) Read(r *planner.Reader, entry yamldoc.Entry) string {
	if module := r.ModuleNamed(entry.Value); module != nil {
		u.Module = plan.Name{Text: module.Name, Pos: entry.Value.Pos()}
	}
	return u.Module.Text
}

// Effects is the loss of the module's globals.
func (u *Unload) Effects() plan.Effects { return plan.Effects{Unloads: []string{u.Module.Text}} }

// Compile has no formula to compile.
func (u *Unload) Compile(s *play.Step) (play.Compiled, error) {
	unload := play.WorkFunc(func(device.Queue) error { return diag.Place(s.Unload(u.Module.Text), u.Module.Pos) })
	return play.Compiled{Run: func() error { return s.Do(play.Once, unload) }}, nil
}
