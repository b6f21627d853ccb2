package hip

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gpujob/gpujob/internal/driver/launchargs"
)

// Call is a launch that is being put together, one argument at a time. The runtime holds it on a stack that belongs to
// the thread, so the goroutine that begins a Call is locked to its thread, and must itself end the Call with
// LaunchByPtr or Discard. After that the methods return [ErrMissingConfiguration].
type Call struct {
	runtime *Runtime // nil once ended
}

// ConfigureCall begins a launch (hipConfigureCall).
func (r *Runtime) ConfigureCall(config Config) (*Call, error) {
	call := new(Call)
	if err := call.configure(r, config); err != nil {
		return nil, err
	}
	return call, nil
}

func (c *Call) configure(r *Runtime, config Config) error {
	grid, block, err := config.extents()
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	err = r.callFast("hipConfigureCall", grid.xy(), uintptr(grid.Z), block.xy(), uintptr(block.Z),
		uintptr(uint64(config.SharedBytes)), config.Stream.handle)
	if err != nil {
		runtime.UnlockOSThread()
		return err
	}
	c.runtime = r
	return nil
}

// SetupArgument puts an argument's bytes at its offset among the kernel's parameters (hipSetupArgument).
func (c *Call) SetupArgument(value []byte, offset int) error {
	const farthest = 1 << 20 // far beyond any kernel's; the runtime would allocate up to it, and abort if it could not
	switch {
	case c.runtime == nil:
		return fmt.Errorf("hipSetupArgument: %w", ErrMissingConfiguration)
	case offset < 0 || offset > farthest:
		return fmt.Errorf("hipSetupArgument: %w: offset %d", ErrInvalidValue, offset)
	}
	frame := launchargs.New(value)
	defer frame.Release()
	return c.runtime.callFast("hipSetupArgument", frame.At(0), uintptr(len(value)), uintptr(offset))
}

// LaunchByPtr queues the kernel and ends the Call (hipLaunchByPtr).
func (c *Call) LaunchByPtr(kernel Kernel) error {
	if c.runtime == nil {
		return fmt.Errorf("hipLaunchByPtr: %w", ErrMissingConfiguration)
	}
	if kernel.probe.module.live() == nil {
		c.Discard()
		return fmt.Errorf("hipLaunchByPtr: %w", ErrInvalidHandle)
	}
	defer c.end()
	return c.runtime.callFast("hipLaunchByPtr", kernel.key)
}

// Discard ends the Call without a launch, and leaves later launches unharmed. It does nothing to a Call that has ended,
// so it can be deferred.
func (c *Call) Discard() {
	if c.runtime == nil {
		return
	}
	defer c.end()
	// Should this fail, the configuration lies below later ones on the stack, and costs only its memory.
	var grid, block Dim3
	var shared, stream uintptr
	_ = c.runtime.call("__hipPopCallConfiguration", uintptr(unsafe.Pointer(&grid)), uintptr(unsafe.Pointer(&block)),
		uintptr(unsafe.Pointer(&shared)), uintptr(unsafe.Pointer(&stream)))
}

func (c *Call) end() {
	c.runtime = nil
	runtime.UnlockOSThread()
}
