package play

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// timer records what a step with `bench` does to the device, to do it again for each sample without evaluating or
// checking anything.
type timer struct {
	steps      int // those being recorded, one inside another
	operations []operation
	names      []string
	medians    map[string]float64 // of the steps that have been timed, by their own names
}

type operation struct {
	Work
	queue device.Queue
	mode  Mode
	timed bool
}

func (t *timer) recording() bool { return t.steps > 0 }

// uniqueName tells apart steps of one name, so that `gpujob compare` can pair them.
func (t *timer) uniqueName(name string) string {
	unique := name
	for n := 2; slices.Contains(t.names, unique); n++ {
		unique = fmt.Sprintf("%s (%d)", name, n)
	}
	t.names = append(t.names, unique)
	return unique
}

// timingCalls has the calls timed, if there is nothing else to time.
func timingCalls(operations []operation) []operation {
	if slices.ContainsFunc(operations, func(o operation) bool { return o.timed }) {
		return operations
	}
	operations = slices.Clone(operations)
	for n := range operations {
		operations[n].timed = operations[n].mode == Call
	}
	return operations
}

// compare gives a timing its speed-up over the step that it is held against, and keeps it for later ones.
func (t *timer) compare(s *Step, timing *result.Bench) {
	if other, found := t.medians[s.Bench.Against]; found && timing.MedianSeconds > 0 {
		timing.Against, timing.Speedup = s.Bench.Against, other/timing.MedianSeconds
	} else if s.Bench.Against != "" {
		s.Note(fmt.Sprintf("%q was not timed, so there is nothing to compare with", s.Bench.Against))
	}
	if t.medians == nil {
		t.medians = map[string]float64{}
	}
	t.medians[s.Name] = timing.MedianSeconds
}

// playTimed plays and checks a step, and times it if it and the steps before it have passed.
func (r *run) playTimed(s *Step) error {
	s.timed = true
	bytes, flops, err := r.workOf(s)
	if err != nil {
		return err
	}
	return r.withCheckpoint(func(start *checkpoint) error {
		first := len(r.timer.operations)
		r.timer.steps++
		err := r.actAndCheck(s)
		if err == nil {
			err = r.synchronise()
		}
		operations := timingCalls(r.timer.operations[first:])
		r.timer.steps--
		if !r.timer.recording() {
			r.timer.operations = nil
		}
		if err != nil || r.failed || s.report.Status == result.Failed {
			return err
		}
		if !slices.ContainsFunc(operations, func(o operation) bool { return o.timed }) {
			note(&s.report, "nothing was launched, so nothing was timed")
			if limits := s.Bench; limits.HasLimit() {
				s.Fail(diag.Place(diag.New(diag.UnderTest, "nothing was launched, so the limits of bench were not met"), limits.Pos))
			}
			return nil
		}
		timing, err := r.measure(s, start, operations)
		if err != nil {
			return err
		}
		if err := r.checkTimed(s, start); err != nil || s.report.Status == result.Failed {
			return err
		}
		timing.Name = r.timer.uniqueName(s.Name)
		bench.Rate(&timing, bytes, flops, r.peakFor(s))
		r.timer.compare(s, &timing)
		s.report.Benches = append(s.report.Benches, timing)
		s.CountAsCheck()
		if s.Bench.MinPeakShare > 0 && r.peakFor(s) == 0 {
			s.Warn(diag.At(s.Bench.Pos, "min_peak_share was not checked: the peak bandwidth is not known").WithCode(result.CodeUnknownPeak))
		}
		if timing.PeakShare > 1 {
			s.Warn(diag.At(s.Bench.Pos, "the bandwidth is above the device's peak").WithCode(result.CodeAbovePeak).
				WithHint("`bytes` may count more than the kernel moves, the data may stay in a cache, or the timed launches may skip work"))
		}
		if err := bench.Judge(timing, s.Bench); err != nil && !r.options.Glance.IsSet() {
			record(&s.report, diag.Place(err, s.Bench.Pos))
		}
		return nil
	})
}

// checkTimed applies a step's checks to what the last sample left, since a kernel may work only on its first launch. The
// checks inside a loop have lost their inputs by then, so such a loop is played once more from its start.
func (r *run) checkTimed(s *Step, start *checkpoint) (err error) {
	if r.options.Update {
		return nil
	}
	first := s.report
	s.report = result.Step{Status: result.Passed}
	err = r.runChecks(s)
	if err == nil && s.report.Status == result.Passed && slices.ContainsFunc(s.inner, (*Step).checksAnything) && !r.timer.recording() {
		s.report.Checks = nil
		if err = r.restore(start); err != nil {
			return err
		}
		err = r.actAndCheck(s)
	}
	if s.report.Status == result.Failed {
		s.report.Message = "after the timed launches, " + s.report.Message
		s.Note("the first launch was right, and a timed one was not: does the kernel keep state that nothing resets?")
	} else if err == nil {
		s.report = first
	}
	return err
}

// peakFor is 0 for a copy that may cross the bus, whose limit is not that of the device's memory.
func (r *run) peakFor(s *Step) float64 {
	isHosts := func(a *plan.Array) bool { return a.Memory == device.PinnedMemory || a.Memory == device.HostMemory }
	if !s.effects.RunsCode && (r.job.Devices() > 1 || slices.ContainsFunc(r.job.Arrays, isHosts)) {
		return 0
	}
	return s.on.info.PeakBandwidth
}

func (r *run) workOf(s *Step) (bytes, flops float64, err error) {
	numbers, err := bind.CompileNumbers(s.scope, "the amount of work", s.Bench.Bytes, s.Bench.Flops)
	if err != nil {
		return 0, 0, err
	}
	in, err := r.inputs(numbers.Reads)
	if err != nil {
		return 0, 0, err
	}
	moved, errBytes := numbers.Value(0, in)
	computed, errFlops := numbers.Value(1, in)
	return moved.Float(), computed.Float(), cmp.Or(errBytes, errFlops)
}

// leastFlush also keeps the device busy while the first launch is on its way, which would otherwise be timed.
const leastFlush = 32 << 20

// flushFor says what to clear before each sample. For a warm cache that is only some host memory, which keeps a GPU as busy.
func flushFor(s *Step) (bytes int64, _ device.Memory) {
	switch {
	case !s.Bench.Warm:
		return max(2*s.on.info.CacheBytes, leastFlush), device.DeviceMemory
	case s.on.info.Kind == device.CPU:
		return 1, device.DeviceMemory
	}
	return 1 << 20, device.PinnedMemory
}

func (r *run) measure(s *Step, start *checkpoint, operations []operation) (result.Bench, error) {
	stopwatch, err := device.NewStopwatch(s.on.device)
	if err != nil {
		return result.Bench{}, err
	}
	defer stopwatch.Close()
	flushBytes, memory := flushFor(s)
	flush, err := s.on.device.Allocate(flushBytes, memory)
	if err != nil {
		return result.Bench{}, err
	}
	limit := cmp.Or(s.Timeout, r.options.Timeout)
	if s.For != nil {
		limit = cmp.Or(s.Timeout, DefaultLoopTimeout)
	}
	sample := func() (time.Duration, error) {
		r.board.Begin(Launching, limit)
		if err := r.restoreMemory(start); err != nil {
			return 0, err
		}
		if r.job.Devices() > 1 { // the others' copies are in no order with this queue
			if err := r.waitForAll(); err != nil {
				return 0, err
			}
		}
		if err := s.on.queue.Clear(flush, flushBytes); err != nil {
			return 0, err
		}
		return replay(stopwatch, s.on.queue, operations)
	}
	var timing result.Bench
	figures := r.watchTiming(s, func(between func()) {
		watched := func() (time.Duration, error) {
			defer between()
			return sample()
		}
		if glance := r.options.Glance; glance.IsSet() {
			timing, err = glance.Measure(watched)
		} else {
			timing, err = bench.Measure(watched, 0)
		}
	})
	timing.Telemetry = figures
	r.begin(Filling)
	freed := s.on.device.Free(flush)
	return timing, cmp.Or(err, freed)
}

// replay does the operations, and returns the device's time over those that are timed. Each unbroken run is timed as one.
func replay(stopwatch *device.Stopwatch, queue device.Queue, operations []operation) (time.Duration, error) {
	var total time.Duration
	for len(operations) > 0 {
		length := slices.IndexFunc(operations, func(o operation) bool { return o.timed != operations[0].timed })
		if length < 0 {
			length = len(operations)
		}
		alike := operations[:length]
		operations = operations[length:]
		if alike[0].timed {
			took, err := stopwatch.Time(queue, func() error { return doAll(queue, alike) })
			if err != nil {
				return 0, err
			}
			total += took
			continue
		}
		if err := queue.Wait(); err != nil {
			return 0, err
		}
		if err := doAll(queue, alike); err != nil {
			return 0, err
		}
	}
	return total, nil
}

// doAll waits wherever the work moves to another device, so that all of it lies between what comes before and after on queue.
func doAll(queue device.Queue, operations []operation) error {
	last := queue
	for _, o := range operations {
		if o.queue != last {
			if err := last.Wait(); err != nil {
				return err
			}
		}
		if err := o.Do(o.queue); err != nil {
			return err
		}
		last = o.queue
	}
	if last != queue {
		return last.Wait()
	}
	return nil
}
