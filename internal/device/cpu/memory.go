package cpu

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/result"
)

const (
	alignment = 256
	hugePage  = 2 << 20
	fence     = 16 << 20 // the inaccessible addresses on each side of an allocation
)

type extent struct{ start, bytes uint64 }

// memory is the device's allocations, and its loaded modules' globals.
type memory struct {
	capacity int64

	mutex       sync.RWMutex
	allocations map[device.Pointer]region
	starts      []device.Pointer // of the allocations, in order
	globals     map[device.Pointer]region
	marks       map[extent][]byte // what the sanitizer has seen written of each output
	used        int64
}

func newMemory(capacity int64) *memory {
	return &memory{
		capacity: capacity, allocations: map[device.Pointer]region{}, globals: map[device.Pointer]region{}, marks: map[extent][]byte{},
	}
}

func (m *memory) allocate(bytes int64) (device.Pointer, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if bytes < 0 || bytes > m.capacity-m.used {
		return 0, diag.New(diag.Machine, "out of memory: %s more are needed, and the machine has %s, of which buffers hold %s",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(m.capacity)), humanize.IBytes(uint64(m.used))).WithCode(result.CodeOutOfMemory)
	}
	r, err := mapBuffer(uint64(bytes))
	if err != nil {
		return 0, diag.New(diag.Machine, "out of memory: the system refuses %s more: %v", humanize.IBytes(uint64(bytes)), err).WithCode(result.CodeOutOfMemory)
	}
	m.allocations[device.Pointer(r.start)] = r
	at, _ := slices.BinarySearch(m.starts, device.Pointer(r.start))
	m.starts = slices.Insert(m.starts, at, device.Pointer(r.start))
	m.used += bytes
	return device.Pointer(r.start), nil
}

// mapBuffer maps memory between two fences. Overruns are commoner than underruns, so it ends at the second.
func mapBuffer(bytes uint64) (region, error) {
	padded := dtype.RoundUp(max(bytes, 1), alignment)
	pages := dtype.RoundUp(padded, uint64(os.Getpagesize()))
	length := pages + 2*fence
	mapping, err := remote().reserve(length)
	if err != nil {
		return region{}, err
	}
	inside := unsafe.Slice((*byte)(unsafe.Add(mapping, fence)), pages)
	if err := unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		_ = unix.MunmapPtr(mapping, uintptr(length)) // the first error is the one to report
		return region{}, err
	}
	if pages >= hugePage {
		_ = unix.Madvise(inside, unix.MADV_HUGEPAGE) // only advice
	}
	reach := uint64(uintptr(mapping))
	start := reach + fence + pages - padded
	return region{start, start + bytes, reach, reach + length}, nil
}

func (m *memory) free(start device.Pointer) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	r, ok := m.allocations[start]
	if !ok {
		return diag.New(diag.Machine, "cannot free %#x: it is not an allocation", uint64(start))
	}
	delete(m.allocations, start)
	at, _ := slices.BinarySearch(m.starts, start)
	m.starts = slices.Delete(m.starts, at, at+1)
	maps.DeleteFunc(m.marks, func(e extent, _ []byte) bool { return r.start <= e.start && e.start < r.end })
	m.used -= int64(r.end - r.start)
	return unix.MunmapPtr(unsafe.Pointer(&dynlib.Bytes(uintptr(r.reachStart), 1)[0]), uintptr(r.reachEnd-r.reachStart))
}

func (m *memory) freeAll() error {
	var errs []error
	for _, r := range m.regions(nil) {
		errs = append(errs, m.free(device.Pointer(r.start)))
	}
	return errors.Join(errs...)
}

// addGlobal lets copies reach a variable, until dropGlobals is given a range that holds it.
func (m *memory) addGlobal(start device.Pointer, bytes int64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.globals[start] = region{start: uint64(start), end: uint64(start) + uint64(bytes)}
}

func (m *memory) dropGlobals(start, end uint64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	maps.DeleteFunc(m.globals, func(_ device.Pointer, r region) bool { return start <= r.start && r.start < end })
}

// bytes returns device memory as a slice, if it is all in one allocation or global.
func (m *memory) bytes(start device.Pointer, length int64) ([]byte, error) {
	if length == 0 {
		return nil, nil
	}
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	holds := func(r region) bool {
		return r.start <= uint64(start) && uint64(start) < r.end && uint64(length) <= r.end-uint64(start)
	}
	if after, _ := slices.BinarySearch(m.starts, start+1); after > 0 && holds(m.allocations[m.starts[after-1]]) {
		return dynlib.Bytes(uintptr(start), int(length)), nil
	}
	for _, r := range m.globals {
		if holds(r) {
			return dynlib.Bytes(uintptr(start), int(length)), nil
		}
	}
	return nil, diag.New(diag.Machine, "cannot copy %d bytes at %#x: they are not in one allocation", length, uint64(start))
}

// regions returns the buffers, each reaching as far as its allocation's fences, and then the allocations.
func (m *memory) regions(buffers []device.Region) []region {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	allocations := slices.Collect(maps.Values(m.allocations))
	var regions []region
	for _, buffer := range buffers {
		start, end := uint64(buffer.Start), uint64(buffer.Start)+uint64(buffer.Bytes)
		regions = append(regions, region{start, end, start, end})
	}
	// Several buffers may share an allocation, so each is first listed for its own bytes alone.
	for _, r := range regions {
		if n := slices.IndexFunc(allocations, func(a region) bool { return a.start <= r.start && r.end <= a.end }); n >= 0 {
			regions = append(regions, region{r.start, r.end, allocations[n].reachStart, allocations[n].reachEnd})
		}
	}
	return append(regions, allocations...)
}

// outputs returns the buffers that began as poison, each with the marks that earlier launches left.
func (m *memory) outputs(buffers []device.Region) []output {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var outputs []output
	for _, buffer := range buffers {
		if len(buffer.Poison) == 0 || buffer.Bytes == 0 {
			continue
		}
		e := extent{uint64(buffer.Start), uint64(buffer.Bytes)}
		if m.marks[e] == nil {
			m.marks[e] = make([]byte, (e.bytes+7)/8)
		}
		outputs = append(outputs, output{e.start, e.bytes, &buffer.Poison[0], uint64(len(buffer.Poison)), &m.marks[e][0]})
	}
	return outputs
}
