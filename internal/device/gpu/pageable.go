package gpu

import (
	"cmp"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// pageable is the blocks of HostMemory. They are outside Go's heap, since the runtime and libraries keep their addresses.
type pageable [][]byte

func addressOf(block []byte) device.Pointer {
	return device.Pointer(uintptr(unsafe.Pointer(unsafe.SliceData(block))))
}

func hostBytes(start device.Pointer, bytes int64) []byte {
	return dynlib.Bytes(uintptr(start), int(bytes))
}

// allocate returns a block, and the function that frees it once wait has returned.
func (p *pageable) allocate(bytes int64, wait func() error) (device.Pointer, func() error, error) {
	block, err := unix.Mmap(-1, 0, int(max(bytes, 1)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return 0, nil, err
	}
	*p = append(*p, block)
	return addressOf(block), func() error {
		*p = slices.DeleteFunc(*p, func(other []byte) bool { return addressOf(other) == addressOf(block) })
		return cmp.Or(wait(), unix.Munmap(block))
	}, nil
}

func (p pageable) holds(address device.Pointer) bool {
	return slices.ContainsFunc(p, func(block []byte) bool { return address-addressOf(block) < device.Pointer(len(block)) })
}

// place takes all other memory for the device's, as the runtimes' copies do too.
func (p pageable) place(start device.Pointer) device.Place {
	if p.holds(start) {
		return device.Place{Memory: device.HostMemory, Start: start}
	}
	return device.Place{Start: start}
}
