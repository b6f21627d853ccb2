package devicetest

import (
	"bytes"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

func testInfo(r rig) {
	info := r.device.Info()
	r.Logf("%+v", info)
	if !info.Matches(string(info.Kind)) || info.ID == "" || info.Name == "" || info.Arch == "" {
		r.Error("the device does not say what it is")
	}
	if info.WarpSize != 32 && info.WarpSize != 64 || info.ComputeUnits < 1 || info.Memory < 1<<20 {
		r.Error("the device's size is not believable")
	}
	if info.MaxThreads != 1024 || info.MaxBlock[0] != 1024 || info.MaxGrid[0] != 1<<31-1 || info.MaxShared < 48<<10 {
		r.Error("the device's limits are not a GPU's")
	}
	if pitch := info.PitchAlignment; pitch < 16 || pitch&(pitch-1) != 0 {
		r.Errorf("a pitch is aligned to %d bytes", pitch)
	}
}

// testAllocate goes round twice, so that it is also given memory that was freed.
func testAllocate(r rig) {
	for range 2 {
		sizes := map[device.Pointer]int64{}
		for _, size := range []int64{4, 4, 255, 256, 257, 8196, 8196, 1 << 20, 5<<20 + 4} {
			address, err := r.device.Allocate(size, device.DeviceMemory)
			testenv.Must(r, err)
			if address == 0 || address%256 != 0 {
				r.Errorf("%d bytes are at %#x", size, address)
			}
			for other, otherSize := range sizes {
				if address < other+device.Pointer(otherSize) && other < address+device.Pointer(size) {
					r.Errorf("%d bytes at %#x overlap %d at %#x", size, address, otherSize, other)
				}
			}
			sizes[address] = size
			r.write(address+device.Pointer(size-4), int32(size))
		}
		for address, size := range sizes {
			r.expect("the last word", address+device.Pointer(size-4), int32(size))
			testenv.Must(r, r.device.Free(address))
		}
	}
}

func testExhaustion(r rig) {
	_, err := r.device.Allocate(4*r.device.Info().Memory, device.DeviceMemory)
	r.refused(err, diag.Machine, "memory")
	r.expect("a buffer made afterwards", r.ints(1, 2), 1, 2)
}

func testCopies(r rig) {
	from, to := r.ints(1, 2, 3, 4), r.ints(9, 9, 9, 9, 9)
	testenv.Must(r, r.queue.Copy(to+4, from+8, 8))
	r.expect("after Copy", to, 9, 3, 4, 9, 9)
	r.write(from, -1, -1, -1)
	testenv.Must(r, r.queue.Clear(from+3, 6))
	r.expect("after Clear", from, 0xffffff, 0, -0x100, 4)

	testenv.Must(r, r.queue.CopyIn(to, nil))
	testenv.Must(r, r.queue.CopyOut(nil, to))
	testenv.Must(r, r.queue.Copy(to, from, 0))
	testenv.Must(r, r.queue.Clear(to, 0))
	r.expect("after copying nothing", to, 9, 3, 4, 9, 9)
}

func testRows(r rig) {
	from, to := r.ints(1, 2, 3, 4, 5, 6, 7, 8, 9), r.ints(0, 0, 0, 0, 0, 0, 0, 0, 0)
	testenv.Must(r, r.queue.Enqueue(&device.Operation{Copy: &device.Copy{
		To: device.Place{Start: to + 4, Pitch: 16}, From: device.Place{Start: from + 16, Pitch: 12}, Box: device.Box{Rank: 2, Width: 8, Height: 2, Depth: 1},
	}}))
	r.expect("after a copy of rows", to, 0, 5, 6, 0, 0, 8, 9, 0, 0)
}

// testMemory gives a kind of memory to a kernel and to each kind of copy.
func testMemory(kind device.Memory) func(rig) {
	return func(r rig) {
		data, err := r.device.Allocate(16, kind)
		if kind.IsManaged() && r.device.Info().Has&device.Managed == 0 {
			r.refused(err, diag.Machine, "managed memory")
			return
		}
		testenv.Must(r, err)
		r.write(data, 1, 2, 3, 4)
		launch := r.module(device.ViaParams).prepare("add", device.ViaParams, data, data, data, int32(3))
		launch.Block[0] = 4
		r.launch(launch)
		saved := r.ints(0, 0, 0, 0)
		testenv.Must(r, r.queue.Copy(saved, data, 16))
		testenv.Must(r, r.queue.Clear(data+4, 4))
		r.expect("the memory", data, 2, 0, 6, 4)
		r.expect("its copy", saved, 2, 4, 6, 4)
		testenv.Must(r, r.device.Free(data))
	}
}

func testPageable(r rig) {
	host, other, data := r.memory(16, device.HostMemory), r.memory(16, device.HostMemory), r.ints(0, 0, 0, 0)
	r.write(host, 1, 2, 3, 4)
	testenv.Must(r, r.queue.Copy(data, host, 16))
	launch := r.module(device.ViaParams).prepare("add", device.ViaParams, data, data, data, int32(3))
	launch.Block[0] = 4
	r.launch(launch)
	testenv.Must(r, r.queue.Copy(host, data, 16))
	testenv.Must(r, r.queue.Copy(other, host, 16))
	testenv.Must(r, r.queue.Clear(host+4, 4))
	r.expect("the memory", host, 2, 0, 6, 4)
	r.expect("its copy", other, 2, 4, 6, 4)
}

func testConcurrentCopies(r rig) {
	const goroutines, size = 16, 64 << 10
	buffer := r.allocate(goroutines * size)
	var group errgroup.Group
	for n := range goroutines {
		group.Go(func() error {
			runtime.LockOSThread() // each gets a thread that has never called the driver
			host, err := r.device.AllocateHost(size)
			if err != nil {
				return err
			}
			want, address := bytes.Repeat([]byte{byte(n + 1)}, size), buffer+device.Pointer(n*size)
			copy(host, want)
			if err := r.queue.CopyIn(address, host); err != nil {
				return err
			}
			clear(host)
			if err := r.queue.CopyOut(host, address); err != nil || bytes.Equal(host, want) {
				return err
			}
			return fmt.Errorf("goroutine %d got other bytes back", n)
		})
	}
	testenv.Must(r, group.Wait())
}
