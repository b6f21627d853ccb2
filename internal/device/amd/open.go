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

// List describes the visible GPUs. If there are none, the error says why.
func List(options device.Options) ([]device.Info, error) {
	settings := gpu.Settings(rocrVisible, hipVisible, cudaVisible)
	if list, set := visible(); set {
		defer gpu.Setenv(hipVisible, list)()
	}
	runtime, devices, err := start(options, 0, settings)
	if err != nil {
		return nil, err
	}
	infos := make([]device.Info, len(devices))
	for index, found := range devices {
		if infos[index], err = describe(runtime, found, index); err != nil {
			return nil, err
		}
	}
	return infos, nil
}

// Open opens the GPU that List would put at index, and hides the others from this process. The runtime must not have
// started yet. Every thread is then on that GPU from its start, and so is any library.
func Open(index int, options device.Options) (device.Device, error) {
	settings := gpu.Settings(rocrVisible, hipVisible, cudaVisible)
	prepareForFaults()
	if options.Concurrent && os.Getenv(hardwareQueues) == "" {
		gpu.Setenv(hardwareQueues, "8")
	}
	list, set := visible()
	undo := gpu.Setenv(hipVisible, gpu.Pick(list, set, index))
	runtime, devices, err := start(options, index, settings)
	if err != nil {
		undo()
		return nil, err
	}
	info, err := describe(runtime, devices[0], index)
	if err != nil {
		return nil, err
	}
	return gpu.Open(info, &driver{runtime, devices[0], info}, options), nil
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
