// Package cpu is the device that runs kernels on the host's cores. Its modules come from package hostcc, and bring
// with them the C++ runtime that schedules their threads.
package cpu

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/hostcc"
)

// host is the device, and its one queue: all work is done by the time that it is queued.
type host struct {
	info   device.Info
	memory *memory
	images map[*image]bool // those that are loaded
	fault  error           // a kernel's, after which the device is unusable
}

// Open opens the device. It needs no compiler.
func Open(options device.Options) (device.Device, error) {
	info, err := describe(options)
	if err != nil {
		return nil, err
	}
	return &host{info: info, memory: newMemory(info.Memory, options.Sanitize), images: map[*image]bool{}}, nil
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
	if info.WarpSize = cmp.Or(options.WarpSize, info.WarpSize); info.WarpSize != 32 && info.WarpSize != 64 {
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

func (h *host) Info() device.Info   { return h.info }
func (h *host) Queue() device.Queue { return h }

func (h *host) Allocate(bytes int64) (device.Pointer, error) { return h.memory.allocate(bytes) }
func (h *host) Free(start device.Pointer) error              { return h.memory.free(start) }
func (h *host) AllocateHost(bytes int) ([]byte, error)       { return make([]byte, bytes), nil }

func (h *host) Close() error {
	var errs []error
	for loaded := range h.images {
		errs = append(errs, loaded.close())
	}
	return errors.Join(append(errs, h.memory.freeAll())...)
}

func (h *host) CopyIn(to device.Pointer, from []byte) error {
	target, err := h.bytes(to, int64(len(from)))
	copy(target, from)
	return err
}

func (h *host) CopyOut(to []byte, from device.Pointer) error {
	source, err := h.bytes(from, int64(len(to)))
	copy(to, source)
	return err
}

func (h *host) Copy(to, from device.Pointer, bytes int64) error {
	source, err := h.bytes(from, bytes)
	if err != nil {
		return err
	}
	return h.CopyIn(to, source)
}

func (h *host) Clear(at device.Pointer, bytes int64) error {
	target, err := h.bytes(at, bytes)
	clear(target)
	return err
}

func (h *host) bytes(start device.Pointer, length int64) ([]byte, error) {
	if h.fault != nil {
		return nil, h.fault
	}
	return h.memory.bytes(start, length)
}

func (h *host) Wait() error {
	dynlib.FlushOutput()
	return h.fault
}

func (h *host) Time(enqueue func() error) (time.Duration, error) {
	start := time.Now()
	err := enqueue()
	return time.Since(start), cmp.Or(err, h.fault)
}
