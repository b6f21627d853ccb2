package gpu

import (
	"cmp"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

type gpu struct {
	info   device.Info
	driver Driver
	ready  func() error // waits for the context
	queue  *queue       // the default one
	pool   pool
	idle   []module // oldest first

	hasPeers bool     // so a thread's device may be any of them
	capture  *capture // the one in progress, if any
	// hostWrites is set while queued work may yet write pageable memory, in a host function or a graph.
	hostWrites bool

	mutex      sync.Mutex
	hostMemory []func() error // frees each
}

// open returns the device at once, and makes its context in the background.
func open(info device.Info, driver Driver, options device.Options) *gpu {
	g := &gpu{info: info, driver: driver, pool: newPool(driver, options.ExactSizes)}
	g.queue = &queue{gpu: g, stream: driver.DefaultStream()}
	g.ready = sync.OnceValue(func() error { return g.explain(driver.Start(), "start") })
	go func() { _ = g.ready() }() // whoever needs the context next hears of any error
	return g
}

func (g *gpu) Info() device.Info   { return g.info }
func (g *gpu) Queue() device.Queue { return g.queue }

func (g *gpu) FreeMemory() (int64, error) {
	if err := g.ready(); err != nil {
		return 0, err
	}
	free, err := g.driver.FreeMemory()
	return free + g.pool.bytes, g.explain(err, "tell its free memory")
}

func (g *gpu) Allocate(bytes int64, kind device.Memory) (device.Pointer, error) {
	if err := g.ready(); err != nil {
		return 0, err
	}
	switch {
	case kind.IsManaged() && g.info.Has&device.Managed == 0:
		return 0, g.lacks("managed memory")
	case kind == device.FineMemory && g.info.Has&device.FineGrained == 0:
		kind = device.DeviceMemory
	}
	address, err := g.pool.allocate(bytes, kind)
	if err != nil && kind == device.HostMemory {
		return 0, diag.New(diag.Machine, "the host is out of memory: %s more does not fit (%v)", humanize.IBytes(uint64(bytes)), err).
			WithCode(result.CodeOutOfMemory)
	}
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
	errs := []error{g.driver.Synchronize(), g.pool.close()}
	for _, m := range g.idle {
		errs = append(errs, m.loaded.Unload())
	}
	for _, free := range g.hostMemory {
		errs = append(errs, free())
	}
	errs = append(errs, g.driver.Stop())
	return g.explain(cmp.Or(errs...), "close")
}
