package hip_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/gpujob/gpujob/hip"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// This adds two vectors. add.code is made by `gpujob build add.hip --arch gfx90a --emit code -o add.code`, or by
// `hipcc --genco`, from:
//
//	extern "C" __global__ void add(const int* a, const int* b, int* c, int n) {
//		int i = blockIdx.x * blockDim.x + threadIdx.x;
//		if (i < n) c[i] = a[i] + b[i];
//	}
func Example() {
	runtime := must(hip.Open())
	module := must(runtime.LoadModule(must(os.ReadFile("add.code"))))
	defer func() { check(module.Unload()) }()
	add := must(module.Function("add"))

	values := []int32{1, 2, 3, 4}
	data := must(runtime.Malloc(4 * int64(len(values))))
	defer func() { check(runtime.Free(data)) }()
	check(runtime.CopyToDevice(data, hip.Bytes(values)))

	args := must(hip.Pack(data, data, data, int32(len(values))))
	check(add.Launch(hip.Config{Grid: hip.Dim3{X: 1}, Block: hip.Dim3{X: 64}}, args))
	check(runtime.CopyToHost(hip.Bytes(values), data))
	fmt.Println(values) // [2 4 6 8]
}

func ExampleRuntime_Devices() {
	devices, err := must(hip.Open()).Devices()
	if errors.Is(err, hip.ErrNoDevice) {
		fmt.Println("no GPU")
		return
	}
	check(err)
	for _, device := range devices {
		properties := must(device.Properties())
		fmt.Println(device.Ordinal(), properties.Name, properties.Arch)
	}
}

// This puts a launch together one argument at a time, as code from early HIP compilers does.
func ExampleRuntime_ConfigureCall() {
	runtime := must(hip.Open())
	binary := must(runtime.RegisterFatBinary(must(os.ReadFile("add.code"))))
	defer func() { check(binary.Unregister()) }()
	add := must(binary.Kernel("add"))

	values := []int32{21}
	data := must(runtime.Malloc(4))
	defer func() { check(runtime.Free(data)) }()
	check(runtime.CopyToDevice(data, hip.Bytes(values)))

	call := must(runtime.ConfigureCall(hip.Config{Grid: hip.Dim3{X: 1}, Block: hip.Dim3{X: 1}}))
	defer call.Discard()
	for _, offset := range []int{0, 8, 16} {
		check(call.SetupArgument(hip.Bytes([]hip.DevicePtr{data}), offset))
	}
	check(call.SetupArgument(hip.Bytes([]int32{1}), 24))
	check(call.LaunchByPtr(add))
	check(runtime.CopyToHost(hip.Bytes(values), data))
	fmt.Println(values) // [42]
}

// This times a copy that runs in the background.
func ExampleEvent_Since() {
	const size = 1 << 20
	runtime := must(hip.Open())
	host, data := must(runtime.HostMalloc(size)), must(runtime.Malloc(size))
	defer func() { check(host.Free()) }()
	defer func() { check(runtime.Free(data)) }()
	stream := must(runtime.NewStream(hip.StreamNonBlocking))
	defer func() { check(stream.Destroy()) }()
	start, stop := must(runtime.NewEvent(hip.EventDefault)), must(runtime.NewEvent(hip.EventDefault))
	defer func() { check(start.Destroy()) }()
	defer func() { check(stop.Destroy()) }()

	check(start.Record(stream))
	check(stream.CopyToDevice(data, host))
	check(stop.Record(stream))
	check(stop.Synchronize())
	fmt.Println("1 MiB took", must(stop.Since(start)))
}

// This records two operations once, and launches them as one graph three times.
func ExampleStream_BeginCapture() {
	runtime := must(hip.Open())
	stream, data := must(runtime.NewStream(hip.StreamNonBlocking)), must(runtime.Malloc(1024))
	defer func() { check(errors.Join(stream.Destroy(), runtime.Free(data))) }()
	cleared := 0
	count := hip.NewHostFunc(func() { cleared++ })
	defer count.Release()

	check(stream.BeginCapture(hip.CaptureRelaxed))
	check(stream.Memset(data, 0, 1024))
	check(stream.LaunchHostFunc(count))
	graph := must(stream.EndCapture())
	ready := must(graph.Instantiate())
	defer func() { check(errors.Join(ready.Destroy(), graph.Destroy())) }()

	for range 3 {
		check(ready.Launch(stream))
	}
	check(stream.Synchronize())
	fmt.Println("cleared", cleared) // cleared 3
}

func ExamplePack() {
	type point struct {
		Tag int8
		X   float32
	}
	args := must(hip.Pack(hip.DevicePtr(0x1000), int16(7), point{1, 2.5}, true))
	fmt.Println(args.Offsets, len(args.Data))

	_, err := hip.Pack(7)
	fmt.Println(err)
	// Output:
	// [0 8 12 20] 21
	// argument 1: hipErrorInvalidValue: a kernel cannot take a Go int
}

func ExampleStatus() {
	err := fmt.Errorf("hipMalloc: %w", hip.ErrOutOfMemory)
	if status, ok := errors.AsType[hip.Status](err); ok {
		fmt.Println(int(status), status, hip.Status(12345))
	}
	// Output: 2 hipErrorOutOfMemory HIP error 12345
}
