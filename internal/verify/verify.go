// Package verify judges an array's bytes against a rule, and explains a failure. It knows no device.
package verify

import (
	"github.com/gpujob/gpujob/internal/contents"
	"github.com/gpujob/gpujob/internal/fill"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/plan"
	"github.com/gpujob/gpujob/result"
)

// Check is a compiled rule.
type Check struct{}

// Compile reports all that is wrong with a rule for the array scope.Over. hasAction says whether the rule's step has
// an action: without one, an expected value may not read the array being checked. It opens no file.
func Compile(rule *plan.Rule, scope *formula.Scope, hasAction bool) (*Check, error) {
	panic("contract")
}

// Reads lists the arrays whose starting contents the check needs.
func (c *Check) Reads() []formula.Read { panic("contract") }

// Inputs is what a check runs on. Actual is the array after the action, and Random.Seed chooses a sample.
type Inputs struct {
	fill.Inputs
	// The rest only helps to explain a failure, and may be zero.
	Before       *contents.Array // the checked array when the step began
	BlockThreads int64           // of the step's launch
	GridThreads  int64
	WarpSize     int
	MayFuse      bool // the kernel was free to fuse multiplies and adds
}

// Run judges. A wrong answer is a result; an error is a mistake in the job, or the machine's.
func (c *Check) Run(in *Inputs) (result.Check, error) { panic("contract") }

// Expected returns the expected contents, for --dump; nil if the rule has none of the array's type and shape.
func (c *Check) Expected(in *Inputs) (*contents.Array, error) { panic("contract") }

// Unwritten counts the elements of an array that are still poison, in types where poison can be told from a result.
func Unwritten(array *contents.Array) (int64, error) { panic("contract") }
