package codeobject

import (
	"debug/elf"
	"fmt"

	"github.com/gpujob/gpujob/internal/device"
)

// The attributes in a cubin's .nv.info sections, and one of .nv.compat.
const (
	nvMaxThreads      = 0x05
	nvRequiredThreads = 0x10
	nvFrameSize       = 0x11
	nvStackSize       = 0x12
	nvParam           = 0x17
	nvRegisters       = 0x2f
	nvLargeParam      = 0x45 // of a kernel with more than 4 KiB of them

	nvArchSpecific = 0x09
)

const (
	nvEntry = 0x10 // in a symbol's st_other: the function is a kernel

	// From sm_90, a kernel's shared section begins with memory that the driver keeps, and does not count.
	nvReservedShared = 1024
)

type nvAttribute struct {
	id    byte
	value []byte
}

// word returns the nth 32 bits of the value, or 0 if it is shorter.
func (a nvAttribute) word(n int) uint32 {
	if len(a.value) < 4*n+4 {
		return 0
	}
	return le.Uint32(a.value[4*n:])
}

// nvAttributes reads records of a format, an id and 16 bits, which are the value or else its length.
func nvAttributes(data []byte) ([]nvAttribute, error) {
	const headerSize, formatSized = 4, 4
	var attributes []nvAttribute
	for len(data) >= headerSize {
		value, length := data[2:headerSize], headerSize
		if data[0] == formatSized {
			var ok bool
			value, ok = within(data, headerSize, uint64(le.Uint16(value)))
			if !ok {
				return nil, damaged(FormatCubin, "an attribute goes past the end of its section")
			}
			length += len(value)
		}
		attributes, data = append(attributes, nvAttribute{data[1], value}), data[length:]
	}
	return attributes, nil
}

// cubinReader holds what a cubin says about all of its kernels.
type cubinReader struct {
	*elfImage
	sections map[string]*elf.Section
	figures  map[[2]uint32]uint32 // by attribute and symbol
	reserved uint64
}

func (e *elfImage) cubin() (*Object, error) {
	symbols, err := e.symbols(e.Symbols)
	if err != nil {
		return nil, err
	}
	if len(e.Sections) == 0 {
		return nil, damaged(FormatCubin, "it has no sections")
	}
	c := cubinReader{elfImage: e, sections: map[string]*elf.Section{}, figures: map[[2]uint32]uint32{}}
	for _, section := range e.Sections {
		c.sections[section.Name] = section
	}
	attributes, err := c.attributes(".nv.info")
	if err != nil {
		return nil, err
	}
	for _, attribute := range attributes {
		c.figures[[2]uint32{uint32(attribute.id), attribute.word(0)}] = attribute.word(1)
	}

	object := &Object{Kind: device.CUDA, Code: e.data}
	if object.Arch, err = c.arch(); err != nil {
		return nil, err
	}
	if capability, _ := computeCapability(object.Arch); e.Type == elf.ET_EXEC && capability >= 90 {
		c.reserved = nvReservedShared
	}
	for n, symbol := range symbols {
		switch home := e.home(symbol); {
		case home == nil:
		case elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Other&nvEntry != 0:
			kernel, err := c.kernel(symbol.Name, uint32(n+1))
			if err != nil {
				return nil, err
			}
			object.Kernels = append(object.Kernels, kernel)
		case symbol.Size > 0 && isVariableSection(home.Name) && isUsersVariable(symbol.Name):
			if symbol.Size > home.Size {
				return nil, damaged(FormatCubin, "symbol %q lies outside it", symbol.Name)
			}
			object.Globals = append(object.Globals, newGlobal(symbol.Name, int64(symbol.Size)))
		}
	}
	return object, nil
}

func isVariableSection(name string) bool {
	return name == ".nv.global" || name == ".nv.global.init" || name == ".nv.constant3"
}

func (c *cubinReader) attributes(section string) ([]nvAttribute, error) {
	return nvAttributes(c.contents(c.sections[section]))
}

func (c *cubinReader) arch() (string, error) {
	const secondABI = 8 // CUDA 13's, and before it Blackwell's
	flags := c.header.Flags
	capability, specific := flags&0xff, flags&0x800 != 0
	if c.ABIVersion >= secondABI {
		capability, specific = flags>>8&0xff, flags&0x8 != 0
	}
	compatibility, err := c.attributes(".nv.compat")
	for _, attribute := range compatibility {
		if attribute.id == nvArchSpecific && len(attribute.value) > 0 {
			specific = attribute.value[0] != 0
		}
	}
	if specific {
		return fmt.Sprintf("sm_%da", capability), err
	}
	return fmt.Sprintf("sm_%d", capability), err
}

func (c *cubinReader) kernel(name string, symbol uint32) (*device.Signature, error) {
	if c.sections[".nv.info."+name] == nil {
		return nil, damaged(FormatCubin, "kernel %q has no attributes", name)
	}
	attributes, err := c.attributes(".nv.info." + name)
	if err != nil {
		return nil, err
	}
	resources := c.resources(name, symbol)
	byOrdinal := map[int]device.Param{}
	for _, a := range attributes {
		switch ordinal, offset := int(a.word(1)&0xffff), int(a.word(1)>>16); a.id {
		case nvParam:
			byOrdinal[ordinal] = device.Param{Offset: offset, Size: int(a.word(2) >> 18)}
		case nvLargeParam:
			byOrdinal[ordinal] = device.Param{Offset: offset, Size: int(a.word(2) & 0xffff)}
		case nvMaxThreads, nvRequiredThreads:
			resources.MaxThreads = int64(a.word(0) * a.word(1) * a.word(2))
		}
	}
	var params []device.Param
	for ordinal := range len(byOrdinal) {
		param, ok := byOrdinal[ordinal]
		if !ok {
			return nil, damaged(FormatCubin, "kernel %q lacks parameter %d", name, ordinal+1)
		}
		params = append(params, param)
	}
	return newSignature(name, params, resources)
}

func (c *cubinReader) resources(name string, symbol uint32) device.Resources {
	resources := unknownResources()
	if registers, ok := c.figures[[2]uint32{nvRegisters, symbol}]; ok {
		resources.Registers = int64(registers)
	}
	// The stack includes the frames of what the kernel calls, and is -1 if that recurses.
	for _, id := range []uint32{nvFrameSize, nvStackSize} {
		if bytes, ok := c.figures[[2]uint32{id, symbol}]; ok {
			resources.LocalBytes = max(resources.LocalBytes, int64(int32(bytes)))
		}
	}
	resources.SharedBytes = 0
	if shared := c.sections[".nv.shared."+name]; shared != nil {
		resources.SharedBytes = int64(shared.Size)
		if shared.Size >= c.reserved {
			resources.SharedBytes -= int64(c.reserved)
		}
	}
	return resources
}
