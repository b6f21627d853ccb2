// Package telemetry reads what GPUs say of themselves, sums the readings up, and holds them to a job's `health`.
//
// A worker's Monitor takes the readings, and hands each one over at once. The worker's owner keeps them in a Log, which
// therefore outlives a worker that dies with its GPU.
package telemetry

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/result"
)

// Source is a device, with all that it takes to find its telemetry.
type Source struct {
	ID        string
	Kind      device.Kind
	PCI, UUID string
}

// SourceOf returns a device's source.
func SourceOf(info *device.Info) Source { return Source{info.ID, info.Kind, info.PCI, info.UUID} }

// Figure is a quantity that is read as one number, in the unit of its field in result.Telemetry.
type Figure uint8

// The figures.
const (
	Temperature Figure = iota
	MemoryTemperature
	Power
	Clock
	MemoryClock
	Busy
	figureCount
)

// Occasion is when a reading was taken.
type Occasion uint8

// The occasions.
const (
	Playing Occasion = iota
	Timing           // between a benchmark's samples, and so under load
	Before           // only its counters matter
	After
)

// Reading is a device at one moment. What could not be read is nil.
type Reading struct {
	Source   Source
	Occasion Occasion

	Figures    [figureCount]*float64
	Throttling *Throttling
	Link       *result.Link
	Errors     *Errors // not in every reading, since they are slow to count

	Missing string // why nothing could be read
	Gone    bool   // the machine does not show the device
}

// Errors counts memory errors since some time in the past.
type Errors struct{ Corrected, Uncorrected uint64 }

func (r *Reading) isEmpty() bool {
	return r.Figures == [figureCount]*float64{} && r.Throttling == nil && r.Link == nil && r.Errors == nil
}

// sensor reads one device.
type sensor interface{ read(withErrors bool) Reading }

// absent is the sensor of a device that has none.
type absent struct {
	why  string
	gone bool
}

func (a absent) read(bool) Reading { return Reading{Missing: a.why, Gone: a.gone} }

func open(source Source) sensor {
	switch source.Kind {
	case device.CUDA:
		return openNVIDIA(systemNVML, source)
	case device.HIP:
		return openAMD(source)
	}
	return absent{why: string(source.Kind) + " has no telemetry"}
}

// ReadAfter takes the last readings of a job whose worker has died.
func ReadAfter(sources []Source) (readings []Reading) {
	for _, source := range sources {
		reading := open(source).read(true)
		reading.Source, reading.Occasion = source, After
		readings = append(readings, reading)
	}
	return readings
}
