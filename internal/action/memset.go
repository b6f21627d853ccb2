package action

import (
	"math"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/play/bind"
)

// Memset repeats a pattern of bytes over an array, or a region of it, through the runtime.
type Memset struct {
	Parts Parts
	Value *plan.Formula
	Size  int // of the pattern
}

// Read reads the keys of `memset`.
func (m *Memset) Read(r *planner.Reader, entry yamldoc.Entry) string {
	if !r.Mapping(entry.Value) {
		return ""
	}
	m.Value, m.Size = r.Formula(entry.Value.Get("value")), 1
	if m.Value != nil && m.Value.Expr.Op == formula.Call {
		if cast, isCast := dtype.Named(m.Value.Expr.Text); isCast && (cast.Kind == dtype.U16 || cast.Kind == dtype.U32) {
			m.Size = cast.Size
		}
	}
	if value, known := r.Known(m.Value); known {
		if _, err := m.pattern(value); err != nil {
			r.Fail(err.Pos, "%s", err.Message).Hint("%s", err.Hint)
		}
	}
	if !m.Parts.read(r, entry, [2]string{"to", "at"}) {
		return ""
	}
	switch to := r.ArrayOf(m.Parts.Regions[0].Array.Text); {
	case r.Unreachable():
	case to.Image != nil || to.Memory == device.HostMemory:
		r.Fail(entry.Key.Pos(), "a runtime's memset takes neither `memory: array` nor `memory: host`, and %s is one", to.Name).Hint("`write` it, or `copy` to it")
	case to.Type.Size%m.Size != 0:
		r.Fail(m.Value.Pos, "the pattern has %d bytes, which do not fill an element of %s, of %d", m.Size, to.Name, to.Type.Size)
	}
	return m.Parts.Regions[0].Array.Text
}

func (m *Memset) pattern(value dtype.Number) (uint32, *diag.Error) {
	whole, isWhole := value.Whole()
	if !isWhole || m.Size == 1 && (whole < math.MinInt8 || whole > math.MaxUint8) {
		return 0, diag.At(m.Value.Pos, "`value` is %s, which is no byte", value).
			WithHint("write u16(...) or u32(...) for a wider pattern, such as u32(bits(f32(1.5)))")
	}
	return uint32(whole) & (1<<(8*m.Size) - 1), nil
}

// Effects is the write of the array.
func (m *Memset) Effects() plan.Effects {
	if len(m.Parts.Regions) == 0 {
		return plan.Effects{}
	}
	return plan.Effects{Launches: true, Writes: []plan.Write{{Array: m.Parts.Regions[0].Array}}}
}

// Compile compiles the region and the value.
func (m *Memset) Compile(s *play.Step) (play.Compiled, error) {
	compiled, err := m.compile(s)
	if err != nil {
		return play.Compiled{}, err
	}
	return play.Compiled{Reads: compiled.Reads, Run: compiled.run}, nil
}

func (m *Memset) compile(s *play.Step) (*mover, error) {
	compiled, err := m.Parts.compile(s)
	if err != nil {
		return nil, err
	}
	written, err := bind.CompileNumbers(s.Scope(), "the value", m.Value)
	compiled.Reads = append(compiled.Reads, written.Reads...)
	compiled.prepare = func() (func(device.Box, []device.Place) device.Operation, error) {
		value, err := written.Value(0, s.Inputs())
		if err != nil {
			return nil, err
		}
		pattern, mistake := m.pattern(value)
		if mistake != nil {
			return nil, mistake
		}
		return func(box device.Box, places []device.Place) device.Operation {
			return device.Operation{Fill: &device.Fill{To: places[0], Box: box, Pattern: pattern, Size: m.Size}}
		}, nil
	}
	return compiled, err
}
