package contents

import (
	"reflect"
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

// CheckRoom refuses a size that can never fit in host memory, since Go ends the process when it cannot allocate.
func CheckRoom(bytes int64) error {
	if bytes > HostMemory() {
		return diag.New(diag.Machine, "out of host memory: %s must be held at once, and the machine has %s",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(HostMemory())))
	}
	return nil
}

// Allocate returns zeroed host memory, if CheckRoom allows.
func Allocate(bytes int64) ([]byte, error) {
	if err := CheckRoom(bytes); err != nil {
		return nil, err
	}
	return Make[byte](bytes), nil
}

// Make returns n zeros. It asks for huge pages, since a fault for each small one can take longer than filling it.
func Make[T byte | int64 | float64](n int64) []T {
	const worthwhile = 4 << 20
	values := make([]T, n)
	if bytes := uintptr(n) * reflect.TypeFor[T]().Size(); bytes >= worthwhile {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, reflect.ValueOf(values).Pointer(), bytes, unix.MADV_HUGEPAGE) // it is only advice
	}
	return values
}
