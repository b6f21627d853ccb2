package devicetest

import (
	"encoding/binary"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

// rig is a test with its device. What it makes is released when the test ends.
type rig struct {
	testing.TB
	device device.Device
	queue  device.Queue
}

// refused checks an error's class, and that it says something in plain words.
func (r rig) refused(err error, class diag.Class, words string) {
	r.Helper()
	if err == nil || diag.ClassOf(err) != class || !strings.Contains(strings.ToLower(err.Error()), words) {
		r.Errorf("got %v (class %d), want an error of class %d that says %q", err, diag.ClassOf(err), class, words)
	}
}

// refusedByRuntime checks that an error is the runtime's refusal.
func (r rig) refusedByRuntime(what string, err error) {
	r.Helper()
	if err == nil || diag.ClassOf(err) != diag.Job || diag.All(err)[0].Code != result.CodeRefused {
		r.Errorf("%s: got %v, want a refusal", what, err)
	}
}

// closing returns what a call made, and closes it when the test ends.
func closing[T io.Closer](made T, err error) func(rig) T {
	return func(r rig) T {
		r.Helper()
		testenv.Must(r, err)
		r.Cleanup(func() { testenv.Must(r, made.Close()) })
		return made
	}
}

func (r rig) allocate(bytes int64) device.Pointer {
	r.Helper()
	return r.memory(bytes, device.DeviceMemory)
}

func (r rig) memory(bytes int64, kind device.Memory) device.Pointer {
	r.Helper()
	address, err := r.device.Allocate(bytes, kind)
	testenv.Must(r, err)
	r.Cleanup(func() { testenv.Must(r, r.device.Free(address)) })
	return address
}

// ints returns a buffer that holds values.
func (r rig) ints(values ...int32) device.Pointer {
	r.Helper()
	address := r.allocate(int64(4 * len(values)))
	r.write(address, values...)
	return address
}

func (r rig) write(address device.Pointer, values ...int32) {
	r.Helper()
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	testenv.Must(r, r.queue.CopyIn(address, data))
}

// expect does not wait first: a copy comes after the work that was queued before it.
func (r rig) expect(what string, address device.Pointer, want ...int32) {
	r.Helper()
	data, got := make([]byte, 4*len(want)), make([]int32, len(want))
	testenv.Must(r, r.queue.CopyOut(data, address))
	_, _ = binary.Decode(data, binary.LittleEndian, got)
	if !slices.Equal(got, want) {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// cannotMix matches the runtimes that may refuse a module with globals for several vias.
var cannotMix = regexp.MustCompile(`^HIP (5|6\.[01])\.`)

// module is a loaded image.
type module struct {
	device.Module
	rig   rig
	image *device.Image
}

func (r rig) load(image *device.Image, vias ...device.Via) module {
	r.Helper()
	loaded, err := r.device.Load(image, vias)
	if driver := r.device.Info().Driver; err != nil && len(vias) > 1 && cannotMix.MatchString(driver) {
		r.Skip(err)
	}
	testenv.Must(r, err)
	return module{loaded, r, image}
}

// module loads kernels/module.hip until the test ends.
func (r rig) module(vias ...device.Via) module {
	r.Helper()
	return r.keep(Image(r, r.device.Info()), vias...)
}

// keep loads an image until the test ends.
func (r rig) keep(image *device.Image, vias ...device.Via) module {
	r.Helper()
	m := r.load(image, vias...)
	r.Cleanup(m.unload)
	return m
}

func (m module) unload() { testenv.Must(m.rig, m.Unload()) }

func (m module) global(name string) device.Pointer {
	m.rig.Helper()
	address, err := m.Global(m.image.Globals[name])
	testenv.Must(m.rig, err)
	return address
}

// prepare returns a launch of one thread.
func (m module) prepare(name string, via device.Via, args ...any) *device.Launch {
	m.rig.Helper()
	signature := m.image.Kernels[name]
	kernel, err := m.Kernel(signature)
	testenv.Must(m.rig, err)
	var packed []byte
	for n, param := range signature.Params {
		packed = append(packed, make([]byte, param.Offset-len(packed))...)
		packed, err = binary.Append(packed, binary.LittleEndian, args[n])
		testenv.Must(m.rig, err)
	}
	return &device.Launch{Kernel: kernel, Via: via, Grid: device.Dim3{1, 1, 1}, Block: device.Dim3{1, 1, 1}, Args: packed}
}

func (r rig) launch(launch *device.Launch) {
	r.Helper()
	testenv.Must(r, r.queue.Launch(launch))
}
