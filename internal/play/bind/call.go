package bind

import (
	"encoding/binary"
	"math"

	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Call is a compiled call of a library's function.
type Call struct {
	Reads []formula.Read

	arguments []*argument
	returns   *number
}

// CompileCall compiles a call's arguments and its expected result.
func CompileCall(args []*plan.Argument, returns *plan.Formula, scope *formula.Scope) (*Call, error) {
	c := compiler{scope: scope}
	call := &Call{returns: c.number(returns, "returns")}
	for _, a := range args {
		call.arguments = append(call.arguments, c.argument(a))
	}
	call.Reads = c.reads
	return call, c.problems.Err()
}

// Evaluate returns the arguments, and what the function must return.
func (c *Call) Evaluate(in *fill.Inputs) (args []device.Scalar, returns int32, err error) {
	for _, a := range c.arguments {
		var packed [8]byte
		if err := a.pack(packed[:], in); err != nil {
			return nil, 0, err
		}
		bits := binary.LittleEndian.Uint64(packed[:])
		if a.kind.IsSigned() {
			bits = a.kind.Load(packed[:]).Bits
		}
		args = append(args, device.Scalar{Kind: a.kind, Bits: bits})
	}
	expected, err := c.returns.whole(in)
	if err == nil && (expected < math.MinInt32 || expected > math.MaxInt32) {
		err = diag.At(c.returns.written.Pos, "returns is %d, which does not fit an int", expected)
	}
	return args, int32(expected), err
}
