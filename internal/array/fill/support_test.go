package fill_test

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

var somewhere = diag.Pos{File: "job.yaml", Line: 7, Column: 3}

func expr(text string) *plan.Values {
	e, err := formula.Parse(text, func(int) diag.Pos { return somewhere })
	if err != nil {
		panic(err)
	}
	return &plan.Values{Form: plan.FromFormula, Pos: somewhere, Formula: &plan.Formula{Text: text, Pos: somewhere, Expr: e}}
}

func list(items ...*plan.Values) *plan.Values {
	return &plan.Values{Form: plan.FromList, Pos: somewhere, List: items}
}

func exprs(texts ...string) *plan.Values {
	values := list()
	for _, text := range texts {
		values.List = append(values.List, expr(text))
	}
	return values
}

func field(name string, values *plan.Values) plan.FieldValues {
	return plan.FieldValues{Name: plan.Name{Text: name, Pos: somewhere}, Values: values}
}

func mapping(fields ...plan.FieldValues) *plan.Values {
	return &plan.Values{Form: plan.FromFields, Pos: somewhere, Fields: fields}
}

func pointer(array, offset string) *plan.Values {
	values := &plan.Values{Form: plan.FromPointer, Pos: somewhere, Pointer: &plan.Pointer{Array: array}}
	if offset != "" {
		values.Pointer.Offset = expr(offset).Formula
	}
	return values
}

// job is a set of arrays, each of which may read the earlier ones. All begin at the address 1000.
type job struct {
	types map[string]formula.ArrayType
	fill.Inputs
}

func newJob() *job {
	j := &job{types: map[string]formula.ArrayType{}}
	j.Arrays, j.Address = map[string]*contents.Array{}, func(string) (uint64, error) { return 1000, nil }
	return j
}

func (j *job) scope(t *dtype.Type, count int64) *formula.Scope {
	return &formula.Scope{Arrays: j.types, Over: &formula.ArrayType{Type: t, Shape: dtype.Shape{count}}, Random: true}
}

func (j *job) source(t *dtype.Type, count int64, values *plan.Values) (*fill.Source, error) {
	recipe, err := fill.Compile(values, j.scope(t, count))
	if err != nil {
		return nil, err
	}
	return recipe.Bind(&j.Inputs)
}

func (j *job) add(tb testing.TB, name string, t *dtype.Type, count int64, values *plan.Values) *contents.Array {
	tb.Helper()
	source, err := j.source(t, count, values)
	if err != nil {
		tb.Fatal(err)
	}
	array := &contents.Array{Type: t, Shape: dtype.Shape{count}, Source: source}
	j.types[name], j.Arrays[name] = formula.ArrayType{Type: t, Shape: array.Shape}, array
	return array
}

func whole(tb testing.TB, array *contents.Array) []byte {
	tb.Helper()
	bytes, err := array.Whole()
	if err != nil {
		tb.Fatal(err)
	}
	return bytes
}

// show gives each element as its scalars with commas between.
func show(tb testing.TB, array *contents.Array) []string {
	tb.Helper()
	var elements []string
	for rest := whole(tb, array); len(rest) > 0; rest = rest[array.Type.Size:] {
		var scalars []string
		for _, leaf := range array.Type.Leaves() {
			scalars = append(scalars, leaf.Kind.Format(rest[leaf.Offset:]))
		}
		elements = append(elements, strings.Join(scalars, ","))
	}
	return elements
}
