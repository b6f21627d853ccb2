package telemetry

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/nvml"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/telemetry/telemetrytest"
	"github.com/gpujob/gpujob/result"
)

func limit(key string, most float64) *plan.Limit {
	return &plan.Limit{Key: plan.Name{Text: key}, Most: most}
}

var everyLimit = &plan.Job{Health: &plan.Health{
	MaxTemperature: limit("max_temperature", 90), MaxCorrectedErrors: limit("max_corrected_errors", 0),
	Unthrottled: limit("throttled", 0), FullLink: limit("full_link", 0),
}}

// judged reads a sensor before a job, and then after each change. The last is the job's end.
func judged(s sensor, changes ...func()) Verdict {
	var log Log
	read := func(occasion Occasion) {
		reading := s.read(true)
		reading.Source.ID, reading.Occasion = "gpu", occasion
		log.Add([]Reading{reading})
	}
	read(Before)
	for n, change := range changes {
		if change(); n == len(changes)-1 {
			read(After)
		} else {
			read(Playing)
		}
	}
	return Judge(log.Take(), everyLimit)
}

func nothing() {}

// outcome lists the faults, and then the limits that were not checked.
func outcome(v Verdict) string {
	var words []string
	for _, code := range v.Telemetry[0].Faults {
		words = append(words, string(code))
	}
	for _, key := range v.Telemetry[0].NotChecked {
		words = append(words, key+"?")
	}
	return strings.Join(words, " ")
}

const nothingChecked = "max_corrected_errors? max_temperature? throttled? full_link?"

func wantSound(t *testing.T, s sensor) {
	t.Helper()
	steady := func(value float64) *result.Range { return &result.Range{Min: value, Mean: value, Max: value} }
	want := []result.Telemetry{{
		Device: "gpu", Readings: 1, Temperature: steady(55), MemoryTemperature: steady(48), Power: steady(300), Clock: steady(1700),
		MemoryClock: steady(1600), Busy: steady(100), Throttled: new(false), CorrectedErrors: new(int64), UncorrectedErrors: new(int64),
		Link: &result.Link{Width: 16, MaxWidth: 16, Generation: 4, MaxGeneration: 4},
	}}
	if difference := cmp.Diff(want, judged(s, nothing).Telemetry); difference != "" {
		t.Error(difference)
	}
}

func TestNVIDIA(t *testing.T) {
	second := Source{PCI: "0000:3B:00.0", UUID: "GPU-second"}
	openAt := func(library *telemetrytest.NVML, source Source) sensor {
		return openNVIDIA(func() (*nvml.Library, error) { return nvml.Open(library.Path) }, source)
	}
	wantSound(t, openAt(telemetrytest.NewNVML(t, "nvmlDeviceGetTemperatureV", "nvmlDeviceGetCurrentClocksEventReasons"), second))
	library := telemetrytest.NewNVML(t, "nvmlDeviceGetTemperature", "nvmlDeviceGetCurrentClocksThrottleReasons")
	wantSound(t, openAt(library, Source{PCI: second.PCI, UUID: "MIG-of-the-second"}))
	wantSound(t, openAt(library, Source{PCI: "0000:00:07.0", UUID: second.UUID}))

	for setting, want := range map[string]string{
		"temperature 90": "", "temperature 91": "too_hot", "temperature -3": "max_temperature?", "memory_temperature -3": "",
		"corrected 8": "corrected_errors", "uncorrected 2": "uncorrected_errors", "corrected 0": "", "corrected -3": "max_corrected_errors?",
		"reasons 0x117": "", "reasons 0x8": "throttled", "reasons 0x20": "throttled", "reasons 0x40": "throttled", "reasons 0x84": "throttled",
		"width 8": "degraded_link", "generation 3": "degraded_link", "generation 1\nbusy 0": "full_link?", "busy 0": "",
		"status 15": "device_lost " + nothingChecked, "status 999": nothingChecked,
	} {
		library.Set()
		if got := outcome(judged(openAt(library, second), func() { library.Set(setting) })); got != want {
			t.Errorf("with %q: got %q, want %q", setting, got, want)
		}
	}

	for setting, says := range map[string]string{"init 18": "different versions", "find -6": "no such GPU"} {
		library.Set(setting)
		if v := judged(openAt(library, second), nothing); outcome(v) != nothingChecked || !strings.Contains(v.Unchecked.Error(), says) {
			t.Errorf("with %q: got %q and %v", setting, outcome(v), v.Unchecked)
		}
	}
}

func TestAMD(t *testing.T) {
	type gpu = *telemetrytest.AMD
	openAt := func(pci string) sensor { return open(Source{Kind: device.HIP, PCI: pci}) }
	for name, differ := range map[string]func(gpu){
		"as it is":           func(gpu) {},
		"a cold hot spot":    func(g gpu) { g.Throttle(telemetrytest.HotSpot) },
		"a newer card":       func(g gpu) { g.Set("../../max_link_speed", "32.0 GT/s PCIe\n") },
		"an older kernel":    func(g gpu) { g.Set("../../current_link_speed", "16 GT/s\n") },
		"errors of the link": func(g gpu) { g.Set("ras/xgmi_wafl_err_count", "Query currently inaccessible\n") },
		"no frequency files": func(g gpu) {
			g.Remove("hwmon/hwmon3/freq1_input")
			g.Set("pp_dpm_sclk", "0: 500Mhz \n1: 1700Mhz *\n2: 2100Mhz \n")
		},
		"an MI300": func(g gpu) {
			g.Remove("hwmon/hwmon3/temp1_input", "hwmon/hwmon3/power1_average", "ras/umc_err_count", "ras/gfx_err_count")
			g.Set("hwmon/hwmon3/power1_input", "300000000\n")
			g.Set("ras/aca_umc", "ue: 0\nce: 0\nde: 0\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			differ(telemetrytest.Sysfs(t)[2])
			wantSound(t, openAt("0000:C2:00.0"))
			wantSound(t, openAt("0000:c2:00.3"))
		})
	}

	for name, c := range map[string]struct {
		changes []func(gpu)
		want    string
	}{
		"hot for a moment":  {[]func(gpu){func(g gpu) { g.Heat(95) }, func(g gpu) { g.Heat(60) }}, "too_hot"},
		"hot, then no more": {[]func(gpu){func(g gpu) { g.Heat(95) }, func(g gpu) { g.Remove("hwmon") }}, "too_hot"},
		"a deferred error":  {[]func(gpu){func(g gpu) { g.Set("ras/umc_err_count", "ue: 0\nce: 0\nde: 1\n") }}, "uncorrected_errors"},
		"errors, then a reset": {[]func(gpu){
			func(g gpu) { g.SetErrors(1, 0) }, func(g gpu) { g.SetErrors(0, 0) }}, "corrected_errors"},
		"a block that comes back": {[]func(gpu){
			func(g gpu) { g.Set("ras/gfx_err_count", "Query currently inaccessible\n") }, func(g gpu) { g.Set("ras/gfx_err_count", "ue: 1\nce: 7\n") }}, ""},
		"a link that wakes": {[]func(gpu){func(g gpu) { g.SetLink(1, "2.5") }, func(g gpu) { g.SetLink(16, "16.0") }}, ""},
		"a link that narrows half-way": {
			append([]func(gpu){func(gpu) {}}, slices.Repeat([]func(gpu){func(g gpu) { g.SetLink(4, "16.0") }}, settledAfter)...), "degraded_link"},
		"a link that does not answer": {[]func(gpu){func(g gpu) { g.SetLink(63, "16.0") }}, "full_link?"},
		"lost half-way":               {[]func(gpu){func(gpu) {}, func(g gpu) { g.Remove(".") }}, "device_lost " + nothingChecked},
	} {
		t.Run(name, func(t *testing.T) {
			g := telemetrytest.Sysfs(t)[0]
			var changes []func()
			for _, change := range c.changes {
				changes = append(changes, func() { change(g) })
			}
			if got := outcome(judged(openAt(g.PCI), changes...)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}

	t.Run("never there", func(t *testing.T) {
		telemetrytest.Sysfs(t)
		if got := outcome(judged(openAt("0000:c7:00.0"), nothing)); got != nothingChecked {
			t.Errorf("got %q", got)
		}
	})
}

// The tables' fields up to those that tell of throttling, in the kernel's order. Each begins with four bytes of header.
type (
	metrics13 struct {
		Edge, HotSpot                  uint16
		OtherHeat, UseAndPower         [4]uint16
		Energy, Time                   uint64
		Clocks                         [14]uint16
		OwnStatus                      uint32
		Fan, LinkWidth, LinkSpeed, Pad uint16
		Activity                       [2]uint32
		MemoryHeat                     [4]uint16
		FirmwareTime                   uint64
		Voltages                       [4]uint16
		Status                         uint64
	}
	metrics22 struct {
		Heat      [12]uint16
		Use       [2]uint16
		Time      uint64
		Power     [12]uint16
		Clocks    [22]uint16
		OwnStatus uint32
		Fan       [4]uint16
		Status    uint64
	}
	metrics16 struct {
		HeatPowerAndUse [6]uint16
		Energy, Time    uint64
		Cycles          uint32
		Residencies     [5]uint32
	}
	metrics17 struct {
		HeatPowerAndUse         [6]uint16
		Bandwidth, Energy, Time uint64
		Cycles                  uint32
		Residencies             [5]uint32
	}
	metrics19 struct {
		Count       int32
		ClocksTag   uint64
		Clocks      [3]uint16
		Residencies [5]tagged
	}
	tagged struct {
		Tag   uint64
		Value uint32
	}
)

func table[T metrics13 | metrics22 | metrics16 | metrics17 | metrics19](format, content byte, fields T) []byte {
	bytes, _ := binary.Append([]byte{0, 0, format, content}, binary.LittleEndian, fields)
	return bytes
}

func TestVersionsOfGPUMetrics(t *testing.T) {
	residencies := [5]uint32{1, 20, 300, 4000, 50000}
	counted := &Throttling{Counters: [reasonCount]uint64{hardwareSlowdown: 1, powerCap: 20, thermal: 54300}}
	listed := metrics19{Count: 6, ClocksTag: 1<<24 | 2<<20 | 33<<10 | 3}
	for n, value := range residencies {
		listed.Residencies[n] = tagged{4<<20 | uint64(10+n)<<10 | 1, value}
	}
	for name, c := range map[string]struct {
		table []byte
		want  *Throttling
	}{
		"1.3":           {table(1, 3, metrics13{HotSpot: 105, Status: 1<<36 | 1<<16}), &Throttling{Now: [reasonCount]bool{thermal: true, currentLimit: true}}},
		"1.3, cold":     {table(1, 3, metrics13{HotSpot: 41, Status: 1<<36 | 1}), &Throttling{Now: [reasonCount]bool{powerCap: true}}},
		"1.3, unfilled": {table(1, 3, metrics13{Status: 1<<64 - 1}), nil},
		"1.5":           {table(1, 5, metrics13{}), nil},
		"1.6":           {table(1, 6, metrics16{Residencies: residencies}), counted},
		"1.6, unfilled": {table(1, 6, metrics16{Residencies: [5]uint32{1<<32 - 1}}), nil},
		"1.8":           {table(1, 8, metrics17{Residencies: residencies}), counted},
		"1.9":           {table(1, 9, listed), counted},
		"2.2":           {table(2, 2, metrics22{Status: 1 << 47}), &Throttling{Now: [reasonCount]bool{hardwareSlowdown: true}}},
	} {
		if difference := cmp.Diff(c.want, throttlingIn(c.table)); difference != "" {
			t.Errorf("%s: %s", name, difference)
		}
		for length := range c.table {
			if throttlingIn(c.table[:length]) != nil {
				t.Errorf("%s: its first %d bytes are enough", name, length)
			}
		}
	}

	g := telemetrytest.Sysfs(t)[0]
	count := func(residencies ...uint32) func() {
		return func() { g.Set("gpu_metrics", string(table(1, 7, metrics17{Residencies: [5]uint32(residencies)}))) }
	}
	count(9, 9, 9, 9, 9)()
	s := open(Source{Kind: device.HIP, PCI: g.PCI})
	if capped, hot := outcome(judged(s, count(9, 50, 9, 9, 9))), outcome(judged(s, count(9, 50, 9, 9, 10))); capped != "" || hot != "throttled" {
		t.Errorf("a rise for power gives %q, and one for heat %q", capped, hot)
	}
}
