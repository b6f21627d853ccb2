package cpu

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// remoteSpacing is further than a 32-bit index reaches, in elements of 16 bytes. It is not round, as wrong strides are.
	remoteSpacing = 128<<30 + 1237*hugePage
	runtimeSpace  = 4 << 40 // for stacks and shared memory
	placesToTry   = 64
)

// remoteSpace is a stretch of addresses that nothing else in the process uses. Allocations lie far apart in it, so a wild
// index faults. The space between them is not reserved, and so does not count against `ulimit -v`.
type remoteSpace struct {
	first, places uint64
	forRuntime    uint64 // 0 if there is no room
	taken         atomic.Uint64
}

var remote = sync.OnceValue(func() *remoteSpace {
	mappings, _ := os.ReadFile("/proc/self/maps") // without them there are no places
	start, size := widestGap(string(mappings))
	// Heaps grow into the gap from its ends, and modules ask for addresses near its start.
	start, size = (start+size/8)/hugePage*hugePage, size/4*3
	if size < 2*runtimeSpace {
		return &remoteSpace{first: start, places: size / remoteSpacing}
	}
	return &remoteSpace{first: start + runtimeSpace, places: (size - runtimeSpace) / remoteSpacing, forRuntime: start}
})

func widestGap(mappings string) (start, size uint64) {
	const userAddresses = 1 << 48
	var previousEnd uint64
	for line := range strings.Lines(mappings) {
		var from, to uint64
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err != nil || to > userAddresses {
			break
		}
		if from > previousEnd+size {
			start, size = previousEnd, from-previousEnd
		}
		previousEnd = to
	}
	return start, size
}

// reserve maps inaccessible memory at the next free place, or failing that wherever the system likes.
func (s *remoteSpace) reserve(length uint64) (unsafe.Pointer, error) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS
	for range min(s.places, placesToTry) {
		place := unsafe.Add(nil, s.first+s.taken.Add(1)%s.places*remoteSpacing)
		mapping, err := unix.MmapPtr(-1, 0, place, uintptr(length), unix.PROT_NONE, flags|unix.MAP_FIXED_NOREPLACE)
		if err == nil {
			return mapping, nil
		}
	}
	return unix.MmapPtr(-1, 0, nil, uintptr(length), unix.PROT_NONE, flags)
}
