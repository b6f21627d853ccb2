package action

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
)

// Copy copies an array, or a region of it, through the runtime.
type Copy struct{ Parts Parts }

// Read reads the keys of `copy`. Among other operations, an earlier one may write its source.
func (c *Copy) Read(r *planner.Reader, entry yamldoc.Entry) string {
	if !r.Mapping(entry.Value) || !c.Parts.read(r, entry, [2]string{"to", "to_at"}, [2]string{"from", "from_at"}) {
		return ""
	}
	to, from := r.ArrayOf(c.Parts.Regions[0].Array.Text), r.ArrayOf(c.Parts.Regions[1].Array.Text)
	if to.Type.Size != from.Type.Size && !r.Unreachable() {
		r.Fail(entry.Key.Pos(), "a copy converts nothing: the elements of %s have %d bytes, and those of %s have %d", from.Name, from.Type.Size, to.Name, to.Type.Size).
			Hint("`write` converts")
	}
	if r.Beside("copy").Key != nil {
		r.NoteRead(c.Parts.Regions[1].Array)
	}
	return from.Name + " to " + to.Name
}

// Effects is the write of the destination.
func (c *Copy) Effects() plan.Effects {
	if len(c.Parts.Regions) == 0 {
		return plan.Effects{}
	}
	return plan.Effects{Launches: true, Writes: []plan.Write{{Array: c.Parts.Regions[0].Array, From: c.Parts.Regions[1].Array.Text}}}
}

// Compile compiles the regions.
func (c *Copy) Compile(s *play.Step) (play.Compiled, error) {
	m, err := c.compile(s)
	if err != nil {
		return play.Compiled{}, err
	}
	return play.Compiled{Reads: m.Reads, Run: m.run}, nil
}

func (c *Copy) compile(s *play.Step) (*mover, error) {
	m, err := c.Parts.compile(s)
	m.prepare = func() (func(device.Box, []device.Place) device.Operation, error) {
		return func(box device.Box, places []device.Place) device.Operation {
			return device.Operation{Copy: &device.Copy{To: places[0], From: places[1], Box: box}}
		}, nil
	}
	return m, err
}
