// Package amd is the hip device: an AMD GPU, through the HIP runtime.
package amd

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/gpu"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// ROCr's variable filters first. HIP's then indexes what is left; CUDA's stands in for it.
const (
	rocrVisible = "ROCR_VISIBLE_DEVICES"
	hipVisible  = "HIP_VISIBLE_DEVICES"
	cudaVisible = "CUDA_VISIBLE_DEVICES"
)

// hardwareQueues is how many the runtime shares among its streams, the default one included. Streams that share one take
// turns. It is 4 unless it is set, where NVIDIA's driver has 8.
const hardwareQueues = "GPU_MAX_HW_QUEUES"

// List describes the visible GPUs. The error says why there are none, or why some are left out.
func List(options device.Options) ([]device.Info, error) {
	settings := gpu.Settings(rocrVisible, hipVisible, cudaVisible)
	if list, set := visible(); set {
		defer gpu.Setenv(hipVisible, list)()
	}
	runtime, devices, err := start(options, 0, settings)
	if err != nil {
		return nil, err
	}
	return gpu.DescribeAll(len(devices), func(index int) (device.Info, error) { return describe(runtime, devices[index], index) })
}

// Open is OpenGroup for one GPU.
func Open(index int, options device.Options) (device.Device, error) {
	return gpu.Only(OpenGroup([]int{index}, options))
}

// OpenGroup opens the GPUs that List would put at these indexes, and hides the others from this process. The runtime must not have
// started yet. Every thread is then on the first from its start, and so is any library.
func OpenGroup(indexes []int, options device.Options) ([]device.Device, error) {
	settings := gpu.Settings(rocrVisible, hipVisible, cudaVisible)
	prepareForFaults()
	if options.Concurrent && os.Getenv(hardwareQueues) == "" {
		gpu.Setenv(hardwareQueues, "8")
	}
	list, set := visible()
	undo := gpu.Setenv(hipVisible, gpu.PickAll(list, set, indexes))
	runtime, devices, err := start(options, indexes[0], settings)
	if err == nil && len(devices) < len(indexes) {
		err = gpu.NotSeen("the HIP runtime", gpu.ID(device.HIP, indexes[len(devices)]), settings, "`gpujob devices` lists those that it sees", gpu.ErrTooFew)
	}
	if err != nil {
		undo()
		return nil, err
	}
	infos, drivers := make([]device.Info, len(indexes)), make([]gpu.Driver, len(indexes))
	for n, index := range indexes {
		if infos[n], err = describe(runtime, devices[n], index); err != nil {
			return nil, err
		}
		own := runtime
		if len(indexes) > 1 {
			own = devices[n].Runtime()
		}
		drivers[n] = &driver{own, devices[n], infos[n]}
	}
	return gpu.OpenGroup(infos, drivers, options)
}

// visible returns the list by which HIP should filter the devices.
func visible() (list string, set bool) {
	list, set = os.LookupEnv(hipVisible)
	if set {
		return list, set
	}
	list, set = os.LookupEnv(cudaVisible)
	if list == "" || list != os.Getenv(rocrVisible) {
		return list, set
	}
	// Slurm gives both variables the same list, and means it to be applied once.
	indexes := strings.Split(list, ",")
	for n := range indexes {
		indexes[n] = strconv.Itoa(n)
	}
	return strings.Join(indexes, ","), true
}

func start(options device.Options, index int, settings string) (*hip.Runtime, []hip.Device, error) {
	const install = "install ROCm 5 or later (hip-runtime-amd; Debian's libamdhip64-dev), or name its folder in ROCM_PATH or --toolkit"
	path, err := dynlib.ROCm.Library("libamdhip64", options.Toolkit, install)
	if err != nil {
		return nil, nil, err
	}
	runtime, err := hip.OpenPath(path)
	if err != nil {
		return nil, nil, diag.New(diag.Machine, "%v", err).WithHint(install)
	}
	var devices []hip.Device
	err = runtime.Init()
	if err == nil {
		devices, err = runtime.Devices()
	}
	name := "the HIP runtime " + path
	switch {
	case errors.Is(err, hip.ErrNoDevice), errors.Is(err, hip.ErrInvalidDevice):
		return nil, nil, gpu.NotSeen(name, gpu.Wanted(device.HIP, index), settings,
			"it needs the amdgpu driver, and the right to use /dev/kfd and /dev/dri (the render or video group); under WSL, ROCm's build for WSL", err)
	case err != nil:
		return nil, nil, diag.New(diag.Machine, "%s does not start (%v)", name, err)
	}
	return runtime, devices, nil
}
