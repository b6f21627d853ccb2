package devicetest

import (
	"fmt"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

// testGlobals loads the module for each via alone and for all together, and so starts afresh five times.
func testGlobals(r rig) {
	for _, vias := range [][]device.Via{Vias[:1], Vias[1:2], Vias[2:3], Vias[3:], Vias} {
		m := r.load(Image(r, r.device.Info()), vias...)
		counter, steps, hidden := m.global("counter"), m.global("steps"), m.global("hidden")
		r.expect("counter at first", counter, 5)
		r.expect("steps at first", steps, 1, 2, 3, 4)
		r.expect("hidden at first", hidden, 7)
		r.write(steps+4, 100)
		r.write(hidden, 1000)
		count, sum := int32(5), int32(1000)
		for _, via := range vias {
			r.launch(m.prepare("bump", via, counter))
			count += 110
			sum += count
			r.expect(fmt.Sprint("counter after ", via, " of ", vias), counter, count)
			r.expect(fmt.Sprint("hidden after ", via, " of ", vias), hidden, sum)
		}
		r.launch(m.prepare("nothing", vias[0])) // Unload must cope with work in flight
		m.unload()
	}
}

// testIndirect names the pointer itself, since the compilers need one only now and then.
func testIndirect(r rig) {
	if r.device.Info().Kind == device.CPU {
		r.Skip("every global has a symbol on cpu")
	}
	image := *Image(r, r.device.Info())
	image.Globals = map[string]*device.Global{
		"counter": image.Globals["counter"],
		"secret":  {Name: "secret", Symbol: image.Globals["secret_address"].Symbol, Bytes: 8, Indirect: true},
	}
	for _, via := range []device.Via{device.ViaParams, device.ViaLaunchKernel} {
		m := r.load(&image, via)
		secret := m.global("secret")
		r.expect("secret at first", secret, 8, 9)
		r.write(secret, 100)
		r.launch(m.prepare("bump", via, m.global("counter")))
		r.expect("secret after a launch", secret, 100, 109)
		m.unload()
	}
}

func testInstances(r rig) {
	for _, via := range []device.Via{device.ViaParams, device.ViaLaunchKernel} {
		first, second := r.module(via), r.module(via)
		r.launch(first.prepare("bump", via, first.global("counter")))
		r.expect("the instance that ran", first.global("counter"), 17)
		r.expect("the other instance", second.global("counter"), 5)
	}
}

// testReload loads what a device might be tempted to keep: a module with no variables, and one whose variables the job
// does not name.
func testReload(r rig) {
	plain, data := PlainImage(r, r.device.Info()), r.ints(1)
	for _, vias := range [][]device.Via{Vias[:1], Vias[:1], Vias[2:3], Vias, Vias} {
		m := r.load(plain, vias...)
		r.launch(m.prepare("add", vias[len(vias)-1], data, data, data, int32(1)))
		m.unload()
	}
	r.expect("after five loads", data, 32)

	named := Image(r, r.device.Info())
	unnamed := *named
	unnamed.Globals = nil
	for range 2 {
		m := r.load(&unnamed, device.ViaParams)
		m.image = named
		r.launch(m.prepare("bump", device.ViaParams, data))
		r.expect("counter after one launch", m.global("counter"), 7)
		m.unload()
	}
}

func testUnknownNames(r rig) {
	for _, via := range []device.Via{device.ViaParams, device.ViaLaunchKernel} {
		m := r.module(via)
		_, err := m.Kernel(&device.Signature{Name: "absent", Symbol: "absent"})
		r.refused(err, diag.Job, "absent")
		_, err = m.Global(&device.Global{Name: "absent", Symbol: "absent", Bytes: 4})
		r.refused(err, diag.Job, "absent")
	}
}

func testLibrary(r rig) {
	image := libraryImage(r, r.device.Info())
	own, data := r.module(device.ViaParams), r.ints(1, 2, 3)
	for range 2 { // the second time, its statics start again
		library, err := r.device.OpenLibrary(image)
		testenv.Must(r, err)
		if !library.Has("twice") || library.Has("malloc") {
			r.Error("Has is wrong about the library's own function, or about the C library's")
		}
		r.call(library, 1, "count_calls")
		r.call(library, 2, "count_calls")
		r.call(library, 1, "count_devices")
		pointer := device.Scalar{Kind: dtype.Ptr, Bits: uint64(data)}
		_, err = library.Call("twice", []device.Scalar{pointer, {Kind: dtype.I32, Bits: 2048}})
		r.refused(err, diag.UnderTest, "pending")
		r.call(library, 0, "twice", pointer, device.Scalar{Kind: dtype.I32, Bits: 2})
		testenv.Must(r, library.Close())
	}
	launch := own.prepare("add", device.ViaParams, data, data, data, int32(3))
	launch.Block[0] = 3
	r.launch(launch)
	r.expect("after the library's kernel twice, and then the job's own", data, 8, 16, 6)
}

func (r rig) call(library device.Library, want int32, function string, args ...device.Scalar) {
	r.Helper()
	got, err := library.Call(function, args)
	testenv.Must(r, err)
	if got != want {
		r.Errorf("%s returned %d, want %d", function, got, want)
	}
}
