package devicetest

import (
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

func testExt(r rig) {
	extents := r.ints(0, 0, 0, 0, 0, 0)
	launch := r.module(device.ViaExt).prepare("shape", device.ViaExt, extents)
	launch.Grid, launch.Block = device.Dim3{2, 3, 4}, device.Dim3{5, 1, 7}
	r.launch(launch)
	r.expect(launch.Kernel.EntryPoint(launch), extents, 2, 3, 4, 5, 1, 7)
}

func testUnchecked(r rig) {
	out := r.ints(0)
	for _, via := range slices.Concat(Vias, []device.Via{device.ViaExt}) {
		good := r.module(via).prepare("bounded", via, out)
		good.Unchecked = true
		for what, spoil := range map[string]func(*device.Launch){
			"a block above the device's limit":  func(l *device.Launch) { l.Block[0] = 2048 },
			"a block above the kernel's bounds": func(l *device.Launch) { l.Block[0] = 65 },
			"no blocks":                         func(l *device.Launch) { l.Grid[0] = 0 },
			"no blocks in z":                    func(l *device.Launch) { l.Grid[2] = 0 },
			"a grid beyond 32 bits":             func(l *device.Launch) { l.Grid[0] = 1<<32 + 1 },
			"too much shared memory":            func(l *device.Launch) { l.Shared = 1 << 20 },
		} {
			bad := *good
			spoil(&bad)
			r.refusedByRuntime(fmt.Sprint(what, " by ", via), r.queue.Launch(&bad))
		}
		r.write(out, 0)
		good.Block[0] = 64
		r.launch(good)
		r.expect("a launch after the refusals", out, 64)
	}
	launch := r.module(device.ViaParams).prepare("bounded", device.ViaParams, out)
	for _, w := range r.ways() {
		launch.Block[0], launch.Unchecked = 2048, true
		r.refusedByRuntime(w.name, w.start(device.Node{Operation: device.Operation{Launch: launch}}))
		launch.Block[0] = 3
		w.run(device.Operation{Launch: launch})
		r.expect(w.name+" after a refusal", out, 3)
	}
}

func (r rig) resident(launch *device.Launch) int64 {
	r.Helper()
	blocks, err := launch.Kernel.Resident(launch)
	testenv.Must(r, err)
	if blocks < 1 {
		r.Fatalf("the device holds %d blocks", blocks)
	}
	return blocks
}

func testBestBlock(r rig) {
	data := r.ints(1, 2)
	launch := r.module(device.ViaParams).prepare("add", device.ViaParams, data, data, data, int32(2))
	var err error
	launch.Block[0], err = launch.Kernel.BestBlock(0)
	testenv.Must(r, err)
	r.launch(launch)
	r.expect("the sums", data, 2, 4)
}

func testCooperative(r rig) {
	info, counts := r.device.Info(), r.ints(0, 0)
	launch := r.keep(gridImage(r, info), device.ViaParams).prepare("gather", device.ViaParams, counts)
	launch.Block[0], launch.Cooperative = 64, true
	if info.Has&device.Cooperative == 0 {
		r.refused(r.queue.Launch(launch), diag.Machine, "cooperative")
		return
	}
	small := r.resident(launch)
	launch.Shared = info.MaxShared
	blocks := r.resident(launch)
	if blocks > small {
		r.Errorf("the device holds %d blocks, and %d with more shared memory", small, blocks)
	}

	launch.Grid[0], launch.Unchecked = blocks+1, true
	r.refusedByRuntime("more blocks than are resident", r.queue.Launch(launch))
	launch.Grid[0], launch.Unchecked = blocks, false
	r.launch(launch)
	r.expect(launch.Kernel.EntryPoint(launch), counts, int32(blocks), int32(blocks))

	for _, w := range r.ways() {
		r.write(counts, 0, 0)
		err := w.start(device.Node{Operation: device.Operation{Launch: launch}})
		testenv.Must(r, r.queue.Wait())
		if err != nil && w.graph != nil && info.Kind == device.HIP {
			r.refused(err, diag.Machine, "cooperative launch in this graph")
			r.expect(w.name+", which refused it", counts, 0, 0)
			continue
		}
		testenv.Must(r, err)
		r.expect(w.name, counts, int32(blocks), int32(blocks))
	}
}

func testClusters(r rig) {
	size := r.ints(0)
	launch := r.keep(gridImage(r, r.device.Info()), device.ViaParams).prepare("cluster_size", device.ViaParams, size)
	launch.Grid, launch.Cluster = device.Dim3{4, 4, 1}, device.Dim3{2, 1, 1}
	if r.device.Info().Has&device.Clusters == 0 {
		r.refused(r.queue.Launch(launch), diag.Machine, "clusters")
		return
	}
	for _, w := range r.ways() {
		for _, launch.Cluster = range []device.Dim3{{2, 1, 1}, {2, 4, 1}} {
			blocks := launch.Cluster[0] * launch.Cluster[1]
			w.run(device.Operation{Launch: launch})
			r.expect(w.name, size, int32(blocks))
			if resident := r.resident(launch); resident%blocks != 0 {
				r.Errorf("%d blocks are resident, in clusters of %d", resident, blocks)
			}
		}
	}
	launch.Cluster, launch.Unchecked = device.Dim3{3, 1, 1}, true
	r.refusedByRuntime("a cluster that does not divide the grid", r.queue.Launch(launch))
}

func testOverlap(r rig) {
	if r.device.Info().Has&device.Overlap == 0 {
		r.Skip("the device runs one kernel at a time")
	}
	m, flags := r.keep(gridImage(r, r.device.Info()), device.ViaParams), r.ints(0, 0, 0, 0)
	meet := func(own int32) device.Node {
		return device.Node{Operation: device.Operation{Launch: m.prepare("meet", device.ViaParams, flags, own)}}
	}
	for _, w := range r.ways() {
		r.write(flags, 0, 0, 0, 0)
		w.runNodes(meet(0), meet(1))
		r.expect("the flags, and who saw the other's, by "+w.name, flags, 1, 1, 1, 1)
	}
}
