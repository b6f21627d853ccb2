package contents

import (
	"sync"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/diag"
)

// HostMemory is the machine's physical memory in bytes.
var HostMemory = sync.OnceValue(func() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for a bad address
	return int64(info.Totalram) * int64(info.Unit)
})

// Allocate returns zeroed host memory. Go ends the process when it cannot allocate, so a size that
// can never fit is refused first.
func Allocate(bytes int64) ([]byte, error) {
	if bytes > HostMemory() {
		return nil, diag.New(diag.Machine, "out of host memory: %s must be held at once, and the machine has %s",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(HostMemory())))
	}
	return make([]byte, bytes), nil
}
