package cuda

import (
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// LaunchCooperative queues the kernel with all its blocks resident at once.
func (f Function) LaunchCooperative(c Config, args []byte, offsets []int) error {
	frame := launchargs.New(args)
	defer frame.Release()
	return c.Stream.callHot("cuLaunchCooperativeKernel", f.handle, uintptr(c.Grid.X), uintptr(c.Grid.Y), uintptr(c.Grid.Z),
		uintptr(c.Block.X), uintptr(c.Block.Y), uintptr(c.Block.Z), uintptr(c.SharedBytes), c.Stream.handle, frame.Params(offsets))
}

// LaunchEx queues the kernel with the configuration's Cluster and Cooperative.
func (f Function) LaunchEx(c Config, args []byte, offsets []int) error {
	frame := launchargs.New(args)
	defer frame.Release()
	return f.context.call("cuLaunchKernelEx", uintptr(unsafe.Pointer(c.extended())), f.handle, frame.Params(offsets), 0)
}

// BlocksPerMultiprocessor returns how many blocks of this size a multiprocessor can run at once.
func (f Function) BlocksPerMultiprocessor(threads int32, sharedBytes int64) (int64, error) {
	var blocks int32
	err := f.context.call("cuOccupancyMaxActiveBlocksPerMultiprocessor", uintptr(unsafe.Pointer(&blocks)), f.handle, uintptr(threads), uintptr(sharedBytes))
	return int64(blocks), err
}

// BestBlockSize returns the threads in a block with which the kernel fills the device best.
func (f Function) BestBlockSize(sharedBytes int64) (int64, error) {
	var blocks, threads int32
	err := f.context.call("cuOccupancyMaxPotentialBlockSize", uintptr(unsafe.Pointer(&blocks)), uintptr(unsafe.Pointer(&threads)), f.handle, 0, uintptr(sharedBytes), 0)
	return int64(threads), err
}

// ActiveClusters returns how many of a launch's clusters the device can run at once.
func (f Function) ActiveClusters(c Config) (int64, error) {
	var clusters int32
	err := f.context.call("cuOccupancyMaxActiveClusters", uintptr(unsafe.Pointer(&clusters)), f.handle, uintptr(unsafe.Pointer(c.extended())))
	return int64(clusters), err
}

type attributeID uint32

const (
	attributeCooperative      attributeID = 2
	attributeClusterDimension attributeID = 4
)

// launchAttribute is CUlaunchAttribute.
type launchAttribute struct {
	id    attributeID
	_     uint32
	value [16]uint32
}

// launchConfig is CUlaunchConfig.
type launchConfig struct {
	gridDimX, gridDimY, gridDimZ    uint32
	blockDimX, blockDimY, blockDimZ uint32
	sharedMemBytes                  uint32
	hStream                         uintptr
	attrs                           *launchAttribute
	numAttrs                        uint32
}

func (c Config) attributes() []launchAttribute {
	var attributes []launchAttribute
	if c.Cooperative {
		attributes = append(attributes, launchAttribute{id: attributeCooperative, value: [16]uint32{1}})
	}
	if c.Cluster != (Dim3{}) {
		attributes = append(attributes, launchAttribute{id: attributeClusterDimension, value: [16]uint32{c.Cluster.X, c.Cluster.Y, c.Cluster.Z}})
	}
	return attributes
}

func (c Config) extended() *launchConfig {
	attributes := c.attributes()
	return &launchConfig{
		c.Grid.X, c.Grid.Y, c.Grid.Z, c.Block.X, c.Block.Y, c.Block.Z, c.SharedBytes, c.Stream.handle,
		unsafe.SliceData(attributes), uint32(len(attributes)),
	}
}
