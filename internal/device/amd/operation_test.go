package amd

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

var (
	row   = device.Box{Rank: 1, Width: 8, Height: 1, Depth: 1}
	plane = device.Box{Rank: 2, Width: 8, Height: 2, Depth: 1}
	cube  = device.Box{Rank: 3, Width: 8, Height: 2, Depth: 3}
)

// bench is an open device of the strict runtime, and a queue.
type bench struct {
	*testing.T
	device.Device
	queue device.Queue
	log   hiptest.Log
}

func openBench(t *testing.T, without ...string) bench {
	log := hiptest.Watch(t)
	opened, err := Open(0, fresh(t, hiptest.Toolkit(t, without...)))
	testenv.Must(t, err)
	queue, err := opened.NewQueue(device.NormalPriority)
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, cmp.Or(queue.Close(), opened.Close())) })
	return bench{t, opened, queue, log}
}

func (b bench) place(kind device.Memory) device.Place {
	start, err := b.Allocate(256, kind)
	testenv.Must(b, err)
	return device.Place{Memory: kind, Start: start, Pitch: 16, Rows: 4}
}

func (b bench) callsOf(work func() error) []string {
	before := len(b.log.Calls())
	testenv.Must(b, work())
	return b.log.Calls()[before:]
}

// expectCalls also shows that nothing waits, or goes through another buffer.
func (b bench) expectCalls(operation device.Operation, function string, times int) {
	b.Helper()
	calls := b.callsOf(func() error { return b.queue.Enqueue(&operation) })
	if named := b.EntryPoint(&operation); named != function || !slices.Equal(calls, slices.Repeat([]string{function}, times)) {
		b.Errorf("it named %s and called %v, want %d of %s", named, calls, times, function)
	}
	testenv.Must(b, b.Queue().Wait())
}

func copying(to, from device.Place, box device.Box) device.Operation {
	return device.Operation{Copy: &device.Copy{To: to, From: from, Box: box}}
}

func filling(to device.Place, box device.Box, size int) device.Operation {
	return device.Operation{Fill: &device.Fill{To: to, Box: box, Pattern: 1, Size: size}}
}

func TestAnOperationCallsOnlyItsEntryPoint(t *testing.T) {
	b := openBench(t)
	first, second, pinned, host := b.place(device.DeviceMemory), b.place(device.PoolMemory), b.place(device.PinnedMemory), b.place(device.HostMemory)
	image, err := b.NewImageArray(device.ImageLayout{Format: device.Format{Kind: dtype.F32, Channels: 1}, Rank: 2, Extent: device.Dim3{2, 2, 1}})
	testenv.Must(t, err)
	for function, operation := range map[string]device.Operation{
		"hipMemcpyHtoDAsync": copying(first, host, row), "hipMemcpyDtoHAsync": copying(pinned, first, row),
		"hipMemcpyDtoDAsync": copying(first, second, row), "hipMemcpyAsync": copying(host, pinned, row),
		"hipMemcpy2DAsync": copying(first, pinned, plane), "hipMemcpy3DAsync": copying(host, first, cube),
		"hipMemcpy2DToArrayAsync":   copying(device.Place{Image: image}, first, plane),
		"hipMemcpy2DFromArrayAsync": copying(first, device.Place{Image: image}, plane),
		"hipMemsetD8Async":          filling(first, row, 1), "hipMemsetD16Async": filling(first, row, 2), "hipMemsetD32Async": filling(first, row, 4),
		"hipMemset2DAsync": filling(first, plane, 1), "hipMemsetD2D16Async": filling(first, plane, 2), "hipMemset3DAsync": filling(first, cube, 1),
		"hipLaunchHostFunc": {Callback: func() {}},
	} {
		b.expectCalls(operation, function, 1)
	}
	b.expectCalls(filling(first, cube, 4), "hipMemsetD2D32Async", 3)
	testenv.Must(t, image.Close())
}

func TestAnOlderRuntimeStillOpens(t *testing.T) {
	b := openBench(t, "hipMemsetD2D32Async", "hipLaunchHostFunc", "hipGraphCreate", "hipMallocAsync")
	b.expectCalls(filling(b.place(device.DeviceMemory), cube, 4), "hipMemsetD32Async", 6)
	refused(t, b.queue.Enqueue(&device.Operation{Callback: func() {}}), diag.Machine, "hipLaunchHostFunc")
	_, err := b.Allocate(4, device.PoolMemory)
	refused(t, err, diag.Machine, "hipMallocAsync")
}

func TestAGraphIsMadeOnceAndThenUpdated(t *testing.T) {
	b := openBench(t)
	from, to := b.place(device.DeviceMemory), b.place(device.DeviceMemory)
	for update, change := range map[string]func(device.Graph, device.Operation) error{
		"hipGraphExecMemcpyNodeSetParams": func(g device.Graph, o device.Operation) error { return g.Build([]device.Node{{Operation: o}}) },
		"hipGraphExecUpdate": func(g device.Graph, o device.Operation) error {
			return g.Capture(b.queue, func() error { return b.queue.Enqueue(&o) })
		},
	} {
		graph, err := b.NewGraph()
		testenv.Must(t, err)
		var calls string
		for range 3 {
			to.Start += 4
			calls += strings.Join(b.callsOf(func() error { return cmp.Or(change(graph, copying(to, from, cube)), graph.Launch(b.queue)) }), " ")
		}
		if strings.Count(calls, "hipGraphInstantiate") != 1 || strings.Count(calls, update) != 2 || strings.Contains(calls, "Synchronize") {
			t.Errorf("three passes called %s", calls)
		}
		testenv.Must(t, cmp.Or(b.queue.Wait(), graph.Close()))
	}
}

func TestOnlyAnotherPriorityAsksForTheRange(t *testing.T) {
	b := openBench(t)
	withPriority := []string{"hipDeviceGetStreamPriorityRange", "hipStreamCreateWithPriority", "hipStreamDestroy"}
	for priority, want := range map[device.Priority][]string{
		device.NormalPriority: {"hipStreamCreateWithFlags", "hipStreamDestroy"}, device.LowPriority: withPriority, device.HighPriority: withPriority,
	} {
		calls := b.callsOf(func() error {
			queue, err := b.NewQueue(priority)
			testenv.Must(t, err)
			return queue.Close()
		})
		if !slices.Equal(calls, want) {
			t.Errorf("priority %d called %v", priority, calls)
		}
	}
}

func TestAMappingThatFailsIsUndone(t *testing.T) {
	b := openBench(t, "hipMemSetAccess")
	_, err := b.Allocate(4, device.MappedMemory)
	refused(t, err, diag.Machine, "hipMemSetAccess")
	if calls := strings.Join(b.log.Calls(), " "); !strings.Contains(calls, "hipMemMap hipMemUnmap hipMemAddressFree hipMemRelease") {
		t.Errorf("it called %s", calls)
	}
}
