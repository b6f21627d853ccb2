package arrayfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/userfile"
)

// Save streams an array to a .npy, .bin or .raw file, making its folder, and renames it into place.
func Save(path string, array *contents.Array) error {
	var header []byte
	switch extension(path) {
	case ".npy":
		header = npyHeader(array.Type, array.Shape)
	case ".bin", ".raw":
	default:
		return diag.New(diag.Job, "%s: an array can be saved only as .npy, .bin or .raw", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return cannotWrite(path, err)
	}
	file, err := userfile.Replace(path, 0o666)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { _ = file.Cleanup() }() // there is already an error to report, or nothing to clean
	if _, err := file.Write(header); err != nil {
		return cannotWrite(path, err)
	}
	err = contents.Parallel(array.Shape.Count(), func(span contents.Span) error {
		start := int64(len(header)) + span.First*int64(array.Type.Size)
		return writeSpan(path, io.NewOffsetWriter(file, start), array.Source, span)
	})
	if err != nil {
		return err
	}
	return cannotWrite(path, file.CloseAtomicallyReplace())
}

func writeSpan(path string, to io.Writer, from contents.Source, span contents.Span) error {
	reader := from.Open(span)
	defer reader.Close()
	pending := buffers.Get().(*buffer)
	defer buffers.Put(pending)
	pending.stored = pending.stored[:0]
	for first, n := range span.Blocks() {
		block, err := reader.Read(first, n)
		if err != nil {
			return err
		}
		pending.stored = append(pending.stored, block...)
		if len(pending.stored) >= chunk || first+int64(n) == span.End {
			if _, err := to.Write(pending.stored); err != nil {
				return cannotWrite(path, err)
			}
			pending.stored = pending.stored[:0]
		}
	}
	return nil
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return blame(diag.Machine, fmt.Sprint("cannot write ", path), err)
}
