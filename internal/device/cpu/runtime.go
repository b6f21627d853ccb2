package cpu

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/userfile"
)

// model is the C++ runtime. It has threads and signal handlers, so a process loads it once and keeps it.
type model struct {
	file      *os.File // keeps its name taken
	functions *dynlib.Functions
	launchAt  uintptr
	outputs   []output             // keeps alive what the runtime points to
	asked     atomic.Pointer[host] // the device that answers a library's requests
	lines     sync.Map             // of each module, by its base
}

var loadedModel struct {
	sync.Mutex
	*model
}

// loadModel returns the runtime, which it takes from the first module that it is given.
func loadModel(code []byte, info device.Info) (*model, error) {
	loadedModel.Lock()
	defer loadedModel.Unlock()
	if loadedModel.model != nil {
		return loadedModel.model, nil
	}
	file, err := inMemory(code)
	if err != nil {
		return nil, err
	}
	handle, err := dynlib.OpenNow(file.Name())
	if err != nil {
		file.Close()
		return nil, diag.New(diag.Machine, "cannot load the cpu device's runtime: %v", err)
	}
	m := &model{file: file, functions: handle.Functions(), launchAt: handle.Symbol("gpujob_launch")}
	mapForLibrary := purego.NewCallback(func(bytes uint64, mapped *region) bool {
		r, err := mapBuffer(bytes)
		*mapped = r
		return err == nil
	})
	sameSource := purego.NewCallback(func(base, pc, otherPC uint64) bool { return m.linesOf(base).samePlace(pc, otherPC) })
	answer := purego.NewCallback(func(r request, handle, argument uint64, answer *uint64) status {
		return m.asked.Load().answer(r, handle, argument, answer)
	})
	known := &facts{int64(info.ComputeUnits), info.Memory, resident(info)}
	m.call("gpujob_start", uintptr(unsafe.Pointer(known)), mapForLibrary, sameSource, uintptr(remote().forRuntime), answer)
	loadedModel.model = m
	return m, nil
}

// inMemory returns a file that the loader takes for a new library for as long as it is open.
func inMemory(code []byte) (*os.File, error) {
	descriptor, err := unix.MemfdCreate("gpujob-module", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, diag.New(diag.Machine, "cannot make a file in memory for a module: %v", err)
	}
	file := os.NewFile(uintptr(descriptor), userfile.PathOfOpen(uintptr(descriptor))) // a debugger reads it by that name too
	if _, err := file.Write(code); err != nil {
		file.Close()
		return nil, diag.New(diag.Machine, "cannot copy a module into memory: %v", err)
	}
	return file, nil
}

//go:uintptrescapes
func (m *model) call(function string, args ...uintptr) { m.functions.Call(function, args...) }

func (m *model) addModule(base uint64, facts *manifest.File) {
	m.lines.Store(base, sync.OnceValue(func() lines { return readLines(facts) }))
	layout := &moduleLayout{
		base: base, end: facts.End, codeStart: facts.CodeStart, codeEnd: facts.CodeEnd, locateDynamic: facts.LocateDynamic,
		sharedBytes: facts.SharedBytes, lead: facts.Lead, margin: facts.Margin, warpSize: uint64(facts.WarpSize),
	}
	if facts.Sanitized {
		layout.sanitized = 1
	}
	variables := make([]variable, len(facts.Variables))
	for n, v := range facts.Variables {
		variables[n] = variable{v.Storage, v.Offset, v.Size}
	}
	m.call("gpujob_add_module", uintptr(unsafe.Pointer(layout)),
		uintptr(unsafe.Pointer(unsafe.SliceData(variables))), uintptr(len(variables)),
		uintptr(unsafe.Pointer(unsafe.SliceData(facts.Uses))), uintptr(len(facts.Uses)))
}

func (m *model) removeModule(base uint64) {
	m.call("gpujob_remove_module", uintptr(base))
	m.lines.Delete(base)
}

func (m *model) linesOf(base uint64) lines {
	if read, found := m.lines.Load(base); found {
		return read.(func() lines)()
	}
	return lines{}
}

func (m *model) setBuffers(regions []region, outputs []output) {
	m.outputs = outputs
	m.call("gpujob_set_outputs", uintptr(unsafe.Pointer(unsafe.SliceData(outputs))), uintptr(len(outputs)))
	m.call("gpujob_set_buffers", uintptr(unsafe.Pointer(unsafe.SliceData(regions))), uintptr(len(regions)))
}

func (m *model) launch(entry uintptr, l *device.Launch) outcome {
	// A parameter may ask for any alignment up to an allocation's.
	space := make([]byte, len(l.Args)+alignment)
	var pinner runtime.Pinner
	pinner.Pin(&space[0])
	defer pinner.Unpin()
	args := space[-uintptr(unsafe.Pointer(&space[0]))%alignment:]
	copy(args, l.Args)
	request := &launch{entry, uintptr(unsafe.Pointer(&args[0])), l.Grid, l.Block, l.Shared, l.Seed, 0}
	if l.Cooperative {
		request.cooperative = 1
	}
	result, _, _ := purego.SyscallN(m.launchAt, uintptr(unsafe.Pointer(request)))
	return outcome(result)
}

// takeTouches returns what was accessed, while it was watched, since the last call.
func (m *model) takeTouches() []touch {
	count := new(uint64)
	first, _ := m.functions.Call("gpujob_take_touches", uintptr(unsafe.Pointer(count)))
	if *count == 0 {
		return nil
	}
	return slices.Clone(unsafe.Slice((*touch)(unsafe.Pointer(&dynlib.Bytes(first, 1)[0])), *count))
}

// takeFault returns nil if there is none.
func (m *model) takeFault() *fault {
	taken := &fault{}
	m.call("gpujob_take_fault", uintptr(unsafe.Pointer(taken)))
	if taken.kind == noFault {
		return nil
	}
	return taken
}

// takeOverflows returns them in the order that they happened.
func (m *model) takeOverflows() (all []*overflow) {
	for {
		taken := &overflow{}
		m.call("gpujob_take_overflow", uintptr(unsafe.Pointer(taken)))
		if taken.bits == 0 {
			return all
		}
		all = slices.Insert(all, 0, taken)
	}
}
