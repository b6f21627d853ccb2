package cache

import (
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Inputs is the state of the files that a module was built from.
type Inputs []input

type inputKind uint8

const (
	absent inputKind = iota
	file
	folder // one in which the compiler looks for headers
)

type input struct {
	Path  string
	Kind  inputKind
	Stamp stamp  // while it holds, Sum need not be computed; zero if a change might not have moved it
	Sum   string // of a file's contents, or of the names in a folder that an #include might mean
}

// stamp is what changes when a file does. No program can set Changed, as `cp -p` and `touch` set Modified.
type stamp struct {
	Inode                   uint64
	Size, Modified, Changed int64
}

func stampOf(path string) (stamp, inputKind) {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return stamp{}, absent
	}
	kind := file
	if s.Mode&unix.S_IFMT == unix.S_IFDIR {
		kind = folder
	}
	return stamp{s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano()}, kind
}

func exists(path string) bool {
	_, kind := stampOf(path)
	return kind != absent
}

// before reports whether the file's last change was certainly before a time on fileClock.
func (s stamp) before(instant int64) bool {
	if second := int64(time.Second); s.Changed%second == 0 { // a file system that counts in seconds, or pairs of them
		return s.Changed+2*second <= instant
	}
	return s.Changed < instant
}

// fileClock reads the clock that the kernel stamps files by. It moves in steps of some milliseconds.
func fileClock() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // were it to fail, no file would count as settled
	return now.Nano()
}

// check reports whether the inputs are as they were. If some have new stamps, it also returns a copy with those.
func (in Inputs) check() (restamped Inputs, same bool) {
	var names headerNames
	for n, old := range in {
		current, kind := stampOf(old.Path)
		if old.Kind == absent && kind == absent || kind == old.Kind && current == old.Stamp {
			continue
		}
		if kind != old.Kind {
			return nil, false
		}
		if kind == folder && names == nil {
			names = in.headerNames()
		}
		now := fileClock()
		if sum, ok := sumOf(old.Path, kind, names); !ok || sum != old.Sum {
			return nil, false
		}
		if current.before(now) {
			if restamped == nil {
				restamped = slices.Clone(in)
			}
			restamped[n].Stamp = current
		}
	}
	return restamped, true
}

func sumOf(path string, kind inputKind, names headerNames) (string, bool) {
	hash := sha256.New()
	if kind == folder {
		hash.Write([]byte(strings.Join(names.in(path), "/")))
		return string(hash.Sum(nil)), true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe cannot be read twice
		return "", false
	}
	contents, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer contents.Close()
	_, err = io.Copy(hash, contents)
	return string(hash.Sum(nil)), err == nil
}

// headerNames holds each part of the path of each file that was read. Compilers do not say where they looked and found
// nothing, but a new file can hide one that they read only by one of these names. Other files in a folder, such as
// results, are no reason to build again.
type headerNames map[string]bool

func (in Inputs) headerNames() headerNames {
	names := headerNames{}
	for _, one := range in {
		if one.Kind == file {
			for name := range strings.SplitSeq(one.Path, "/") {
				names[name] = true
			}
		}
	}
	return names
}

// in lists those that are in a folder, and any other header there, which __has_include may have asked for.
func (h headerNames) in(folder string) []string {
	entries, _ := os.ReadDir(folder) // one that cannot be listed has nothing to compare
	var found []string
	for _, entry := range entries {
		if h[entry.Name()] || slices.Contains([]string{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc"}, filepath.Ext(entry.Name())) {
			found = append(found, entry.Name())
		}
	}
	return found
}
