package cache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpujob/gpujob/internal/diag"
)

const (
	defaultLimit = 1 << 30
	ledgerName   = "size" // a running total of the entries' bytes, so that a write need not list them all

	// A process that holds a lock may be stopped or on a lost node, so none is waited for without end.
	buildPatience  = 30 * time.Second
	ledgerPatience = time.Second
	lockRetry      = 2 * time.Millisecond
)

// disk is a folder of entries, each a file of a checksum and then its contents. It reports no errors: an entry that
// cannot be read or written is built again.
type disk struct {
	folder string
	limit  int64
}

// openDisk returns nil if the cache is off, or has no folder that only this user can change.
func openDisk() (*disk, error) {
	limit := uint64(defaultLimit)
	if text := os.Getenv("GPUJOB_CACHE_SIZE"); text != "" {
		var err error
		if limit, err = humanize.ParseBytes(text); err != nil {
			return nil, diag.New(diag.Job, "GPUJOB_CACHE_SIZE is %q, which is not a size", text).WithHint("write it as 500MiB or 2GiB")
		}
	}
	root, ok := rootFolder()
	if !ok || limit == 0 {
		return nil, nil
	}
	// A folder of its own lets users share a root, and keeps trimming away from whatever else is there.
	folder := filepath.Join(root, fmt.Sprintf("modules-%d", os.Geteuid()))
	_ = os.MkdirAll(folder, 0o700) // what matters is what is there afterwards
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() || !isPrivate(info) {
		return nil, nil
	}
	return &disk{folder, int64(min(limit, 1<<60))}, nil
}

func rootFolder() (string, bool) {
	switch root := os.Getenv("GPUJOB_CACHE"); strings.ToLower(root) {
	case "off":
		return "", false
	case "":
		home, err := os.UserCacheDir()
		return filepath.Join(home, "gpujob"), err == nil
	default:
		root, err := filepath.Abs(root)
		return root, err == nil
	}
}

// isPrivate reports whether nobody else can have written a file. Entries are code that this user will run.
func isPrivate(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && info.Mode()&0o022 == 0
}

func (d *disk) path(name string) string { return filepath.Join(d.folder, name) }

func checksum(key Key, contents []byte) []byte {
	hash := sha256.New()
	hash.Write(key[:])
	hash.Write(contents)
	return hash.Sum(nil)
}

func (d *disk) read(key Key) *Entry {
	file, err := os.Open(d.path(key.String()))
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !isPrivate(info) || info.Size() < sha256.Size {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil
	}
	var entry Entry
	sum, contents := data[:sha256.Size], data[sha256.Size:]
	if !bytes.Equal(sum, checksum(key, contents)) || msgpack.Unmarshal(contents, &entry) != nil {
		return nil
	}
	_ = os.Chtimes(file.Name(), time.Time{}, time.Now()) // recently used; a read-only cache is never trimmed
	return &entry
}

func (d *disk) write(key Key, entry *Entry) (written bool) {
	var contents bytes.Buffer
	encoder := msgpack.NewEncoder(&contents)
	encoder.UseArrayEncodedStructs(true)
	if encoder.Encode(entry) != nil || int64(contents.Len()) > d.limit-sha256.Size {
		return false
	}
	data := append(checksum(key, contents.Bytes()), contents.Bytes()...)
	if writeFile(d.path(key.String()), data) != nil {
		return false
	}
	d.account(int64(len(data)))
	return true
}

// writeFile renames a whole file into place. It does not wait for the disk: after a power cut the checksum fails.
func writeFile(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

// lock returns once it has the lock, has waited long enough, or finds that the folder takes no locks.
func (d *disk) lock(name string, patience time.Duration) (_ *flock.Flock, hasLocks bool) {
	lock := flock.New(d.path(name + ".lock"))
	deadline, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := lock.TryLockContext(deadline, lockRetry)
	return lock, err == nil || deadline.Err() != nil
}

// lockBuild returns nil if the folder takes no locks.
func (d *disk) lockBuild(key Key) (unlock func()) {
	lock, hasLocks := d.lock(key.String(), buildPatience)
	unlock = func() {
		os.Remove(lock.Path())
		lock.Close()
	}
	if !hasLocks {
		unlock()
		return nil
	}
	return unlock
}

// account adds to the ledger, and trims when that passes the limit or cannot be read.
func (d *disk) account(added int64) {
	lock, _ := d.lock(ledgerName, ledgerPatience)
	defer lock.Close()
	text, _ := os.ReadFile(d.path(ledgerName))
	total, err := strconv.ParseInt(string(text), 10, 64)
	total += added
	if err != nil || total > d.limit {
		total = d.trim()
	}
	if os.WriteFile(d.path(ledgerName), strconv.AppendInt(nil, total, 10), 0o600) != nil {
		os.Remove(d.path(ledgerName))
	}
}

// trim removes the least recently used files, and returns the size of the rest. It leaves a fifth of the limit free,
// so that it is seldom needed.
func (d *disk) trim() (total int64) {
	names, _ := os.ReadDir(d.folder)
	var files []fs.FileInfo
	for _, name := range names {
		if info, err := name.Info(); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(name.Name(), ledgerName) {
			files, total = append(files, info), total+info.Size()
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files[:max(len(files)-1, 0)] {
		if total <= d.limit-d.limit/5 {
			break
		}
		if os.Remove(d.path(file.Name())) == nil {
			total -= file.Size()
		}
	}
	return total
}
