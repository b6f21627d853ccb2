package hostcc

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/diag"
)

// Unused bytes after a variable, so that an overrun lands there and not in the next.
const (
	plainMargin     = 256
	sanitizedMargin = 64 << 10
)

const (
	dynamicShared = "gpujob_dynamic_shared"
	relaSize      = 24
)

var order = binary.LittleEndian

// object is a module's relocatable file, in which each function and variable has a section of its own.
type object struct {
	data      []byte
	file      *elf.File
	symbols   []elf.Symbol
	byName    map[string]elf.Symbol
	refers    map[elf.SectionIndex][]elf.Symbol
	sanitized bool
}

func readObject(path string, sanitized bool) (*object, error) {
	o := &object{byName: map[string]elf.Symbol{}, refers: map[elf.SectionIndex][]elf.Symbol{}, sanitized: sanitized}
	var err error
	if o.data, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	o.file, err = elf.NewFile(bytes.NewReader(o.data))
	if err == nil {
		o.symbols, err = o.file.Symbols()
	}
	if err != nil || !slices.ContainsFunc(o.symbols, func(s elf.Symbol) bool { return s.Name == dynamicShared }) {
		return nil, diag.New(diag.Job, "the compiler did not make an ordinary object file").WithHint("is -flto, -E or -S among the options?")
	}
	for _, symbol := range o.symbols {
		o.byName[symbol.Name] = symbol
	}
	for _, section := range o.file.Sections {
		if section.Type != elf.SHT_RELA {
			continue
		}
		from := elf.SectionIndex(section.Info)
		for entry := range slices.Chunk(o.data[section.Offset:][:section.Size], relaSize) {
			if n := elf.R_SYM64(order.Uint64(entry[8:])); n > 0 {
				o.refers[from] = append(o.refers[from], o.symbols[n-1])
			}
		}
	}
	return o, nil
}

func (o *object) needs(function string) bool {
	_, needed := o.byName[function]
	return needed
}

// section returns nil for a symbol that the object does not define.
func (o *object) section(symbol elf.Symbol) *elf.Section {
	if symbol.Section == elf.SHN_UNDEF || symbol.Section >= elf.SHN_LORESERVE {
		return nil
	}
	return o.file.Sections[symbol.Section]
}

// words returns the contents of a table of 64-bit integers.
func (o *object) words(name string) []int64 {
	symbol := o.byName[name]
	words := make([]int64, symbol.Size/8)
	if section := o.section(symbol); section != nil && section.Type != elf.SHT_NOBITS {
		for n := range words {
			words[n] = int64(order.Uint64(o.data[section.Offset+symbol.Value+uint64(8*n):]))
		}
	}
	return words
}

// referent returns the name of what a table points to.
func (o *object) referent(table string) string {
	refers := o.refers[o.byName[table].Section]
	if len(refers) == 0 {
		return ""
	}
	if elf.ST_TYPE(refers[0].Info) != elf.STT_SECTION {
		return refers[0].Name
	}
	for _, symbol := range o.symbols {
		if kind := elf.ST_TYPE(symbol.Info); symbol.Section == refers[0].Section && (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) {
			return symbol.Name
		}
	}
	return ""
}

// isExternShared reports whether a symbol is an `extern __shared__` array: thread-local, and neither the module's own,
// the runtime's nor the C++ library's.
func isExternShared(symbol elf.Symbol) bool {
	return elf.ST_TYPE(symbol.Info) == elf.STT_TLS && symbol.Section == elf.SHN_UNDEF &&
		!strings.HasPrefix(symbol.Name, "gpujob_") && !strings.HasPrefix(symbol.Name, "_ZSt")
}

// storage tells which variables the runtime is to know of.
func (o *object) storage(symbol elf.Symbol) (_ manifest.Storage, known bool) {
	section, kind := o.section(symbol), elf.ST_TYPE(symbol.Info)
	isGuard := strings.HasPrefix(symbol.Name, "_ZGV") || symbol.Name == "__tls_guard"
	switch {
	case section == nil || symbol.Size == 0:
		return 0, false
	case symbol.Name == dynamicShared:
		return manifest.DynamicShared, true
	case kind == elf.STT_TLS && isGuard:
		return manifest.ConstructorGuard, true
	case kind == elf.STT_TLS:
		return manifest.Shared, true
	}
	isOwn := !isGuard && !strings.HasPrefix(symbol.Name, "gpujob_") && !strings.HasPrefix(symbol.Name, "_ZT")
	return manifest.Global, o.sanitized && kind == elf.STT_OBJECT && isOwn && strings.HasSuffix(section.Name, "."+symbol.Name)
}

// sharedReachedBy returns the thread-local variables that a function, or any that it may call, mentions.
func (o *object) sharedReachedBy(function string) []elf.Symbol {
	reached := map[elf.SectionIndex]bool{}
	var visit func(elf.Symbol)
	visit = func(symbol elf.Symbol) {
		if isExternShared(symbol) {
			symbol = o.byName[dynamicShared]
		}
		if o.section(symbol) != nil && !reached[symbol.Section] {
			reached[symbol.Section] = true
			for _, next := range o.refers[symbol.Section] {
				visit(next)
			}
		}
	}
	visit(o.byName[function])
	return slices.DeleteFunc(slices.Clone(o.symbols), func(symbol elf.Symbol) bool {
		return !reached[symbol.Section] || elf.ST_TYPE(symbol.Info) != elf.STT_TLS || symbol.Size == 0
	})
}

func (o *object) staticShared(function string) (bytes int64) {
	for _, symbol := range o.sharedReachedBy(function) {
		if storage, _ := o.storage(symbol); storage == manifest.Shared {
			bytes += int64(symbol.Size)
		}
	}
	return bytes
}

func (o *object) margin() uint64 {
	if o.sanitized {
		return sanitizedMargin
	}
	return plainMargin
}

// adjusted returns the file with a margin after each known variable, and with every `extern __shared__` array defined.
func (o *object) adjusted() []byte {
	const (
		headersAt, headerSize, offsetAt, sizeAt = 0x28, 64, 24, 32 // in the file's header, and in a section's
		nameSize                                = 4                // at the start of a symbol
	)
	data := slices.Clone(o.data)
	entry := func(n int) []byte {
		return data[o.file.SectionByType(elf.SHT_SYMTAB).Offset+uint64(n+1)*elf.Sym64Size:][nameSize:elf.Sym64Size]
	}
	dynamic := slices.Index(o.symbols, o.byName[dynamicShared])
	for n, symbol := range o.symbols {
		if isExternShared(symbol) {
			copy(entry(n), entry(dynamic))
		}
		if _, known := o.storage(symbol); !known {
			continue
		}
		section, header := o.section(symbol), order.Uint64(data[headersAt:])+uint64(symbol.Section)*headerSize
		order.PutUint64(data[header+sizeAt:], section.Size+o.margin())
		if section.Type != elf.SHT_NOBITS {
			order.PutUint64(data[header+offsetAt:], uint64(len(data)))
			data = append(append(data, o.data[section.Offset:][:section.Size]...), make([]byte, o.margin())...)
		}
	}
	return data
}

func isEntry(symbol elf.Symbol) bool {
	return elf.ST_TYPE(symbol.Info) == elf.STT_FUNC &&
		(strings.HasPrefix(symbol.Name, "gpujob_kernel_") || strings.HasPrefix(symbol.Name, "_ZN6gpujob12launch_entryI"))
}

// locate records where the linker put the object's code and variables.
func (o *object) locate(linked []byte, m *manifest.Manifest) error {
	file, err := elf.NewFile(bytes.NewReader(linked))
	if err != nil {
		return fmt.Errorf("cannot read the linked module: %w", err)
	}
	symbols, err := file.Symbols()
	if err != nil {
		return diag.New(diag.Job, "the linked module has no symbols").WithHint("leave out the option that strips them")
	}
	addresses := map[string]uint64{}
	for _, symbol := range symbols {
		addresses[symbol.Name] = symbol.Value
	}
	text := file.Section(".text")
	m.CodeStart, m.CodeEnd, m.LocateDynamic, m.Margin = text.Addr, text.Addr+text.Size, addresses[manifest.LocatorSymbol], o.margin()
	for _, segment := range file.Progs {
		switch segment.Type {
		case elf.PT_LOAD:
			m.End = max(m.End, segment.Vaddr+segment.Memsz)
		case elf.PT_TLS:
			m.SharedBytes = segment.Memsz
		}
	}
	indices := map[string]uint64{}
	for _, symbol := range o.symbols {
		address, kept := addresses[symbol.Name]
		if storage, known := o.storage(symbol); known && kept {
			indices[symbol.Name] = uint64(len(m.Variables))
			m.Variables = append(m.Variables, manifest.Variable{Symbol: symbol.Name, Storage: storage, Offset: address, Size: symbol.Size})
		}
	}
	for _, symbol := range o.symbols {
		if entry, kept := addresses[symbol.Name]; kept && isEntry(symbol) {
			for _, variable := range o.sharedReachedBy(symbol.Name) {
				m.Uses = append(m.Uses, manifest.Use{Entry: entry, Variable: indices[variable.Name]})
			}
		}
	}
	return nil
}
