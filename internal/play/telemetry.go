package play

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

// newWatch is nil for a job that records no telemetry.
func (r *run) newWatch() *telemetry.Watch {
	if r.Monitor == nil || r.job.Health == nil && !r.timesAGPU() {
		return nil
	}
	var sources []telemetry.Source
	for _, on := range r.targets[:min(r.job.Devices(), len(r.targets))] {
		sources = append(sources, telemetry.SourceOf(new(on.device.Info()))) // not as --strict renames it
	}
	return r.Monitor.Watch(sources, r.options.Glance.IsSet() && r.job.Health == nil)
}

func (r *run) timesAGPU() bool {
	if !r.options.Bench || r.targets[0].info.Kind == device.CPU {
		return false
	}
	for step := range plan.Walk(r.job.Steps) {
		if step.Bench != nil {
			return true
		}
	}
	return false
}

// startWatch returns the function that stops it. A slow driver is no fault of a kernel's, and so has the host's time limit.
func (r *run) startWatch() (stop func()) {
	if r.watch == nil {
		return func() {}
	}
	r.watch.Start()
	return func() {
		r.board.Begin(Checking, r.options.HostTimeout)
		r.watch.Stop()
	}
}

// watchTiming runs a step's benchmark, which calls between after each sample, and returns the devices' figures.
func (r *run) watchTiming(s *Step, measure func(between func())) []result.Telemetry {
	if r.watch == nil {
		measure(func() {})
		return nil
	}
	r.begin(Checking)
	figures := r.watch.Time(func(read func()) {
		measure(func() {
			r.begin(Checking)
			read()
		})
	})
	if reasons := telemetry.Throttled(figures...); reasons != "" {
		s.Warn(diag.At(s.Bench.Pos, "the GPU was throttled while this was timed (%s)", reasons).WithCode(result.CodeThrottled).
			WithHint("the time is likely too long; look at the GPU's cooling and power supply"))
	}
	return figures
}
