package play

import (
	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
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

	module  *module
	initial *contents.Array // what a global holds each time that its module is loaded
	writes  uint64
}

// storage is device memory. `swap` exchanges it between buffers.
type storage struct {
	start    device.Pointer
	shape    dtype.Shape
	readOnly bool
	poisoned bool // it began as poison, and the host has not filled it since

	allocation device.Pointer // a buffer's, guard bands included
	guards     [2]guard

	known      *contents.Array // the contents, without asking the device, for as long as the epoch is knownEpoch
	knownEpoch int
}

func (a *array) bytes() int64 { return a.shape.Count() * int64(a.Type.Size) }

// createArrays allocates the buffers and gives every array its initial contents.
func (r *run) createArrays() error {
	r.arrays = make(map[string]*array, len(r.job.Arrays))
	for n, written := range r.job.Arrays {
		a := &array{Array: written, module: r.modules[written.Module]}
		r.arrays[a.Name] = a
		if a.module != nil {
			a.module.globals = append(a.module.globals, a)
		} else if err := r.allocate(a, n); err != nil {
			return diag.Place(err, a.Pos)
		}
	}
	r.listRegions()
	for _, written := range r.job.Arrays {
		if err := r.initialise(r.arrays[written.Name]); err != nil {
			return diag.Place(err, written.Pos)
		}
	}
	return nil
}

func (r *run) allocate(a *array, ordinal int) error {
	if a.Shape.Count() > r.info.Memory/int64(a.Type.Size) {
		return diag.New(diag.Machine, "out of memory: %s has %d elements of %d bytes, and %s has %s", a.Name,
			a.Shape.Count(), a.Type.Size, r.info.ID, humanize.IBytes(uint64(r.info.Memory))).WithCode(result.CodeOutOfMemory).
			WithHint("requires: {memory: ...} skips the job on a device that is too small")
	}
	a.storage = &storage{shape: a.Shape}
	before, after := guardBytes(a.Type, ordinal, 0), guardBytes(a.Type, ordinal, 1)
	lead := dtype.RoundUp(len(before), alignment)
	allocation, err := r.device.Allocate(int64(lead+len(after))+a.bytes(), device.DeviceMemory)
	if err != nil {
		return err
	}
	a.allocation, a.start = allocation, allocation+device.Pointer(lead)
	a.guards = [2]guard{{a.start - device.Pointer(len(before)), before}, {a.start + device.Pointer(a.bytes()), after}}
	for _, g := range a.guards {
		if err := r.queue.CopyIn(g.start, g.bytes); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) listRegions() {
	r.regions = make([]device.Region, 0, len(r.arrays))
	for _, written := range r.job.Arrays {
		if a := r.arrays[written.Name]; a.module == nil {
			r.regions = append(r.regions,
				device.Region{Name: a.Name, Start: a.start, Bytes: a.bytes(), ElementSize: a.Type.Size})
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
	values, err := r.compileValues(a.Name, a.Init, r.scope)
	if err != nil {
		return err
	}
	in, err := r.inputs(values.Reads())
	if err != nil {
		return err
	}
	initial, err := r.compute(a, values, in)
	if err != nil {
		return err
	}
	if a.module == nil {
		return r.store(a, initial, values.repeatable)
	}
	if a.initial, err = hold(initial); err != nil || a.storage == nil {
		return err
	}
	return r.store(a, a.initial, true)
}

// poison fills an output. A GPU is sent only the start of a large one, which it doubles far faster than its bus could.
func (r *run) poison(a *array) error {
	whole := &contents.Array{Type: a.Type, Shape: a.Shape, Source: fill.Poison(a.Type)}
	sent := whole
	if a.bytes() > smallArray && r.info.Kind != device.CPU {
		sent = &contents.Array{Type: a.Type, Shape: dtype.Shape{min(contents.Block, a.shape.Count())}, Source: whole.Source}
	}
	err := r.store(a, sent, true)
	for done := sent.Bytes(); done < a.bytes() && err == nil; done *= 2 {
		err = r.queue.Copy(a.start+device.Pointer(done), a.start, min(done, a.bytes()-done))
	}
	if a.poisoned = true; sent == whole || err != nil {
		return err
	}
	a.known = whole
	return r.queue.Wait()
}

func (r *run) address(name string) (uint64, error) {
	a := r.arrays[name]
	if a.storage == nil {
		if err := r.load(a.module); err != nil {
			return 0, err
		}
	}
	return uint64(a.start), nil
}

func (r *run) playSwap(s *step) {
	a, b := r.arrays[s.Swap[0].Text], r.arrays[s.Swap[1].Text]
	a.storage, b.storage = b.storage, a.storage
	for n, region := range r.regions {
		switch region.Name {
		case a.Name:
			r.regions[n].Name = b.Name
		case b.Name:
			r.regions[n].Name = a.Name
		}
	}
	var reshaped bool
	if r.scope.Arrays, reshaped = bind.Swapped(r.scope.Arrays, a.Name, b.Name); reshaped {
		r.layout++
	}
}
