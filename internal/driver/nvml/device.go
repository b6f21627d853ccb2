package nvml

import (
	"cmp"
	"unsafe"
)

// Device is a GPU.
type Device struct {
	library *Library
	handle  uintptr
}

// Clock is one of a GPU's clocks.
type Clock int32

// The clocks.
const (
	ClockSm  Clock = 1
	ClockMem Clock = 2
)

// Reasons is a set of reasons why the clocks are below their highest.
type Reasons uint64

// The reasons.
const (
	ApplicationsClocksSetting Reasons = 2 << iota
	SwPowerCap
	HwSlowdown
	SyncBoost
	SwThermalSlowdown
	HwThermalSlowdown
	HwPowerBrakeSlowdown
	DisplayClockSetting
)

// ErrorType is a kind of memory error.
type ErrorType int32

// The kinds.
const (
	Corrected ErrorType = iota
	Uncorrected
)

const (
	temperatureGpu     = 0
	temperatureVersion = uint32(unsafe.Sizeof(temperature{})) | 1<<24
	volatileEcc        = 0
	fieldMemoryTemp    = 82
	valueUnsignedInt   = 1
)

type temperature struct {
	version     uint32
	sensorType  int32
	temperature int32
}

type fieldValue struct {
	id        uint32 `c:"fieldId"`
	_         uint32
	_         [2]int64
	valueType int32
	status    Status `c:"nvmlReturn"`
	value     uint32 `c:"value.uiVal"`
	_         uint32
}

type utilisation struct{ gpu, memory uint32 }

// Temperature returns the chip's, in degrees Celsius.
func (d Device) Temperature() (float64, error) {
	if d.library.hasTemperatureV {
		asked := temperature{version: temperatureVersion, sensorType: temperatureGpu}
		err := d.library.call("nvmlDeviceGetTemperatureV", d.handle, uintptr(unsafe.Pointer(&asked)))
		return float64(asked.temperature), err
	}
	var degrees uint32
	err := d.library.call("nvmlDeviceGetTemperature", d.handle, temperatureGpu, uintptr(unsafe.Pointer(&degrees)))
	return float64(degrees), err
}

// MemoryTemperature returns the memory's, in degrees Celsius.
func (d Device) MemoryTemperature() (float64, error) {
	field := fieldValue{id: fieldMemoryTemp}
	err := d.library.call("nvmlDeviceGetFieldValues", d.handle, 1, uintptr(unsafe.Pointer(&field)))
	if err == nil && (field.status != 0 || field.valueType != valueUnsignedInt || field.value == 0) { // 0 from a GPU with no such sensor
		err = cmp.Or(field.status, NotSupported)
	}
	return float64(field.value), err
}

// Power returns watts. Since Ampere, that is the mean over a second.
func (d Device) Power() (float64, error) {
	var milliwatts uint32
	err := d.library.call("nvmlDeviceGetPowerUsage", d.handle, uintptr(unsafe.Pointer(&milliwatts)))
	return float64(milliwatts) / 1000, err
}

// Clock returns a clock's rate in MHz.
func (d Device) Clock(clock Clock) (float64, error) {
	var megahertz uint32
	err := d.library.call("nvmlDeviceGetClockInfo", d.handle, uintptr(clock), uintptr(unsafe.Pointer(&megahertz)))
	return float64(megahertz), err
}

// Busy returns the percentage of the driver's last period, of up to a second, in which a kernel ran.
func (d Device) Busy() (float64, error) {
	var used utilisation
	err := d.library.call("nvmlDeviceGetUtilizationRates", d.handle, uintptr(unsafe.Pointer(&used)))
	return float64(used.gpu), err
}

// Reasons returns what holds the clocks down now.
func (d Device) Reasons() (reasons Reasons, err error) {
	if d.library.hasEventReasons {
		err = d.library.call("nvmlDeviceGetCurrentClocksEventReasons", d.handle, uintptr(unsafe.Pointer(&reasons)))
	} else {
		err = d.library.call("nvmlDeviceGetCurrentClocksThrottleReasons", d.handle, uintptr(unsafe.Pointer(&reasons)))
	}
	return reasons, err
}

// Link returns the lanes and the generation that the PCIe link has now.
func (d Device) Link() (width, generation uint32, err error) {
	err = cmp.Or(d.library.call("nvmlDeviceGetCurrPcieLinkWidth", d.handle, uintptr(unsafe.Pointer(&width))),
		d.library.call("nvmlDeviceGetCurrPcieLinkGeneration", d.handle, uintptr(unsafe.Pointer(&generation))))
	return width, generation, err
}

// MaxLink returns the most that both the GPU and its slot can do.
func (d Device) MaxLink() (width, generation uint32, err error) {
	err = cmp.Or(d.library.call("nvmlDeviceGetMaxPcieLinkWidth", d.handle, uintptr(unsafe.Pointer(&width))),
		d.library.call("nvmlDeviceGetMaxPcieLinkGeneration", d.handle, uintptr(unsafe.Pointer(&generation))))
	return width, generation, err
}

// Errors counts the memory errors since the driver was loaded.
func (d Device) Errors(kind ErrorType) (count uint64, err error) {
	err = d.library.call("nvmlDeviceGetTotalEccErrors", d.handle, uintptr(kind), volatileEcc, uintptr(unsafe.Pointer(&count)))
	return count, err
}
