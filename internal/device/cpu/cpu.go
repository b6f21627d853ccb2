// Package cpu is the device that runs kernels on the host's cores. Its modules come from package hostcc, and bring
// with them the C++ runtime that schedules their threads.
package cpu

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/hostcc"
)

// host is the device.
type host struct {
	info      device.Info
	memory    *memory
	images    map[*image]bool // those that are loaded
	sanitizer *model          // nil until an image that uses it has been
	sanitizes bool
	buffers   []device.Region
	order     timeline
	handles   handles
	fault     error // a kernel's, after which the device is unusable
}

// Open opens the device. It needs no compiler.
func Open(options device.Options) (device.Device, error) {
	info, err := describe(options)
	if err != nil {
		return nil, err
	}
	h := &host{info: info, memory: newMemory(info.Memory), images: map[*image]bool{}, sanitizes: options.Sanitize, handles: newHandles()}
	h.order.null = h.handles.streams[0]
	return h, nil
}

// Describe tells of the device without opening it. The error says if there is no compiler to build its modules.
func Describe(options device.Options) (device.Info, error) {
	info, err := describe(options)
	if err != nil {
		return info, err
	}
	_, err = hostcc.FindCompiler()
	return info, err
}

func describe(options device.Options) (device.Info, error) {
	info, err := device.Assumed(string(device.CPU))
	if err != nil {
		return info, err
	}
	info.WarpSize = cmp.Or(options.WarpSize, info.WarpSize)
	if info.WarpSize != 32 && info.WarpSize != 64 {
		return info, diag.New(diag.Job, "a warp has 32 or 64 threads, not %d", info.WarpSize)
	}
	var system unix.Sysinfo_t
	if err := unix.Sysinfo(&system); err != nil {
		return info, diag.New(diag.Machine, "cannot tell how much memory this machine has: %v", err)
	}
	info.Name, info.Driver = processorName(), "gpujob's GPU model"
	info.ComputeUnits, info.Memory = runtime.GOMAXPROCS(0), int64(system.Totalram)*int64(system.Unit)
	return info, nil
}

var processorName = sync.OnceValue(func() string {
	if file, err := os.Open("/proc/cpuinfo"); err == nil {
		defer file.Close()
		// The first processor's entry ends at a blank line. The others take the kernel time to write.
		for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
			if key, value, _ := strings.Cut(lines.Text(), ":"); strings.TrimSpace(key) == "model name" {
				return strings.TrimSpace(value)
			}
		}
	}
	return "host processor"
})

func (h *host) Watch(buffers []device.Region) { h.buffers = inImages(buffers) }

// resident is how many blocks a cooperative launch may have. Each takes a thread of the system's.
func resident(info device.Info) int64 { return max(64, int64(info.ComputeUnits)) }

func (h *host) Info() device.Info { return h.info }

// FreeMemory counts the caches that the system would give up, which only /proc tells.
func (h *host) FreeMemory() (int64, error) {
	var kibibytes int64
	text, err := os.ReadFile("/proc/meminfo")
	if err == nil {
		_, rest, _ := strings.Cut(string(text), "MemAvailable:")
		_, err = fmt.Sscan(rest, &kibibytes)
	}
	if err != nil {
		return 0, diag.New(diag.Machine, "cannot tell how much memory is free: %v", err)
	}
	return kibibytes << 10, nil
}

// Allocate gives the same memory for every kind, since the host and the device are one.
func (h *host) Allocate(bytes int64, _ device.Memory) (device.Pointer, error) {
	return h.memory.allocate(bytes)
}

func (h *host) Free(start device.Pointer) error        { return h.memory.free(start) }
func (h *host) AllocateHost(bytes int) ([]byte, error) { return make([]byte, bytes), nil }

func (h *host) Close() error {
	var errs []error
	for loaded := range h.images {
		errs = append(errs, loaded.close())
	}
	return errors.Join(append(errs, h.memory.freeAll())...)
}
