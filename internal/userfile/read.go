// Package userfile reads and replaces the files that a user names, any of which may turn out to be a link, a pipe, a
// device or a folder. Its errors are causes, such as "it is a folder": the caller says what it was doing to which file.
package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/dustin/go-humanize"
)

// ErrTooLarge is in the error for a file that is beyond its reader's limit.
var ErrTooLarge = errors.New("larger than the limit")

var errFolder = errors.New("it is a folder")

// Read returns the contents of a file, or of a pipe that has a writer.
func Read(path string, limit int64) ([]byte, error) {
	file, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, file.info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(file); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// Reader gives in pieces what [Read] gives whole.
type Reader struct {
	file        *os.File
	info        fs.FileInfo
	read, limit int64
}

// Open refuses what cannot be read. That a pipe is empty or too long shows only in reading it.
func Open(path string, limit int64) (*Reader, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a pipe with no writer would wait for good
	if err != nil {
		return nil, Cause(err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = errFolder
	case info.Mode()&fs.ModeDevice != 0:
		err = errors.New("it is a device")
	case info.Size() > limit:
		err = tooLarge(limit)
	default:
		return &Reader{file: file, info: info, limit: limit}, nil
	}
	file.Close()
	return nil, Cause(err)
}

func (r *Reader) Read(into []byte) (int, error) {
	n, err := r.file.Read(into)
	r.read += int64(n)
	switch {
	case r.read > r.limit:
		return 0, tooLarge(r.limit)
	case r.read == 0 && errors.Is(err, io.EOF) && r.info.Mode()&fs.ModeNamedPipe != 0:
		return 0, errors.New("it is a pipe, and nothing was written to it")
	}
	return n, Cause(err)
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

func tooLarge(limit int64) error {
	return fmt.Errorf("it is %w of %s", ErrTooLarge, humanize.IBytes(uint64(limit)))
}

// Cause returns an error without the operation and the path that package os puts before it.
func Cause(err error) error {
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		return ofPath.Err
	}
	return err
}
