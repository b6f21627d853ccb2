package codeobject

import (
	"bytes"
	"debug/elf"
	"errors"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
)

// elfImage is an ELF file all of whose tables, sections and segments lie inside it.
type elfImage struct {
	*elf.File
	data   []byte
	header elf.Header64
}

// The sizes of ELF64's records.
const (
	elfHeaderSize  = 64
	segmentSize    = 56
	sectionSize    = 64
	relocationSize = 24
)

// ReadELF is elf.NewFile for GPU code. Before CUDA 13 a cubin has the toolkit's version, such as 128, in the header's
// field for ELF's own, which package elf refuses.
func ReadELF(data []byte) (*elf.File, error) {
	const machineAt, versionAt = 18, 20
	if len(data) >= elfHeaderSize && elf.Machine(le.Uint16(data[machineAt:])) == elf.EM_CUDA {
		data = slices.Clone(data)
		le.PutUint32(data[versionAt:], uint32(elf.EV_CURRENT))
	}
	return elf.NewFile(bytes.NewReader(data))
}

func parseELF(data []byte) (*elfImage, error) {
	const what = "ELF file"
	image := &elfImage{data: data}
	if err := readStruct(data, &image.header); err != nil {
		return nil, damaged(what, "it has only %d bytes", len(data))
	}
	h := &image.header
	if elf.Class(h.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(h.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return nil, diag.New(diag.Job, "the file is not 64-bit little-endian ELF")
	}
	if h.Ehsize != elfHeaderSize || h.Phnum > 0 && h.Phentsize != segmentSize || h.Shnum > 0 && h.Shentsize != sectionSize {
		return nil, damaged(what, "its header gives wrong sizes")
	}
	for _, table := range [][2]uint64{{h.Phoff, uint64(h.Phnum) * segmentSize}, {h.Shoff, uint64(h.Shnum) * sectionSize}} {
		if _, ok := within(data, table[0], table[1]); !ok {
			return nil, damaged(what, "it has %d bytes, and its header needs %d", len(data), table[0]+table[1])
		}
	}
	var err error
	if image.File, err = ReadELF(data); err != nil {
		return nil, damaged(what, "%v", err)
	}
	for n, segment := range image.Progs {
		if _, ok := within(data, segment.Off, segment.Filesz); !ok && segment.Filesz > 0 {
			return nil, damaged(what, "segment %d goes past its end", n)
		}
		if segment.Type == elf.PT_LOAD && segment.Filesz > segment.Memsz {
			return nil, damaged(what, "segment %d does not fit in its memory", n)
		}
	}
	for _, section := range image.Sections {
		if _, ok := within(data, section.Offset, section.FileSize); !ok && image.occupiesFile(section) {
			return nil, damaged(what, "section %q goes past its end", section.Name)
		}
		if int(section.Link) >= len(image.Sections) {
			return nil, damaged(what, "section %q refers to one that is not there", section.Name)
		}
	}
	return image, nil
}

func (e *elfImage) occupiesFile(section *elf.Section) bool {
	// A relocatable cubin has types of its own for global, local and shared memory.
	const cudaGlobal, cudaLocal, cudaShared, cudaReserved = elf.SHT_LOPROC + 7, elf.SHT_LOPROC + 9, elf.SHT_LOPROC + 10, elf.SHT_LOPROC + 0x15
	switch section.Type {
	case elf.SHT_NULL, elf.SHT_NOBITS:
		return false
	case cudaGlobal, cudaLocal, cudaShared, cudaReserved:
		return e.Machine != elf.EM_CUDA
	}
	return true
}

// contents returns a section's bytes. The section may be nil.
func (e *elfImage) contents(section *elf.Section) []byte {
	if section == nil || !e.occupiesFile(section) {
		return nil
	}
	data, _ := within(e.data, section.Offset, section.FileSize)
	return data
}

// symbols reads a symbol table, without its first, empty entry.
func (e *elfImage) symbols(read func() ([]elf.Symbol, error)) ([]elf.Symbol, error) {
	symbols, err := read()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, damaged("ELF file", "%v", err)
	}
	for _, symbol := range symbols {
		if symbol.Section < elf.SHN_LORESERVE && int(symbol.Section) >= len(e.Sections) {
			return nil, damaged("ELF file", "symbol %q is in a section that is not there", symbol.Name)
		}
	}
	return symbols, nil
}

// home returns the section that defines a symbol, or nil.
func (e *elfImage) home(symbol elf.Symbol) *elf.Section {
	if symbol.Section == elf.SHN_UNDEF || int(symbol.Section) >= len(e.Sections) {
		return nil
	}
	return e.Sections[symbol.Section]
}

// note returns the first note with this owner and type, or nil.
func (e *elfImage) note(owner string, kind uint32) []byte {
	const headerSize = 12
	padded := func(size uint32) uint64 { return (uint64(size) + 3) &^ 3 }
	for _, section := range e.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		for notes := e.contents(section); len(notes) >= headerSize; {
			nameSize, size := le.Uint32(notes), le.Uint32(notes[4:])
			start := headerSize + padded(nameSize)
			body, ok := within(notes, start, uint64(size))
			if !ok {
				break
			}
			if le.Uint32(notes[8:]) == kind && string(bytes.TrimRight(notes[headerSize:start], "\x00")) == owner {
				return body
			}
			notes = notes[min(start+padded(size), uint64(len(notes))):]
		}
	}
	return nil
}

// mapped reports whether a span of addresses lies in one loaded segment.
func (e *elfImage) mapped(address, size uint64) bool {
	for _, s := range e.Progs {
		if s.Type == elf.PT_LOAD && address >= s.Vaddr && size <= s.Memsz && address-s.Vaddr <= s.Memsz-size {
			return true
		}
	}
	return false
}
