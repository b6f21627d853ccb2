package play

import (
	"crypto/rand"
	"errors"
	"slices"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/python"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// references keeps the last result of each of a step's Python functions, since --prove and bench judge by it more than once.
type references struct {
	play string
	last map[*plan.Python]reference
}

type reference struct {
	call   *python.Call
	result *contents.Array
}

func (r *run) callPython(call *python.Call) (*contents.Array, error) {
	kept := &r.references
	if last, found := kept.last[call.Python]; found && slices.Equal(last.call.Values, call.Values) && slices.Equal(last.call.Shape, call.Shape) {
		return last.result, nil
	}
	if r.Python == nil {
		return nil, errors.New("this player has no Python")
	}
	if kept.last == nil {
		kept.last = map[*plan.Python]reference{}
	}
	if kept.play == "" {
		kept.play = rand.Text()
	}
	result, err := call.Evaluate(r.Python, kept.play)
	if err == nil {
		kept.last[call.Python] = reference{call, result}
	}
	return result, err
}
