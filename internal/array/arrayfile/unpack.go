package arrayfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/diag"
)

// largestInflated is the most bytes of a compressed array that are kept in memory, and not in a temporary file.
const largestInflated = 16 << 20

// unpack reads a compressed or column-major array once, and returns its elements in row-major order.
func (l *layout) unpack(file *io.SectionReader) (io.ReaderAt, error) {
	if l.inflate == nil {
		return l.reorder(io.NewSectionReader(file, l.offset, l.bytes()))
	}
	inflated, err := l.inflate(file)
	if err != nil {
		return nil, err
	}
	defer inflated.Close()
	whole, err := spool(inflated, l.offset+l.length)
	if err != nil {
		return nil, err
	}
	elements := io.NewSectionReader(whole, l.offset, l.bytes())
	if l.fortran {
		return l.reorder(elements)
	}
	return elements, nil
}

// spool reads an archive's entry to its end, where its length and checksum are checked.
func spool(entry io.Reader, length int64) (io.ReaderAt, error) {
	damaged := func(err error) error { return fmt.Errorf("the archive is damaged (%w)", err) }
	if length <= largestInflated {
		whole, err := io.ReadAll(entry)
		if err != nil {
			return nil, damaged(err)
		}
		return bytes.NewReader(whole), nil
	}
	// The file has no name, and Go closes it once the array is unreachable.
	temporary, err := os.CreateTemp("", "gpujob-npz-")
	if err == nil {
		err = os.Remove(temporary.Name())
		if err == nil {
			_, err = io.Copy(temporary, entry)
		}
	}
	if err == nil {
		return temporary, nil
	}
	_ = temporary.Close()
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok && ofPath.Op != "read" {
		return nil, diag.New(diag.Machine, "cannot unpack it in %s: %v", os.TempDir(), ofPath.Err).
			WithHint("set TMPDIR to a folder with room, or save the array without compression")
	}
	return nil, damaged(err)
}

// reorder turns column-major elements into row-major ones, in memory.
func (l *layout) reorder(elements io.Reader) (io.ReaderAt, error) {
	whole, err := contents.Allocate(l.bytes())
	if err != nil {
		return nil, err
	}
	size := int64(l.element.size)
	strides := make([]int64, len(l.shape))
	for axis := range strides {
		strides[axis] = l.shape[axis+1:].Count() * size
	}
	from := bufio.NewReaderSize(elements, int(min(chunk, l.bytes())))
	position, offset := make([]int64, len(l.shape)), int64(0)
	for range l.shape.Count() {
		if _, err := io.ReadFull(from, whole[offset:offset+size]); err != nil {
			return nil, err
		}
		for axis, extent := range l.shape {
			offset += strides[axis]
			position[axis]++
			if position[axis] < extent {
				break
			}
			position[axis], offset = 0, offset-extent*strides[axis]
		}
	}
	return bytes.NewReader(whole), nil
}
