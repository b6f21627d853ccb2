package play

import (
	"cmp"
	"time"

	"github.com/gpujob/gpujob/internal/device"
)

// Waiting for a GPU costs more than a short launch, so a loop queues its launches in batches that grow while they stay
// short. If a batch faults or times out, the job's owner plays the job again Stepwise to learn which launch it was.
const (
	shortBatch   = 4 * time.Millisecond
	largestBatch = 4096
)

// batch is the Queued work that has not been waited for. It is all on one device, and shares one time limit, which is no
// longer than that of any step in it.
type batch struct {
	on           *target
	queued, size int
}

func (r *run) enqueue(s *Step, work Work) error {
	if r.batch.queued > 0 && (s.on != r.batch.on || cmp.Or(s.Timeout, r.options.Timeout) < r.clock.limit) {
		if err := r.synchronise(); err != nil {
			return err
		}
	}
	if r.batch.queued == 0 {
		r.batch.on = s.on
		r.startClock(Launching, s)
	}
	r.batch.queued++
	if err := work.Do(s.on.queue); err != nil {
		return err
	}
	if r.batch.queued >= r.batch.size || s.Verify != nil {
		return r.synchronise()
	}
	r.board.set(wordQueued, 1)
	return nil
}

// synchronise waits for the batch, and sizes the next by how long it took.
func (r *run) synchronise() error {
	b := &r.batch
	if b.queued == 0 {
		return nil
	}
	if err := r.waitForAll(); err != nil { // `together` may have given work to any device
		return err
	}
	if err := r.clock.check(); err != nil {
		r.end.TimedOut = true
		return err
	}
	switch took := time.Since(r.clock.began); {
	case took > 4*shortBatch:
		b.size = 1
	case took < shortBatch && b.queued >= b.size && !r.options.Stepwise && b.on.info.Kind != device.CPU:
		b.size = min(2*b.size, largestBatch)
	}
	b.queued = 0
	r.board.set(wordQueued, 0)
	r.begin(Filling)
	return nil
}
