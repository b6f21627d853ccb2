package telemetry

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/gpujob/gpujob/result"
)

const (
	// interval is the least time between readings. Drivers renew their figures about as often.
	interval = 100 * time.Millisecond
	// errorInterval is the least time between counts of errors, each of which asks the hardware.
	errorInterval = time.Second
	// restFactor keeps a slow driver from taking more than a twentieth of the time.
	restFactor = 19
)

// Monitor reads devices for one job after another. It loads no library until a job asks for a reading.
type Monitor struct {
	tell   func([]Reading)
	open   func(Source) sensor
	gauges map[Source]*gauge
}

// NewMonitor returns a monitor that tells of a reading of all the job's devices at a time, from any goroutine.
func NewMonitor(tell func([]Reading)) *Monitor {
	return &Monitor{tell: tell, open: open, gauges: map[Source]*gauge{}}
}

// gauge is a sensor, with what it said last.
type gauge struct {
	source         Source
	sensor         func() sensor
	last           Reading
	errors         *Errors
	due, errorsDue time.Time
}

func (g *gauge) read(withErrors bool) {
	sensor := g.sensor()
	began := time.Now()
	withErrors = withErrors || began.After(g.errorsDue)
	g.last = sensor.read(withErrors)
	g.last.Source, g.errors = g.source, cmp.Or(g.last.Errors, g.errors)
	rest := restFactor * time.Since(began)
	if withErrors {
		g.errorsDue, rest = time.Now().Add(max(errorInterval, rest)), 0
	}
	g.due = time.Now().Add(max(interval, rest))
}

// Watch is the reading of one job's devices.
type Watch struct {
	tell    func([]Reading)
	gauges  []*gauge
	isBrief bool

	reading sync.Mutex // held for a reading, and for all of a benchmark
	stop    chan struct{}
	running sync.WaitGroup
}

// Watch begins to open the devices' sensors. A brief watch, for one of many short jobs, makes do with the readings
// that fall due, and otherwise repeats the last.
func (m *Monitor) Watch(sources []Source, isBrief bool) *Watch {
	w := &Watch{tell: m.tell, isBrief: isBrief, stop: make(chan struct{})}
	for _, source := range sources {
		if m.gauges[source] == nil {
			m.gauges[source] = &gauge{source: source, sensor: sync.OnceValue(func() sensor { return m.open(source) })}
			go m.gauges[source].sensor()
		}
		w.gauges = append(w.gauges, m.gauges[source])
	}
	return w
}

// Start notes where the counters stand, and then reads the devices in the background until Stop.
func (w *Watch) Start() {
	if w.isBrief && w.gauges[0].errors != nil { // what rose since the last count is not to be lost between two jobs
		before := w.latest(Before)
		for n, g := range w.gauges {
			before[n].Errors = g.errors
		}
		w.tell(before)
	} else {
		w.take(Before, !w.isBrief)
	}
	w.running.Go(func() {
		ticker := time.NewTicker(interval / 4)
		defer ticker.Stop()
		for {
			select {
			case <-w.stop:
				return
			case <-ticker.C:
				w.reading.Lock()
				if w.isDue() {
					w.take(Playing, false)
				}
				w.reading.Unlock()
			}
		}
	})
}

// Stop takes the last readings.
func (w *Watch) Stop() {
	close(w.stop)
	w.running.Wait()
	w.take(After, !w.isBrief)
}

func (w *Watch) isDue() bool {
	return !slices.ContainsFunc(w.gauges, func(g *gauge) bool { return time.Now().Before(g.due) })
}

// take reads the devices if that is due, or if it must be done in full, and otherwise repeats their last readings.
func (w *Watch) take(occasion Occasion, inFull bool) []Reading {
	isFresh := inFull || w.isDue()
	for _, g := range w.gauges {
		if g.last.Errors = nil; isFresh {
			g.read(inFull)
		}
	}
	readings := w.latest(occasion)
	w.tell(readings)
	return readings
}

func (w *Watch) latest(occasion Occasion) []Reading {
	readings := make([]Reading, len(w.gauges))
	for n, g := range w.gauges {
		readings[n] = g.last
		readings[n].Occasion = occasion
	}
	return readings
}

// Time runs a benchmark, which calls between after each sample. The devices are read only there, so that no reading
// overlaps a timing. It returns the figures of those that gave any, without the errors, which belong to the job.
func (w *Watch) Time(measure func(between func())) (figures []result.Telemetry) {
	w.reading.Lock()
	defer w.reading.Unlock()
	var log Log
	log.Add(w.latest(Before))
	taken := false
	measure(func() {
		if w.isDue() {
			log.Add(w.take(Timing, false))
			taken = true
		}
	})
	switch {
	case taken:
	case w.isBrief:
		log.Add(w.latest(Playing))
	default:
		for _, g := range w.gauges {
			g.due = time.Time{}
		}
		log.Add(w.take(Timing, false))
	}
	for _, tally := range log.Take() {
		if tally.rise = nil; tally.readings > 0 {
			figures = append(figures, tally.result())
		}
	}
	return figures
}
