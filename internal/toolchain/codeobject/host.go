package codeobject

import (
	"debug/elf"
	"slices"
	"strings"
)

// Host describes a shared library, an executable or an object file.
type Host struct {
	Arch      string   // "x86_64", "aarch64"
	Functions []string // those that it exports with C linkage
}

func (r *reader) host(e *elfImage) (*File, error) {
	file := &File{Format: e.hostFormat(), Host: &Host{Arch: strings.ToLower(strings.TrimPrefix(e.Machine.String(), "EM_"))}}
	symbols, err := e.symbols(e.DynamicSymbols)
	if err != nil {
		return nil, err
	}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && e.home(symbol) != nil && !strings.HasPrefix(symbol.Name, "_") {
			file.Host.Functions = append(file.Host.Functions, symbol.Name)
		}
	}
	slices.Sort(file.Host.Functions)

	amd, err := readParts(e.contents(e.Section(".hip_fatbin")), r.bundle)
	if err != nil {
		return nil, err
	}
	nvidia, err := readParts(e.contents(e.Section(".nv_fatbin")), r.fatbin)
	if err != nil {
		return nil, err
	}
	file.Objects = append(amd, nvidia...)
	return file, nil
}

func (e *elfImage) hostFormat() string {
	if e.Type == elf.ET_REL {
		return FormatHostObject
	}
	flags, _ := e.DynValue(elf.DT_FLAGS_1) // a file that has none is no position-independent executable
	if e.Type != elf.ET_DYN || len(flags) > 0 && elf.DynFlag1(flags[0])&elf.DF_1_PIE != 0 {
		return FormatExecutable
	}
	return FormatLibrary
}
