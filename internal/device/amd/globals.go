package amd

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

func (*driver) HasVariables(code []byte) bool {
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return false // the runtime will say what is wrong with it
	}
	exported, _ := file.DynamicSymbols()
	var stored uint64
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_WRITE != 0 && (strings.HasPrefix(section.Name, ".data") || strings.HasPrefix(section.Name, ".bss")) {
			stored += section.Size
		}
	}
	for _, symbol := range exported {
		if strings.HasPrefix(symbol.Name, "__hip_cuid_") { // the compiler's mark on each source file
			stored -= symbol.Size
		}
	}
	return stored > 0
}

// exposeIndirect returns the image's code with each Indirect global's symbol moved from the pointer to the variable.
// Following the pointer would not do: the runtime takes an address outside every symbol that it was asked about for the
// host's, and copies to it with the processor.
func exposeIndirect(image *device.Image) ([]byte, error) {
	var patched []byte
	for _, global := range image.Globals {
		if !global.Indirect {
			continue
		}
		if patched == nil {
			patched = slices.Clone(image.Code)
		}
		if err := retarget(image.Code, patched, global); err != nil {
			return nil, diag.New(diag.Job, "global %q cannot be reached: %v", global.Name, err)
		}
	}
	if patched == nil {
		return image.Code, nil
	}
	return patched, nil
}

// retarget reads code and writes to patched, a copy of it.
func retarget(code, patched []byte, global *device.Global) error {
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return err
	}
	address, err := pointee(file, global.Symbol)
	if err != nil {
		return err
	}
	home := slices.IndexFunc(file.Sections, func(s *elf.Section) bool {
		return s.Flags&elf.SHF_ALLOC != 0 && s.Addr <= address && address+uint64(global.Bytes) <= s.Addr+s.Size
	})
	if home < 0 {
		return errors.New("it lies outside the module")
	}
	for kind, read := range map[elf.SectionType]func() ([]elf.Symbol, error){elf.SHT_DYNSYM: file.DynamicSymbols, elf.SHT_SYMTAB: file.Symbols} {
		symbols, _ := read() // a stripped module has only the dynamic table
		if n := indexOf(symbols, global.Symbol); n >= 0 {
			entry := patched[file.SectionByType(kind).Offset+uint64(n+1)*elf.Sym64Size:] // elf leaves out the null symbol
			binary.LittleEndian.PutUint16(entry[6:], uint16(home))
			binary.LittleEndian.PutUint64(entry[8:], address)
			binary.LittleEndian.PutUint64(entry[16:], uint64(global.Bytes))
		}
	}
	return nil
}

// pointee returns the address within the code object that the loader would put in a pointer.
func pointee(file *elf.File, pointer string) (uint64, error) {
	symbols, _ := file.DynamicSymbols()
	n, section := indexOf(symbols, pointer), file.Section(".rela.dyn")
	if n < 0 || section == nil {
		return 0, errors.New("the module has no pointer to it")
	}
	for reader := section.Open(); ; {
		var relocation elf.Rela64
		if binary.Read(reader, binary.LittleEndian, &relocation) != nil {
			return 0, errors.New("its pointer is not set")
		}
		if relocation.Off != symbols[n].Value {
			continue
		}
		address := uint64(relocation.Addend)
		if base := int(elf.R_SYM64(relocation.Info)); base > 0 && base <= len(symbols) {
			address += symbols[base-1].Value
		}
		return address, nil
	}
}

func indexOf(symbols []elf.Symbol, name string) int {
	return slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
}
