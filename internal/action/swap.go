package action

import (
	"reflect"
	"slices"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
)

// Swap exchanges the memory of two buffers.
type Swap struct{ Buffers plan.Swap }

// Read reads a list of two buffers of one type.
func (w *Swap) Read(r *planner.Reader, entry yamldoc.Entry) string {
	names := r.ArrayList(entry.Value)
	if len(names) != 2 {
		r.Incomplete()
		return ""
	}
	for _, name := range names {
		if r.IsGlobal(name.Text) {
			r.Fail(name.Pos, "%q is a global, and only buffers can be swapped", name.Text)
		}
	}
	a, b := names[0].Text, names[1].Text
	if typeA, typeB := r.ElementOf(a), r.ElementOf(b); !r.Unreachable() && typeA != nil && typeB != nil && !typeA.Equal(typeB) {
		r.Fail(entry.Value.Pos(), "only buffers of one type can be swapped: %s is %s, and %s is %s", a, typeA.Name, b, typeB.Name)
		r.Incomplete()
		return ""
	}
	switch x, y := r.ArrayOf(a), r.ArrayOf(b); {
	case x == nil || y == nil || r.Unreachable():
	case x.Device != y.Device:
		r.Fail(entry.Value.Pos(), "%s is on device %d and %s on device %d, so they cannot be swapped", a, x.Device, b, y.Device).Hint("`copy` works between devices")
	case !liesAlike(x, y):
		r.Fail(entry.Value.Pos(), "%s and %s lie in different ways, so they cannot be swapped", a, b).
			Hint("give them one `memory`; with gaps or `memory: array`, also one shape and the same strides")
	}
	w.Buffers = plan.Swap{a, b}
	return a + ", " + b
}

func liesAlike(a, b *plan.Array) bool {
	if a.Strides == nil && b.Strides == nil && a.Image == nil && b.Image == nil {
		return a.Memory == b.Memory
	}
	return a.Memory == b.Memory && slices.Equal(a.Shape, b.Shape) && slices.Equal(a.Strides, b.Strides) && reflect.DeepEqual(a.Image, b.Image)
}

// Effects is the swap.
func (w *Swap) Effects() plan.Effects { return plan.Effects{Swaps: []plan.Swap{w.Buffers}} }

// Compile has no formula to compile.
func (w *Swap) Compile(s *play.Step) (play.Compiled, error) {
	return play.Compiled{Run: func() error {
		s.Swap(w.Buffers)
		return nil
	}}, nil
}
