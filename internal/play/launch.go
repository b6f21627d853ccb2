package play

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// Waiting for a GPU costs more than a short launch, so a loop queues its launches in batches that grow while they stay
// short. If a batch faults or times out, the job's owner plays the job again Stepwise to learn which launch it was.
const (
	shortBatch   = 4 * time.Millisecond
	largestBatch = 4096
)

// batch is the launches that have not been waited for.
type batch struct {
	launches, size int
	deadline
}

// deadline is the time limit of running code.
type deadline struct {
	activity Activity
	began    time.Time
	limit    time.Duration
}

// beginRunning shows that the code under test is about to run.
func (r *run) beginRunning(activity Activity, s *step) deadline {
	d := deadline{activity, time.Now(), cmp.Or(s.Timeout, r.options.Timeout)}
	if left := r.loopDeadline.Sub(d.began); !r.loopDeadline.IsZero() && left < d.limit {
		d.activity, d.limit = Looping, max(left, 1)
	}
	r.board.Begin(d.activity, d.limit)
	return d
}

// check catches code that overran by less than the player's owner can notice.
func (d deadline) check() error {
	if time.Since(d.began) > d.limit {
		return d.activity.TimedOut(d.limit)
	}
	return nil
}

func (r *run) playLaunch(s *step) error {
	k, err := r.kernel(s.module, s.signature)
	if err != nil {
		return err
	}
	launch := &s.launching
	if err := s.launch.Evaluate(launch, &k.resources, &s.actionInputs); err != nil {
		return err
	}
	s.kernel, launch.Kernel, launch.Via, launch.Buffers = k, k.Kernel, s.Launch.Via, r.regions
	if r.prover.rehearsing {
		return nil
	}
	if s.Launch.AtMost != nil {
		r.checkLimits(s)
	}
	if r.timer.recording() && !s.isEmpty() {
		recorded := *launch
		recorded.Args = slices.Clone(launch.Args)
		r.timer.record(true, func() error { return r.queue.Launch(&recorded) })
	}
	return r.enqueue(s)
}

func (s *step) isEmpty() bool { return slices.Contains(s.launching.Grid[:], 0) }

func (r *run) enqueue(s *step) error {
	if s.isEmpty() {
		return nil
	}
	if r.batch.launches > 0 && cmp.Or(s.Timeout, r.options.Timeout) < r.batch.limit {
		if err := r.settle(); err != nil {
			return err
		}
	}
	if r.batch.launches == 0 {
		r.batch.deadline = r.beginRunning(Launching, s)
	}
	r.batch.launches++
	r.epoch++
	if err := r.queue.Launch(&s.launching); err != nil {
		return diag.Place(err, s.Launch.Pos)
	}
	if r.batch.launches >= r.batch.size || s.Verify != nil {
		return r.settle()
	}
	r.board.set(wordQueued, 1)
	return nil
}

// settle waits for the launches that are still running.
func (r *run) settle() error {
	if r.batch.launches == 0 {
		return nil
	}
	if err := r.queue.Wait(); err != nil {
		return err
	}
	if err := r.batch.check(); err != nil {
		r.end.TimedOut = true
		return err
	}
	switch took := time.Since(r.batch.began); {
	case took > 4*shortBatch:
		r.batch.size = 1
	case took < shortBatch && r.batch.launches >= r.batch.size && !r.options.Stepwise && r.info.Kind != device.CPU:
		r.batch.size = min(2*r.batch.size, largestBatch)
	}
	r.batch.launches = 0
	r.board.set(wordQueued, 0)
	r.begin(Filling)
	return nil
}

func (r *run) checkLimits(s *step) {
	exceeded, unchecked := bind.CheckLimits(s.Launch, &s.kernel.resources, &r.info)
	if exceeded != nil {
		record(&s.report, exceeded)
	}
	for _, text := range unchecked {
		note(&s.report, text)
	}
	r.end.Checked = r.end.Checked || len(unchecked) < len(s.Launch.AtMost)
}

// describeLaunch returns the step's latest launch, or nil if it did not come to one.
func (s *step) describeLaunch() *result.Launch {
	if s.kernel == nil {
		return nil
	}
	figure := func(value int64) *int64 {
		if value == device.Unknown {
			return nil
		}
		return &value
	}
	resources := s.kernel.resources
	return &result.Launch{
		Kernel: s.Launch.Kernel.Text, Module: s.Launch.Module,
		Grid: s.launching.Grid, Block: s.launching.Block, DynamicSharedBytes: s.launching.Shared,
		Via: string(s.Launch.Via), EntryPoint: s.kernel.EntryPoint(s.Launch.Via), Args: s.launch.Arguments(),
		Registers: figure(resources.Registers), SharedBytes: figure(resources.SharedBytes),
		LocalBytes: figure(resources.LocalBytes),
	}
}
