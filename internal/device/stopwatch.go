package device

import (
	"errors"
	"time"
)

// Stopwatch times work by a device's own clock.
type Stopwatch struct{ start, stop Event }

// NewStopwatch makes one for a device.
func NewStopwatch(d Device) (*Stopwatch, error) {
	start, err := d.NewEvent()
	if err != nil {
		return nil, err
	}
	stop, err := d.NewEvent()
	if err != nil {
		return nil, errors.Join(err, start.Close())
	}
	return &Stopwatch{start, stop}, nil
}

// Time returns how long the device took over the work that enqueue gives the queue.
func (s *Stopwatch) Time(queue Queue, enqueue func() error) (time.Duration, error) {
	if err := queue.Record(s.start); err != nil {
		return 0, err
	}
	if err := enqueue(); err != nil {
		return 0, err
	}
	if err := queue.Record(s.stop); err != nil {
		return 0, err
	}
	return s.stop.Since(s.start)
}

// Close releases its events.
func (s *Stopwatch) Close() error { return errors.Join(s.start.Close(), s.stop.Close()) }
