package codeobject

import "debug/elf"

const fatbinMagic = "\x50\xed\x55\xba"

type fatbinHeader struct {
	Magic               uint32
	Version, HeaderSize uint16
	Size                uint64
}

type fatbinEntry struct {
	Kind, Version uint16
	HeaderSize    uint32
	Size          uint64 // with padding
	PackedSize    uint32
	_             [5]uint32
	Flags         uint64
	_             uint64
	UnpackedSize  uint64
}

const (
	fatbinHeaderSize = 16
	fatbinEntrySize  = 64

	fatbinPTX   = 1
	fatbinCubin = 2

	fatbinLZ4  = 0x2000
	fatbinZstd = 0x8000
)

func (r *reader) fatbin(data []byte) (objects []*Object, length uint64, err error) {
	var header fatbinHeader
	if !hasMagic(data, fatbinMagic) || readStruct(data, &header) != nil || header.HeaderSize < fatbinHeaderSize {
		return nil, 0, damaged(FormatFatbin, "its header is missing")
	}
	length = uint64(header.HeaderSize) + header.Size
	entries, ok := within(data, uint64(header.HeaderSize), header.Size)
	if !ok {
		return nil, 0, damaged(FormatFatbin, "it has %d bytes, and its header says %d", len(data), length)
	}
	for len(entries) > 0 {
		var entry fatbinEntry
		if readStruct(entries, &entry) != nil || entry.HeaderSize < fatbinEntrySize {
			return nil, 0, damaged(FormatFatbin, "an entry has no header")
		}
		code, ok := within(entries, uint64(entry.HeaderSize), entry.Size)
		if !ok || uint64(entry.PackedSize) > entry.Size {
			return nil, 0, damaged(FormatFatbin, "an entry goes past its end")
		}
		entries = entries[uint64(entry.HeaderSize)+entry.Size:]
		if entry.Kind != fatbinPTX && entry.Kind != fatbinCubin {
			continue // IR for the linker
		}
		object, err := r.fatbinObject(&entry, code)
		if err != nil {
			return nil, 0, err
		}
		objects = append(objects, object)
	}
	return objects, length, nil
}

func (r *reader) fatbinObject(entry *fatbinEntry, code []byte) (*Object, error) {
	if entry.Flags&(fatbinLZ4|fatbinZstd) != 0 {
		packed := stream{method: methodZstd, data: code[:entry.PackedSize], size: entry.UnpackedSize}
		if entry.Flags&fatbinLZ4 != 0 {
			packed.method = methodLZ4
		}
		var err error
		if code, err = r.unpack(FormatFatbin, packed); err != nil {
			return nil, err
		}
	}
	if entry.Kind == fatbinPTX {
		return parsePTX(code)
	}
	return embeddedObject(code, elf.EM_CUDA, (*elfImage).cubin)
}
