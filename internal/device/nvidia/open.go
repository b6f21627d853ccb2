// Package nvidia is the cuda device: an NVIDIA GPU, through the driver.
package nvidia

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/cuda"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

const (
	visible     = "CUDA_VISIBLE_DEVICES"
	connections = "CUDA_DEVICE_MAX_CONNECTIONS"
	noDevice    = cuda.Status(100)
)

// Present reports whether the machine shows an NVIDIA GPU, whether or not the driver can use it. It loads nothing.
func Present() bool { return present("/") }

// present goes by what a container gets with a GPU, and not by /proc or sysfs, which it sees without one.
func present(root string) bool {
	return slices.ContainsFunc([]string{"dev/nvidia[0-9]*", "dev/nvgpu", "usr/lib/wsl/lib/libcuda.so.1"}, func(pattern string) bool {
		found, _ := filepath.Glob(filepath.Join(root, pattern))
		return len(found) > 0
	})
}

// List describes the visible GPUs. The error says why there are none, or why some are left out.
func List(options device.Options) ([]device.Info, error) {
	library, devices, err := start(options, 0, gpu.Settings(visible))
	if err != nil {
		return nil, err
	}
	return gpu.DescribeAll(len(devices), func(index int) (device.Info, error) { return describe(library, devices[index], index) })
}

// Open is OpenGroup for one GPU.
func Open(index int, options device.Options) (device.Device, error) {
	return gpu.Only(OpenGroup([]int{index}, options))
}

// OpenGroup opens the GPUs that List would put at these indexes, and hides the others from this process. The driver must not have
// started yet.
func OpenGroup(indexes []int, options device.Options) ([]device.Device, error) {
	settings := gpu.Settings(visible)
	list, set := os.LookupEnv(visible)
	undo := gpu.Setenv(visible, gpu.PickAll(list, set, indexes))
	if os.Getenv(connections) == "" && !options.Concurrent {
		gpu.Setenv(connections, "1") // one stream needs one hardware queue, and the other seven take 60 ms to make
	}
	library, devices, err := start(options, indexes[0], settings)
	if err == nil && len(devices) < len(indexes) {
		err = gpu.NotSeen("NVIDIA's driver", gpu.ID(device.CUDA, indexes[len(devices)]), settings, "`gpujob devices` lists those that it sees", gpu.ErrTooFew)
	}
	if err != nil {
		undo()
		return nil, err
	}
	infos, drivers := make([]device.Info, len(indexes)), make([]gpu.Driver, len(indexes))
	for n, index := range indexes {
		if infos[n], err = describe(library, devices[n], index); err != nil {
			return nil, err
		}
		drivers[n] = &driver{device: devices[n], multiprocessors: int64(infos[n].ComputeUnits)}
	}
	return gpu.OpenGroup(infos, drivers, options)
}

func start(options device.Options, index int, settings string) (*cuda.Driver, []cuda.Device, error) {
	library, err := cuda.Open(driverLibrary(options.Toolkit))
	if err != nil {
		return nil, nil, diag.New(diag.Machine, "libcuda.so.1 was not found or cannot be loaded (looked in LD_LIBRARY_PATH and the system's library folders)").
			WithHint("install NVIDIA's driver, and give a container its GPUs (docker run --gpus all)\n%v", err)
	}
	var devices []cuda.Device
	err = library.Init()
	if err == nil {
		devices, err = library.Devices()
	}
	if err == nil && len(devices) == 0 {
		err = noDevice
	}
	switch {
	case errors.Is(err, noDevice):
		return nil, nil, gpu.NotSeen("NVIDIA's driver", gpu.Wanted(device.CUDA, index), settings, "nvidia-smi lists the GPUs that it has", err)
	case err != nil:
		return nil, nil, diag.New(diag.Machine, "NVIDIA's driver does not start (%v)", err).
			WithHint("see whether nvidia-smi works; a driver that was just updated needs a reboot")
	}
	return library, devices, nil
}

// driverLibrary is the system's libcuda, which must match the kernel's module and so is no part of most toolkits.
func driverLibrary(toolkit string) string {
	if toolkit != "" {
		if path, err := dynlib.CUDA.Library("libcuda", toolkit, ""); err == nil {
			return path
		}
	}
	return "libcuda.so.1"
}
