package hostcc

import (
	"debug/elf"
	"slices"

	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
)

// Unused bytes beside a variable, so that an overrun lands there and not in its neighbour.
const (
	narrowMargin = 4 << 10 // after one in shared memory, where the runtime fills it for each launch
	wideMargin   = 64 << 10
	globalLead   = 1 << 10 // before a global
)

// leastAlignment is a known variable's. A GPU's compilers give as much in practice, and kernels count on it.
const leastAlignment = 16

// Where things lie in the file's header, a section's header, a symbol and a relocation.
const (
	headersAt                                 = 0x28
	headerSize, offsetAt, sizeAt, alignmentAt = 64, 24, 32, 48
	nameSize, valueAt                         = 4, 8
	infoAt, addendAt                          = 8, 16
)

func (o *object) margin(storage manifest.Storage) uint64 {
	if o.sanitized || storage == manifest.Global {
		return wideMargin
	}
	return narrowMargin
}

// adjusted returns the file with margins around each known variable, and with every `extern __shared__` array defined.
func (o *object) adjusted() []byte {
	data := slices.Clone(o.data)
	dynamic := slices.Index(o.symbols, o.byName[dynamicShared])
	leads := map[elf.SectionIndex]uint64{}
	for n, symbol := range o.symbols {
		if isExternShared(symbol) {
			copy(o.symbolIn(data, n)[nameSize:], o.symbolIn(data, dynamic)[nameSize:])
		}
		storage, known := o.storage(symbol)
		if !known {
			continue
		}
		section, header := o.section(symbol), order.Uint64(data[headersAt:])+uint64(symbol.Section)*headerSize
		var lead uint64
		if storage == manifest.Global {
			lead = max(globalLead, section.Addralign)
			leads[symbol.Section] = lead
		}
		order.PutUint64(data[header+sizeAt:], lead+section.Size+o.margin(storage))
		order.PutUint64(data[header+alignmentAt:], max(section.Addralign, leastAlignment))
		if section.Type != elf.SHT_NOBITS {
			order.PutUint64(data[header+offsetAt:], uint64(len(data)))
			data = append(data, slices.Concat(make([]byte, lead), o.data[section.Offset:][:section.Size], make([]byte, o.margin(storage)))...)
		}
	}
	o.movePast(leads, data)
	return data
}

func (o *object) symbolIn(data []byte, n int) []byte {
	return data[o.file.SectionByType(elf.SHT_SYMTAB).Offset+uint64(n+1)*elf.Sym64Size:][:elf.Sym64Size]
}

// movePast corrects all that points into sections whose contents now follow a lead.
func (o *object) movePast(leads map[elf.SectionIndex]uint64, data []byte) {
	add := func(field []byte, section elf.SectionIndex) {
		order.PutUint64(field, order.Uint64(field)+leads[section])
	}
	for n, symbol := range o.symbols {
		if elf.ST_TYPE(symbol.Info) != elf.STT_SECTION {
			add(o.symbolIn(data, n)[valueAt:], symbol.Section)
		}
	}
	for _, section := range o.file.Sections {
		if section.Type != elf.SHT_RELA {
			continue
		}
		for entry := range slices.Chunk(data[section.Offset:][:section.Size], relaSize) {
			add(entry, elf.SectionIndex(section.Info))
			if n := elf.R_SYM64(order.Uint64(entry[infoAt:])); n > 0 && elf.ST_TYPE(o.symbols[n-1].Info) == elf.STT_SECTION {
				add(entry[addendAt:], o.symbols[n-1].Section)
			}
		}
	}
}
