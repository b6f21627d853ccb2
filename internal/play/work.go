package play

import (
	"cmp"
	"time"

	"github.com/gpujob/gpujob/internal/device"
)

// Mode is a kind of work. It decides all that the player does around the work, so that no action has to.
type Mode uint8

// The modes.
const (
	// Queued work gives the queue something that is under test, such as a kernel, and may return before that is done.
	// It has the step's time limit. --prove leaves it out, and bench times it.
	Queued Mode = iota
	// Call work runs code under test on the host. It is like Queued work, except that a timed loop that has Queued work too repeats it without timing it.
	Call
	// Setup work prepares the device for what is under test. --prove keeps it, and bench repeats it without timing it.
	Setup
	// Program work runs another process, with a time limit, and leaves the device alone. --prove keeps it, and bench does
	// not repeat it.
	Program
	// Once work cannot be undone, as when it writes a file. --prove leaves it out, and bench does not repeat it.
	Once
)

// Work is something to do with a device.
type Work interface {
	Do(device.Queue) error
	// Repeat returns work that has the same effect on the device, whatever the action has gone on to do by then, and that
	// judges nothing.
	Repeat() Work
}

// WorkFunc is Work that is its own repeat.
type WorkFunc func(device.Queue) error

// Do calls the function.
func (f WorkFunc) Do(queue device.Queue) error { return f(queue) }

// Repeat returns the function.
func (f WorkFunc) Repeat() Work { return f }

// Do is the only way for an action to reach a device's queue. Work of any mode but Queued begins when all earlier work has
// ended.
func (s *Step) Do(mode Mode, work Work) error { return s.run.do(s, s.on, mode, work) }

// do takes a nil step for Setup work, which has no time limit of its own.
func (r *run) do(s *Step, on *target, mode Mode, work Work) error {
	isUnderTest := mode == Queued || mode == Call
	if r.prover.dryRun && (isUnderTest || mode == Once) {
		r.prover.leftOutWork = true
		r.prover.leftOutLaunch = r.prover.leftOutLaunch || mode == Queued
		return nil
	}
	if r.timer.recording() && !r.prover.dryRun && (isUnderTest || mode == Setup) {
		r.timer.operations = append(r.timer.operations, operation{work.Repeat(), on.queue, mode, mode == Queued})
	}
	if isUnderTest {
		r.generation++
		r.runs++
	}
	if mode == Queued {
		r.uncheckedLaunch = true
		return r.enqueue(s, work)
	}
	if err := r.synchronise(); err != nil {
		return err
	}
	switch mode {
	case Call:
		r.startClock(Calling, s)
		if err := work.Do(on.queue); err != nil {
			return err
		}
		return r.clock.check()
	case Program:
		r.board.Begin(Executing, cmp.Or(s.Timeout, r.options.HostTimeout))
		defer r.begin(Filling)
	}
	return work.Do(on.queue)
}

// clock is the time limit of the code under test that is running.
type clock struct {
	activity Activity
	began    time.Time
	limit    time.Duration
}

// startClock shows that the code under test is about to run.
func (r *run) startClock(activity Activity, s *Step) {
	r.clock = clock{activity, time.Now(), cmp.Or(s.Timeout, r.options.Timeout)}
	if left := r.loopDeadline.Sub(r.clock.began); !r.loopDeadline.IsZero() && left < r.clock.limit {
		r.clock.activity, r.clock.limit = Looping, max(left, 1)
	}
	r.board.Begin(r.clock.activity, r.clock.limit)
}

// check catches code that overran by less than the player's owner can notice.
func (c clock) check() error {
	if time.Since(c.began) > c.limit {
		return c.activity.TimedOut(c.limit)
	}
	return nil
}
