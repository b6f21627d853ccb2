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
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a pipe with no writer would wait for good
	if err != nil {
		return nil, Cause(err)
	}
	defer file.Close()
	tooLarge := fmt.Errorf("it is %w of %s", ErrTooLarge, humanize.IBytes(uint64(limit)))
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, Cause(err)
	case info.IsDir():
		return nil, errFolder
	case info.Mode()&fs.ModeDevice != 0:
		return nil, errors.New("it is a device")
	case info.Size() > limit:
		return nil, tooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	switch size, err := data.ReadFrom(io.LimitReader(file, limit+1)); {
	case err != nil:
		return nil, Cause(err)
	case size > limit:
		return nil, tooLarge
	case size == 0 && info.Mode()&fs.ModeNamedPipe != 0:
		return nil, errors.New("it is a pipe, and nothing was written to it")
	}
	return data.Bytes(), nil
}

// Cause returns an error without the operation and the path that package os puts before it.
func Cause(err error) error {
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		return ofPath.Err
	}
	return err
}
