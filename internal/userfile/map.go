package userfile

import (
	"errors"
	"os"
	"syscall"
)

// worthMapping is the size from which Map does not just read.
const worthMapping = 16 << 20

// Map is Read for a file of which little may be needed: a large one takes time and memory only for the parts that are looked at.
// The contents cannot be changed, and are good until release is called.
func Map(path string, limit int64) (data []byte, release func(), err error) {
	if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() && worthMapping <= info.Size() && info.Size() <= limit {
		data, err = mapWhole(path, info.Size())
		if !errors.Is(err, syscall.ENODEV) { // not every file system can map
			return data, func() { _ = syscall.Munmap(data) }, Cause(err)
		}
	}
	data, err = Read(path, limit)
	return data, func() {}, err
}

func mapWhole(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return syscall.Mmap(int(file.Fd()), 0, int(size), syscall.PROT_READ, syscall.MAP_PRIVATE)
}
