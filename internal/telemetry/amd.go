package telemetry

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// sysfsVariable names the place of sysfs, where that is not /sys.
const sysfsVariable = "GPUJOB_SYSFS"

// amdSensor reads the files of the amdgpu driver.
type amdSensor struct {
	folder, hwmon string
	card, slot    string // the two ends of the PCIe link
	temperatures  map[string]string
	errorCounts   []string
}

func openAMD(source Source) sensor {
	devices, address := filepath.Join(cmp.Or(os.Getenv(sysfsVariable), "/sys"), "bus", "pci", "devices"), strings.ToLower(source.PCI)
	// The runtime gives each partition of a GPU a function of its own, which the bus does not know.
	if chip, _, found := strings.Cut(address, "."); found && !exists(filepath.Join(devices, address, "mem_info_vram_total")) {
		address = chip + ".0"
	}
	folder, err := filepath.EvalSymlinks(filepath.Join(devices, address))
	if err != nil {
		return absent{why: "there is no " + filepath.Join(devices, address), gone: errors.Is(err, fs.ErrNotExist)}
	}
	s := &amdSensor{folder: folder, card: folder, temperatures: map[string]string{}, errorCounts: errorCounts(filepath.Join(folder, "ras"))}
	if monitors := namesIn(filepath.Join(folder, "hwmon")); monitors != nil {
		s.hwmon = filepath.Join(folder, "hwmon", monitors[0])
	}
	for _, channel := range []string{"temp1", "temp2", "temp3"} {
		if input := filepath.Join(s.hwmon, channel+"_input"); s.hwmon != "" && exists(input) {
			s.temperatures[cmp.Or(textOf(s.hwmon, channel+"_label"), "edge")] = channel + "_input"
		}
	}
	// Since Vega the GPU lies behind a switch on its own card, and its own link is always at its best.
	const amdGraphics = "0x1002"
	for textOf(filepath.Dir(s.card), "vendor") == amdGraphics {
		s.card = filepath.Dir(s.card)
	}
	s.slot = filepath.Dir(s.card)
	return s
}

// errorCounts lists a file for each block of the GPU that has memory. The links' blocks count errors of another kind.
func errorCounts(ras string) (paths []string) {
	names := namesIn(ras)
	for _, name := range names {
		block, isCount := strings.CutSuffix(name, "_err_count")
		if !isCount { // the MI300 series has another name for it
			block, isCount = strings.CutPrefix(name, "aca_")
			isCount = isCount && !slices.Contains(names, block+"_err_count")
		}
		if isCount && block != "xgmi_wafl" && block != "pcie_bif" {
			paths = append(paths, filepath.Join(ras, name))
		}
	}
	return paths
}

func (s *amdSensor) read(withErrors bool) (r Reading) {
	if !exists(s.folder) {
		return Reading{Missing: s.folder + " has gone", Gone: true}
	}
	const milli, micro = 1e3, 1e6
	r.Figures[Temperature] = numberIn(s.hwmon, cmp.Or(s.temperatures["junction"], s.temperatures["edge"]), milli)
	r.Figures[MemoryTemperature] = numberIn(s.hwmon, s.temperatures["mem"], milli)
	if r.Figures[Power] = numberIn(s.hwmon, "power1_average", micro); r.Figures[Power] == nil {
		r.Figures[Power] = numberIn(s.hwmon, "power1_input", micro)
	}
	r.Figures[Clock], r.Figures[MemoryClock] = s.clock("freq1_input", "pp_dpm_sclk"), s.clock("freq2_input", "pp_dpm_mclk")
	r.Figures[Busy] = numberIn(s.folder, "gpu_busy_percent", 1)
	if table, err := os.ReadFile(filepath.Join(s.folder, "gpu_metrics")); err == nil {
		r.Throttling = throttlingIn(table)
	}
	r.Link = s.link()
	if withErrors {
		r.Errors = s.errors()
	}
	if r.isEmpty() {
		r.Missing = "no figure can be read in " + s.folder
	}
	return r
}

// currentLevel finds the starred line among a clock's levels, such as "1: 1700Mhz *".
var currentLevel = regexp.MustCompile(`(?i)(\d+)\s*mhz\s*\*`)

func (s *amdSensor) clock(inHertz, levels string) *float64 {
	if megahertz := numberIn(s.hwmon, inHertz, 1e6); megahertz != nil {
		return megahertz
	}
	if found := currentLevel.FindStringSubmatch(textOf(s.folder, levels)); found != nil {
		return parseNumber(found[1], 1)
	}
	return nil
}

func (s *amdSensor) link() *result.Link {
	width := func(folder, name string) int {
		lanes, _ := strconv.Atoi(textOf(folder, name)) // 0 is unknown
		return lanes
	}
	generation := func(folder, name string) int {
		gigatransfers, _, _ := strings.Cut(textOf(folder, name), " ")
		return 1 + slices.Index([]string{"2.5", "5", "8", "16", "32", "64", "128"}, strings.TrimSuffix(gigatransfers, ".0"))
	}
	ofBothEnds := func(read func(folder, name string) int, name string) int {
		most := read(s.card, name)
		return min(most, cmp.Or(read(s.slot, name), most))
	}
	return linkOf(result.Link{
		Width: width(s.card, "current_link_width"), MaxWidth: ofBothEnds(width, "max_link_width"),
		Generation: generation(s.card, "current_link_speed"), MaxGeneration: ofBothEnds(generation, "max_link_speed"),
	})
}

// errorLine has "de" for deferred errors, which are uncorrected ones that nothing has used yet.
var errorLine = regexp.MustCompile(`(?m)^([ucd]e): (\d+)$`)

// errors is nil unless every block answers, since a block that came back would look like a rise.
func (s *amdSensor) errors() *Errors {
	if s.errorCounts == nil {
		return nil
	}
	var sum Errors
	for _, path := range s.errorCounts {
		lines := errorLine.FindAllStringSubmatch(textOf(filepath.Split(path)), -1)
		if len(lines) < 2 {
			return nil
		}
		for _, line := range lines {
			count, _ := strconv.ParseUint(line[2], 10, 64) // the kernel wrote it from 64 bits
			if line[1] == "ce" {
				sum.Corrected += count
			} else {
				sum.Uncorrected += count
			}
		}
	}
	return &sum
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func namesIn(folder string) (names []string) {
	entries, _ := os.ReadDir(folder) // a driver leaves out what the GPU lacks
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// textOf is empty for a file that cannot be read, as during a reset of the GPU.
func textOf(folder, name string) string {
	if folder == "" || name == "" {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(folder, name))
	return strings.TrimSpace(string(text))
}

func numberIn(folder, name string, perUnit float64) *float64 {
	return parseNumber(textOf(folder, name), perUnit)
}

func parseNumber(text string, perUnit float64) *float64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil
	}
	return new(float64(number) / perUnit)
}
