package gpucc_test

import (
	"path/filepath"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	amddevice "github.com/gpujob/gpujob/internal/device/amd"
	nvidiadevice "github.com/gpujob/gpujob/internal/device/nvidia"
	"github.com/gpujob/gpujob/internal/plan"
)

func TestOneSourceRunsOnAGPU(t *testing.T) {
	r, open := nvidia(), nvidiadevice.Open
	if amddevice.Present() {
		r, open = amd(), amddevice.Open
	} else if !nvidiadevice.Present() {
		t.Skip("there is no GPU")
	}
	must := func(t *testing.T, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	gpu, err := open(0, device.Options{})
	must(t, err)
	defer gpu.Close()
	r.arch = gpu.Info().Arch
	for _, topic := range topics {
		t.Run(topic, func(t *testing.T) {
			image := r.mustBuild(t, fromFile(plan.Source, filepath.Join("testdata", topic+".hip"), "check_"+topic)).Image
			module, err := gpu.Load(&image, []device.Via{device.ViaParams})
			must(t, err)
			kernel, err := module.Kernel(image.Kernels["check_"+topic])
			must(t, err)
			must(t, gpu.Queue().Launch(&device.Launch{
				Kernel: kernel, Via: device.ViaParams, Grid: device.Dim3{1, 1, 1}, Block: device.Dim3{128, 1, 1},
				Shared: 4, Args: []byte{2, 0, 0, 0},
			}))
			must(t, gpu.Queue().Wait())
		})
	}
}
