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
type pageable []*hostBlock

type hostBlock struct {
	bytes []byte
	unpin func() error // nil until it is pinned
}

func hostBytes(start device.Pointer, bytes int64) []byte {
	return dynlib.Bytes(uintptr(start), int(bytes))
}

func (b *hostBlock) start() device.Pointer {
	return device.Pointer(uintptr(unsafe.Pointer(unsafe.SliceData(b.bytes))))
}

func mapPages(bytes int64) ([]byte, error) {
	return unix.Mmap(-1, 0, int(max(bytes, 1)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
}

// allocateRegistered returns pageable memory that has been pinned, and the function that frees it.
func allocateRegistered(driver Driver, bytes int64) (device.Pointer, func() error, error) {
	memory, err := mapPages(bytes)
	if err != nil {
		return 0, nil, err
	}
	unpin, err := driver.Pin(memory)
	if err != nil {
		return 0, nil, cmp.Or(err, unix.Munmap(memory))
	}
	free := func() error { return cmp.Or(driver.Synchronize(), unpin(), unix.Munmap(memory)) }
	address, err := driver.AddressOf(memory)
	if err != nil {
		return 0, nil, cmp.Or(err, free())
	}
	return address, free, nil
}

// allocate returns a block, and the function that frees it once wait has returned.
func (p *pageable) allocate(bytes int64, wait func() error) (device.Pointer, func() error, error) {
	memory, err := mapPages(bytes)
	if err != nil {
		return 0, nil, err
	}
	block := &hostBlock{bytes: memory}
	*p = append(*p, block)
	return block.start(), func() error {
		*p = slices.DeleteFunc(*p, func(other *hostBlock) bool { return other == block })
		err := wait()
		if block.unpin != nil {
			err = cmp.Or(err, block.unpin())
		}
		return cmp.Or(err, unix.Munmap(memory))
	}, nil
}

func (p pageable) blockAt(address device.Pointer) *hostBlock {
	for _, block := range p {
		if address-block.start() < device.Pointer(len(block.bytes)) {
			return block
		}
	}
	return nil
}

func (p pageable) holds(address device.Pointer) bool { return p.blockAt(address) != nil }

// place takes all other memory for the device's, as the runtimes' copies do too.
func (p pageable) place(start device.Pointer) device.Place {
	if p.holds(start) {
		return device.Place{Memory: device.HostMemory, Start: start}
	}
	return device.Place{Start: start}
}

// keepInOrder pins the source of a copy that comes after work which may write it. Both runtimes read pageable memory as the
// copy is queued, or as its graph is launched, and waiting for that work here would also order the queues' later work.
func (g *gpu) keepInOrder(c *device.Copy) error {
	if c == nil || !g.hostWrites || !isPageable(c.From) {
		return nil
	}
	block := g.pool.pageable.blockAt(c.From.Start)
	if block == nil || block.unpin != nil {
		return nil
	}
	unpin, err := g.driver.Pin(block.bytes)
	if err == nil {
		block.unpin = unpin
	}
	return g.explainAllocation(err, int64(len(block.bytes)), "pinned host memory")
}
