package device

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// Image is a module built for one device, with what can be known about it before it is loaded. It is plain data.
type Image struct {
	Code     []byte // what a GPU's driver loads, already checked: one AMD code object, a cubin, a fatbin or PTX
	Path     string // in place of Code, a shared object: a library, or any module for cpu
	Hash     string // SHA-256 of the code, in hexadecimal
	Compiler string // its name and version; empty for a module that came built

	MissingHeaders  []string // those that the source includes, and that were found nowhere and left out
	DoubtfulHeaders []string // those of them that could matter to its kernels
	Warnings        diag.List

	// Kernels and Globals are keyed by the names that were asked for, as the job wrote them.
	Kernels map[string]*Signature
	Globals map[string]*Global
}

// Signature describes a kernel.
type Signature struct {
	SyncsGrid bool   // its source shows that it does
	Name      string // as in the source, with any template arguments
	Symbol    string // what the device looks up
	Params    []Param
	Resources Resources

	Hidden      int  // how many of the last Params take null, and no argument of the job's
	Specialised bool // the compiler may have made constants of some of the source's parameters
}

// Given returns the parameters for which a launch gives arguments.
func (s *Signature) Given() []Param { return s.Params[:len(s.Params)-s.Hidden] }

// Assumptions is what a compiler took for granted of an argument. Each is 0 if it took nothing.
type Assumptions struct {
	MultipleOf    int64 // of an integer, or of an address in bytes
	MostBytes     int64 // in the array that a pointer leads into
	BytesPerBlock int64 // behind a pointer, for each block of the grid

	Element dtype.Kind // of the buffer behind a tensor map
}

// Param is a kernel's parameter. Offset and Size are always known.
type Param struct {
	Name         string // empty if unknown
	CType        string // "const float*"; empty if unknown
	Offset, Size int
	Align        int // alignof the type, which a struct argument takes; 0 if the module does not tell
	// Kind is a scalar kind (an enum is its integer, __half is F16), Ptr or Struct; None if the module does not tell.
	Kind dtype.Kind
	// Pointee is the element type of a Ptr. It is None where any will do: void, a character type, a struct, or unknown.
	Pointee dtype.Kind
	// Restrict says that the source declares it __restrict__.
	Restrict bool
	// PointeeSize is the size of the struct that a Ptr points to, or 0.
	PointeeSize int
	// Fields has those fields of a struct that the job named and that the compiler knows, by their paths.
	Fields map[string]Field
	// Assumes is what the kernel needs of the argument, beyond its type.
	Assumes Assumptions
}

// PointsToConst reports whether the parameter is known to be a pointer to const.
func (p Param) PointsToConst() bool {
	spelling := p.CType
	for innermost := regexp.MustCompile(`<[^<>]*>`); innermost.MatchString(spelling); {
		spelling = innermost.ReplaceAllString(spelling, "")
	}
	star := strings.LastIndex(spelling, "*")
	if star < 0 {
		return false
	}
	pointee := spelling[strings.LastIndex(spelling[:star], "*")+1 : star]
	return slices.Contains(strings.Fields(pointee), "const")
}

// Field is where a struct's field lies, from the start of the whole argument.
type Field struct{ Offset, Size int }

// Unknown stands for a figure that a device or a module does not give.
const Unknown = -1

// Resources is what a kernel uses. Any figure may be Unknown.
type Resources struct {
	Registers   int64
	SharedBytes int64 // static
	LocalBytes  int64
	MaxThreads  int64 // in a block: __launch_bounds__, or what the registers allow
}

// Global describes a module's variable.
type Global struct {
	Name     string
	Symbol   string // what the device looks up
	Bytes    int64
	ReadOnly bool // declared const, so that writing it would not reach the kernels
	Indirect bool // Symbol is a pointer to the variable, which has no symbol of its own
}
