package fill

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/gpujob/gpujob/internal/array/python"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
)

func (r *Recipe) compileArguments(scope formula.Scope) error {
	function := r.whole.Python
	if function == nil {
		return nil
	}
	var problems diag.List
	scope.Over, scope.Random = nil, false
	r.args = make([]*formula.Program, len(function.Args))
	for n, arg := range function.Args {
		array, isArray := scope.Arrays[arg.Expr.Text]
		if isArray && arg.Expr.Op == formula.Name {
			r.addReads([]formula.Read{{Array: arg.Expr.Text, Pos: arg.Pos}})
			if function.Torch && array.Type.Fields != nil && !python.IsVector(array.Type) {
				problems.Add(diag.At(arg.Pos, "%s holds structs, which no tensor can", arg.Expr.Text).WithHint("`as: numpy` passes a structured array"))
			}
			continue
		}
		program, err := formula.Compile(arg.Expr, &scope)
		if problems.Add(diag.Place(err, arg.Pos)); err == nil {
			r.args[n] = program
			r.addReads(program.Reads())
		}
	}
	return problems.Err()
}

func (r *Recipe) callPython(in *Inputs) (*Source, error) {
	if in.Python == nil {
		return nil, errors.New("no Python is at hand")
	}
	call := &python.Call{Python: r.whole.Python, Pos: r.whole.Pos, Type: r.over.Type, Shape: r.over.Shape}
	// The results of one call must fit each other, and two arrays from one function must differ.
	name := in.Random.Array
	if call.Key != "" {
		name = ""
	}
	call.Seed = crc32.ChecksumIEEE(fmt.Append(nil, in.Random.Seed, name))
	for n, program := range r.args {
		value := python.Value{}
		var err error
		if program == nil {
			value.Array = in.Arrays[call.Args[n].Expr.Text]
		} else if value.Number, err = program.Value(&in.Inputs); err != nil {
			return nil, diag.Place(err, call.Args[n].Pos)
		}
		call.Values = append(call.Values, value)
	}
	array, err := in.Python(call)
	if err != nil {
		return nil, err
	}
	return &Source{recipe: r, file: array.Source}, nil
}
