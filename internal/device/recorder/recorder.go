// Package recorder is a GPU for tests, written in Go. It lists what it is asked to do, and like a real GPU it runs a
// launch only when something waits for it.
package recorder

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gpujob/gpujob/internal/device"
)

// LaunchTime is what each launch adds to the device's clock.
const LaunchTime = time.Millisecond

// Device is a device.Device, and its own default queue.
type Device struct {
	info device.Info

	mutex   sync.Mutex
	log     []string
	memory  map[device.Pointer][]byte
	next    device.Pointer
	pending []func() error
	fault   error
	clock   time.Duration
}

// New returns the device cuda:ordinal. No two ordinals share an address.
func New(ordinal int) *Device {
	info, _ := device.Assumed("sm_90") // a known architecture
	info.Has = device.Overlap
	info.ID, info.CacheBytes = fmt.Sprintf("cuda:%d", ordinal), 0
	return &Device{info: info, memory: map[device.Pointer][]byte{}, next: device.Pointer(ordinal+1) << 40}
}

// Log lists the loads, launches, calls, waits and unloads so far, such as "launch add" and "wait".
func (d *Device) Log() []string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return slices.Clone(d.log)
}

// Allocations counts the memory that has not been freed.
func (d *Device) Allocations() int { return len(d.memory) }

func (d *Device) record(entry string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.log = append(d.log, entry)
}

// at returns the memory from an address to the end of its allocation.
func (d *Device) at(address device.Pointer) []byte {
	for start, bytes := range d.memory {
		if start <= address && address <= start+device.Pointer(len(bytes)) {
			return bytes[address-start:]
		}
	}
	panic(fmt.Sprintf("%s has no memory at %#x", d.info.ID, address))
}

func (d *Device) enqueue(work func() error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.pending = append(d.pending, work)
	return nil
}

// finish does the queued work and then last. A fault stays, as on a GPU.
func (d *Device) finish(last func()) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, work := range d.pending {
		if d.fault == nil {
			d.fault = work()
		}
	}
	d.pending = nil
	if d.fault == nil {
		last()
	}
	return d.fault
}

// Info describes the device.
func (d *Device) Info() device.Info { return d.info }

// Allocate takes every kind of memory from Go's heap.
func (d *Device) Allocate(bytes int64, _ device.Memory) (device.Pointer, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	start := d.next
	d.memory[start] = make([]byte, bytes)
	d.next += device.Pointer(bytes/256+2) * 256
	return start, nil
}

// Free waits for the device first, as the vendors' runtimes do.
func (d *Device) Free(start device.Pointer) error {
	return d.finish(func() { delete(d.memory, start) })
}

// AllocateHost returns ordinary memory.
func (d *Device) AllocateHost(bytes int) ([]byte, error) { return make([]byte, bytes), nil }

// Queue returns the only queue.
func (d *Device) Queue() device.Queue { return d }

// NewQueue returns the same queue, in which every order that events can ask for holds already.
func (d *Device) NewQueue(device.Priority) (device.Queue, error) { return d, nil }

// Handle is that of the null stream.
func (d *Device) Handle() uint64 { return 0 }

// Close does nothing.
func (d *Device) Close() error { return nil }

// FreeMemory is all of it.
func (d *Device) FreeMemory() (int64, error) { return d.Info().Memory, nil }

// CopyIn follows the queued work.
func (d *Device) CopyIn(to device.Pointer, from []byte) error {
	return d.finish(func() { copy(d.at(to)[:len(from)], from) })
}

// CopyOut follows the queued work.
func (d *Device) CopyOut(to []byte, from device.Pointer) error {
	return d.finish(func() { copy(to, d.at(from)[:len(to)]) })
}

// Copy is queued.
func (d *Device) Copy(to, from device.Pointer, bytes int64) error {
	return d.enqueue(func() error {
		copy(d.at(to)[:bytes], d.at(from)[:bytes])
		return nil
	})
}

// Clear is queued.
func (d *Device) Clear(at device.Pointer, bytes int64) error {
	return d.enqueue(func() error {
		clear(d.at(at)[:bytes])
		return nil
	})
}

// Wait does the queued work.
func (d *Device) Wait() error {
	d.record("wait")
	return d.finish(func() {})
}

type event struct {
	device *Device
	time   time.Duration
}

// NewEvent returns an event of a clock that only launches advance.
func (d *Device) NewEvent() (device.Event, error) { return &event{device: d}, nil }

// Record is queued.
func (d *Device) Record(e device.Event) error {
	return d.enqueue(func() error {
		e.(*event).time = d.clock
		return nil
	})
}

// After has nothing to wait for, with one queue.
func (d *Device) After(device.Event) error { return nil }

func (e *event) Since(earlier device.Event) (took time.Duration, err error) {
	err = e.device.finish(func() { took = e.time - earlier.(*event).time })
	return took, err
}

func (e *event) Close() error { return nil }
