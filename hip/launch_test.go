package hip_test

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device/hiptest"
)

var single = hip.Config{Grid: hip.Dim3{X: 1}, Block: hip.Dim3{X: 1}}

func register(t *testing.T) (*hip.Runtime, *hip.FatBinary) {
	code := bundle(t, hiptest.Arch)
	r := open(t)
	binary := must(r.RegisterFatBinary(code))
	clear(code) // the runtime reads it later, so the binding must have a copy
	runtime.GC()
	t.Cleanup(func() { check(errors.Join(r.Synchronize(), binary.Unregister())) })
	return r, binary
}

func styles(kernel hip.Kernel) []func(hip.Config, hip.Args) error {
	function := must(kernel.Function())
	return []func(hip.Config, hip.Args) error{function.Launch, function.LaunchPacked, kernel.Launch, kernel.LaunchByPtr}
}

func read(r *hip.Runtime, address hip.DevicePtr, count int) []int32 {
	values := make([]int32, count)
	check(r.CopyToHost(hip.Bytes(values), address))
	return values
}

// TestStylesFromManyGoroutines would mix up the runtime's stacks of configured calls if they changed threads.
func TestStylesFromManyGoroutines(t *testing.T) {
	r, binary := register(t)
	var group sync.WaitGroup
	for n, launch := range slices.Repeat(styles(must(binary.Kernel("shape"))), 4) {
		group.Go(func() {
			extents := must(r.Malloc(24))
			defer func() { check(r.Free(extents)) }()
			for round := range int32(20) {
				config := hip.Config{Grid: hip.Dim3{X: uint32(n + 1), Z: uint32(round + 1)}, Block: hip.Dim3{X: 2, Y: 3, Z: 4}}
				check(launch(config, must(hip.Pack(extents))))
				if got, want := read(r, extents, 6), []int32{int32(n + 1), 1, round + 1, 2, 3, 4}; !slices.Equal(got, want) {
					t.Errorf("style %d: got %v, want %v", n%4, got, want)
				}
			}
		})
	}
	group.Wait()
}

func TestRefusedLaunches(t *testing.T) {
	_, binary := register(t)
	for n, launch := range styles(must(binary.Kernel("nothing"))) {
		is(t, launch(single, hip.Args{}), nil)
		is(t, launch(hip.Config{}, hip.Args{}), hip.ErrInvalidConfiguration)
		is(t, launch(hip.Config{Grid: hip.Dim3{X: 1, Z: 1 << 26}, Block: hip.Dim3{X: 1, Z: 64}}, hip.Args{}), hip.ErrInvalidConfiguration)
		if packed := n == 1; !packed {
			is(t, launch(single, hip.Args{Data: make([]byte, 4), Offsets: []int{0, 8}}), hip.ErrInvalidValue)
		}
	}
}

func TestCallWithNoLaunchHarmsNothing(t *testing.T) {
	r, binary := register(t)
	kernel, threads := must(binary.Kernel("bounded")), must(r.Malloc(4))
	defer func() { check(r.Free(threads)) }()
	for _, discardFirst := range []bool{true, false} {
		call := must(r.ConfigureCall(hip.Config{Grid: hip.Dim3{X: 9}, Block: hip.Dim3{X: 999}}))
		check(call.SetupArgument([]byte("not a pointer at all"), 0))
		is(t, call.SetupArgument(nil, -1), hip.ErrInvalidValue)
		if discardFirst {
			call.Discard()
		}
		for n, launch := range styles(kernel) {
			check(launch(hip.Config{Grid: hip.Dim3{X: 1}, Block: hip.Dim3{X: uint32(n + 2)}}, must(hip.Pack(threads))))
			if got := read(r, threads, 1)[0]; got != int32(n+2) {
				t.Errorf("style %d ran %d threads", n, got)
			}
		}
		call.Discard()
		is(t, call.SetupArgument([]byte{1}, 0), hip.ErrMissingConfiguration)
		is(t, call.LaunchByPtr(kernel), hip.ErrMissingConfiguration)
	}
}

func TestGlobalsAndAttributes(t *testing.T) {
	r, binary := register(t)
	counter, bytes, err := binary.Global("counter")
	check(err)
	for _, launch := range styles(must(binary.Kernel("bump"))) {
		check(launch(single, must(hip.Pack(counter))))
	}
	if got := read(r, counter, 1)[0]; got != 5+4*12 || bytes != 4 {
		t.Errorf("counter is %d, in %d bytes", got, bytes)
	}
	stage := must(binary.Kernel("stage"))
	got := []int{
		must(must(binary.Kernel("bounded")).Attribute(hip.FuncMaxThreadsPerBlock)), must(stage.Attribute(hip.FuncSharedSizeBytes)),
		must(must(stage.Function()).BlocksPerComputeUnit(256, 32<<10)),
	}
	if want := []int{64, 1024, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEventsFollowWork(t *testing.T) {
	r, binary := register(t)
	stream, event := must(r.NewStream(hip.StreamNonBlocking)), must(r.NewEvent(hip.EventDisableTiming|hip.EventBlockingSync))
	config := single
	config.Stream = stream
	check(must(binary.Kernel("nothing")).Launch(config, hip.Args{}))
	check(errors.Join(event.Record(stream), r.DefaultStream().WaitEvent(event)))
	before := must(event.Done()) || must(stream.Done())
	check(event.Synchronize())
	if after := must(event.Done()) && must(stream.Done()); before || !after {
		t.Errorf("done before waiting: %v, and after: %v", before, after)
	}
	is(t, second(event.Since(event)), hip.ErrInvalidHandle)
	check(errors.Join(event.Destroy(), stream.Destroy()))
	is(t, must(binary.Kernel("nothing")).Launch(config, hip.Args{}), hip.ErrInvalidHandle)
}

// Each of these would end the process if it reached the runtime.
func TestMistakesAreErrors(t *testing.T) {
	code, other := bundle(t, hiptest.Arch), bundle(t, "gfx1100")
	r := open(t)
	is(t, second(r.LoadModule(nil)), hip.ErrInvalidImage)
	is(t, second(r.RegisterFatBinary(make([]byte, 100))), hip.ErrInvalidImage)
	is(t, second(r.RegisterFatBinary(other)), hip.ErrNoBinaryForGpu)

	binary := must(r.RegisterFatBinary(code))
	is(t, second(binary.Kernel("absent")), hip.ErrNotFound)
	is(t, second(binary.Kernel("add\x00ed")), hip.ErrInvalidValue)
	_, _, err := binary.Global("absent")
	is(t, err, hip.ErrNotFound)

	module := must(r.LoadModule(code))
	stale := append(styles(must(binary.Kernel("nothing"))), must(module.Function("nothing")).Launch)
	check(errors.Join(binary.Unregister(), module.Unload()))
	for _, launch := range stale {
		is(t, launch(single, hip.Args{}), hip.ErrInvalidHandle)
	}
	is(t, binary.Unregister(), hip.ErrInvalidHandle)
	is(t, module.Unload(), hip.ErrInvalidHandle)
}

func TestCooperativeLaunchesFitTheDevice(t *testing.T) {
	r, binary := register(t)
	kernel, extents := must(binary.Kernel("shape")), must(r.Malloc(24))
	most := must(kernel.BlocksPerComputeUnit(256, 0)) * must(must(r.CurrentDevice()).Properties()).ComputeUnits
	for _, launch := range []func(hip.Config, hip.Args) error{kernel.LaunchCooperative, must(kernel.Function()).LaunchCooperative} {
		config := hip.Config{Grid: hip.Dim3{X: uint32(most / 2), Z: 2}, Block: hip.Dim3{X: 8, Y: 16, Z: 2}}
		check(r.DefaultStream().Memset(extents, 0, 24))
		check(launch(config, must(hip.Pack(extents))))
		if got, want := read(r, extents, 6), []int32{int32(most / 2), 1, 2, 8, 16, 2}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		config.Grid.X++
		is(t, launch(config, must(hip.Pack(extents))), hip.ErrCooperativeLaunchTooLarge)
	}
	check(r.Free(extents))
}

func TestLaunchExtRecordsItsEvents(t *testing.T) {
	r, binary := register(t)
	start, stop := must(r.NewEvent(hip.EventDefault)), must(r.NewEvent(hip.EventDefault))
	is(t, second(stop.Since(start)), hip.ErrInvalidHandle)
	check(must(must(binary.Kernel("nothing")).Function()).LaunchExt(single, hip.Args{}, start, stop))
	check(stop.Synchronize())
	is(t, second(stop.Since(start)), nil)
	check(errors.Join(start.Destroy(), stop.Destroy()))
}
