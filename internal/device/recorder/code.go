package recorder

import (
	"encoding/binary"
	"time"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// Registers is how many each kernel uses.
const Registers = 16

// kernels all take (int* array, int value), and have one thread for each element. A library has the same functions,
// which act on one element and return it.
//
//nolint:unparam // they share a type, and one of them fails
var kernels = map[string]func(element, value int32) (int32, error){
	"set":     func(_, value int32) (int32, error) { return value, nil },
	"add":     func(element, value int32) (int32, error) { return element + value, nil },
	"nothing": func(element, _ int32) (int32, error) { return element, nil },
	"sleep": func(element, milliseconds int32) (int32, error) {
		time.Sleep(time.Duration(milliseconds) * time.Millisecond)
		return element, nil
	},
	"trap_if": func(element, condition int32) (int32, error) {
		if condition != 0 {
			return 0, diag.New(diag.UnderTest, "the kernel trapped").WithCode(result.CodeTrap)
		}
		return element, nil
	},
}

// Build stands for the toolchain. Whatever its source, a module has the kernels set, add, nothing, sleep and trap_if,
// and each global that the job names is an int that begins as 0. The one called "fixed" is const.
func Build(module *plan.Module, _ device.Info) (*device.Image, error) {
	image := &device.Image{Compiler: "recorder", Kernels: map[string]*device.Signature{}, Globals: map[string]*device.Global{}}
	for _, name := range module.Kernels {
		if kernels[name.Text] == nil {
			return nil, diag.At(name.Pos, "there is no kernel %s", name.Text)
		}
		image.Kernels[name.Text] = &device.Signature{
			Name: name.Text, Symbol: name.Text, Resources: kernel("").Resources(),
			Params: []device.Param{{Size: 8, Kind: dtype.Ptr, Pointee: dtype.I32}, {Offset: 8, Size: 4, Kind: dtype.I32}},
		}
	}
	for _, name := range module.Globals {
		image.Globals[name.Text] = &device.Global{Name: name.Text, Symbol: name.Text, Bytes: 4, ReadOnly: name.Text == "fixed"}
	}
	return image, nil
}

func (d *Device) apply(name string, at device.Pointer, value int32) (int32, error) {
	bytes := d.at(at)
	element, err := kernels[name](int32(binary.LittleEndian.Uint32(bytes)), value)
	binary.LittleEndian.PutUint32(bytes, uint32(element))
	return element, err
}

// Launch is queued.
func (d *Device) Launch(launch *device.Launch) error {
	name, threads := string(launch.Kernel.(kernel)), launch.Grid[0]*launch.Block[0]
	start, value := device.Pointer(binary.LittleEndian.Uint64(launch.Args)), int32(binary.LittleEndian.Uint32(launch.Args[8:]))
	d.record("launch " + name)
	return d.enqueue(func() error {
		d.clock += LaunchTime
		for n := range device.Pointer(threads) {
			if _, err := d.apply(name, start+4*n, value); err != nil {
				return err
			}
		}
		return nil
	})
}

type kernel string

func (kernel) Resources() device.Resources {
	return device.Resources{Registers: Registers, LocalBytes: device.Unknown}
}
func (kernel) EntryPoint(launch *device.Launch) string { return "recorder's " + string(launch.Via) }

// Resident is as if the device held four threads.
func (kernel) Resident(launch *device.Launch) (int64, error) { return 4 / launch.Block[0], nil }

// BestBlock is half of what the device holds.
func (kernel) BestBlock(int64) (int64, error) { return 2, nil }

// module is a loaded module or library.
type module struct {
	device  *Device
	globals []device.Pointer
}

// Load makes a module with globals of its own.
func (d *Device) Load(*device.Image, []device.Via) (device.Module, error) {
	d.record("load")
	return &module{device: d}, nil
}

// OpenLibrary opens a library.
func (d *Device) OpenLibrary(*device.Image) (device.Library, error) {
	d.record("open")
	return &module{device: d}, nil
}

func (m *module) Kernel(signature *device.Signature) (device.Kernel, error) {
	return kernel(signature.Symbol), nil
}

func (m *module) Global(global *device.Global) (device.Pointer, error) {
	start, err := m.device.Allocate(global.Bytes, device.DeviceMemory)
	m.globals = append(m.globals, start)
	return start, err
}

func (m *module) Unload() error {
	m.device.record("unload")
	return m.device.finish(func() {
		for _, start := range m.globals {
			delete(m.device.memory, start)
		}
	})
}

func (m *module) Has(function string) bool { return kernels[function] != nil }
func (m *module) Close() error             { return m.Unload() }

func (m *module) Call(function string, args []device.Scalar) (int32, error) {
	m.device.record("call " + function)
	return m.device.apply(function, device.Pointer(args[0].Bits), int32(args[1].Bits))
}

func (m *module) Start(function string, args []device.Scalar) (int32, error) {
	m.device.record("start " + function)
	return 0, m.device.enqueue(func() error {
		_, err := m.Callback(function, args)
		return err
	})
}

func (m *module) Callback(function string, args []device.Scalar) (int32, error) {
	return m.device.apply(function, device.Pointer(args[0].Bits), int32(args[1].Bits))
}
