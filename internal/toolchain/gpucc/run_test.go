package gpucc_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	amddevice "github.com/gpujob/gpujob/internal/device/amd"
	"github.com/gpujob/gpujob/internal/device/cpu"
	nvidiadevice "github.com/gpujob/gpujob/internal/device/nvidia"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
)

func TestOneSourceRunsOnAGPU(t *testing.T) {
	open := nvidiadevice.Open
	if amddevice.Present() {
		open = amddevice.Open
	} else if !nvidiadevice.Present() {
		t.Skip("there is no GPU")
	}
	gpu, err := open(0, device.Options{})
	testenv.Must(t, err)
	runTopics(t, gpu)
}

func TestOneSourceRunsOnTheCPU(t *testing.T) {
	for _, lanes := range []int{32, 64} {
		t.Run(fmt.Sprint(lanes), func(t *testing.T) {
			host, err := cpu.Open(device.Options{WarpSize: lanes})
			testenv.Need(t, err)
			runTopics(t, host)
		})
	}
}

func TestErrorInATemplateOnTheCPU(t *testing.T) {
	target, err := cpu.Describe(device.Options{})
	testenv.Need(t, err)
	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	source := fromCode("template <class T> __global__ void k(T* y) {\n  *y %= 2;\n}", "k<float>")
	_, err = tools.Build(&source, target)
	wantError(t, err, "job.yaml:11:", "invalid operands")
}

// runTopics runs each kernel that checks itself, and closes the device.
func runTopics(t *testing.T, d device.Device) {
	defer d.Close()
	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	for _, topic := range topics {
		t.Run(topic, func(t *testing.T) {
			testenv.Must(t, runKernel(t, tools, d, fromFile(plan.Source, filepath.Join("testdata", topic+".hip"), "check_"+topic)))
		})
	}
}

// runKernel gives a module's one kernel 128 threads and the int 2.
func runKernel(t *testing.T, tools *toolchain.Toolchain, d device.Device, source plan.Module) error {
	image, err := tools.Build(&source, d.Info())
	testenv.Must(t, err)
	module, err := d.Load(image, []device.Via{device.ViaParams})
	testenv.Must(t, err)
	kernel, err := module.Kernel(image.Kernels[source.Kernels[0].Text])
	testenv.Must(t, err)
	err = d.Queue().Launch(&device.Launch{
		Kernel: kernel, Via: device.ViaParams, Grid: device.Dim3{1, 1, 1}, Block: device.Dim3{128, 1, 1},
		Shared: 4, Args: []byte{2, 0, 0, 0},
	})
	return errors.Join(err, d.Queue().Wait())
}
