package userfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// mostLinks is how many Linux follows in one path.
const mostLinks = 40

// Resolve returns the absolute path that path leads to through any links, whether or not its end exists.
func Resolve(path string) string {
	links := mostLinks
	return resolve(path, &links)
}

func resolve(path string, links *int) string {
	if !filepath.IsAbs(path) {
		working, err := os.Getwd()
		if err != nil {
			return path
		}
		path = working + "/" + path // Join would take a ".." back before the link in front of it is followed
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	folder = resolve(folder, links)
	path = filepath.Join(folder, name)
	target, err := os.Readlink(path)
	if err != nil || *links == 0 {
		return path
	}
	*links--
	if !filepath.IsAbs(target) {
		target = folder + "/" + target
	}
	return resolve(target, links)
}

// Replace begins a file that takes the place of what path leads to once it is whole. Renaming would get past a link
// and a file's permissions alike, so this follows the one and respects the other.
func Replace(path string, mode fs.FileMode) (*renameio.PendingFile, error) {
	target := Resolve(path)
	switch info, err := os.Lstat(target); {
	case strings.HasSuffix(path, "/") || err == nil && info.IsDir():
		return nil, errFolder
	case err != nil: // it is new, or making the new one fails for the same reason
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case errors.Is(unix.Access(target, unix.W_OK), fs.ErrPermission):
		return nil, fs.ErrPermission
	}
	pending, err := renameio.NewPendingFile(target, renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(mode),
		renameio.WithExistingPermissions())
	return pending, Cause(err)
}
