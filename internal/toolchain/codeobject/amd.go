package codeobject

import (
	"bytes"
	"cmp"
	"debug/elf"
	"maps"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

const (
	amdMetadataNote = 32
	amdHSA          = 64 // the OS ABI
	amdVersion3     = 1  // the ABI version of code object version 3
	amdTriple       = "amdgcn-amd-amdhsa--"
)

type amdMetadata struct {
	Target  string      `msgpack:"amdhsa.target"`
	Kernels []amdKernel `msgpack:"amdhsa.kernels"`
}

type amdKernel struct {
	Name       string   `msgpack:".name"`
	Descriptor string   `msgpack:".symbol"`
	Args       []amdArg `msgpack:".args"`
	ArgBytes   uint32   `msgpack:".kernarg_segment_size"`
	Registers  uint32   `msgpack:".vgpr_count"`
	Shared     uint32   `msgpack:".group_segment_fixed_size"`
	Local      uint32   `msgpack:".private_segment_fixed_size"`
	MaxThreads uint32   `msgpack:".max_flat_workgroup_size"`
}

type amdArg struct {
	Name   string `msgpack:".name"`
	Kind   string `msgpack:".value_kind"`
	Offset uint32 `msgpack:".offset"`
	Size   uint32 `msgpack:".size"`
}

func (e *elfImage) amdObject() (*Object, error) {
	switch {
	case e.OSABI != amdHSA:
		return nil, diag.New(diag.Job, "the AMD code object is not for ROCm").WithHint("build it for amdgcn-amd-amdhsa")
	case e.ABIVersion < amdVersion3:
		return nil, diag.New(diag.Job, "the AMD code object is of version 2, which is too old").WithHint("build it with ROCm 5 or later")
	case e.Type != elf.ET_DYN:
		return nil, diag.New(diag.Job, "the AMD code object is not linked").WithHint("link it with `ld.lld -shared`")
	}
	metadata, err := e.amdMetadata()
	if err != nil {
		return nil, err
	}
	symbols, err := e.symbols(e.DynamicSymbols)
	if err != nil {
		return nil, err
	}
	if err := e.checkAddresses(symbols); err != nil {
		return nil, err
	}
	object := &Object{Kind: device.HIP, Code: e.data}
	object.Arch, object.Features = amdTarget(e.header.Flags, e.ABIVersion, metadata.Target)
	if object.Arch == "" {
		return nil, damaged(FormatAMD, "it names no architecture")
	}
	sizes := map[string]uint64{}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT && e.home(symbol) != nil {
			sizes[symbol.Name] = symbol.Size
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(sizes)) {
		// A managed variable's own symbol is a pointer, which the runtime follows.
		size := cmp.Or(sizes[symbol+".managed"], sizes[symbol])
		if size > 0 && isUsersVariable(symbol) && !strings.HasSuffix(symbol, ".kd") && !strings.HasSuffix(symbol, ".managed") {
			object.Globals = append(object.Globals, newGlobal(symbol, int64(size)))
		}
	}
	for _, kernel := range metadata.Kernels {
		if _, ok := sizes[kernel.Descriptor]; !ok {
			return nil, damaged(FormatAMD, "kernel %q has no descriptor", kernel.Name)
		}
		signature, err := kernel.signature()
		if err != nil {
			return nil, err
		}
		object.Kernels = append(object.Kernels, signature)
	}
	return object, nil
}

func (e *elfImage) amdMetadata() (*amdMetadata, error) {
	note := e.note("AMDGPU", amdMetadataNote)
	if note == nil {
		return nil, damaged(FormatAMD, "it has no metadata")
	}
	// The decoder allocates what an array claims to hold, so the claims are first walked without keeping anything.
	var metadata amdMetadata
	err := msgpack.NewDecoder(bytes.NewReader(note)).Skip()
	if err == nil {
		err = msgpack.Unmarshal(note, &metadata)
	}
	if err != nil {
		return nil, damaged(FormatAMD, "its metadata cannot be read")
	}
	return &metadata, nil
}

// checkAddresses checks what the loader follows without looking: segments, symbols and relocations.
func (e *elfImage) checkAddresses(symbols []elf.Symbol) error {
	const addressSpace = 1 << 40
	for n, segment := range e.Progs {
		if segment.Type == elf.PT_LOAD && (segment.Vaddr > addressSpace || segment.Memsz > addressSpace) {
			return damaged(FormatAMD, "segment %d is larger than any device", n)
		}
	}
	for _, symbol := range symbols {
		if home := e.home(symbol); home != nil && home.Flags&elf.SHF_ALLOC != 0 && !e.mapped(symbol.Value, symbol.Size) {
			return damaged(FormatAMD, "symbol %q lies outside it", symbol.Name)
		}
	}
	for _, section := range e.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		for table := e.contents(section); len(table) >= relocationSize; table = table[relocationSize:] {
			if !e.mapped(le.Uint64(table), 4) || int(elf.R_SYM64(le.Uint64(table[8:]))) > len(symbols) {
				return damaged(FormatAMD, "a relocation points outside it")
			}
		}
	}
	return nil
}

func (k *amdKernel) signature() (*device.Signature, error) {
	var params []device.Param
	for _, arg := range k.Args {
		if strings.HasPrefix(arg.Kind, "hidden_") {
			continue
		}
		if uint64(arg.Offset)+uint64(arg.Size) > uint64(k.ArgBytes) {
			return nil, damaged(FormatAMD, "kernel %q has a parameter outside its arguments", k.Name)
		}
		name, _, _ := strings.Cut(arg.Name, ".") // clang marks some, as in "x.coerce"
		param := device.Param{Name: name, Offset: int(arg.Offset), Size: int(arg.Size)}
		if arg.Kind == "global_buffer" {
			param.Kind = dtype.Ptr
		}
		params = append(params, param)
	}
	return newSignature(k.Name, params, device.Resources{
		Registers: int64(k.Registers), SharedBytes: int64(k.Shared), LocalBytes: int64(k.Local), MaxThreads: int64(k.MaxThreads),
	})
}
