package telemetry

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpujob/gpujob/internal/job/plan"
)

// slowSensor counts its readings, and finds one more corrected error at each count.
type slowSensor struct {
	cost             time.Duration
	readings, counts atomic.Uint64
}

func (s *slowSensor) read(withErrors bool) (r Reading) {
	r.Figures[Temperature] = new(float64(s.readings.Add(1)))
	if withErrors {
		r.Errors = &Errors{Corrected: s.counts.Add(1)}
	}
	time.Sleep(s.cost)
	return r
}

func monitorOf(s sensor, log *Log) *Monitor {
	m := NewMonitor(log.Add)
	m.open = func(Source) sensor { return s }
	return m
}

var oneGPU = []Source{{ID: "gpu"}}

func TestNoReadingOverlapsASample(t *testing.T) {
	s := new(slowSensor)
	w := monitorOf(s, new(Log)).Watch(oneGPU, false)
	w.Start()
	defer w.Stop()
	figures := w.Time(func(between func()) {
		for range 2 {
			before := s.readings.Load()
			time.Sleep(interval + interval/2)
			if s.readings.Load() != before {
				t.Error("the device was read during a sample")
			}
			between()
		}
	})
	if figures[0].Readings != 2 {
		t.Errorf("got %d readings, want one after each sample", figures[0].Readings)
	}
	if short := w.Time(func(func()) {}); short[0].Temperature.Min <= figures[0].Temperature.Max {
		t.Error("a short benchmark has no reading of its own")
	}
}

func TestPace(t *testing.T) {
	for cost, want := range map[time.Duration][2]uint64{0: {400, 602}, 50 * time.Millisecond: {50, 120}} {
		synctest.Test(t, func(t *testing.T) {
			s := &slowSensor{cost: cost}
			w := monitorOf(s, new(Log)).Watch(oneGPU, false)
			w.Start()
			time.Sleep(time.Minute)
			w.Stop()
			if got := s.readings.Load(); got < want[0] || got > want[1] || s.counts.Load() > 62 {
				t.Errorf("at %s each, a minute had %d readings and %d counts of errors", cost, got, s.counts.Load())
			}
		})
	}
}

func TestBriefJobsShareReadingsAndLoseNoError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log Log
		var errors int64
		s := new(slowSensor)
		m := monitorOf(s, &log)
		for range 3000 {
			w := m.Watch(oneGPU, true)
			w.Start()
			if figures := w.Time(func(func()) { time.Sleep(time.Millisecond) }); figures[0].Temperature == nil {
				t.Fatal("a brief timing has no figures")
			}
			w.Stop()
			if rise := Judge(log.Take(), &plan.Job{}).Telemetry[0].CorrectedErrors; rise != nil {
				errors += *rise
			}
		}
		if counts := s.counts.Load(); s.readings.Load() > 32 || counts < 3 || uint64(errors) != counts-1 {
			t.Errorf("in 3 s there were %d readings, and %d counts of errors showed a rise of %d", s.readings.Load(), counts, errors)
		}
	})
}
