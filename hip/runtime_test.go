package hip_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/hip"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/devicetest"
	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
)

// useStrict makes Open find a fresh strict runtime, which must be left holding nothing.
func useStrict(t *testing.T, without ...string) {
	t.Setenv("ROCM_PATH", hiptest.Toolkit(t, without...))
	hiptest.ShowAllDevices(t)
	log := hiptest.Watch(t)
	t.Cleanup(func() {
		if live := log.Live(); live != 0 {
			t.Errorf("%d things were never released", live)
		}
	})
}

func open(t *testing.T, without ...string) *hip.Runtime {
	useStrict(t, without...)
	return must(hip.Open())
}

// bundle returns the device suite's kernels, labelled as being for target.
func bundle(t *testing.T, target string) []byte {
	code := devicetest.Image(t, must(device.Assumed(hiptest.Arch))).Code
	return codeobject.Bundle([]codeobject.Entry{{Target: target, Code: code}})
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func second[T any](_ T, err error) error { return err }

func TestExamples(t *testing.T) {
	folder := t.TempDir()
	testenv.Write(t, folder, "add.code", string(bundle(t, hiptest.Arch)))
	useStrict(t)
	t.Chdir(folder)
	saved := os.Stdout
	os.Stdout = must(os.Create("output"))
	for _, example := range []func(){Example, ExampleRuntime_Devices, ExampleRuntime_ConfigureCall, ExampleEvent_Since, ExampleStream_BeginCapture} {
		example()
	}
	check(os.Stdout.Close())
	os.Stdout = saved
	want := regexp.MustCompile(`^\[2 4 6 8\]\n(\d Strict GPU \d gfx90a\S+\n){3}\[42\]\n1 MiB took \S+s\ncleared 3\n$`)
	if output := must(os.ReadFile("output")); !want.Match(output) {
		t.Errorf("the examples printed:\n%s", output)
	}
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	text := testenv.Write(t, t.TempDir(), "libamdhip64.so", "not a library")
	for _, path := range []string{text, filepath.Join(t.TempDir(), "absent.so"), "libc.so.6", ""} {
		is(t, second(hip.OpenPath(path)), hip.ErrNoRuntime)
	}
}

func TestNoDevice(t *testing.T) {
	r := open(t)
	t.Setenv("HIP_VISIBLE_DEVICES", "")
	is(t, r.Init(), hip.ErrNoDevice)
	is(t, second(r.Devices()), hip.ErrNoDevice)
}

func TestMissingSymbol(t *testing.T) {
	r := open(t, "hipMemGetInfo")
	_, _, err := r.MemoryInfo()
	is(t, err, hip.ErrMissingSymbol)
	if r.Has("hipMemGetInfo") || !r.Has("hipMalloc") || filepath.Base(r.Path()) != "libamdhip64.so" {
		t.Errorf("the runtime at %s is wrong about itself", r.Path())
	}
}

func TestZeroHandlesAreErrors(t *testing.T) {
	one := hip.Config{Grid: hip.Dim3{X: 1}, Block: hip.Dim3{X: 1}}
	for _, err := range []error{
		second(hip.Device{}.Properties()), hip.Context{}.Destroy(), hip.Stream{}.Synchronize(), hip.Event{}.Destroy(),
		hip.HostBuffer{}.Free(), new(hip.Module).Unload(), new(hip.FatBinary).Unregister(), second(new(hip.FatBinary).Kernel("k")),
		hip.Function{}.Launch(one, hip.Args{}), hip.Kernel{}.Launch(one, hip.Args{}), hip.Kernel{}.LaunchByPtr(one, hip.Args{}),
	} {
		is(t, err, hip.ErrInvalidHandle)
	}
}

func TestProperties(t *testing.T) {
	r := open(t)
	gpu := must(r.Devices())[2]
	want := hip.Properties{
		Name: "Strict GPU 2", Arch: "gfx90a:sramecc+:xnack-", GlobalMemory: 1 << 30, ConstantMemory: 1 << 20,
		SharedMemoryPerBlock: 64 << 10, L2CacheSize: 8 << 20, ComputeUnits: 104, WarpSize: 64, RegistersPerBlock: 65536,
		MaxThreadsPerBlock: 1024, MaxThreadsPerComputeUnit: 2048, MaxBlock: hip.Dim3{X: 1024, Y: 1024, Z: 1024},
		MaxGrid: hip.Dim3{X: 1<<31 - 1, Y: 65536, Z: 65536}, ClockRate: 1700000, MemoryClockRate: 1600000, MemoryBusWidth: 4096,
		ManagedMemory: true,
	}
	if diff := cmp.Diff(want, must(gpu.Properties())); diff != "" {
		t.Error(diff)
	}
	if pci, uuid := must(gpu.PCIAddress()), must(gpu.UUID()); pci != "0000:c2:00.0" || uuid[15] != 'c' {
		t.Errorf("the device is at %s, and is %q", pci, uuid)
	}
	if version := must(r.Version()); version.Major != hiptest.Major(t) {
		t.Errorf("the version is %v", version)
	}
}

func TestCurrentDevice(t *testing.T) {
	r := open(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	devices, mine := must(r.Devices()), errors.New("mine")
	var seen []int
	look := func() { seen = append(seen, must(r.CurrentDevice()).Ordinal()) }

	is(t, devices[2].Do(func() error { look(); return mine }), mine)
	look()
	made, primary := must(devices[1].NewContext()), must(devices[0].RetainPrimaryContext())
	for _, context := range []hip.Context{made, primary} {
		check(context.SetCurrent())
		look()
		if must(r.CurrentContext()) != context {
			t.Error("the current context is not the one that was set")
		}
	}
	check(errors.Join(made.Destroy(), devices[0].ReleasePrimaryContext()))
	if want := []int{2, 0, 1, 0}; !slices.Equal(seen, want) {
		t.Errorf("the current devices were %v, want %v", seen, want)
	}
}

func TestMemory(t *testing.T) {
	r := open(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	is(t, second(r.Malloc(-1)), hip.ErrInvalidValue)
	is(t, second(r.HostMalloc(-1)), hip.ErrInvalidValue)
	is(t, second(r.Malloc(1<<40)), hip.ErrOutOfMemory)
	is(t, r.LastError(), hip.ErrOutOfMemory)
	is(t, r.LastError(), nil)

	data, host, stream := must(r.Malloc(8)), must(r.HostMalloc(12)), must(r.NewStream(hip.StreamDefault))
	if free, total, err := r.MemoryInfo(); err != nil || total-free != 8 {
		t.Errorf("%d of %d bytes are free: %v", free, total, err)
	}
	copy(host.Bytes(), "abcd........")
	check(stream.Memset(data, '-', 8))
	check(stream.CopyToDevice(data, host.Slice(1, 4)))
	check(stream.Copy(data+6, data, 2))
	check(stream.CopyToHost(host.Slice(4, 12), data))
	check(stream.Synchronize())
	if got := string(host.Bytes()); got != "abcdbcd---bc" {
		t.Errorf("got %q", got)
	}
	is(t, r.CopyToDevice(data+1, make([]byte, 8)), hip.ErrInvalidValue)
	check(errors.Join(host.Free(), r.Free(data), stream.Destroy()))
	is(t, r.Free(data), hip.ErrInvalidValue)
}
