package play

import (
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// imageCopy queues the copy of a whole image array to the linear memory through which the host reaches it, or the other way.
func (s *storage) imageCopy(queue device.Queue, intoImage bool) error {
	if s.image == nil {
		return nil
	}
	layout := s.image.Layout()
	box := device.Box{Rank: layout.Rank, Width: layout.Extent[0] * int64(layout.Size()), Height: layout.Extent[1], Depth: layout.Extent[2]}
	whole := &device.Copy{To: device.Place{Start: s.start, Pitch: box.Width, Rows: box.Height}, From: device.Place{Image: s.image}, Box: box}
	if intoImage {
		whole.To, whole.From = whole.From, whole.To
	}
	return queue.Enqueue(&device.Operation{Copy: whole})
}

// viewHandle makes a view of the memory that its buffer has now, unless that has one already.
func (r *run) viewHandle(name string) (uint64, error) {
	written := r.job.Views[slices.IndexFunc(r.job.Views, func(view *plan.View) bool { return view.Name == name })]
	a := r.arrays[written.Buffer]
	if view := a.views[name]; view != nil {
		return view.Handle(), nil
	}
	options := &device.ViewOptions{Surface: written.Surface, Sampling: written.Sampling, Image: a.image}
	if a.image == nil {
		options.Format, options.Start, options.Width = written.Format, a.start, a.shape.Count()
	}
	if a.Strides != nil {
		options.Width, options.Height, options.Pitch = a.shape[1], a.shape[0], a.Strides[0]*int64(a.Type.Size)
	}
	view, err := a.on.device.NewView(options)
	if err != nil {
		return 0, diag.Place(err, written.Pos)
	}
	if a.views == nil {
		a.views = map[string]device.View{}
	}
	a.views[name], r.held = view, append(r.held, view)
	return view.Handle(), nil
}
