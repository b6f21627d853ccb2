package play

import (
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/formula"
)

// hold reads an array into host memory, where nothing can change it.
func hold(a *contents.Array) (*contents.Array, error) {
	bytes, err := a.Whole()
	return contents.Held(a.Type, a.Shape, bytes), err
}

// reach makes an array's memory ready for the host: it exists, and no launch is still using it.
func (r *run) reach(a *array) error {
	if a.storage == nil {
		if err := r.load(a.module); err != nil {
			return err
		}
	}
	return r.synchronise()
}

// onDevice returns an array as the device holds it whenever it is read.
func (r *run) onDevice(a *array) (*contents.Array, error) {
	if err := r.reach(a); err != nil {
		return nil, err
	}
	if a.Strides != nil {
		return a.gather()
	}
	if a.image != nil {
		if err := a.imageCopy(a.on.queue, false); err != nil {
			return nil, err
		}
	}
	return a.on.transfer.stream(a.start, a.Type, a.shape), nil
}

// current returns an array's contents, which hold until something changes the array.
func (r *run) current(a *array) (*contents.Array, error) {
	if r.isCached(a) {
		return a.cached, nil
	}
	if a.storage == nil || a.bytes() <= smallArray {
		return r.snapshot(a)
	}
	return r.onDevice(a)
}

func (r *run) isCached(a *array) bool {
	return a.storage != nil && a.cached != nil && a.cachedAt == r.generation
}

// snapshot returns an array's contents in a form that no later action can change.
func (r *run) snapshot(a *array) (*contents.Array, error) {
	if r.isCached(a) {
		return a.cached, nil
	}
	onDevice, err := r.onDevice(a)
	if err != nil {
		return nil, err
	}
	return r.remember(a, onDevice)
}

// remember reads an array from the device, and keeps it as what is known of its contents.
func (r *run) remember(a *array, onDevice *contents.Array) (*contents.Array, error) {
	held, err := hold(onDevice)
	if err != nil {
		return nil, err
	}
	a.cached, a.cachedAt = held, r.generation
	return held, nil
}

// inputs returns what formulas that read these arrays need, if they are evaluated before anything changes.
func (r *run) inputs(reads []formula.Read) (*fill.Inputs, error) {
	in := &fill.Inputs{Address: r.address}
	return in, r.refresh(in, reads, nil)
}

// refresh brings inputs up to date. The arrays for which willChange holds are kept safe from the step's action.
func (r *run) refresh(in *fill.Inputs, reads []formula.Read, willChange func(*array) bool) (err error) {
	in.Variables, in.Random.Seed, in.Arrays = r.variables, r.job.Seed, nil
	if len(reads) > 0 {
		in.Arrays = make(map[string]*contents.Array, len(reads))
	}
	for _, read := range reads {
		if a := r.arrays[read.Array]; willChange != nil && willChange(a) {
			in.Arrays[a.Name], err = r.snapshot(a)
		} else {
			in.Arrays[a.Name], err = r.current(a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
