// Package codeobject reads built GPU code: AMD code objects and offload bundles, NVIDIA's PTX, cubins and fatbins, and
// the host programs that hold them. Drivers abort on bytes that they cannot load, so it checks what it reads.
package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"runtime/debug"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// MostBytes is the size of the largest file worth reading for Parse.
const MostBytes = 4 << 30

// The formats of a File.
const (
	FormatAMD              = "AMD code object"
	FormatBundle           = "offload bundle"
	FormatCompressedBundle = "compressed offload bundle"
	FormatPTX              = "PTX"
	FormatCubin            = "cubin"
	FormatFatbin           = "fatbin"
	FormatLibrary          = "shared library"
	FormatExecutable       = "executable"
	FormatHostObject       = "object file"
)

// File is a file of built code.
type File struct {
	Format  string
	Objects []*Object // may be empty only if there is a Host
	Host    *Host     // nil unless the file is a program for a host, or part of one
}

// Object is the code for one architecture.
type Object struct {
	Kind     device.Kind
	Arch     string // "gfx90a", "gfx11-generic", "sm_90", "sm_90a"
	Features string // the settings that AMD code needs, as in device.Info
	PTX      bool
	Code     []byte // ready for the driver; PTX ends with a NUL
	Kernels  []*device.Signature
	Globals  []*device.Global

	part int // a program holds a bundle or fatbin for each of its source files
}

var le = binary.LittleEndian

// Parse reads a file of any format. Its errors are the job's, and have no position. The result shares memory with data.
func Parse(data []byte) (file *File, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // data may be mapped from a file that is cut short meanwhile
	defer func() {
		if recover() != nil { // debug/elf does not promise to survive malformed files
			file, err = nil, damaged("file", "its structure cannot be read")
		}
	}()
	return parse(data)
}

func parse(data []byte) (*File, error) {
	r := &reader{room: mostUnpacked}
	switch {
	case len(data) == 0:
		return nil, diag.New(diag.Job, "the file is empty")
	case hasMagic(data, elf.ELFMAG):
		return r.elf(data)
	case hasMagic(data, bundleMagic):
		return r.container(FormatBundle, data, r.bundle)
	case hasMagic(data, compressedMagic):
		return r.container(FormatCompressedBundle, data, r.bundle)
	case hasMagic(data, fatbinMagic):
		return r.container(FormatFatbin, data, r.fatbin)
	case hasMagic(data, bitcodeMagic):
		return nil, diag.New(diag.Job, "the file is LLVM bitcode, not built code").WithHint("a job takes it as `ir`")
	}
	object, err := parsePTX(data)
	return single(FormatPTX, object, err)
}

// reader reads one file.
type reader struct {
	room uint64 // how many more bytes may be unpacked
}

func (r *reader) elf(data []byte) (*File, error) {
	image, err := parseELF(data)
	if err != nil {
		return nil, err
	}
	switch image.Machine {
	case elf.EM_AMDGPU:
		object, err := image.amdObject()
		return single(FormatAMD, object, err)
	case elf.EM_CUDA:
		object, err := image.cubin()
		return single(FormatCubin, object, err)
	}
	return r.host(image)
}

func single(format string, object *Object, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	return &File{Format: format, Objects: []*Object{object}}, nil
}

// partReader reads the bundle or fatbin at the start of data, and says how long it is.
type partReader func(data []byte) (objects []*Object, length uint64, err error)

func (r *reader) container(format string, data []byte, read partReader) (*File, error) {
	objects, err := readParts(data, read)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, diag.New(diag.Job, "the %s holds no code that a GPU can load", format).
			WithHint("build it without -fgpu-rdc or -dlto, which leave code to be linked")
	}
	return &File{Format: format, Objects: objects}, nil
}

// readParts reads bundles or fatbins that follow one another, with zeros between them.
func readParts(data []byte, read partReader) ([]*Object, error) {
	var all []*Object
	for part := 0; ; part++ {
		data = bytes.TrimLeft(data, "\x00")
		if len(data) == 0 {
			return all, nil
		}
		objects, length, err := read(data)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			object.part = part
		}
		all, data = append(all, objects...), data[length:]
	}
}

func hasMagic(data []byte, magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }

// within returns a span of data, if it is all there.
func within(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}

func damaged(what, format string, args ...any) error {
	return diag.New(diag.Job, "the "+what+" is truncated or corrupt: "+format, args...).WithHint("build or copy it again")
}

func unknownResources() device.Resources {
	return device.Resources{
		Registers: device.Unknown, SharedBytes: device.Unknown, LocalBytes: device.Unknown, MaxThreads: device.Unknown,
	}
}

func readStruct[T any](data []byte, into *T) error {
	_, err := binary.Decode(data, le, into)
	return err
}
