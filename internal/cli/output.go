package cli

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/userfile"
)

// standardOutput is the name of standard output where a file is asked for.
const standardOutput = "-"

// isStream reports whether a path is a device or a pipe, which renaming a file into its place would destroy.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() &&
		(!info.Mode().IsRegular() || path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/"))
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return diag.New(diag.Machine, "cannot write %s: %v", path, userfile.Cause(err))
}

// probe finds out, before the work, whether a file can be written.
func probe(path string) error {
	if path == standardOutput || isStream(path) {
		return nil
	}
	pending, err := userfile.Replace(path, 0o666)
	if err == nil {
		err = pending.Cleanup()
	}
	return cannotWrite(path, err)
}

// writeFile writes a file whole or not at all.
func (a *app) writeFile(path string, mode fs.FileMode, write func(io.Writer) error) (err error) {
	defer func() { err = cannotWrite(path, err) }()
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriter(w)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	if path == standardOutput {
		return buffered(a.stdout)
	}
	if isStream(path) {
		return appendTo(path, buffered)
	}
	pending, err := userfile.Replace(path, mode)
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // after a failure that is reported, or with nothing left to do
	if err := buffered(pending); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

func appendTo(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
