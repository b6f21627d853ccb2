// Package manifest is what follows the ELF file in a shared object for the cpu device: facts about its layout that
// only the compiler had, and the runtime, which thus reaches the device with no compiler and no second cache entry.
package manifest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
)

// Manifest describes a shared object. Addresses are relative to where it is loaded.
type Manifest struct {
	ABI       string // a hash of the runtime's interfaces
	WarpSize  int
	Sanitized bool

	LinkedAt                uint64 // where the ELF file's own addresses begin
	End, CodeStart, CodeEnd uint64
	LocateDynamic           uint64 // the address of LocatorSymbol
	SharedBytes             uint64 // of all thread-local variables and their margins
	Lead, Margin            uint64 // unused bytes before and after each global
	Variables               []Variable
	Uses                    []Use
}

// LocatorSymbol is a function that every such object exports.
const LocatorSymbol = "gpujob_locate_dynamic"

// Storage says where a variable lives. The values are the runtime's.
type Storage uint64

// The kinds of storage. All but Global are thread-local.
const (
	Global Storage = iota
	Shared
	DynamicShared
	ConstructorGuard
)

// Variable is a global, or a variable in shared memory.
type Variable struct {
	Symbol       string
	Storage      Storage
	Offset, Size uint64
}

// Use says that the kernel entered at an address reaches the thread-local variable with an index.
type Use struct{ Entry, Variable uint64 }

// File is a shared object's parts.
type File struct {
	ELF, Runtime []byte
	Manifest
}

// The file ends with the sizes of its first two parts, and this.
const (
	magic      = "\ngpujob cpu 1\n"
	footerSize = 16 + len(magic)
)

// ErrAbsent means that a file is an ordinary shared object.
var ErrAbsent = errors.New("it was not built for the cpu device")

// Bytes returns the file, which the loader reads as it would the ELF part alone.
func (f *File) Bytes() ([]byte, error) {
	text, err := json.Marshal(f.Manifest)
	footer := binary.LittleEndian.AppendUint64(nil, uint64(len(f.ELF)))
	footer = binary.LittleEndian.AppendUint64(footer, uint64(len(f.Runtime)))
	return slices.Concat(f.ELF, f.Runtime, text, footer, []byte(magic)), err
}

// Parse is the reverse of Bytes.
func Parse(data []byte) (*File, error) {
	if len(data) < footerSize || !bytes.HasSuffix(data, []byte(magic)) {
		return nil, ErrAbsent
	}
	body, footer := data[:len(data)-footerSize], data[len(data)-footerSize:]
	elfSize, runtimeSize := binary.LittleEndian.Uint64(footer), binary.LittleEndian.Uint64(footer[8:])
	if elfSize > uint64(len(body)) || runtimeSize > uint64(len(body))-elfSize {
		return nil, errors.New("it is damaged")
	}
	file := &File{ELF: body[:elfSize], Runtime: body[elfSize:][:runtimeSize]}
	if json.Unmarshal(body[elfSize+runtimeSize:], &file.Manifest) != nil || slices.ContainsFunc(file.Uses, file.isDangling) {
		return nil, errors.New("it is damaged")
	}
	return file, nil
}

func (m *Manifest) isDangling(use Use) bool { return use.Variable >= uint64(len(m.Variables)) }
