package telemetry

import (
	"cmp"
	"errors"
	"sync"

	"github.com/gpujob/gpujob/internal/driver/nvml"
	"github.com/gpujob/gpujob/result"
)

// systemNVML is the driver's own, which must match the kernel's module. A toolkit has only a stub.
var systemNVML = sync.OnceValues(func() (*nvml.Library, error) { return nvml.Open("libnvidia-ml.so.1") })

var nvidiaReasons = [reasonCount]nvml.Reasons{
	thermal: nvml.SwThermalSlowdown | nvml.HwThermalSlowdown, powerBrake: nvml.HwPowerBrakeSlowdown, hardwareSlowdown: nvml.HwSlowdown,
	powerCap: nvml.SwPowerCap, clockSetting: nvml.ApplicationsClocksSetting | nvml.DisplayClockSetting | nvml.SyncBoost,
}

type nvidiaSensor struct {
	device                  nvml.Device
	maxWidth, maxGeneration uint32
}

func openNVIDIA(load func() (*nvml.Library, error), source Source) sensor {
	library, err := load()
	if err != nil {
		return absent{why: "NVML cannot be used: " + err.Error(), gone: isGone(err)}
	}
	// The address comes first: it also finds the GPU of a MIG instance, and a search by UUID wakes other GPUs.
	found, err := library.DeviceAt(source.PCI)
	if err != nil && !errors.Is(err, nvml.GpuIsLost) {
		found, err = library.DeviceWith(source.UUID)
	}
	if err != nil {
		return absent{why: err.Error(), gone: isGone(err)}
	}
	s := nvidiaSensor{device: found}
	if width, generation, err := found.MaxLink(); err == nil {
		s.maxWidth, s.maxGeneration = width, generation
	}
	return s
}

func isGone(err error) bool {
	return errors.Is(err, nvml.GpuIsLost) || errors.Is(err, nvml.NotFound) || errors.Is(err, nvml.GpuNotFound)
}

func (s nvidiaSensor) read(withErrors bool) (r Reading) {
	var first error
	succeeded := func(err error) bool {
		if first = cmp.Or(first, err); errors.Is(err, nvml.GpuIsLost) {
			first, r.Gone = err, true
		}
		return err == nil
	}
	figure := func(value float64, err error) *float64 {
		if succeeded(err) {
			return &value
		}
		return nil
	}
	r.Figures = [figureCount]*float64{
		Temperature: figure(s.device.Temperature()), MemoryTemperature: figure(s.device.MemoryTemperature()), Power: figure(s.device.Power()),
		Clock: figure(s.device.Clock(nvml.ClockSm)), MemoryClock: figure(s.device.Clock(nvml.ClockMem)), Busy: figure(s.device.Busy()),
	}
	if reasons, err := s.device.Reasons(); succeeded(err) {
		r.Throttling = throttlingOf(reasons, nvidiaReasons)
	}
	if width, generation, err := s.device.Link(); succeeded(err) {
		r.Link = linkOf(result.Link{Width: int(width), MaxWidth: int(s.maxWidth), Generation: int(generation), MaxGeneration: int(s.maxGeneration)})
	}
	if withErrors {
		corrected, errCorrected := s.device.Errors(nvml.Corrected)
		uncorrected, errUncorrected := s.device.Errors(nvml.Uncorrected)
		if succeeded(errCorrected) && succeeded(errUncorrected) {
			r.Errors = &Errors{corrected, uncorrected}
		}
	}
	if r.Gone || r.isEmpty() {
		r.Missing = first.Error()
	}
	return r
}
