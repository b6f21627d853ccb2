package hip

import "unsafe"

// BlocksPerComputeUnit returns how many blocks of this size a compute unit can run at once
// (hipModuleOccupancyMaxActiveBlocksPerMultiprocessor).
func (f Function) BlocksPerComputeUnit(threads int, sharedBytes uint32) (int, error) {
	var blocks int32
	err := f.module.live().call("hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", uintptr(unsafe.Pointer(&blocks)), f.handle,
		uintptr(int32(threads)), uintptr(uint64(sharedBytes)))
	return int(blocks), err
}

// BlocksPerComputeUnit is [Function.BlocksPerComputeUnit] for a registered kernel.
func (k Kernel) BlocksPerComputeUnit(threads int, sharedBytes uint32) (int, error) {
	return k.probe.BlocksPerComputeUnit(threads, sharedBytes)
}
