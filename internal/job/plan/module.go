package plan

import (
	"fmt"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// ModuleKind is what a module is made from, as the job's key for it. `code` is a Source.
type ModuleKind string

// The kinds.
const (
	Source  ModuleKind = "source"
	IR      ModuleKind = "ir"
	Asm     ModuleKind = "asm" // AMD assembly
	Binary  ModuleKind = "binary"
	Triton  ModuleKind = "triton"
	Library ModuleKind = "library"
)

// IsBuilt reports whether modules of this kind are always a GPU's finished code.
func (k ModuleKind) IsBuilt() bool { return k == Binary || k == Triton }

// Module says how to get a module's code, and what the job wants from it.
type Module struct {
	Name    string
	Pos     diag.Pos
	Kind    ModuleKind
	Variant string // the device pattern of the variant in use, if any
	Files   []Name // any number for a Source; for Triton the code, the .ttir and the JSON; else one
	Code    *Code  // follows Files

	Fixed *FixedLaunch // for Triton

	Defines []Define
	Include []string
	Options []string
	NoFMA   bool // fma: false
	Whole   bool // extract: false
	Offline bool // compiler: offline
	Runtime bool // compiler: runtime, written out, so that no other compiler may step in
	// Relocatable has nvcc link it with the device's own runtime, so that its kernels can launch kernels.
	Relocatable bool

	AllKernels bool         // every kernel that is no template is wanted
	Kernels    []Name       // those that the job launches, each once
	Globals    []Name       // the symbols of its globals
	Vias       []device.Via // the ways in which it launches them
	Fields     []Field      // those of its struct arguments, whose places the compiler is asked for
}

// TritonJSON is the place of the JSON among a Triton module's Files.
const TritonJSON = 2

// FixedLaunch is the part of a launch that was decided when its kernel was compiled.
type FixedLaunch struct {
	Kernel      string
	Threads     int64
	Shared      int64
	Cluster     []int64 // nil for none
	Cooperative bool
	TensorMaps  []Tiling // those among its arguments, in order
}

// Tiling is how a tensor map cuts its buffer up. The swizzle is in bytes.
type Tiling struct {
	Box     []int64
	Swizzle int64
}

// String gives the keys of a view with that tiling.
func (t Tiling) String() string {
	return fmt.Sprintf("box: %s, swizzle: %d", strings.ReplaceAll(fmt.Sprint(t.Box), " ", ", "), t.Swizzle)
}

// Field is a field of a struct that a job passes to a kernel.
type Field struct {
	Kernel string
	Param  int    // from 0
	Path   string // as C++ names it: "gain", "at.x", "corners[1].x"
}

// AliasPrefix begins every Code's Alias.
const AliasPrefix = "job-code-"

// Code is source text written in the job.
type Code struct {
	Text string
	// Pos is that of the text's first character. In a literal block (`|`) the following lines are the file's following
	// lines, and begin in the same column.
	Pos diag.Pos
	// Alias is a file name that depends only on the text, and that none of the job's other code has. A build that records lines
	// may use it in place of Pos, so that jobs can share that build. It is empty where there must be no such build.
	Alias string
	// Folder is where its quoted includes are first looked for, if that is not beside Pos.
	Folder string
}

// Define is a macro.
type Define struct{ Name, Value string }
