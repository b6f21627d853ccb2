package amd

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/devicetest"
	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

func refused(t *testing.T, err error, class diag.Class, words ...string) {
	t.Helper()
	if err == nil || diag.ClassOf(err) != class || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("got %v, want an error of class %d that says %q", err, class, words)
	}
}

// fresh returns options for a new copy of a toolkit's runtime, which has not read the variables yet.
func fresh(t *testing.T, toolkit string, settings ...string) device.Options {
	hiptest.ShowAllDevices(t)
	for _, setting := range settings {
		variable, value, _ := strings.Cut(setting, "=")
		t.Setenv(variable, value)
	}
	code, err := os.ReadFile(hiptest.Runtime(toolkit))
	testenv.Must(t, err)
	return device.Options{Toolkit: filepath.Dir(testenv.Write(t, t.TempDir(), "libamdhip64.so", string(code)))}
}

func image(t *testing.T) *device.Image {
	target, err := device.Assumed(hiptest.Arch)
	testenv.Must(t, err)
	return devicetest.Image(t, target)
}

func TestPresent(t *testing.T) {
	const nodes = "sys/class/kfd/kfd/topology/nodes/"
	root := t.TempDir()
	for _, step := range []struct {
		file, text string
		want       bool
	}{{nodes + "0/gpu_id", "4711\n", false}, {"dev/kfd", "", true}, {nodes + "0/gpu_id", "0\n", false}, {nodes + "1/gpu_id", "12\n", true}} {
		testenv.Write(t, root, step.file, step.text)
		if got := present(root, func() bool { return true }); got != step.want {
			t.Errorf("after writing %q to %s: got %v", step.text, step.file, got)
		}
	}
}

func TestPresentUnderWSL(t *testing.T) {
	const amd, nvidia = "usr/lib/wsl/drivers/u04.inf_amd64_1f/B409/amdxc64.so", "usr/lib/wsl/lib/libcuda.so.1"
	for _, c := range []struct {
		drivers          []string
		hasRuntime, want bool
	}{{nil, false, false}, {nil, true, true}, {[]string{amd}, false, true}, {[]string{nvidia}, true, false}, {[]string{amd, nvidia}, true, true}} {
		root := t.TempDir()
		for _, file := range append(c.drivers, "dev/dxg") {
			testenv.Write(t, root, file, "")
		}
		if got := present(root, func() bool { return c.hasRuntime }); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAFaultWritesNoCoreFileUnlessOneIsAskedFor(t *testing.T) {
	var before, after unix.Rlimit
	testenv.Must(t, unix.Getrlimit(unix.RLIMIT_CORE, &before))
	defer func() { testenv.Must(t, unix.Setrlimit(unix.RLIMIT_CORE, &before)) }()
	for pattern, want := range map[string]uint64{"": 0, "core.%p": before.Max} {
		t.Setenv("HSA_COREDUMP_PATTERN", pattern)
		testenv.Must(t, unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: before.Max, Max: before.Max}))
		prepareForFaults()
		testenv.Must(t, unix.Getrlimit(unix.RLIMIT_CORE, &after))
		if after.Cur != want {
			t.Errorf("with the pattern %q the limit is %d, want %d", pattern, after.Cur, want)
		}
	}
}

func TestTheLastLevelCache(t *testing.T) {
	for arch, want := range map[string]int64{"gfx90a": 0, "gfx942": 256 << 20, "gfx950": 256 << 20, "gfx1100": 96 << 20, "": 0} {
		if got := infinityCache(arch); got != want {
			t.Errorf("%q has %d bytes, want %d", arch, got, want)
		}
	}
}

func TestInfo(t *testing.T) {
	infos, err := List(fresh(t, hiptest.Toolkit(t)))
	testenv.Must(t, err)
	got := infos[1]
	want := device.Info{
		ID: "hip:1", Kind: device.HIP, Name: "Strict GPU 1", Arch: "gfx90a", Features: ":sramecc+:xnack-", PCI: "0000:c1:00.0",
		UUID: "GPU-bbbbbbbbbbbbbbbb", Driver: got.Driver, WarpSize: 64, ComputeUnits: 104, Memory: 1 << 30, MaxShared: 64 << 10,
		MaxThreads: 1024, MaxBlock: device.Dim3{1024, 1024, 1024}, MaxGrid: device.Dim3{1<<31 - 1, 65536, 65536},
		CacheBytes: 8 << 20, ClockRate: 1.7e9, PeakBandwidth: 1638.4e9, PitchAlignment: 256,
		Has: device.Managed | device.FineGrained | device.Overlap | device.Textures | device.Cooperative,
	}
	if got != want || !strings.HasPrefix(got.Driver, "HIP "+strconv.Itoa(hiptest.Major(t))+".") {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// TestOpenAgreesWithList has the physical numbers of the devices that each setting should show.
func TestOpenAgreesWithList(t *testing.T) {
	toolkit := hiptest.Toolkit(t)
	for settings, shown := range map[string]string{
		"":                           "012",
		"HIP_VISIBLE_DEVICES=2,0":    "20",
		"HIP_VISIBLE_DEVICES=1,-1,2": "1",
		"CUDA_VISIBLE_DEVICES=1":     "1",
		"ROCR_VISIBLE_DEVICES=2,1":   "21",
		"HIP_VISIBLE_DEVICES=":       "",
		"ROCR_VISIBLE_DEVICES=":      "",
		"CUDA_VISIBLE_DEVICES=":      "",
		"HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES=1":      "0",
		"ROCR_VISIBLE_DEVICES=1,2 HIP_VISIBLE_DEVICES=1":    "2",
		"ROCR_VISIBLE_DEVICES=1,2 CUDA_VISIBLE_DEVICES=1,2": "12",
	} {
		t.Run(strings.ReplaceAll(settings, "_VISIBLE_DEVICES", ""), func(t *testing.T) {
			variable, _, _ := strings.Cut(settings, "=")
			infos, err := List(fresh(t, toolkit, strings.Fields(settings)...))
			if shown == "" {
				refused(t, err, diag.Machine, variable+`=""`)
			}
			if len(infos) != len(shown) {
				t.Fatalf("got %d devices and %v, want %q", len(infos), err, shown)
			}
			for index, info := range infos {
				opened, err := Open(index, fresh(t, toolkit, strings.Fields(settings)...))
				testenv.Must(t, err)
				if opened.Info() != info || info.Name != "Strict GPU "+shown[index:index+1] {
					t.Errorf("listed %+v\nopened %+v", info, opened.Info())
				}
				testenv.Must(t, opened.Close())
			}
			_, err = Open(len(shown), fresh(t, toolkit, strings.Fields(settings)...))
			refused(t, err, diag.Machine, "sees no", variable)
		})
	}
}

func TestNoRuntime(t *testing.T) {
	toolkit := t.TempDir()
	_, err := List(device.Options{Toolkit: toolkit})
	refused(t, err, diag.Machine, "libamdhip64.so", toolkit, "install ROCm")
	testenv.Write(t, toolkit, "lib/libamdhip64.so.6", "damaged")
	_, err = List(device.Options{Toolkit: toolkit})
	refused(t, err, diag.Machine, "libamdhip64.so.6")
}

// play runs `bump` in each way, and stops at the first error. It returns the counter and the entry points' names.
func play(options device.Options, image *device.Image, vias ...device.Via) (counter byte, entryPoints []string, err error) {
	opened, err := Open(0, options)
	if err != nil {
		return 0, nil, err
	}
	defer func() { err = cmp.Or(err, opened.Close()) }()
	module, err := opened.Load(image, vias)
	if err != nil {
		return 0, nil, err
	}
	defer func() { err = cmp.Or(err, module.Unload()) }()
	kernel, kernelErr := module.Kernel(image.Kernels["bump"])
	global, globalErr := module.Global(&device.Global{Symbol: "counter"})
	buffer, bufferErr := opened.Allocate(4, device.DeviceMemory)
	host, hostErr := opened.AllocateHost(1)
	stopwatch, stopwatchErr := device.NewStopwatch(opened)
	if err := cmp.Or(kernelErr, globalErr, bufferErr, hostErr, stopwatchErr); err != nil {
		return 0, nil, err
	}
	defer func() { err = cmp.Or(err, stopwatch.Close()) }()
	queue := opened.Queue()
	for _, via := range vias {
		launch := device.Launch{Kernel: kernel, Via: via, Grid: device.Dim3{1, 1, 1}, Block: device.Dim3{1, 1, 1}}
		launch.Args = binary.LittleEndian.AppendUint64(nil, uint64(global))
		if _, err := stopwatch.Time(queue, func() error { return queue.Launch(&launch) }); err != nil {
			return 0, nil, err
		}
		entryPoints = append(entryPoints, kernel.EntryPoint(&device.Launch{Via: via}))
	}
	err = cmp.Or(queue.CopyIn(buffer, host), queue.Clear(buffer, 4), queue.Copy(buffer, global, 4), queue.CopyOut(host, buffer), queue.Wait())
	return host[0], entryPoints, err
}

func TestEachViaCallsItsEntryPoint(t *testing.T) {
	image, toolkit := image(t), hiptest.Toolkit(t)
	for via, want := range map[device.Via][]string{
		device.ViaParams:        {"hipModuleLaunchKernel"},
		device.ViaExtra:         {"extra", "hipModuleLaunchKernel"},
		device.ViaExt:           {"hipExtModuleLaunchKernel"},
		device.ViaLaunchKernel:  {"hipLaunchKernel"},
		device.ViaSetupArgument: {"hipConfigureCall", "hipSetupArgument", "hipLaunchByPtr"},
	} {
		log := hiptest.Watch(t)
		_, named, err := play(fresh(t, toolkit), image, via)
		testenv.Must(t, err)
		calls := log.Calls()
		calls = calls[slices.Index(calls, "hipEventRecord")+1:]
		if got := calls[:slices.Index(calls, "hipEventRecord")]; !slices.Equal(got, want) || named[0] != want[len(want)-1] {
			t.Errorf("%s called %v and named %v, want %v", via, got, named, want)
		}
	}
}

func TestRuntimeWithoutGetFuncBySymbol(t *testing.T) {
	withGlobals := image(t)
	toolkit := hiptest.Toolkit(t, "hipGetFuncBySymbol", "hipDeviceGetUuid")
	for _, vias := range [][]device.Via{devicetest.Vias[:2], devicetest.Vias[2:]} {
		counter, _, err := play(fresh(t, toolkit), withGlobals, vias...)
		if err != nil || counter != 5+2*12 {
			t.Errorf("%v: the counter is %d: %v", vias, counter, err)
		}
	}
	// The kernels share their variables even if the job names none.
	_, _, err := play(fresh(t, toolkit), &device.Image{Code: withGlobals.Code}, devicetest.Vias...)
	refused(t, err, diag.Machine, "one set of globals", "ROCm 6.2")

	opened, err := Open(0, fresh(t, toolkit))
	testenv.Must(t, err)
	withNone := devicetest.PlainImage(t, opened.Info())
	module, err := opened.Load(withNone, devicetest.Vias)
	testenv.Must(t, err)
	kernel, err := module.Kernel(withNone.Kernels["add"])
	testenv.Must(t, err)
	for _, via := range devicetest.Vias {
		one := device.Dim3{1, 1, 1}
		testenv.Must(t, opened.Queue().Launch(&device.Launch{Kernel: kernel, Via: via, Grid: one, Block: one, Args: make([]byte, 28)}))
	}
	testenv.Must(t, cmp.Or(module.Unload(), opened.Close()))
}

func TestAFewModulesWithoutVariablesAreKept(t *testing.T) {
	log := hiptest.Watch(t)
	opened, err := Open(0, fresh(t, hiptest.Toolkit(t)))
	testenv.Must(t, err)
	image := *devicetest.PlainImage(t, opened.Info())
	for n := range 60 {
		image.Hash = strconv.Itoa(n / 3)
		module, err := opened.Load(&image, nil)
		testenv.Must(t, err)
		testenv.Must(t, module.Unload())
	}
	if loads, live := strings.Count(strings.Join(log.Calls(), " "), "hipModuleLoadData"), log.Live(); loads != 20 || live > 10 {
		t.Errorf("twenty modules took %d loads, and %d things are held", loads, live)
	}
	if err := opened.Close(); err != nil || log.Live() != 0 {
		t.Errorf("%d things are held after Close: %v", log.Live(), err)
	}
}

func TestEveryFailedCallIsReported(t *testing.T) {
	image, toolkit := image(t), hiptest.Toolkit(t)
	for n := 1; ; n++ {
		log := hiptest.Watch(t)
		counter, _, err := play(fresh(t, toolkit, hiptest.FailVariable+"="+strconv.Itoa(n)), image, devicetest.Vias...)
		failed := log.Injected()
		if failed == "" {
			if err != nil || counter != 5+4*12 || n < 40 || log.Live() != 0 {
				t.Errorf("with none of %d calls failing, the counter is %d and %d things are left: %v", n-1, counter, log.Live(), err)
			}
			return
		}
		refused(t, err, diag.Machine, failed, "hipErrorUnknown")
	}
}

func TestFailuresHaveTheirClass(t *testing.T) {
	image, toolkit := image(t), hiptest.Toolkit(t)
	for failure, want := range map[string]struct {
		class diag.Class
		words string
	}{
		"hipModuleLoadData:209":     {diag.Job, "no code for this device"},
		"hipModuleLoadData:200":     {diag.Job, "refuses the module"},
		"hipModuleLoadData:2":       {diag.Machine, "out of memory"},
		"hipHostMalloc:2":           {diag.Machine, "out of pinned host memory"},
		"hipModuleLaunchKernel:701": {diag.Job, "refuses the launch"},
		"hipModuleLaunchKernel:719": {diag.UnderTest, "faulted"},
		"hipMemcpyDtoH:700":         {diag.UnderTest, "illegal address"},
		"hipMemcpyDtoH:1":           {diag.Machine, "could not copy"},
		"hipEventSynchronize:710":   {diag.UnderTest, "assert"},
	} {
		_, _, err := play(fresh(t, toolkit, hiptest.FailVariable+"="+failure), image, device.ViaParams)
		refused(t, err, want.class, want.words)
	}
}

func TestSmallBuffersAreReusedAndGivenBackWhenShort(t *testing.T) {
	log := hiptest.Watch(t)
	opened, err := Open(0, fresh(t, hiptest.Toolkit(t)))
	testenv.Must(t, err)
	for size := range int64(100) {
		address, err := opened.Allocate(3<<20+size, device.DeviceMemory)
		testenv.Must(t, cmp.Or(err, opened.Free(address)))
	}
	if calls := strings.Join(log.Calls(), " "); strings.Count(calls, "hipMalloc") != 1 || strings.Contains(calls, "hipFree") {
		t.Errorf("a hundred buffers took %s", calls)
	}
	whole, err := opened.Allocate(opened.Info().Memory, device.DeviceMemory)
	testenv.Must(t, cmp.Or(err, opened.Free(whole)))
	refused(t, opened.Free(whole), diag.Machine, "not allocated")
	testenv.Must(t, opened.Close())
}
