// Package kernelsource reads HIP and CUDA source, and cuts from a whole program what its kernels need.
//
// It preprocesses the source (preprocess.go), cuts the tokens into declarations (parse.go), finds by name those that the
// kernels reach (reach.go), and overwrites the rest with spaces in the original text (render.go). The compiler thus still
// expands every macro and decides every #if; where only it can, both branches are read (stream.go).
package kernelsource

import (
	"errors"
	"slices"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Platform is what a compiler adds to the source.
type Platform struct {
	// Kind says whose inline assembly can run, and whose rules the compiler follows. Left empty, it is cpu.
	Kind device.Kind
	// Macros asks the compiler which of these names it defines before the source begins, and as what. It may leave any
	// out, as the compiler still decides every `#if`; but what it says must be true.
	Macros func(names []string) []plan.Define
	// Provides reports whether the compiler will find this header, which is none of the user's.
	Provides func(header string) bool
	// Torch returns the folder of PyTorch's headers, or "". It is called only for one that the user's folders lack.
	Torch func() string
}

// Unit is a module's source as one text.
type Unit struct {
	// Text has the user's own headers written in, and #line directives that keep every line's file and number;
	// columns hold too, those of `code` included. It begins with the module's defines. It includes no header but those
	// that the platform provides, unless the module is Whole.
	Text    string
	Kernels []Kernel    // every __global__ function in the source, wanted or not
	Globals []Global    // every __device__ or __constant__ variable at namespace scope
	Read    []string    // the files that were read
	Absent  []string    // the paths that were tried for a header and do not exist
	Missing []plan.Name // the headers that were found nowhere and left out, each at its #include
	// Doubtful are those of the missing headers that might have defined a macro on which the kept code turns.
	Doubtful []string
	// Warnings are about wanted kernels that compile, but whose work is in a branch that this target does not take.
	Warnings diag.List
	// AskedForTorch says that the text depends on what Platform.Torch returned.
	AskedForTorch bool
	// Libraries are the vendors' libraries that the kept code uses, such as "curand". CUB counts only if it is missing.
	Libraries []string
	// UsesMatrixCores says that the kept code names them other than in inline assembly.
	UsesMatrixCores bool

	// Types are the source's own, for Describe only.
	Types []Type

	omissions []omission
	hidden    map[string]string // by name, the conditional that probably hides a kernel or a global
}

// Kernel is a __global__ function as the source declares it.
type Kernel struct {
	Name      string // with its namespaces
	Pos       diag.Pos
	Template  []Parameter // nil unless it is a template
	Params    []Parameter
	ExternC   bool
	Defined   bool // the source has its body
	SyncsGrid bool // it needs a cooperative launch; only known of a wanted kernel

	// The rest is for Describe only.

	Instances     [][]string // the template arguments that the source itself launches or instantiates it with
	Access        []Access   // for each parameter, what the body does to what it points at
	DynamicShared bool       // its body declares `extern __shared__`
	MaxThreads    int        // from __launch_bounds__; 0 if unknown
	Roles         []Role     // for each parameter
	Axes          int        // the highest axis of threadIdx or blockIdx that it names, from 1; 0 for none
	OneBlock      bool       // it never names blockIdx
}

// Parameter is a declaration split into its type, its name and its default, of which the last two may be empty.
type Parameter struct {
	Type, Name, Default string
	Restrict            bool // it is declared __restrict__, which Type leaves out
}

// Access is what a kernel may do through a pointer.
type Access struct{ Reads, Writes bool }

// Type is a name for another type, or a plain struct: one whose layout follows from its fields alone.
type Type struct {
	Name   string      // without its namespaces
	Is     string      // for a typedef; for an enum, its integer
	Fields []Parameter // otherwise
}

// Global is a device variable.
type Global struct {
	Name string // with its namespaces
	Type string // with any extents: "float[16]"
}

// ErrNewerStandard is Prepare's error for a module that names no standard, and whose source has an #error for the default.
var ErrNewerStandard = errors.New("the source needs a newer C++")

// Prepare joins a module's files and code. Unless the module is Whole, it keeps only the declarations that the module's
// Kernels and Globals reach; with all set, that every kernel and device variable reaches. A wanted name that the source
// certainly lacks, and a reached feature that cannot run, are errors of one line each.
func Prepare(module *plan.Module, platform Platform, all bool) (*Unit, error) {
	p, err := preprocess(module, platform)
	if err != nil {
		return nil, err
	}
	if p.wantsNewerStandard() {
		return nil, ErrNewerStandard
	}
	g := parse(p)
	wishes := g.wishes(all)
	if p.err != nil {
		return nil, diag.Place(p.err, module.Pos)
	}
	if err := wishes.problems.Err(); err != nil {
		return nil, err
	}
	reached, feature := g.findReached(wishes.roots, wishes.mentions)
	if feature != nil {
		return nil, feature
	}
	unit := g.unit(func(k *Kernel, d *declaration) { k.SyncsGrid = d.kept && g.syncsGrid(d, map[*declaration]bool{}) })
	unit.Warnings, unit.hidden = g.emptied(wishes.roots), g.hidden()
	makePublic(wishes.roots)
	if module.Whole {
		unit.Text = p.text("")
		return unit, nil
	}
	g.leaveOut()
	reached.leaveOutComplaints()
	unit.Libraries, unit.omissions = reached.leaveOutHeaders(), reached.omissions()
	unit.Doubtful, unit.UsesMatrixCores = reached.doubtfulHeaders(), reached.usesMatrixCores()
	// The namespace is for `using namespace std`, when its headers are gone.
	unit.Text = p.text("namespace std {} template <int> struct " + leftOutType + ";\n")
	return unit, nil
}

// Describe lists a module's kernels, globals and types, whether or not they can run. The Unit has no Text.
func Describe(module *plan.Module, platform Platform) (*Unit, error) {
	p, err := preprocess(module, platform)
	if err != nil {
		return nil, err
	}
	g := parse(p)
	unit := g.unit(g.addDetails)
	unit.Types = g.types()
	return unit, nil
}

func (g *program) unit(complete func(*Kernel, *declaration)) *Unit {
	return &Unit{
		Kernels: g.kernels(complete), Globals: g.globals(), Read: g.files.read, Absent: g.files.absent, Missing: g.missing,
		AskedForTorch: g.soughtTorch && !slices.Contains(g.folders, g.torch),
	}
}
