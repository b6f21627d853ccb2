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

// BestBlockSize returns the threads in a block with which the kernel fills the device best (hipModuleOccupancyMaxPotentialBlockSize).
// A limit of 0 is none.
func (f Function) BestBlockSize(sharedBytes uint32, limit int) (int, error) {
	var blocks, threads int32
	err := f.module.live().call("hipModuleOccupancyMaxPotentialBlockSize", uintptr(unsafe.Pointer(&blocks)), uintptr(unsafe.Pointer(&threads)),
		f.handle, uintptr(uint64(sharedBytes)), uintptr(int32(limit)))
	return int(threads), err
}

// BestBlockSize is [Function.BestBlockSize] for a registered kernel.
func (k Kernel) BestBlockSize(sharedBytes uint32, limit int) (int, error) {
	return k.probe.BestBlockSize(sharedBytes, limit)
}
