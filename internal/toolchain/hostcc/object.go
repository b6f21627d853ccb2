package hostcc

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/diag"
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
			if n := elf.R_SYM64(order.Uint64(entry[infoAt:])); n > 0 {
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
	// Without the sanitizer only margins are watched, and a write to a constant's faults by itself.
	isWritable := section.Flags&elf.SHF_WRITE != 0 && !strings.HasPrefix(section.Name, ".data.rel.ro")
	return manifest.Global, (o.sanitized || isWritable) && kind == elf.STT_OBJECT && isOwn && strings.HasSuffix(section.Name, "."+symbol.Name)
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

// codeHash leaves out the debugging data, which names a scratch folder.
func (o *object) codeHash() (hash uint32) {
	for _, section := range o.file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			hash = crc32.Update(hash, crc32.IEEETable, o.data[section.Offset:][:section.Size])
		}
	}
	return hash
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
	m.LinkedAt = file.Progs[slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })].Vaddr
	addresses := map[string]uint64{}
	for _, symbol := range symbols {
		addresses[symbol.Name] = symbol.Value
		if elf.ST_TYPE(symbol.Info) != elf.STT_TLS {
			addresses[symbol.Name] -= m.LinkedAt
		}
	}
	text := file.Section(".text")
	m.CodeStart, m.CodeEnd = text.Addr-m.LinkedAt, text.Addr+text.Size-m.LinkedAt
	m.LocateDynamic, m.Lead, m.Margin = addresses[manifest.LocatorSymbol], globalLead, o.margin(manifest.Global)
	for _, segment := range file.Progs {
		switch segment.Type {
		case elf.PT_LOAD:
			m.End = max(m.End, segment.Vaddr+segment.Memsz-m.LinkedAt)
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
