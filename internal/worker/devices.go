package worker

import (
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/amd"
	"github.com/gpujob/gpujob/internal/device/cpu"
	"github.com/gpujob/gpujob/internal/device/nvidia"
	"github.com/gpujob/gpujob/internal/diag"
)

// The names that leave the choice of a device to gpujob.
const (
	Auto   = "auto" // the first GPU, or cpu on a machine that shows none
	AnyGPU = "gpu"
)

var vendors = []struct {
	kind    device.Kind
	present func() bool
	list    func(device.Options) ([]device.Info, error)
	open    func([]int, device.Options) ([]device.Device, error)
}{
	{device.HIP, amd.Present, amd.List, amd.OpenGroup},
	{device.CUDA, nvidia.Present, nvidia.List, nvidia.OpenGroup},
}

func (c Config) deviceOptions() device.Options {
	return device.Options{Toolkit: c.Toolchain.Toolkit, WarpSize: c.WarpSize, Sanitize: c.Toolchain.Sanitize, Concurrent: c.Concurrent, ExactSizes: c.ExactSizes}
}

// Checked returns the configuration with its device's name in the usual form, or the mistake in it. What only cpu
// can do makes `auto` mean cpu, and is a mistake on a GPU: a run must not seem to have had --sanitize when it had not.
func (c Config) Checked() (_ Config, err error) {
	if c.Device, err = parseDevice(c.Device); err != nil {
		return c, err
	}
	if c.WarpSize != 0 && c.WarpSize != 32 && c.WarpSize != 64 {
		return c, diag.New(diag.Job, "the warp size is %d, and must be 32 or 64", c.WarpSize)
	}
	if needsCPU := c.WarpSize != 0 || c.Toolchain.Sanitize; needsCPU && c.Device == Auto {
		c.Device = string(device.CPU)
	} else if needsCPU && c.Device != string(device.CPU) {
		return c, diag.New(diag.Job, "--sanitize and --warp-size work only on cpu, and the device is %s", c.Device)
	}
	return c, nil
}

func parseDevice(name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == Auto || name == AnyGPU || name == string(device.CPU) {
		return name, nil
	}
	kind, index, indexed := strings.Cut(name, ":")
	number, err := strconv.ParseUint(index, 10, 16)
	if (kind == string(device.HIP) || kind == string(device.CUDA)) && (!indexed || err == nil) {
		return kind + ":" + strconv.FormatUint(number, 10), nil
	}
	return "", diag.New(diag.Job, "unknown device %q", name).
		WithHint("a device is auto, gpu, hip, cuda or cpu, or one of several GPUs, such as hip:1")
}

func open(config Config) ([]device.Device, error) {
	options := config.deviceOptions()
	kind, _, _ := strings.Cut(config.Device, ":")
	if kind == string(device.CPU) {
		return openCPU(options)
	}
	anyPresent := false
	for _, vendor := range vendors {
		if kind == string(vendor.kind) {
			return vendor.open(config.indexes(), options)
		}
		anyPresent = anyPresent || vendor.present()
	}
	if kind == Auto && !anyPresent {
		return openCPU(options)
	}
	problems := diag.List{diag.New(diag.Machine, "no GPU can be used").
		WithHint("`gpujob devices` tells what was found; --device cpu runs jobs without a GPU")}
	for _, vendor := range vendors {
		if vendor.present() || !anyPresent {
			opened, err := vendor.open([]int{0}, options)
			if err == nil {
				return opened, nil
			}
			problems.Add(err)
		}
	}
	return nil, problems
}

func openCPU(options device.Options) ([]device.Device, error) {
	opened, err := cpu.Open(options)
	return []device.Device{opened}, err
}

// indexes takes names in the usual form.
func (c Config) indexes() (indexes []int) {
	for _, name := range append([]string{c.Device}, c.Peers...) {
		_, digits, _ := strings.Cut(name, ":")
		index, _ := strconv.Atoi(digits)
		indexes = append(indexes, index)
	}
	return indexes
}

func list(config Config) []Family {
	var families []Family
	for _, vendor := range vendors {
		devices, err := vendor.list(config.deviceOptions())
		families = append(families, Family{vendor.kind, vendor.present(), devices, diag.All(err)})
	}
	host := Family{Kind: device.CPU, Present: true}
	if info, err := cpu.Describe(config.deviceOptions()); err == nil {
		host.Devices = []device.Info{info}
	} else {
		host.Why = diag.All(err)
	}
	return append(families, host)
}
