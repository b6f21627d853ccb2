package telemetry

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/result"
)

// Tally sums up one device's readings, in a fixed amount of memory.
type Tally struct {
	last            Reading
	asked, readings int // the second are those that gave anything
	answered        bool
	countedBefore   bool // the errors, before the job began

	figures          [figureCount]spread
	throttling       *Throttling // the latest
	reasons          [reasonCount]bool
	throttles, links int // the readings that had them
	link             linkTally
	errors, rise     *Errors // the latest; and their rise, once they have been counted twice
}

type spread struct {
	count            int
	least, sum, most float64
}

func (s *spread) add(value float64) {
	if s.count == 0 {
		s.least, s.most = value, value
	}
	s.count, s.least, s.sum, s.most = s.count+1, min(s.least, value), s.sum+value, max(s.most, value)
}

func (s *spread) result() *result.Range {
	if s.count == 0 {
		return nil
	}
	return &result.Range{Min: s.least, Mean: min(max(math.Round(10*s.sum/float64(s.count))/10, s.least), s.most), Max: s.most}
}

func (t *Tally) add(r Reading) {
	if t.last.Source == (Source{}) {
		t.countedBefore = r.Errors != nil
	}
	t.last, t.answered = r, t.answered || !r.isEmpty()
	t.addCounters(&r)
	if r.Occasion == Before {
		return
	}
	if t.asked++; !r.isEmpty() {
		t.readings++
	}
	for figure, value := range r.Figures {
		if value != nil {
			t.figures[figure].add(*value)
		}
	}
	if r.Throttling != nil {
		t.throttles++
		for reason, holds := range r.Throttling.Now {
			t.reasons[reason] = t.reasons[reason] || holds
		}
	}
	if t.link.add(&r); r.Link != nil {
		t.links++
	}
}

// addCounters takes a fall for a reset of the GPU, and not for a rise.
func (t *Tally) addCounters(r *Reading) {
	if r.Throttling != nil && t.throttling != nil {
		for reason, count := range r.Throttling.Counters {
			t.reasons[reason] = t.reasons[reason] || count > t.throttling.Counters[reason]
		}
	}
	if r.Errors != nil && t.errors != nil {
		t.rise = cmp.Or(t.rise, &Errors{})
		t.rise.Corrected += r.Errors.Corrected - min(r.Errors.Corrected, t.errors.Corrected)
		t.rise.Uncorrected += r.Errors.Uncorrected - min(r.Errors.Uncorrected, t.errors.Uncorrected)
	}
	t.throttling, t.errors = cmp.Or(r.Throttling, t.throttling), cmp.Or(r.Errors, t.errors)
}

func (t *Tally) result() result.Telemetry {
	summary := result.Telemetry{
		Device: t.last.Source.ID, Readings: t.readings, Missing: t.last.Missing,
		Temperature: t.figures[Temperature].result(), MemoryTemperature: t.figures[MemoryTemperature].result(), Power: t.figures[Power].result(),
		Clock: t.figures[Clock].result(), MemoryClock: t.figures[MemoryClock].result(), Busy: t.figures[Busy].result(),
		Link: cmp.Or(t.link.slowestSettled, t.link.fastest),
	}
	if t.throttles > 0 {
		summary.Throttled = new(slices.Contains(t.reasons[:powerCap], true))
	}
	for reason, held := range t.reasons {
		if held {
			summary.ThrottleReasons = append(summary.ThrottleReasons, reasonNames[reason])
		}
	}
	if t.rise != nil {
		summary.CorrectedErrors = new(int64(min(t.rise.Corrected, math.MaxInt64)))
		summary.UncorrectedErrors = new(int64(min(t.rise.Uncorrected, math.MaxInt64)))
	}
	return summary
}

// Log keeps a job's readings. Any goroutine may use it.
type Log struct {
	mutex   sync.Mutex
	tallies []Tally
}

// Add takes a reading of each of the job's devices, in their order.
func (l *Log) Add(readings []Reading) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for n, reading := range readings {
		if n == len(l.tallies) {
			l.tallies = append(l.tallies, Tally{})
		}
		l.tallies[n].add(reading)
	}
}

// Unfinished returns the job's devices if one has answered, and their last readings are still to come.
func (l *Log) Unfinished() (sources []Source) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if slices.ContainsFunc(l.tallies, func(t Tally) bool { return t.answered && t.last.Occasion != After }) {
		for n := range l.tallies {
			sources = append(sources, l.tallies[n].last.Source)
		}
	}
	return sources
}

// Take returns a tally for each device, and empties the log.
func (l *Log) Take() []Tally {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	tallies := l.tallies
	l.tallies = nil
	return tallies
}
