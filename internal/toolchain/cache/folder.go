package cache

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/gpujob/gpujob/internal/diag"
)

const (
	objectsPrefix = "gpujob-objects-"
	objectsFolder = "in-use" // in the cache's folder, which unlike /tmp is seldom mounted noexec

	// A folder that no process holds is swept when it is this old. Not every file system's locks reach other nodes,
	// so theirs get longer; one of this machine's needs only the time that its maker takes to lock it.
	abandonedAfter     = time.Hour
	abandonedHereAfter = 5 * time.Second
)

// bootID is in the name of each folder, and tells those whose locks this kernel holds.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, every folder counts as another node's
	return strings.TrimSpace(string(id))
})

// Folder is a temporary folder. Workers get killed, so one that is left behind is removed by a later process.
type Folder struct {
	Path string
	lock *flock.Flock
}

// NewFolder makes a private folder in the system's temporary one.
func NewFolder(prefix string) (*Folder, error) {
	folder, err := newFolder(os.TempDir(), prefix)
	if err != nil {
		return nil, noRoom(err)
	}
	return folder, nil
}

func noRoom(err error) error {
	return diag.New(diag.Machine, "cannot write a temporary file: %v", err).WithHint("set TMPDIR to a folder with room")
}

func newFolder(parent, prefix string) (*Folder, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	_ = os.Mkdir(parent, 0o700) // usually there already
	sweep(parent, prefix)
	path, err := os.MkdirTemp(parent, prefix+bootID()+"-")
	if err != nil {
		return nil, err
	}
	folder := &Folder{path, folderLock(path)}
	_, _ = folder.lock.TryRLock() // where there are no locks, nothing is swept either
	return folder, nil
}

func folderLock(path string) *flock.Flock { return flock.New(path, flock.SetFlag(os.O_RDONLY)) }

// Remove removes the folder and what it holds.
func (f *Folder) Remove() {
	os.RemoveAll(f.Path)
	f.lock.Close()
}

// sweep removes this user's old folders that no process holds.
func sweep(parent, prefix string) {
	entries, _ := os.ReadDir(parent) // if it cannot be listed, there is nothing to sweep
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		age := abandonedAfter
		if bootID() != "" && strings.Contains(entry.Name(), bootID()) {
			age = abandonedHereAfter
		}
		if info, err := entry.Info(); err != nil || !isPrivate(info) || time.Since(info.ModTime()) < age {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		old := Folder{path, folderLock(path)}
		if free, _ := old.lock.TryLock(); free {
			old.Remove()
		}
	}
}

// objects holds the shared objects that one process has handed out, apart from the entries, which others may trim.
type objects struct {
	parents []string // where its folder may go, best first

	mutex   sync.Mutex
	folders []*Folder // the last is in use
}

func (o *objects) file(name string, data []byte) (path string, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	write := func(folder *Folder) error {
		path = filepath.Join(folder.Path, name)
		if exists(path) {
			return nil
		}
		return writeFile(path, data)
	}
	if len(o.folders) > 0 && write(o.folders[len(o.folders)-1]) == nil {
		return path, nil
	}
	for _, parent := range o.parents {
		var folder *Folder
		if folder, err = newFolder(parent, objectsPrefix); err != nil {
			continue
		}
		err = write(folder)
		if err == nil {
			o.folders = append(o.folders, folder)
			return path, nil
		}
		folder.Remove()
	}
	return "", noRoom(err)
}

func (o *objects) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, folder := range o.folders {
		folder.Remove()
	}
	o.folders = nil
}
