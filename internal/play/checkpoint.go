package play

import (
	"cmp"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// checkpoint is a copy, on the device, of every array, so that a step can be played again from the same start.
type checkpoint struct {
	saved  []savedArray
	shapes map[string]formula.ArrayType
}

type savedArray struct {
	array    *array
	storage  *storage
	writes   uint64
	poisoned bool
	given    *contents.Array
	copy     device.Pointer
	bytes    int64
}

// withCheckpoint saves the arrays for the length of use.
func (r *run) withCheckpoint(use func(*checkpoint) error) (err error) {
	c := &checkpoint{shapes: r.scope.Arrays}
	defer func() {
		for _, saved := range c.saved {
			if saved.copy != 0 {
				freed := saved.array.on.device.Free(saved.copy)
				err = cmp.Or(err, freed)
			}
		}
	}()
	for _, written := range r.job.Arrays {
		if err := r.saveInto(c, written); err != nil {
			return diag.Place(err, written.Pos)
		}
	}
	if err := r.waitForAll(); err != nil {
		return err
	}
	return use(c)
}

func (r *run) saveInto(c *checkpoint, written *plan.Array) error {
	a := r.arrays[written.Name]
	if err := r.reach(a); err != nil {
		return err
	}
	saved := savedArray{array: a, storage: a.storage, writes: a.writes, poisoned: a.poisoned, given: a.given, bytes: a.span()}
	if saved.bytes == 0 || a.readOnly {
		c.saved = append(c.saved, saved)
		return nil
	}
	at, err := a.on.device.Allocate(saved.bytes, device.DeviceMemory)
	if err != nil {
		return err
	}
	saved.copy = at
	c.saved = append(c.saved, saved)
	if err := a.imageCopy(a.on.queue, false); err != nil {
		return err
	}
	return a.on.queue.Copy(saved.copy, a.start, saved.bytes)
}

// restoreMemory queues the copies that put the saved bytes back where they were.
func (r *run) restoreMemory(c *checkpoint) error {
	r.generation++
	for _, saved := range c.saved {
		if saved.copy != 0 {
			if err := saved.array.on.queue.Copy(saved.storage.start, saved.copy, saved.bytes); err != nil {
				return err
			}
			if err := saved.storage.imageCopy(saved.array.on.queue, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// restore also undoes swaps, and the count of writes that random values depend on.
func (r *run) restore(c *checkpoint) error {
	for _, saved := range c.saved {
		saved.array.storage, saved.array.writes = saved.storage, saved.writes
		saved.storage.poisoned, saved.storage.given = saved.poisoned, saved.given
	}
	r.scope.Arrays = c.shapes
	r.layout++
	r.moves++
	r.listRegions()
	if err := r.restoreMemory(c); err != nil {
		return err
	}
	return r.waitForAll()
}

func (r *run) waitForAll() error {
	for _, set := range r.modules {
		if err := set.on.queue.Wait(); err != nil {
			return err
		}
	}
	return nil
}
