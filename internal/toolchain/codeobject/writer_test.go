package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/vmihailenco/msgpack/v5"
)

// This file writes small files of each format, so that the parsers are tested on a machine with no GPU compiler.

func encode[T any](t testing.TB, value T) []byte {
	t.Helper()
	data, err := binary.Append(nil, le, value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type testSection struct {
	name string
	kind elf.SectionType
	link uint32
	data []byte
}

type testSymbol struct {
	name    string
	kind    elf.SymType
	other   uint8
	section uint16
	size    uint64
}

// symbolSections returns a string table and a symbol table, which must be a file's first two sections.
func symbolSections(t testing.TB, kind elf.SectionType, symbols ...testSymbol) []testSection {
	names, table := []byte{0}, encode(t, elf.Sym64{})
	for _, s := range symbols {
		table = append(table, encode(t, elf.Sym64{
			Name: uint32(len(names)), Info: elf.ST_INFO(elf.STB_GLOBAL, s.kind), Other: s.other, Shndx: s.section, Size: s.size,
		})...)
		names = append(append(names, s.name...), 0)
	}
	return []testSection{{name: ".strtab", kind: elf.SHT_STRTAB, data: names}, {name: ".symtab", kind: kind, link: 1, data: table}}
}

func writeELF(t testing.TB, header elf.Header64, osABI, abiVersion byte, sections []testSection) []byte {
	names := []byte{0}
	body := make([]byte, elfHeaderSize+segmentSize)
	table := encode(t, elf.Section64{})
	for n, s := range append(sections, testSection{name: ".shstrtab", kind: elf.SHT_STRTAB}) {
		name := len(names)
		names = append(append(names, s.name...), 0)
		if n == len(sections) {
			s.data = names
		}
		table = append(table, encode(t, elf.Section64{
			Name: uint32(name), Type: uint32(s.kind), Link: s.link, Off: uint64(len(body)), Size: uint64(len(s.data)),
		})...)
		body = append(body, s.data...)
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01"+string([]byte{osABI, abiVersion}))
	header.Version, header.Ehsize, header.Phentsize, header.Shentsize = 1, elfHeaderSize, segmentSize, sectionSize
	header.Phoff, header.Phnum = elfHeaderSize, 1
	header.Shoff, header.Shnum, header.Shstrndx = uint64(len(body)), uint16(len(sections)+2), uint16(len(sections)+1)
	segment := elf.Prog64{Type: uint32(elf.PT_LOAD), Filesz: uint64(len(body)), Memsz: uint64(len(body))}
	copy(body, append(encode(t, header), encode(t, segment)...))
	return append(body, table...)
}

// The flags of some AMD targets.
const (
	gfx90a       = 0x53f
	gfx90aXnack  = 0x73f
	gfx1030      = 0x36
	gfx11Generic = 0x54
)

// writeAMD returns a code object with `put(float*, int)` and a managed `ns::table`.
func writeAMD(t testing.TB, flags uint32) []byte {
	metadata, err := msgpack.Marshal(amdMetadata{Target: amdTriple + "gfx11-generic", Kernels: []amdKernel{{
		Name: "_Z3putPfi", Descriptor: "_Z3putPfi.kd", ArgBytes: 272, Registers: 7, Shared: 128, Local: 16, MaxThreads: 256,
		Args: []amdArg{
			{Name: "to.coerce", Kind: "global_buffer", Size: 8}, {Kind: "by_value", Offset: 8, Size: 4},
			{Kind: "hidden_block_count_x", Offset: 16, Size: 4},
		},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	note := slices.Concat(encode(t, [3]uint32{7, uint32(len(metadata)), amdMetadataNote}), []byte("AMDGPU\x00\x00"), metadata)
	sections := symbolSections(t, elf.SHT_DYNSYM,
		testSymbol{name: "_Z3putPfi.kd", kind: elf.STT_OBJECT, section: 3, size: 64},
		testSymbol{name: "_ZN2ns5tableE", kind: elf.STT_OBJECT, section: 3, size: 8},
		testSymbol{name: "_ZN2ns5tableE.managed", kind: elf.STT_OBJECT, section: 3, size: 32},
		testSymbol{name: "__hip_cuid_1f", kind: elf.STT_OBJECT, section: 3, size: 1})
	sections = append(sections, testSection{name: ".data", kind: elf.SHT_PROGBITS, data: make([]byte, 64)},
		testSection{name: ".note", kind: elf.SHT_NOTE, data: note})
	return writeELF(t, elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Flags: flags}, amdHSA, 3, sections)
}

// writeCubin returns a cubin with `put(float*, int)`, in the ELF ABI from before CUDA 13.
func writeCubin(t testing.TB, capability uint32) []byte {
	attribute := func(id byte, words ...uint32) []byte {
		return append([]byte{4, id, byte(4 * len(words)), 0}, encode(t, words)...)
	}
	sections := symbolSections(t, elf.SHT_SYMTAB, testSymbol{name: "_Z3putPfi", kind: elf.STT_FUNC, other: nvEntry, section: 3})
	sections = append(sections, testSection{name: ".text._Z3putPfi", kind: elf.SHT_PROGBITS, data: make([]byte, 16)},
		testSection{name: ".nv.info", kind: elf.SHT_LOPROC, data: attribute(nvRegisters, 1, 9)},
		testSection{name: ".nv.info._Z3putPfi", kind: elf.SHT_LOPROC,
			data: append(attribute(nvParam, 0, 1|8<<16, 4<<18), attribute(nvParam, 0, 0, 8<<18)...)})
	return writeELF(t, elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_CUDA), Flags: capability}, 0x33, 7, sections)
}

func writePTX(target string) []byte {
	return []byte(".version 8.0\n.target " + target + "\n.address_size 64\n" +
		".visible .entry _Z3putPfi(.param .u64 a, .param .u32 b)\n{\n\tret;\n}")
}

func writeLibrary(t testing.TB, section string, parts ...[]byte) []byte {
	sections := append(symbolSections(t, elf.SHT_DYNSYM, testSymbol{name: "foo", kind: elf.STT_FUNC, section: 3}),
		testSection{name: section, kind: elf.SHT_PROGBITS, data: bytes.Join(parts, make([]byte, 40))})
	return writeELF(t, elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64)}, 0, 0, sections)
}

func compress(t testing.TB, how method, plain []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	var err error
	switch how {
	case methodZstd:
		var encoder *zstd.Encoder
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
		if err == nil {
			packed.Write(encoder.EncodeAll(plain, nil))
		}
	case methodLZ4:
		block, n := make([]byte, lz4.CompressBlockBound(len(plain))), 0
		n, err = lz4.CompressBlock(plain, block, nil)
		packed.Write(block[:n])
	default:
		writer := zlib.NewWriter(&packed)
		_, err = writer.Write(plain)
		if err == nil {
			err = writer.Close()
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func writeCompressedBundle(t testing.TB, version uint16, how method, plain []byte) []byte {
	packed := compress(t, how, plain)
	sizes := map[uint16][]byte{
		1: encode(t, uint32(len(plain))),
		2: encode(t, [2]uint32{uint32(24 + len(packed)), uint32(len(plain))}),
		3: encode(t, [2]uint64{uint64(32 + len(packed)), uint64(len(plain))}),
	}
	return slices.Concat([]byte(compressedMagic), encode(t, [2]uint16{version, uint16(how)}), sizes[version], make([]byte, 8), packed)
}

func writeFatbin(t testing.TB, flags uint64, codes ...[]byte) []byte {
	var entries []byte
	for _, code := range codes {
		entry := fatbinEntry{Kind: fatbinPTX, HeaderSize: fatbinEntrySize, Flags: flags}
		if hasMagic(code, elf.ELFMAG) {
			entry.Kind = fatbinCubin
		}
		if how, packed := map[uint64]method{fatbinLZ4: methodLZ4, fatbinZstd: methodZstd}[flags]; packed {
			entry.UnpackedSize, code = uint64(len(code)), compress(t, how, code)
			entry.PackedSize = uint32(len(code))
		}
		entry.Size = uint64(len(code))
		entries = slices.Concat(entries, encode(t, entry), code)
	}
	header := fatbinHeader{le.Uint32([]byte(fatbinMagic)), 1, fatbinHeaderSize, uint64(len(entries))}
	return append(encode(t, header), entries...)
}
