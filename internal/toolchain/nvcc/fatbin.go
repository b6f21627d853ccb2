package nvcc

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
)

type fatbinHeader struct {
	Magic               uint32
	Version, HeaderSize uint16
	Size                uint64
}

type fatbinEntry struct {
	Kind, Version uint16
	HeaderSize    uint32
	Size          uint64
	_             [3]uint32
	Capability    uint32
	_             [2]uint32
	Flags         uint64
	_             [2]uint64
}

const (
	kindPTX   = 1
	kindCubin = 2

	flags64BitLinux = 0x11
	flagExactArch   = 0x100000 // sm_90a
	flagFamily      = 0x200000 // sm_100f
)

// Join puts each target's code into one fatbin.
func (*Backend) Join(codes [][]byte, targets []device.Info) ([]byte, error) {
	var entries []byte
	for n, code := range codes {
		entry := fatbinEntry{Kind: kindPTX, Version: 0x101, Capability: uint32(capability(targets[n])), Flags: flags64BitLinux}
		if bytes.HasPrefix(code, []byte(elf.ELFMAG)) {
			entry.Kind = kindCubin
		}
		if strings.HasSuffix(targets[n].Arch, "a") {
			entry.Flags |= flagExactArch
		} else if strings.HasSuffix(targets[n].Arch, "f") {
			entry.Flags |= flagFamily
		}
		padding := make([]byte, 8-len(code)%8) // never empty, so it ends PTX too
		entry.HeaderSize, entry.Size = uint32(binary.Size(entry)), uint64(len(code)+len(padding))
		var err error
		if entries, err = binary.Append(entries, binary.LittleEndian, entry); err != nil {
			return nil, err
		}
		entries = append(append(entries, code...), padding...)
	}
	header := fatbinHeader{Magic: 0xba55ed50, Version: 1, Size: uint64(len(entries))}
	header.HeaderSize = uint16(binary.Size(header))
	file, err := binary.Append(nil, binary.LittleEndian, header)
	return append(file, entries...), err
}
