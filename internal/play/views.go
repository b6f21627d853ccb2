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

func (r *run) view(name string) *plan.View {
	return r.job.Views[slices.IndexFunc(r.job.Views, func(view *plan.View) bool { return view.Name == name })]
}

// viewHandle makes a view of the memory that its buffer has now, unless that has one already.
func (r *run) viewHandle(name string) (uint64, error) {
	written := r.view(name)
	a := r.arrays[written.Buffer]
	if view := a.views[name]; view != nil {
		return view.Handle(), nil
	}
	makeView := a.newView
	if written.Box != nil {
		makeView = a.storeTensorMap
	}
	view, err := makeView(written)
	if err != nil {
		return 0, diag.Place(err, written.Pos)
	}
	if a.views == nil {
		a.views = map[string]device.View{}
	}
	a.views[name], r.held = view, append(r.held, view)
	return view.Handle(), nil
}

func (a *array) newView(written *plan.View) (device.View, error) {
	options := &device.ViewOptions{Surface: written.Surface, Sampling: written.Sampling, Image: a.image}
	if a.image == nil {
		options.Format, options.Start, options.Width = written.Format, a.start, a.shape.Count()
	}
	if a.Strides != nil {
		options.Width, options.Height, options.Pitch = a.shape[1], a.shape[0], a.Strides[0]*int64(a.Type.Size)
	}
	return a.on.device.NewView(options)
}

func (r *run) tensorMap(name string) ([]byte, error) {
	written := r.view(name)
	encoded, err := r.arrays[written.Buffer].tensorMap(written)
	return encoded, diag.Place(err, written.Pos)
}

func (a *array) tensorMap(written *plan.View) ([]byte, error) {
	if len(a.shape) != len(written.Box) {
		return nil, diag.New(diag.Job, "since a swap, %s has %d axes, and `box` has %d", a.Name, len(a.shape), len(written.Box))
	}
	return a.on.device.(device.TensorMapper).EncodeTensorMap(&device.TensorMap{ // checkNeeds has seen to the feature
		Kind: a.Type.Kind, Start: a.start, Shape: a.shape, Strides: a.layout().Steps(), Box: written.Box, Swizzle: written.Swizzle,
	})
}

// storedTensorMap is for a kernel that takes a tensor map through a pointer.
type storedTensorMap struct {
	on    device.Device
	start device.Pointer
}

func (m storedTensorMap) Handle() uint64 { return uint64(m.start) }
func (m storedTensorMap) Close() error   { return m.on.Free(m.start) }

func (a *array) storeTensorMap(written *plan.View) (device.View, error) {
	encoded, err := a.tensorMap(written)
	if err != nil {
		return nil, err
	}
	start, err := a.on.device.Allocate(device.TensorMapBytes, device.DeviceMemory)
	if err != nil {
		return nil, err
	}
	return storedTensorMap{a.on.device, start}, a.on.queue.CopyIn(start, encoded)
}
