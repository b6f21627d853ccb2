package slurm

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/worker"
)

// Devices is what --device is on the nodes.
type Devices []string

// ParseDevices reads --device. On a cluster `auto` never means cpu for want of a GPU: it is the first GPU, or every GPU
// where whole nodes are tested.
func ParseDevices(list string, config worker.Config, wholeNodes bool) (Devices, error) {
	if strings.EqualFold(list, suite.AllDevices) {
		config.Device = worker.AnyGPU
		_, err := config.Checked()
		return Devices{suite.AllDevices}, err
	}
	var devices Devices
	for config.Device = range strings.SplitSeq(list, ",") {
		checked, err := config.Checked()
		switch {
		case err != nil:
			return nil, err
		case checked.Device != worker.Auto:
			devices = append(devices, checked.Device)
		case wholeNodes && !strings.Contains(list, ","):
			devices = append(devices, suite.AllDevices)
		default:
			devices = append(devices, worker.AnyGPU)
		}
	}
	return devices, nil
}

func (d Devices) String() string { return strings.Join(d, ",") }

func (d Devices) hasCPU() bool { return slices.Contains(d, string(device.CPU)) }

func (d Devices) hasGPU() bool {
	return slices.ContainsFunc(d, func(name string) bool { return name != string(device.CPU) })
}

// standIns returns a typical device of each kind that the nodes may use.
func (d Devices) standIns() []device.Info {
	var infos []device.Info
	for _, name := range d {
		for _, arch := range []string{"cpu", "gfx90a", "sm_90"} {
			info, _ := device.Assumed(arch) // it knows these
			switch kind, _, _ := strings.Cut(name, ":"); {
			case kind == string(info.Kind):
				info.ID = name
			case info.Kind != device.CPU && (name == worker.AnyGPU || name == suite.AllDevices):
				info.ID = string(info.Kind) + ":0"
			default:
				continue
			}
			infos = append(infos, info)
		}
	}
	return infos
}
