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

// pool keeps small blocks for the next job. A driver waits for the device in every free, and unmaps its memory when the
// last block goes, which would cost a small job more than all the rest of it. Work is in order, so a block can be given
// out again while a kernel still uses it.
type pool struct {
	driver Driver
	inUse  map[device.Pointer]int64
	kept   map[int64][]device.Pointer // by size, a power of two
	bytes  int64                      // of those kept
}

func newPool(driver Driver) pool {
	return pool{driver: driver, inUse: map[device.Pointer]int64{}, kept: map[int64][]device.Pointer{}}
}

func (p *pool) allocate(bytes int64) (device.Pointer, error) {
	if bytes <= largestKept {
		bytes = 1 << bits.Len64(uint64(max(bytes, smallestBlock)-1))
	}
	address, err := p.take(bytes)
	if err == nil {
		p.inUse[address] = bytes
	}
	return address, err
}

func (p *pool) take(bytes int64) (device.Pointer, error) {
	if blocks := p.kept[bytes]; len(blocks) > 0 {
		last := len(blocks) - 1
		p.kept[bytes], p.bytes = blocks[:last], p.bytes-bytes
		return blocks[last], nil
	}
	address, err := p.driver.Malloc(bytes)
	if p.driver.Status(err) != outOfMemory || p.bytes == 0 {
		return address, err
	}
	if err := p.drain(); err != nil {
		return 0, err
	}
	return p.driver.Malloc(bytes)
}

func (p *pool) free(address device.Pointer) error {
	bytes, allocated := p.inUse[address]
	if !allocated {
		return fmt.Errorf("%#x is not allocated", address)
	}
	delete(p.inUse, address)
	if bytes > largestKept || p.bytes+bytes > mostKept {
		return p.driver.Free(address)
	}
	p.kept[bytes], p.bytes = append(p.kept[bytes], address), p.bytes+bytes
	return nil
}

// drain gives the kept blocks back to the driver.
func (p *pool) drain() error {
	var err error
	for _, blocks := range p.kept {
		for _, address := range blocks {
			err = cmp.Or(err, p.driver.Free(address))
		}
	}
	clear(p.kept)
	p.bytes = 0
	return err
}

func (p *pool) close() error {
	var err error
	for address := range p.inUse {
		err = cmp.Or(err, p.free(address))
	}
	return cmp.Or(err, p.drain())
}
