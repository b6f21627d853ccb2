// Package telemetrytest makes up GPUs' telemetry, so that tests can plant faults in it.
package telemetrytest

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

// Bits of amdgpu's throttle status.
const (
	PowerCap   = 1 << 0
	HotMemory  = 1 << 34
	HotSpot    = 1 << 36
	HotVoltage = 1 << 38
)

// AMD is one GPU in a made-up sysfs. Its methods may be called while a job runs, from any goroutine.
type AMD struct {
	PCI          string
	t            testing.TB
	card, folder string
}

// Sysfs makes up a sysfs with the three GPUs of package hiptest, and points this test and its workers at it. Each is sound
// and busy, at 55 °C, 300 W and 1700 MHz, with a link of PCIe 4 x16. It has had 7 corrected errors and 1 uncorrected before.
func Sysfs(t testing.TB) []*AMD {
	t.Helper()
	root := t.TempDir()
	t.Setenv("GPUJOB_SYSFS", root)
	byAddress := filepath.Join(root, "bus", "pci", "devices")
	testenv.Must(t, os.MkdirAll(byAddress, 0o755))
	var all []*AMD
	for n := range 3 {
		// The slot's port, the two sides of the card's own switch, and the GPU.
		slot := filepath.Join(root, "devices", "pci0000:80", fmt.Sprintf("0000:80:0%d.1", n+1))
		g := &AMD{PCI: fmt.Sprintf("0000:c%d:00.0", n), t: t, card: filepath.Join(slot, fmt.Sprintf("0000:a%d:00.0", n))}
		g.folder = filepath.Join(g.card, fmt.Sprintf("0000:b%d:00.0", n), g.PCI)
		for folder, vendor := range map[string]string{slot: "0x1022", g.card: "0x1002", filepath.Dir(g.folder): "0x1002", g.folder: "0x1002"} {
			for name, text := range map[string]string{
				"vendor": vendor, "current_link_width": "16", "max_link_width": "16",
				"current_link_speed": "16.0 GT/s PCIe", "max_link_speed": "16.0 GT/s PCIe",
			} {
				testenv.Write(t, folder, name, text+"\n")
			}
		}
		for name, text := range map[string]string{
			"hwmon/hwmon3/temp1_label": "edge", "hwmon/hwmon3/temp1_input": "41000", "hwmon/hwmon3/temp2_label": "junction",
			"hwmon/hwmon3/temp2_input": "55000", "hwmon/hwmon3/temp3_label": "mem", "hwmon/hwmon3/temp3_input": "48000",
			"hwmon/hwmon3/power1_average": "300000000", "hwmon/hwmon3/freq1_input": "1700000000", "hwmon/hwmon3/freq2_input": "1600000000",
			"gpu_busy_percent": "100", "mem_info_vram_total": "1073741824", "ras/gfx_err_count": "ue: 1\nce: 7", "ras/features": "feature mask: 0x3fff",
		} {
			testenv.Write(t, g.folder, name, text+"\n")
		}
		g.SetErrors(0, 0)
		g.Throttle(0)
		testenv.Must(t, os.Symlink(g.folder, filepath.Join(byAddress, g.PCI)))
		all = append(all, g)
	}
	return all
}

// Path returns that of a file in the GPU's folder.
func (g *AMD) Path(name string) string { return filepath.Join(g.folder, name) }

// Set gives a file in the GPU's folder new contents, in one step.
func (g *AMD) Set(name, contents string) {
	path := g.Path(name)
	g.check(os.WriteFile(path+".new", []byte(contents), 0o644))
	g.check(os.Rename(path+".new", path))
}

// Remove takes away files or folders of the GPU's. "." takes it off the bus.
func (g *AMD) Remove(names ...string) {
	for _, name := range names {
		g.check(os.Rename(g.Path(name), filepath.Join(g.t.TempDir(), "removed")))
	}
}

func (g *AMD) check(err error) {
	if err != nil {
		g.t.Error(err)
	}
}

// Heat sets the temperature, in degrees Celsius.
func (g *AMD) Heat(degrees int) { g.Set("hwmon/hwmon3/temp2_input", fmt.Sprintln(1000*degrees)) }

// SetErrors sets the memory controller's counts, which begin at 0.
func (g *AMD) SetErrors(corrected, uncorrected int) {
	g.Set("ras/umc_err_count", fmt.Sprintf("ue: %d\nce: %d\nde: 0\n", uncorrected, corrected))
}

// Throttle sets the throttle status, in version 1.3 of gpu_metrics.
func (g *AMD) Throttle(status uint64) {
	table := make([]byte, 112, 120)
	copy(table, []byte{120, 0, 1, 3, 41, 0, 55, 0})
	g.Set("gpu_metrics", string(binary.LittleEndian.AppendUint64(table, status)))
}

// SetLink sets the link between the card and its slot, such as 8 and "8.0". The GPU's own files do not show it.
func (g *AMD) SetLink(width int, gigatransfers string) {
	g.Set("../../current_link_width", fmt.Sprintln(width))
	g.Set("../../current_link_speed", gigatransfers+" GT/s PCIe\n")
}
