package gpu

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/gpujob/gpujob/internal/device"
)

const (
	smallestBlock = 256
	largestKept   = 4 << 20
	mostKept      = 64 << 20
)

// pool keeps small blocks of device memory for the next job. A driver waits for the device in every free, and unmaps its
// memory when the last block goes, which would cost a small job more than all the rest of it. The default queue works in
// order, so a block can be given out again while a kernel there still uses it.
type pool struct {
	driver Driver
	exact  bool // nothing is rounded up or kept
	inUse  map[device.Pointer]block
	kept   map[int64][]block // by size, a power of two
	bytes  int64             // of those kept

	pageable pageable
}

type block struct {
	address  device.Pointer
	bytes    int64
	reusable bool
	release  func() error // gives it back to the driver
}

func newPool(driver Driver, exact bool) pool {
	return pool{driver: driver, exact: exact, inUse: map[device.Pointer]block{}, kept: map[int64][]block{}}
}

func (p *pool) allocate(bytes int64, kind device.Memory) (device.Pointer, error) {
	b := block{bytes: bytes, reusable: kind == device.DeviceMemory && bytes <= largestKept && !p.exact}
	if b.reusable {
		b.bytes = 1 << bits.Len64(uint64(max(bytes, smallestBlock)-1))
	}
	if kept := p.kept[b.bytes]; b.reusable && len(kept) > 0 {
		b, p.kept[b.bytes] = kept[len(kept)-1], kept[:len(kept)-1]
		p.bytes -= b.bytes
	} else if err := p.request(&b, kind); err != nil {
		return 0, err
	}
	p.inUse[b.address] = b
	return b.address, nil
}

// request gets a block from the driver, and makes room for it if need be.
func (p *pool) request(b *block, kind device.Memory) (err error) {
	switch kind {
	case device.HostMemory:
		b.address, b.release, err = p.pageable.allocate(b.bytes, p.driver.Synchronize)
		return err
	case device.RegisteredMemory:
		b.address, b.release, err = allocateRegistered(p.driver, b.bytes)
		return err
	}
	b.address, b.release, err = p.driver.Malloc(b.bytes, kind)
	if p.driver.Status(err) != outOfMemory || p.bytes == 0 {
		return err
	}
	if err := p.drain(); err != nil {
		return err
	}
	return p.request(b, kind)
}

func (p *pool) free(address device.Pointer) error {
	b, allocated := p.inUse[address]
	if !allocated {
		return fmt.Errorf("%#x is not allocated", address)
	}
	delete(p.inUse, address)
	if !b.reusable || p.bytes+b.bytes > mostKept {
		return b.release()
	}
	p.kept[b.bytes], p.bytes = append(p.kept[b.bytes], b), p.bytes+b.bytes
	return nil
}

// drain gives all the kept blocks back to the driver, and returns the first error.
func (p *pool) drain() error {
	var errs []error
	for _, blocks := range p.kept {
		for _, b := range blocks {
			errs = append(errs, b.release())
		}
	}
	clear(p.kept)
	p.bytes = 0
	return cmp.Or(errs...)
}

func (p *pool) close() error {
	var errs []error
	for address := range p.inUse {
		errs = append(errs, p.free(address))
	}
	errs = append(errs, p.drain())
	return cmp.Or(errs...)
}
