package cache

import (
	"path/filepath"
	"time"
)

// deepestFolder ends the walk below a folder that links to itself.
const deepestFolder = 4

// Watch records a build's inputs, and notices one that changes while the build may be reading it.
type Watch struct {
	began   int64
	inputs  Inputs
	seen    map[string]bool
	folders []string
	spoilt  bool
}

// NewWatch begins to watch. It is called before any input is read. A file that was saved a few milliseconds ago
// cannot be told from one saved just after; a patient watch waits that long, so that such a build can be kept.
func NewWatch(patient bool) *Watch {
	if patient {
		const longestTick = 10
		for now, waited := time.Now().UnixNano(), 0; fileClock() <= now && waited <= 2*longestTick; waited++ {
			time.Sleep(time.Millisecond)
		}
	}
	return &Watch{began: fileClock(), seen: map[string]bool{}}
}

// Read records files that the build read.
func (w *Watch) Read(paths ...string) {
	for _, path := range paths {
		if w.record(path) != file {
			w.spoilt = true
		}
	}
}

// Tried records paths at which the build found no file.
func (w *Watch) Tried(paths ...string) {
	for _, path := range paths {
		if w.record(path) == file {
			w.spoilt = true
		}
	}
}

// Named records a path that the build may have read or searched, whatever is there.
func (w *Watch) Named(path string) { w.record(path) }

// Searched records folders in which the compiler looks for headers.
func (w *Watch) Searched(folders ...string) { w.folders = append(w.folders, folders...) }

func (w *Watch) record(path string) inputKind {
	current, kind := stampOf(path)
	if kind == folder {
		w.Searched(path)
		return kind
	}
	if !w.seen[path] {
		w.seen[path] = true
		one := input{Path: path, Kind: kind, Stamp: current}
		if kind == file {
			var readable bool
			one.Sum, readable = sumOf(path, kind, nil)
			w.spoilt = w.spoilt || !readable || !current.before(w.began)
		}
		w.inputs = append(w.inputs, one)
	}
	return kind
}

// Inputs returns what was recorded, or false if the result may be from other contents, and so must not be kept.
func (w *Watch) Inputs() (Inputs, bool) {
	for _, one := range w.inputs {
		if current, _ := stampOf(one.Path); current != one.Stamp {
			return nil, false
		}
	}
	names := w.inputs.headerNames()
	for _, path := range w.folders {
		w.recordFolder(path, names, 0)
	}
	return w.inputs, !w.spoilt
}

func (w *Watch) recordFolder(path string, names headerNames, depth int) {
	current, kind := stampOf(path)
	if kind != folder {
		w.record(path)
		return
	}
	if w.seen[path] || depth > deepestFolder {
		return
	}
	w.seen[path] = true
	one := input{Path: path, Kind: folder}
	one.Sum, _ = sumOf(path, folder, names)
	if current.before(w.began) {
		one.Stamp = current
	}
	w.inputs = append(w.inputs, one)
	for _, name := range names.in(path) {
		member := filepath.Join(path, name)
		stamp, kind := stampOf(member)
		if one.Stamp != current && !stamp.before(w.began) { // it may have come after the compiler looked
			w.spoilt = true
		}
		if kind == folder {
			w.recordFolder(member, names, depth+1)
		}
	}
}
