// Package plan is a checked job as plain data, for one device and one combination of its matrix.
//
// Params, `let`, `$NAME`, device facts and variants are already worked in, and paths lead from the working directory.
package plan

import (
	"time"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
)

// Job is what a worker plays.
type Job struct {
	Name         string
	Pos          diag.Pos
	Params       []Param
	Seed         uint64
	HasSeed      bool          // the job gives it
	WarpSize     int           // what it requires; 0 for any
	Timeout      time.Duration // 0: the default
	KnownFailure string        // the reason, if the job is known to fail on this device
	Skip         string        // the reason not to play it on this device; all that follows may then be empty
	Health       *Health       // nil if it has none
	Types        map[string]*dtype.Type
	Arrays       []*Array // each after those that its Init reads
	Views        []*View
	Modules      []*Module
	Python       []string `msgpack:"-"` // the module that each Python function takes its arrays from
	Needs        []Need   // the features that it uses
	Steps        []*Step

	Peers           int  // its devices beyond the first
	NeedsPeerAccess bool // which only the devices together can tell
	UsesFreeMemory  bool // so it must be planned again just before it is played
}

// Need is a use of a feature that only some devices have.
type Need struct {
	Feature device.Feature
	Pos     diag.Pos
}

// View is a texture, a surface or a tensor map of a buffer.
type View struct {
	Name    string
	Pos     diag.Pos
	Buffer  string
	Format  device.Format
	Surface bool
	device.Sampling

	Box     []int64 // set for a tensor map
	Swizzle int64
}

// Param is a param's value, for reports.
type Param struct {
	Name     string
	Value    string
	IsNumber bool
}

// Name is a word from the job, with its place.
type Name struct {
	Text string
	Pos  diag.Pos
}

// SameText reports whether two names are the same word.
func (n Name) SameText(other Name) bool { return n.Text == other.Text }

// Formula is an expanded formula. Its free names are arrays, loop variables and built-ins.
type Formula struct {
	Text string // as written
	Pos  diag.Pos
	Expr *formula.Expr
}

// Array is a buffer or a module's global.
type Array struct {
	Name   string
	Pos    diag.Pos
	Type   *dtype.Type
	Shape  dtype.Shape
	Init   *Values // nil: poison for a buffer, and the module's own value for a global
	Module string  // empty for a buffer
	Symbol string  // a global's name in its module
	Device int     // which of the job's devices holds it

	Memory  device.Memory
	Strides []int64             // in elements; nil for row-major order with no gaps
	Image   *device.ImageLayout // for `memory: array`

	Reads      []Read `msgpack:"-"` // by Init
	Incomplete bool   // a mistake hides part of its declaration
}

// ArrayType is the array as formulas know it.
func (a *Array) ArrayType() formula.ArrayType {
	return formula.ArrayType{Type: a.Type, Shape: a.Shape, Strides: a.Strides}
}

// Form says which part of a Values is set.
type Form uint8

// The forms.
const (
	FromFormula Form = iota
	FromPointer      // for ptr
	FromList         // an item for each element, flat and row-major, or for each member of an array field
	FromFields       // for a struct; fields left out are 0
	FromFile
	FromPython
)

// Values is what `init`, `write` and `equals` take.
type Values struct {
	Form    Form
	Pos     diag.Pos
	Formula *Formula
	Pointer *Pointer
	List    []*Values
	Fields  []FieldValues
	File    *File
	Python  *Python
}

// IsWhole reports whether the values come from outside the job, all at once and with every field.
func (v *Values) IsWhole() bool { return v.Form == FromFile || v.Form == FromPython }

// Targets lists the arrays that the values point into. They may be nil.
func (v *Values) Targets() (arrays []string) {
	if v == nil {
		return nil
	}
	if v.Pointer != nil && v.Pointer.Array != "" {
		arrays = append(arrays, v.Pointer.Array)
	}
	for _, item := range v.List {
		arrays = append(arrays, item.Targets()...)
	}
	for _, field := range v.Fields {
		arrays = append(arrays, field.Values.Targets()...)
	}
	return arrays
}

// Python is a function that gives an array's values.
type Python struct {
	Path, Function string
	Folder         string     // the job's, in which it runs
	Args           []*Formula // each is an array's name, or a single value
	Torch          bool       // arrays are passed as tensors
	Key            string     // which of several results; empty if it gives one
}

// FieldValues gives one field of a struct.
type FieldValues struct {
	Name   Name
	Values *Values
}

// Pointer is an address in an array.
type Pointer struct {
	Array     string   // empty for null
	Offset    *Formula // in elements; may be nil
	Untyped   bool     // written ptr(A): the parameter's element type is not checked
	View      string   // an argument that is not the array's address, but the handle of this view of it
	ReadOnly  bool     // that view is a texture
	TensorMap bool     // that view is a tensor map
}

// File is an array in a file.
type File struct {
	Path   string
	Key    string
	Golden bool // it may be missing until `run --update` writes it
}

// Array returns the array with this name, or nil.
func (j *Job) Array(name string) *Array {
	for _, array := range j.Arrays {
		if array.Name == name {
			return array
		}
	}
	return nil
}
