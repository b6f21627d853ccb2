package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// paceCollector is for the commands that keep jobs' output to their end. Go lets garbage grow to as much again as is
// live, to spread the cost of scanning it, but text costs nothing to scan.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		repaceAfterCollection(usualGarbagePercent)
	}
})

const usualGarbagePercent = 100

func repaceAfterCollection(percent int) {
	runtime.AddCleanup(new(*byte), func(percent int) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		next := garbagePercent(heap[0].Value.Uint64(), heap[1].Value.Uint64())
		if next != percent {
			debug.SetGCPercent(next)
		}
		repaceAfterCollection(next)
	}, percent)
}

// garbagePercent allows garbage in proportion to the part of the live heap that has pointers.
func garbagePercent(live, scanned uint64) int {
	const leastBytes, leastPercent = 24 << 20, 10
	return int(min(max(100*max(3*scanned, leastBytes)/max(live, 1), leastPercent), usualGarbagePercent))
}
