package plan

import (
	"fmt"
	"strings"
	"time"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
)

// Step is at most one action or loop, and the checks that follow it.
type Step struct {
	Name    string // the job's, or one made from the action: "launch saxpy"
	Pos     diag.Pos
	Timeout time.Duration // 0: the default
	Device  int           // which of the job's devices plays it
	If      *Formula

	Kind   string // the action's key
	Action Action
	For    *For

	Bench  *Bench
	Verify []*Rule
	Fails  *Fails
	Prints *Prints

	Runs       Certainty
	Reads      []Read `msgpack:"-"` // by its own formulas, and not by those of a loop's inner steps
	Incomplete bool   // a mistake hides part of it
}

// Certainty says whether a step runs, as far as its own `if` and the steps around it tell beforehand.
type Certainty uint8

// The certainties.
const (
	Always Certainty = iota
	Maybe
	Never
)

// Read is a formula's use of an array's contents. Only the flow analysis needs it, so no worker is sent it.
type Read struct {
	formula.Read
	InCheck bool // it is in the `verify` after an action
	MayWait bool // it is in a loop, whose first pass may not evaluate it
}

// Launch is how a kernel is run: its sizes and its arguments.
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

	Cooperative  bool
	Cluster      []*Formula
	UsesBest     bool // the block has the variable Best
	UsesResident bool // the grid or an argument has the variable Resident
	Unchecked    bool // the runtime is meant to refuse it

	GridInClusters bool // Grid counts clusters, as Triton's does
}

// Resident names the blocks of a launch that the device can hold at once. It follows the loops' variables.
const Resident = "resident"

// Best names the threads in a block that the runtime suggests for a launch. It too follows the loops' variables.
const Best = "best"

// Region is the part of an array that a copy or a memset takes. What the job leaves out is nil.
type Region struct {
	Array Name
	At    []*Formula
}

// Argument is a pointer, a scalar or, with neither, a struct of Members. A list inside a struct is a struct too, since
// both are laid out alike.
type Argument struct {
	Text     string // as written
	Pos      diag.Pos
	Pointer  *Pointer
	Scalar   *Formula
	Cast     dtype.Kind // of a typed scalar, whose Scalar includes the cast; always set in a struct and in a call
	HeldIn   string     // the array of `ptr` whose element the Scalar is, if any
	IsStream bool       // it is a null Pointer that stands for the operation's stream
	Field    string     // its key, if it is in a mapping
	Members  []*Argument
	IsList   bool // Members were written as a list
}

// MemberPath returns the path of the nth member of an argument that has this path, which is empty for a whole argument.
func (a *Argument) MemberPath(path string, nth int) string {
	if a.IsList {
		return fmt.Sprintf("%s[%d]", path, nth)
	}
	return strings.TrimPrefix(path+"."+a.Members[nth].Field, ".")
}

// For repeats steps. The step's own If and Verify cannot see its variable.
type For struct {
	Variable string
	Bounds   []*Formula // range's one to three arguments, or the values of a list
	IsList   bool
	Until    *Formula
	During   time.Duration // 0 for as long as the range takes
	Steps    []*Step

	UntilReads []Read `msgpack:"-"`
}

// Bench says how to judge a timing. What the job left out is 0 or nil.
type Bench struct {
	Pos          diag.Pos
	Bytes, Flops *Formula
	MaxTime      time.Duration
	MinBandwidth float64 // bytes a second
	MinFlops     float64 // a second
	MinPeakShare float64 // of the device's peak bandwidth
	Warm         bool    // the cache is not flushed between samples
	Against      string  // an earlier timed step's name
	MinSpeedup   float64
}

// HasLimit reports whether a timing can fail.
func (b *Bench) HasLimit() bool {
	return b.MaxTime > 0 || b.MinBandwidth > 0 || b.MinFlops > 0 || b.MinPeakShare > 0 || b.MinSpeedup > 0
}

// Rule is one check of an array.
type Rule struct {
	Array  Name
	Equals *Values // `equals` or `file`
	Holds  *Formula
	Of     *Formula
	Where  *Formula

	// These may use loop variables and arrays. All but Atol are single values.
	Atol, Rtol, ULP, Norm, Outliers, Sample *Formula

	Bits, Unordered bool
	Unrounded       bool // expected floats stay f64

	Explain []Phrase // what a failure means
}

// Phrase is a piece of a rule's `explain`: text, and then perhaps a value at the first mismatch.
type Phrase struct {
	Text     string
	Value    *Formula
	Notation Notation
}

// Notation is how a Phrase writes its value. The zero value is decimal.
type Notation string

// The notations for integers.
const (
	Hex        Notation = "hex"
	BitNumbers Notation = "bits" // "bits 3 and 9"
)
