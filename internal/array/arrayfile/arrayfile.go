// Package arrayfile reads and writes arrays as .npy, .npz, .safetensors and bare elements.
//
// Its errors name the file and have no position. A file that is missing or malformed is the job's fault, and one that
// cannot be written is the machine's.
package arrayfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/userfile"
)

const (
	mostAxes     = 8
	mostElements = 1 << 40
)

// layout is what a header says of an array, and where its elements are.
type layout struct {
	element *element
	shape   dtype.Shape
	fortran bool
	offset  int64 // of the first element, in the file or in what inflate gives
	length  int64 // of what follows offset
	// inflate is set for a compressed array, which can only be read from its start.
	inflate func(file *io.SectionReader) (io.ReadCloser, error)
}

// Open checks a file's header and length, and returns its array, which streams from the file and keeps no descriptor
// open between reads. want is the element type that the job declares, or nil to take the file's. The shape is the
// file's: one axis for bare elements, and none for a NumPy scalar.
func Open(path, key string, want *dtype.Type) (*contents.Array, error) {
	array, err := open(path, key, want)
	if err != nil {
		return nil, blame(diag.Job, path, err)
	}
	return array, nil
}

func open(path, key string, want *dtype.Type) (*contents.Array, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	found, err := readLayout(io.NewSectionReader(file, 0, info.Size()), extension(path), key, want)
	if err != nil {
		return nil, err
	}
	if err := found.check(); err != nil {
		return nil, err
	}
	if want == nil {
		if want, err = found.element.natural(); err != nil {
			return nil, err
		}
	}
	stored, shape := found.element.asVectors(found.shape, want)
	moves, err := stored.movesTo(want)
	if err != nil {
		return nil, err
	}
	from := &source{path: path, opened: info, layout: found, storedSize: stored.size, size: want.Size, moves: moves}
	return &contents.Array{Type: want, Shape: shape, Source: from}, nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func readLayout(file *io.SectionReader, extension, key string, want *dtype.Type) (*layout, error) {
	switch extension {
	case ".npz":
		return readNPZ(file, key)
	case ".safetensors":
		return readSafetensors(file, key)
	case ".npy", ".bin", ".raw":
	default:
		return nil, diag.New(diag.Job, "unknown kind of array file").
			WithHint("its name must end in .npy, .npz, .safetensors, .bin or .raw")
	}
	switch {
	case key != "":
		return nil, diag.New(diag.Job, "it holds one array, and so has no key %q", key).
			WithHint("`key` is for .npz and .safetensors files")
	case extension == ".npy":
		return readNPY(file, file.Size())
	}
	return bareLayout(file.Size(), want)
}

func bareLayout(length int64, want *dtype.Type) (*layout, error) {
	if want == nil {
		return nil, diag.New(diag.Job, "bare elements do not tell their type").WithHint("give the array a `type`")
	}
	size := int64(want.Size)
	if size == 0 || length%size != 0 {
		return nil, fmt.Errorf("its %d bytes are not a whole number of %s elements of %d bytes", length, want.Name, size)
	}
	return &layout{element: elementOf(want), shape: dtype.Shape{length / size}, length: length}, nil
}

func (l *layout) check() error {
	if len(l.shape) > mostAxes {
		return fmt.Errorf("the array has %d axes, and the limit is %d", len(l.shape), mostAxes)
	}
	count := int64(1)
	for _, extent := range l.shape {
		if extent < 0 {
			return fmt.Errorf("the shape %s has a negative extent", l.shape)
		}
		if extent > mostElements/count {
			return fmt.Errorf("the shape %s is past the limit of 2^40 elements", l.shape)
		}
		count *= max(extent, 1)
	}
	if l.length < l.bytes() {
		return fmt.Errorf("the file is cut short: the shape %s needs %d bytes of elements, and there are %d",
			l.shape, l.bytes(), l.length)
	}
	return nil
}

func (l *layout) bytes() int64 { return l.shape.Count() * int64(l.element.size) }

// keyError explains a key that is missing or is not among the file's.
func keyError(key string, keys []string) error {
	if len(keys) == 0 {
		return errors.New("it holds no arrays")
	}
	hint := diag.Suggest("", "keys", keys)
	if key == "" {
		return diag.New(diag.Job, "a `key` must say which of its arrays to read").WithHint("%s", hint)
	}
	if nearest, ok := diag.Nearest(key, keys); ok {
		hint = fmt.Sprintf("did you mean %q?\n%s", nearest, hint)
	}
	return diag.New(diag.Job, "no array has the key %q", key).WithHint("%s", hint)
}

// blame puts the file's name before an error. One of diag's keeps its class and hint.
func blame(class diag.Class, path string, err error) error {
	if known, ok := errors.AsType[*diag.Error](err); ok {
		return diag.New(known.Class, "%s: %s", path, known.Message).WithHint("%s", known.Hint)
	}
	return diag.New(class, "%s: %v", path, userfile.Cause(err))
}

// Fit returns an error unless a file's array can stand for one of this shape: the same shape, or the same count where
// either has at most one axis.
func Fit(path string, array *contents.Array, shape dtype.Shape) error {
	flat := len(array.Shape) <= 1 || len(shape) <= 1
	switch has, needs := array.Shape.Count(), shape.Count(); {
	case flat && has != needs:
		return diag.New(diag.Job, "%s: the file has %d elements, and the array has %d", path, has, needs)
	case !flat && !slices.Equal(array.Shape, shape):
		return diag.New(diag.Job, "%s: the file's shape is %s, and the array's is %s", path, array.Shape, shape)
	}
	return nil
}
