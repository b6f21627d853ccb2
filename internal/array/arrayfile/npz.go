package arrayfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readNPZ finds an array in a zip archive of .npy files.
func readNPZ(file *io.SectionReader, key string) (*layout, error) {
	entry, err := findEntry(file, key)
	if err != nil {
		return nil, err
	}
	content, err := entry.Open()
	if err != nil {
		return nil, fmt.Errorf("its array %q cannot be read: %w", key, err)
	}
	defer content.Close()
	found, err := readNPY(content, int64(min(entry.UncompressedSize64, 1<<62)))
	if err != nil {
		return nil, err
	}
	if entry.Method != zip.Store {
		found.inflate = func(file *io.SectionReader) (io.ReadCloser, error) {
			entry, err := findEntry(file, key)
			if err != nil {
				return nil, err
			}
			return entry.Open()
		}
		return found, nil
	}
	start, err := entry.DataOffset()
	found.offset += start
	found.length = min(found.length, file.Size()-found.offset)
	return found, err
}

func findEntry(file *io.SectionReader, key string) (*zip.File, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are only compared here
		return nil, fmt.Errorf("not a NumPy .npz file, or one that is cut short (%w)", err)
	}
	var keys []string
	var found *zip.File
	for _, entry := range archive.File {
		name := strings.TrimSuffix(entry.Name, ".npy")
		if key != "" && (name == key || entry.Name == key) {
			found = entry // the last, as in NumPy
		}
		keys = append(keys, name)
	}
	if found == nil {
		return nil, keyError(key, keys)
	}
	return found, nil
}
