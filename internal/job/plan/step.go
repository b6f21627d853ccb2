package plan

import (
	"time"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// Step is at most one action, and the checks that follow it.
type Step struct {
	Name    string // the job's, or one made from the action: "launch saxpy"
	Pos     diag.Pos
	Timeout time.Duration // 0: the default
	If      *Formula

	Write  []Write
	Launch *Launch
	Call   *Call
	Exec   *Exec
	Unload *Name
	Swap   []Name // two buffers
	Save   []Save
	For    *For

	Bench  *Bench // of the Launch or the For
	Verify []*Rule
}

// Write gives an array new contents.
type Write struct {
	Array  Name
	Values *Values
}

// Launch runs a kernel.
type Launch struct {
	Pos       diag.Pos
	Module    string
	Kernel    Name
	Block     []*Formula // one to three
	Grid      []*Formula // one to three
	InThreads bool       // Grid was given as `threads`
	Shared    *Formula
	Args      []*Argument
	ArgsPos   diag.Pos // of `args`, or else Pos
	Via       device.Via
	Offsets   []*Formula
	AtMost    []Limit
}

// Limit bounds one of a kernel's resources: "registers", "shared_bytes" or "local_bytes".
type Limit struct {
	Resource string
	Most     int64
	Pos      diag.Pos
}

// Argument is a pointer, a scalar or, with neither, a struct of Members. A list inside a struct is a struct too, since
// both are laid out alike.
type Argument struct {
	Text    string // as written
	Pos     diag.Pos
	Pointer *Pointer
	Scalar  *Formula
	Cast    dtype.Kind // of a typed scalar, whose Scalar includes the cast; always set in a struct and in a call
	Members []*Argument
	IsList  bool // Members were written as a list
}

// Call runs a library's function. Its arguments are pointers, and typed scalars other than narrow floats.
type Call struct {
	Module   string
	Function Name
	Args     []*Argument
	Returns  *Formula // nil for void
}

// Exec runs a host program.
type Exec struct {
	Pos     diag.Pos
	Command [][]string // each word as the pieces between its uses of $dir
	Folder  string     // the job's
	In, Out []Name
}

// Save writes an array to a .npy or .bin file.
type Save struct {
	Array Name
	Path  Name // relative to --out, which it does not leave
}

// For repeats steps. The step's own If and Verify cannot see its variable.
type For struct {
	Variable string
	Bounds   []*Formula // range's one to three arguments
	Until    *Formula
	Steps    []*Step
}

// Bench says how to judge a timing. What the job left out is 0 or nil.
type Bench struct {
	Pos          diag.Pos
	Bytes, Flops *Formula
	MaxTime      time.Duration
	MinBandwidth float64 // bytes a second
	MinFlops     float64 // a second
}

// Rule is one check of an array.
type Rule struct {
	Array  Name
	Equals *Values // `equals` or `file`
	Holds  *Formula
	Of     *Formula
	Where  *Formula

	// These are single values, and may use loop variables and arrays.
	Atol, Rtol, ULP, Outliers, Sample *Formula

	Bits, Unordered bool
}
