package devicetest

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

type triple struct {
	C, _ int8
	S    int16
	I    int32
}

func testArguments(r rig) {
	for _, via := range Vias {
		m, sum := r.module(via), r.ints(0)
		r.launch(m.prepare("nothing", via))
		launch := m.prepare("mixed", via, sum, int8(-1), int16(10), int32(100), triple{C: 2, S: 20, I: 200}, 1000.0, int8(3))
		r.launch(launch)
		clear(launch.Args) // the device keeps nothing of them
		r.expect(string(via), sum, 1334)
		if launch.Kernel.EntryPoint(launch) == "" {
			r.Errorf("%s has no entry point", via)
		}
	}
}

func testExtents(r rig) {
	for _, via := range Vias {
		m := r.module(via)
		for _, depth := range []int32{1, 4} {
			extents := r.ints(0, 0, 0, 0, 0, 0)
			launch := m.prepare("shape", via, extents)
			launch.Grid, launch.Block = device.Dim3{2, 3, int64(depth)}, device.Dim3{5, 1, 7}
			r.launch(launch)
			r.expect(string(via), extents, 2, 3, depth, 5, 1, 7)
		}
	}
}

// testOrder queues work that builds on itself, each launch from another thread, and never waits.
func testOrder(r rig) {
	data, saved := r.ints(1, 2, 3, 4, 5), r.ints(0, 0, 0, 0, 0)
	var launches []*device.Launch
	for _, via := range Vias {
		launches = append(launches, r.module(via).prepare("add", via, data, data, data, int32(4)))
	}
	for _, launch := range launches {
		launch.Grid[0], launch.Block[0] = 2, 3
		testenv.Must(r, r.queue.Copy(saved, data, 20))
		done := make(chan error)
		go func() {
			runtime.LockOSThread()
			done <- r.queue.Launch(launch)
		}()
		testenv.Must(r, <-done)
	}
	r.expect("after four doublings", data, 16, 32, 48, 64, 5)
	r.expect("the copy made before the last", saved, 8, 16, 24, 32, 5)
}

// testQueues hands data from one queue to another and back, in every way to launch. Only events order the two.
func testQueues(r rig) {
	const passes = 5
	var queues [2]device.Queue
	var events [2]device.Event
	for n := range queues {
		var queueErr, eventErr error
		queues[n], queueErr = r.device.NewQueue(device.NormalPriority)
		events[n], eventErr = r.device.NewEvent()
		testenv.Must(r, errors.Join(queueErr, eventErr))
		r.Cleanup(func() { testenv.Must(r, errors.Join(queues[n].Close(), events[n].Close())) })
	}
	data, saved := r.ints(0, 0), r.ints(0, 0)
	rig{r.TB, r.device, queues[0]}.write(data, 1, 3)
	for n, via := range Vias {
		launch := r.module(via).prepare("add", via, data, data, data, int32(2))
		launch.Block[0] = 2
		own, other := queues[n%2], queues[1-n%2]
		for range passes {
			testenv.Must(r, own.Launch(launch))
		}
		testenv.Must(r, own.Record(events[n%2]))
		testenv.Must(r, other.After(events[n%2]))
	}
	testenv.Must(r, queues[0].Copy(saved, data, 8))
	factor := int32(1) << (passes * len(Vias))
	rig{r.TB, r.device, queues[0]}.expect("after each queue's doublings", saved, factor, 3*factor)
	testenv.Must(r, queues[1].Wait())
}

func stage(m module, via device.Via, sum device.Pointer, shared int64) *device.Launch {
	launch := m.prepare("stage", via, sum, int32(shared/4))
	launch.Block[0], launch.Shared = 256, shared
	return launch
}

func testShared(r rig) {
	const static = 1024
	for _, via := range Vias {
		m, sum := r.module(via), r.ints(0)
		// The second size needs NVIDIA's opt-in only because of the static part.
		for _, shared := range []int64{64, 48 << 10, r.device.Info().MaxShared - static, 128} {
			launch := stage(m, via, sum, shared)
			r.launch(launch)
			r.expect(string(via), sum, int32(shared/4+255))
			if got := launch.Kernel.Resources().SharedBytes; got != static && got != device.Unknown {
				r.Errorf("the kernel has %d bytes of static shared memory, want %d", got, static)
			}
		}
	}
}

func testRefusals(r rig) {
	info, out := r.device.Info(), r.ints(0)
	for _, via := range Vias {
		m := r.module(via)
		r.refused(r.queue.Launch(stage(m, via, out, info.MaxShared-1020)), diag.Job, "shared memory")

		launch := m.prepare("bounded", via, out)
		launch.Block[0] = 65
		r.refused(r.queue.Launch(launch), diag.Job, "64")
		launch.Block[0] = 64
		r.launch(launch)
		r.expect("a launch after the refusals", out, 64)

		if info.Kind == device.HIP {
			launch.Grid[0] = 1 << 26
			r.refused(r.queue.Launch(launch), diag.Job, "x axis")
		}
	}
}

func testTime(r rig) {
	const count = 1 << 14
	data := r.allocate(4 * count)
	launch := r.module(device.ViaParams).prepare("add", device.ViaParams, data, data, data, int32(count))
	launch.Grid[0], launch.Block[0] = count/256, 256
	stopwatch, err := device.NewStopwatch(r.device)
	testenv.Must(r, err)
	defer func() { testenv.Must(r, stopwatch.Close()) }()
	began := time.Now()
	took, err := stopwatch.Time(r.queue, func() error { return r.queue.Launch(launch) })
	testenv.Must(r, err)
	if whole := time.Since(began); took <= 0 || took > 2*whole {
		r.Errorf("the device says %v of a call that took %v", took, whole)
	}
	mine := errors.New("mine")
	if _, err := stopwatch.Time(r.queue, func() error { return mine }); !errors.Is(err, mine) {
		r.Errorf("got %v, want the error of the function that was timed", err)
	}
}

func testOutput(r rig) {
	m := r.load(outputImage(r, r.device.Info()), device.ViaParams)
	defer m.unload()
	launch := m.prepare("say", device.ViaParams, int32(41))

	file, err := os.Create(filepath.Join(r.TempDir(), "output"))
	testenv.Must(r, err)
	defer file.Close()
	saved, err := unix.Dup(unix.Stdout)
	testenv.Must(r, err)
	testenv.Must(r, unix.Dup2(int(file.Fd()), unix.Stdout))
	err = errors.Join(r.queue.Launch(launch), r.queue.Wait())
	dynlib.FlushOutput()
	testenv.Must(r, errors.Join(err, unix.Dup2(saved, unix.Stdout), unix.Close(saved)))

	if text, _ := os.ReadFile(file.Name()); string(text) != "the kernel says 41\n" {
		r.Errorf("the kernel printed %q", text)
	}
}

func testIllegalAddress(r rig) {
	m := r.load(Image(r, r.device.Info()), device.ViaParams)
	r.faults(m.prepare("bounded", device.ViaParams, device.Pointer(0)), result.CodeIllegalAddress, "illegal address")
}

func testAssert(r rig) {
	m := r.load(outputImage(r, r.device.Info()), device.ViaParams)
	r.launch(m.prepare("demand", device.ViaParams, int32(1)))
	testenv.Must(r, r.queue.Wait())
	r.faults(m.prepare("demand", device.ViaParams, int32(-1)), result.CodeAssert, "assert")
}

func (r rig) faults(launch *device.Launch, code result.Code, words string) {
	r.Helper()
	err := r.queue.Launch(launch)
	if err == nil {
		err = r.queue.Wait()
	}
	r.refused(err, diag.UnderTest, words)
	if err != nil && diag.All(err)[0].Code != code {
		r.Errorf("the code is %q, want %q", diag.All(err)[0].Code, code)
	}
}
