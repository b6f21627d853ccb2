package gpu

import (
	"cmp"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
)

// gpu is both the device and its one queue.
type gpu struct {
	info   device.Info
	driver Driver
	ready  func() error // waits for the context
	pool   pool
	idle   []module // oldest first
	clock  [2]Event // made when first wanted

	mutex      sync.Mutex
	hostMemory []func() error // frees each
}

// Open returns the device at once, and makes its context in the background.
func Open(info device.Info, driver Driver) device.Device {
	g := &gpu{info: info, driver: driver, pool: newPool(driver)}
	g.ready = sync.OnceValue(func() error { return g.explain(driver.Start(), "start") })
	go func() { _ = g.ready() }() // whoever needs the context next hears of any error
	return g
}

func (g *gpu) Info() device.Info   { return g.info }
func (g *gpu) Queue() device.Queue { return g }

func (g *gpu) Allocate(bytes int64) (device.Pointer, error) {
	if err := g.ready(); err != nil {
		return 0, err
	}
	address, err := g.pool.allocate(bytes)
	return address, g.explainAllocation(err, bytes, "memory")
}

func (g *gpu) Free(address device.Pointer) error {
	return g.explain(g.pool.free(address), "free memory")
}

func (g *gpu) AllocateHost(bytes int) ([]byte, error) {
	if err := g.ready(); err != nil || bytes == 0 {
		return nil, err
	}
	memory, free, err := g.driver.MallocHost(bytes)
	if err != nil {
		return nil, g.explainAllocation(err, int64(bytes), "pinned host memory")
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.hostMemory = append(g.hostMemory, free)
	return memory, nil
}

// Close releases all that it can, and returns the first error: after a fault every call has the same one.
func (g *gpu) Close() error {
	if err := g.ready(); err != nil {
		return err
	}
	err := cmp.Or(g.driver.Synchronize(), g.pool.close())
	for _, m := range g.idle {
		err = cmp.Or(err, m.loaded.Unload())
	}
	for _, free := range g.hostMemory {
		err = cmp.Or(err, free())
	}
	for _, event := range g.clock {
		if event != nil {
			err = cmp.Or(err, event.Destroy())
		}
	}
	return g.explain(cmp.Or(err, g.driver.Stop()), "close")
}
