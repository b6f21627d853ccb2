package action

import (
	"bytes"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// Parts is what a copy and a memset share: the parts of arrays that they take, the destination first.
type Parts struct {
	Pos     diag.Pos
	Regions []plan.Region
	Extent  []*plan.Formula
	Crosses bool // from one device to another
}

// read takes the keys of each array and of its region's start, and reports whether the arrays are known.
func (p *Parts) read(r *planner.Reader, entry yamldoc.Entry, keys ...[2]string) bool {
	n, known := entry.Value, true
	p.Pos = entry.Key.Pos()
	for _, key := range keys {
		name, ok := r.ArrayNamed(n.Get(key[0]))
		p.Regions = append(p.Regions, plan.Region{Array: name, At: r.Extents(n.Find(key[1]), 0)})
		known = known && ok && r.ArrayOf(name.Text) != nil
	}
	p.Extent = r.Extents(n.Find("extent"), 0)
	if !known {
		r.Incomplete()
		return false
	}
	p.chooseDevice(r)
	r.Hold(func(scope *formula.Scope) error {
		regions, err := bind.CompileRegions(p.Pos, p.Regions, p.Extent, func(array string) bool { return r.ArrayOf(array).Image != nil }, scope)
		if err != nil {
			return err
		}
		return regions.CheckConstants()
	})
	return true
}

// chooseDevice leaves the work to its device if that holds one of the arrays, and otherwise gives it to one that does.
func (p *Parts) chooseDevice(r *planner.Reader) {
	var holders []int
	hasImage := false
	for _, region := range p.Regions {
		if a := r.ArrayOf(region.Array.Text); !a.Memory.IsHosts() {
			holders, hasImage = append(holders, a.Device), hasImage || a.Image != nil
		}
	}
	if holders != nil && !slices.Contains(holders, r.Device()) {
		r.MoveTo(holders[0])
	}
	if p.Crosses = len(slices.Compact(holders)) > 1; p.Crosses && hasImage && !r.Unreachable() {
		r.Fail(p.Pos, "a copy between devices cannot take `memory: array`").Hint("copy through a buffer on the same device")
	}
}

// mostCalls bounds the series that stands for one copy or memset.
const mostCalls = 1 << 20

// mover is a compiled copy or memset.
type mover struct {
	*bind.Regions
	pos  diag.Pos
	step *play.Step
	// prepare returns what makes an operation of each box, on this pass.
	prepare func() (func(device.Box, []device.Place) device.Operation, error)

	destination bind.Region // on this pass
}

func (p *Parts) compile(s *play.Step) (*mover, error) {
	regions, err := bind.CompileRegions(p.Pos, p.Regions, p.Extent, s.IsImage, s.Scope())
	return &mover{Regions: regions, pos: p.Pos, step: s}, err
}

func (m *mover) operations() (series []device.Operation, _ error) {
	regions, err := m.Evaluate(m.step.Inputs())
	if err != nil {
		return nil, err
	}
	m.destination = regions[0]
	storages := make([]bind.Storage, len(regions))
	for n, region := range regions {
		if storages[n], err = m.step.Storage(region.Array, n == 0); err != nil {
			return nil, err
		}
	}
	operationOf, err := m.prepare()
	if err != nil {
		return nil, err
	}
	for box, places := range bind.Boxes(regions, storages) {
		if series = append(series, operationOf(box, places)); len(series) > mostCalls {
			return nil, diag.At(m.pos, "with these strides it would take more than the limit of 2^20 of the runtime's calls")
		}
	}
	if series != nil {
		m.step.Note(m.step.EntryPoint(&series[0]))
	} else {
		m.step.NoteEmptyRegion()
	}
	return series, nil
}

// run is for a step of its own, which must leave what lies outside the region as it is.
func (m *mover) run() error {
	series, err := m.operations()
	if err != nil || series == nil {
		return err
	}
	var before *contents.Array
	if !m.destination.IsWhole() {
		if before, err = m.step.Snapshot(m.destination.Array); err != nil {
			return err
		}
	}
	err = m.step.Do(play.Queued, play.WorkFunc(func(queue device.Queue) error { return diag.Place(enqueueAll(queue, series), m.pos) }))
	if err != nil || before == nil {
		return err
	}
	after, err := m.step.Snapshot(m.destination.Array)
	if err != nil {
		return err
	}
	return m.checkOutside(before, after)
}

func enqueueAll(queue device.Queue, series []device.Operation) error {
	for n := range series {
		if err := queue.Enqueue(&series[n]); err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) checkOutside(before, after *contents.Array) error {
	was, err := before.Whole()
	if err != nil {
		return err
	}
	is, err := after.Whole()
	if err != nil {
		return err
	}
	size := before.Type.Size
	for at := 0; at < len(was); at += size {
		if index := int64(at / size); !bytes.Equal(was[at:][:size], is[at:][:size]) && !m.destination.Contains(index) {
			m.step.Fail(diag.Place(diag.New(diag.UnderTest, "%s[%d] changed, which lies outside the region", m.destination.Array, index).
				WithCode(result.CodeOutOfBounds), m.pos))
			break
		}
	}
	return nil
}
