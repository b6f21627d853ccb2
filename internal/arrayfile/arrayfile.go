// Package arrayfile reads and writes arrays as .npy, .npz, .safetensors and bare elements.
//
// Its errors name the file and have no position. A file that is missing or malformed is the job's fault, and one that
// cannot be written is the machine's.
package arrayfile

import (
	"github.com/gpujob/gpujob/internal/contents"
	"github.com/gpujob/gpujob/internal/dtype"
)

// Open checks a file's header and length, and returns its array, which streams from the file and keeps no descriptor
// open between reads. want is the element type that the job declares, or nil to take the file's. The shape is the
// file's: one axis for bare elements, and none for a NumPy scalar.
func Open(path, key string, want *dtype.Type) (*contents.Array, error) { panic("contract") }

// Fit returns an error unless a file's array can stand for one of this shape: the same shape, or the same count where
// either has at most one axis.
func Fit(path string, array *contents.Array, shape dtype.Shape) error { panic("contract") }

// Save streams an array to a .npy, .bin or .raw file, making its folder, and renames it into place.
func Save(path string, array *contents.Array) error { panic("contract") }
