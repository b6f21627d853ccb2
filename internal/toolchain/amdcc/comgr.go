package amdcc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

const (
	triple    = "amdgcn-amd-amdhsa"
	isaPrefix = triple + "--"
)

// comgr's kinds of data.
const (
	dataSource     = 1
	dataLog        = 5
	dataBitcode    = 6
	dataExecutable = 8
)

// comgr is AMD's code object manager. Its handles are one word each.
type comgr struct {
	gpucc.Library
	major, minor uintptr
	// Its actions' numbers, which changed in version 3.
	toRelocatable, toAssembly, toExecutable, fromAssembly uintptr
}

func findComgr(toolkit string) (string, error) {
	return dynlib.ROCm.Library("libamd_comgr", toolkit, installRuntime)
}

func openComgr(path string) (*comgr, error) {
	library, err := gpucc.Open(path, "amd_comgr_")
	if err != nil {
		return nil, err
	}
	c := &comgr{Library: library, toRelocatable: 4, toAssembly: 5, toExecutable: 7, fromAssembly: 8}
	_ = c.Call("get_version", uintptr(unsafe.Pointer(&c.major)), uintptr(unsafe.Pointer(&c.minor))) // it returns no status
	if c.major < 3 {
		c.toRelocatable, c.toAssembly, c.toExecutable, c.fromAssembly = 6, 7, 9, 10
	}
	return c, nil
}

// comgrFor returns a toolkit's comgr, if it can build for the target.
func comgrFor(toolkit string, target device.Info) (*comgr, error) {
	path, err := findComgr(toolkit)
	if err != nil {
		return nil, err
	}
	c, err := openComgr(path)
	if err != nil {
		return nil, err
	}
	return c, c.checkTarget(target, c.name())
}

func (c *comgr) name() string { return fmt.Sprintf("comgr %d.%d", c.major, c.minor) }

// checkTarget refuses an architecture that comgr does not list, or a setting that it does not have.
func (c *comgr) checkTarget(target device.Info, compiler string) error {
	var count uintptr
	if err := c.Call("get_isa_count", uintptr(unsafe.Pointer(&count))); err != nil {
		return err
	}
	var known []string
	for n := range count {
		var name uintptr
		if err := c.Call("get_isa_name", n, uintptr(unsafe.Pointer(&name))); err != nil {
			return err
		}
		known = append(known, strings.TrimPrefix(dynlib.String(name), isaPrefix))
	}
	if !slices.Contains(known, target.Arch) {
		return gpucc.UnknownArch(target.Arch, compiler, known)
	}
	s := session{comgr: c}
	defer s.close()
	s.action(target, nil)
	if s.err != nil {
		return diag.New(diag.Job, "%s does not have the settings %q", target.Arch, target.Features)
	}
	return nil
}

// comgrInput is LLVM IR or assembly, under a name whose extension says which, and whether it is text.
type comgrInput struct {
	name string
	kind uintptr
	data []byte
}

// link returns a code object. If the error is backend.ErrRejected, the log says why.
func (c *comgr) link(input comgrInput, target device.Info, options []string) (code []byte, log string, err error) {
	s := session{comgr: c}
	defer s.close()
	translate := c.toRelocatable
	if input.kind == dataSource {
		translate = c.fromAssembly
	}
	object := s.do(translate, s.action(target, options), s.input(input))
	linked := s.do(c.toExecutable, s.action(target, []string{"-Wl,--no-undefined"}), object)
	code = s.first(linked, dataExecutable)
	return code, s.log, s.err
}

// assemblyOf is like link for IR, but returns assembly text.
func (c *comgr) assemblyOf(input comgrInput, target device.Info, options []string) (text []byte, log string, err error) {
	s := session{comgr: c}
	defer s.close()
	text = s.first(s.do(c.toAssembly, s.action(target, options), s.input(input)), dataSource)
	return text, s.log, s.err
}

// session is a run of calls that stops at the first error, and frees what they made.
type session struct {
	*comgr
	err     error
	log     string
	release []func()
}

//go:uintptrescapes
func (s *session) call(function string, args ...uintptr) {
	if s.err == nil {
		s.err = s.Call(function, args...)
	}
}

// create calls a function whose last parameter receives a handle.
func (s *session) create(function, destroy string, args ...uintptr) uintptr {
	handle := new(uintptr) // on the heap, where it stays put, since the release below holds it
	s.call(function, append(args, uintptr(unsafe.Pointer(handle)))...)
	if s.err == nil {
		s.release = append(s.release, func() { _ = s.Call(destroy, *handle) }) // fails only for a handle that is none
	}
	return *handle
}

func (s *session) close() {
	for _, release := range slices.Backward(s.release) {
		release()
	}
}

func (s *session) input(input comgrInput) (set uintptr) {
	data := s.create("create_data", "release_data", input.kind)
	s.call("set_data", data, uintptr(len(input.data)), uintptr(unsafe.Pointer(unsafe.SliceData(input.data))))
	s.call("set_data_name", data, uintptr(unsafe.Pointer(dynlib.CString(input.name))))
	set = s.create("create_data_set", "destroy_data_set")
	s.call("data_set_add", set, data)
	return set
}

func (s *session) action(target device.Info, options []string) uintptr {
	info := s.create("create_action_info", "destroy_action_info")
	s.call("action_info_set_isa_name", info, uintptr(unsafe.Pointer(dynlib.CString(isaPrefix+target.Target()))))
	s.call("action_info_set_option_list", info, uintptr(gpucc.NewCStrings(options).Pointer()), uintptr(len(options)))
	s.call("action_info_set_logging", info, 1)
	return info
}

func (s *session) do(action, info, input uintptr) (output uintptr) {
	output = s.create("create_data_set", "destroy_data_set")
	if s.err != nil {
		return 0
	}
	failure := s.Call("do_action", action, info, input, output)
	s.log += string(s.first(output, dataLog))
	if failure != nil {
		s.err = errors.Join(backend.ErrRejected, s.err)
	}
	return output
}

// first returns the first data of a kind in a set.
func (s *session) first(set, kind uintptr) []byte {
	data := s.create("action_data_get_data", "release_data", set, kind, 0)
	var size uintptr
	s.call("get_data", data, uintptr(unsafe.Pointer(&size)), 0)
	bytes := make([]byte, size)
	s.call("get_data", data, uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(unsafe.SliceData(bytes))))
	return bytes
}
