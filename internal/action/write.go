package action

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
)

// Write gives arrays new contents, all worked out from what the arrays held before.
type Write struct{ Writes []plan.Write }

// Read reads a mapping of arrays to their values.
func (w *Write) Read(r *planner.Reader, entry yamldoc.Entry) string {
	r.Mapping(entry.Value)
	var names []string
	for _, pair := range entry.Value.Entries {
		name, ok := r.ArrayNamed(pair.Key)
		if !ok {
			r.Incomplete()
		}
		if strings.Contains(pair.Key.Text, "$") && slices.Contains(names, name.Text) {
			r.Fail(name.Pos, "this step writes %q twice", name.Text)
		}
		w.Writes = append(w.Writes, plan.Write{Array: name, Values: r.Contents(pair.Value, name.Text)})
		names = append(names, name.Text)
	}
	return strings.Join(names, ", ")
}

// Effects is the writes.
func (w *Write) Effects() plan.Effects { return plan.Effects{Writes: w.Writes} }

// Compile compiles each array's values.
func (w *Write) Compile(s *play.Step) (play.Compiled, error) {
	var all []*play.Values
	var reads []formula.Read
	for _, write := range w.Writes {
		values, err := s.CompileValues(write)
		if err != nil {
			return play.Compiled{}, err
		}
		all, reads = append(all, values), append(reads, values.Reads()...)
	}
	return play.Compiled{Reads: reads, Run: func() error {
		for n, values := range all {
			if err := s.Write(values); err != nil {
				return diag.Place(err, w.Writes[n].Values.Pos)
			}
		}
		return nil
	}}, nil
}
