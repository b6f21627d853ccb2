package play

import (
	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// smallArray is the size up to which keeping an array's bytes on the host is cheaper than streaming them.
const smallArray = 1 << 20

// array is a name for storage: a buffer or a global.
type array struct {
	*plan.Array
	*storage // nil while a global's module is not loaded

	on      *target
	module  *module
	initial *contents.Array // what a global holds each time that its module is loaded
	writes  uint64
}

// storage is device memory. `swap` exchanges it between buffers.
type storage struct {
	start     device.Pointer
	shape     dtype.Shape
	readOnly  bool
	pointedAt bool // the host has put its address in memory
	exposed   bool // under --strict: code has had its address, not as a pointer to const
	poisoned  bool // it began as poison, and the host has not filled it since

	allocation device.Pointer // a buffer's, guard bands included
	guards     [2]guard
	gaps       []byte            // for a buffer with strides: what they must hold, repeated from its start
	image      device.ImageArray // for `memory: array`; start is then only the way in and out of it
	views      map[string]device.View

	given    *contents.Array // what the host last stored, until a check has judged the array; nil if that was not kept
	cached   *contents.Array // the host's copy of the contents
	cachedAt int             // the generation in which that copy is good
}

func (a *array) bytes() int64 { return a.shape.Count() * int64(a.Type.Size) }

// span is the bytes of its memory, with any gaps.
func (a *array) span() int64 { return a.layout().Span() * int64(a.Type.Size) }

func (a *array) layout() formula.ArrayType {
	return formula.ArrayType{Type: a.Type, Shape: a.shape, Strides: a.Strides}
}

// createArrays allocates the buffers and gives every array its initial contents.
func (r *run) createArrays() error {
	r.arrays = make(map[string]*array, len(r.job.Arrays))
	for n, written := range r.job.Arrays {
		a := &array{Array: written, on: r.targets[written.Device], module: r.modules[written.Device].byName[written.Module]}
		r.arrays[a.Name] = a
		if a.module != nil {
			a.module.globals = append(a.module.globals, a)
		} else if err := r.allocate(a, n); err != nil {
			return diag.Place(err, a.Pos)
		}
	}
	defer r.listRegions()
	for _, written := range r.job.Arrays {
		if err := r.initialise(r.arrays[written.Name]); err != nil {
			return diag.Place(err, written.Pos)
		}
	}
	return nil
}

func (r *run) allocate(a *array, ordinal int) error {
	if a.ArrayType().Span() > a.on.info.Memory/int64(a.Type.Size) {
		return diag.New(diag.Machine, "out of memory: %s has %d elements of %d bytes, and %s has %s", a.Name,
			a.ArrayType().Span(), a.Type.Size, a.on.info.ID, humanize.IBytes(uint64(a.on.info.Memory))).WithCode(result.CodeOutOfMemory).
			WithHint("requires: {memory: ...} skips the job on a device that is too small")
	}
	a.storage = &storage{shape: a.Shape}
	before, after := guardBytes(a.Type, ordinal, 0), guardBytes(a.Type, ordinal, 1)
	if r.options.NoGuards {
		before, after = nil, nil
	}
	lead := dtype.RoundUp(len(before), alignment)
	allocation, err := a.on.device.Allocate(max(int64(lead+len(after))+a.span(), 1), a.Memory)
	if err != nil {
		return err
	}
	a.allocation, a.start = allocation, allocation+device.Pointer(lead)
	a.guards = [2]guard{{a.start - device.Pointer(len(before)), before}, {a.start + device.Pointer(a.span()), after}}
	if err := a.setGuards(); err != nil {
		return err
	}
	switch {
	case a.Image != nil:
		a.image, err = a.on.device.NewImageArray(*a.Image)
	case a.Strides != nil:
		a.gaps = guardBytes(a.Type, ordinal, 2)
		err = a.on.queue.CopyIn(a.start, a.untouched())
	}
	return err
}

func (r *run) listRegions() {
	r.regions = make([]device.Region, 0, len(r.arrays))
	for _, written := range r.job.Arrays {
		if a := r.arrays[written.Name]; a.module == nil {
			r.regions = append(r.regions,
				device.Region{Name: a.Name, Start: a.start, Bytes: a.span(), ElementSize: a.Type.Size, Image: a.image})
			if a.poisoned {
				r.regions[len(r.regions)-1].Poison = a.Type.Poison()
			}
		}
	}
	for _, on := range r.targets {
		if watcher, watches := on.device.(device.Watcher); watches {
			watcher.Watch(r.regions)
		}
	}
}

func (r *run) initialise(a *array) error {
	if a.Init == nil {
		if a.module != nil {
			return nil
		}
		return r.poison(a)
	}
	values, err := compileValues(a, a.Init, r.scope)
	if err != nil {
		return err
	}
	in, err := r.inputs(values.Reads())
	if err != nil {
		return err
	}
	initial, err := r.compute(values, in)
	if err != nil {
		return err
	}
	if a.module == nil {
		return r.store(a, initial, values.repeatable)
	}
	a.initial, err = hold(initial)
	if err != nil || a.storage == nil {
		return err
	}
	return r.store(a, a.initial, true)
}

// poison fills an output. A GPU is sent only the start of a large one, which it doubles far faster than its bus could.
func (r *run) poison(a *array) error {
	whole := &contents.Array{Type: a.Type, Shape: a.Shape, Source: fill.Poison(a.Type)}
	sent := whole
	if a.bytes() > smallArray && a.on.info.Kind != device.CPU && a.Strides == nil && a.Image == nil {
		sent = &contents.Array{Type: a.Type, Shape: dtype.Shape{min(contents.Block, a.shape.Count())}, Source: whole.Source}
	}
	if err := r.store(a, sent, true); err != nil {
		return err
	}
	a.poisoned = true
	if sent == whole {
		return nil
	}
	a.cached = whole
	return r.do(nil, a.on, Setup, WorkFunc(func(queue device.Queue) error {
		for done := sent.Bytes(); done < a.bytes(); done *= 2 {
			if err := queue.Copy(a.start+device.Pointer(done), a.start, min(done, a.bytes()-done)); err != nil {
				return err
			}
		}
		return queue.Wait()
	}))
}

func (r *run) address(name string) (uint64, error) {
	a := r.arrays[name]
	if a == nil {
		return r.viewHandle(name)
	}
	if a.storage == nil {
		if err := r.load(a.module); err != nil {
			return 0, err
		}
	}
	return uint64(a.start), nil
}

func (r *run) swap(pair plan.Swap) {
	a, b := r.arrays[pair[0]], r.arrays[pair[1]]
	r.moves++
	a.storage, b.storage = b.storage, a.storage
	for n, region := range r.regions {
		switch region.Name {
		case a.Name:
			r.regions[n].Name = b.Name
		case b.Name:
			r.regions[n].Name = a.Name
		}
	}
	if shapes, reshaped := bind.Swapped(r.scope.Arrays, pair); reshaped {
		r.scope.Arrays = shapes
		r.layout++
	}
}
