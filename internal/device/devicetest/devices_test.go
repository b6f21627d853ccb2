package devicetest

import (
	"os"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/amd"
	"github.com/gpujob/gpujob/internal/device/cpu"
	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/device/nvidia"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestCPU(t *testing.T) {
	Run(t, func(t *testing.T) device.Device {
		opened, err := cpu.Open(device.Options{})
		testenv.Need(t, err)
		return opened
	})
}

func TestStrictRuntime(t *testing.T) {
	const toolkit = "DEVICETEST_TOOLKIT" // spares each child process compiling it
	if os.Getenv(toolkit) == "" {
		t.Setenv(toolkit, hiptest.Toolkit(t))
	}
	Run(t, func(t *testing.T) device.Device {
		log := hiptest.Watch(t)
		hiptest.ShowAllDevices(t)
		t.Setenv("HIP_VISIBLE_DEVICES", "0,2")
		opened, err := amd.Open(1, device.Options{Toolkit: os.Getenv(toolkit)})
		testenv.Must(t, err)
		t.Cleanup(func() {
			if live := log.Live(); live != 0 && !strings.Contains(t.Name(), "fault") {
				t.Errorf("%d things were never released", live)
			}
		})
		return opened
	})
}

func TestAMD(t *testing.T)    { runOnGPU(t, amd.Open, amd.Present) }
func TestNVIDIA(t *testing.T) { runOnGPU(t, nvidia.Open, nvidia.Present) }

func runOnGPU(t *testing.T, open func(int, device.Options) (device.Device, error), present func() bool) {
	Run(t, func(t *testing.T) device.Device { return openGPU(t, open, present) })
	openConcurrent := func(index int, _ device.Options) (device.Device, error) {
		return open(index, device.Options{Concurrent: true})
	}
	RunOverlap(t, func(t *testing.T) device.Device { return openGPU(t, openConcurrent, present) })
}

// openGPU skips only on a machine that shows no such GPU.
func openGPU(t testing.TB, open func(int, device.Options) (device.Device, error), present func() bool) device.Device {
	opened, err := open(0, device.Options{})
	if err != nil && !present() {
		t.Skip(err)
	}
	testenv.Must(t, err)
	return opened
}
