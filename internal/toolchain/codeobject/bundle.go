package codeobject

import (
	"bytes"
	"debug/elf"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"
	bitcodeMagic    = "BC\xc0\xde"

	bundleEntrySize = 24 // before its id
	bundleAlignment = 4096
	mostEntries     = 1024
)

// Entry is one AMD code object of a bundle.
type Entry struct {
	Target string // "gfx90a", "gfx90a:xnack-"
	Code   []byte
}

// Bundle returns an offload bundle, laid out as `hipcc --genco` does it.
func Bundle(entries []Entry) []byte {
	ids, codes := []string{"host-x86_64-unknown-linux"}, [][]byte{nil}
	for _, entry := range entries {
		ids, codes = append(ids, "hipv4-"+amdTriple+entry.Target), append(codes, entry.Code)
	}
	bundle := le.AppendUint64([]byte(bundleMagic), uint64(len(ids)))
	offset := len(bundle) + len(ids)*bundleEntrySize + len(strings.Join(ids, ""))
	for n, id := range ids {
		offset = dtype.RoundUp(offset, bundleAlignment)
		for _, field := range []int{offset, len(codes[n]), len(id)} {
			bundle = le.AppendUint64(bundle, uint64(field))
		}
		bundle = append(bundle, id...)
		offset += len(codes[n])
	}
	for _, code := range codes {
		bundle = append(bundle, make([]byte, dtype.RoundUp(len(bundle), bundleAlignment)-len(bundle))...)
		bundle = append(bundle, code...)
	}
	return bundle
}

func (r *reader) bundle(data []byte) ([]*Object, uint64, error) {
	if !hasMagic(data, compressedMagic) {
		return plainBundle(data)
	}
	plain, length, err := r.unpackBundle(data)
	if err != nil {
		return nil, 0, err
	}
	objects, _, err := plainBundle(plain)
	return objects, length, err
}

func plainBundle(data []byte) (objects []*Object, length uint64, err error) {
	next := uint64(len(bundleMagic) + 8)
	if !hasMagic(data, bundleMagic) || uint64(len(data)) < next {
		return nil, 0, damaged(FormatBundle, "its header is missing")
	}
	count := le.Uint64(data[len(bundleMagic):])
	if count > mostEntries {
		return nil, 0, damaged(FormatBundle, "it claims %d entries", count)
	}
	for range count {
		var entry struct{ Offset, Size, IDSize uint64 }
		if readStruct(data[next:], &entry) != nil {
			return nil, 0, damaged(FormatBundle, "its list of entries goes past its end")
		}
		id, ok := within(data, next+bundleEntrySize, entry.IDSize)
		if !ok {
			return nil, 0, damaged(FormatBundle, "its list of entries goes past its end")
		}
		next += bundleEntrySize + entry.IDSize
		if entry.Size == 0 {
			continue
		}
		code, ok := within(data, entry.Offset, entry.Size)
		if !ok {
			return nil, 0, damaged(FormatBundle, "it has %d bytes, and entry %.80q needs %d", len(data), id, entry.Offset+entry.Size)
		}
		length = max(length, entry.Offset+entry.Size)
		if !bytes.Contains(id, []byte("amdgcn-")) || hasMagic(code, bitcodeMagic) {
			continue // the host's part, SPIR-V, or code that is yet to be linked
		}
		object, err := embeddedObject(code, elf.EM_AMDGPU, (*elfImage).amdObject)
		if err != nil {
			return nil, 0, err
		}
		objects = append(objects, object)
	}
	return objects, max(length, next), nil
}

// embeddedObject reads an entry of a bundle or fatbin.
func embeddedObject(code []byte, machine elf.Machine, read func(*elfImage) (*Object, error)) (*Object, error) {
	image, err := parseELF(code)
	if err != nil {
		return nil, err
	}
	if image.Machine != machine {
		return nil, damaged("file", "one of its entries is not GPU code")
	}
	return read(image)
}

// unpackBundle reads the compressed bundle at the start of data.
func (r *reader) unpackBundle(data []byte) (plain []byte, length uint64, err error) {
	const longestHeader = 32
	if len(data) < longestHeader {
		return nil, 0, damaged(FormatCompressedBundle, "it has only %d bytes", len(data))
	}
	var packed stream
	var header uint64
	switch version := le.Uint16(data[4:]); version {
	case 1: // It does not say where it ends.
		header, length, packed.size = 20, uint64(len(data)), uint64(le.Uint32(data[8:]))
		if next := bytes.Index(data[header:], data[:8]); next >= 0 {
			length = header + uint64(next)
		}
	case 2:
		header, length, packed.size = 24, uint64(le.Uint32(data[8:])), uint64(le.Uint32(data[12:]))
	case 3:
		header, length, packed.size = 32, le.Uint64(data[8:]), le.Uint64(data[16:])
	default:
		return nil, 0, diag.New(diag.Job, "the compressed offload bundle is of version %d; gpujob reads 1 to 3", version).
			WithHint("build it with --no-offload-compress")
	}
	if length < header || length > uint64(len(data)) {
		return nil, 0, damaged(FormatCompressedBundle, "it has %d bytes, and its header says %d", len(data), length)
	}
	packed.data, packed.method = data[header:length], method(le.Uint16(data[6:]))
	plain, err = r.unpack(FormatCompressedBundle, packed)
	return plain, length, err
}
