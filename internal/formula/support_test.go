package formula_test

import (
	"flag"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": "400"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func locate(offset int) diag.Pos { return diag.Pos{File: "job", Line: 1, Column: offset + 1} }

// world is a scope together with its inputs.
type world struct {
	formula.Scope
	in formula.Inputs
}

// over returns a world whose formulas range over a shape, or are single values if there is none.
func over(shape ...int64) *world {
	w := &world{Scope: formula.Scope{Arrays: map[string]formula.ArrayType{}}, in: formula.Inputs{Arrays: map[string]*contents.Array{}}}
	if shape != nil {
		w.Over, w.Random = &formula.ArrayType{Type: dtype.F32.Type(), Shape: shape}, true
	}
	return w
}

func (w *world) with(name string, array *contents.Array) *world {
	w.Arrays[name], w.in.Arrays[name] = formula.ArrayType{Type: array.Type, Shape: array.Shape}, array
	return w
}

func arrayOf(kind dtype.Kind, shape dtype.Shape, value func(i int64) dtype.Number) *contents.Array {
	bytes := make([]byte, shape.Count()*int64(kind.Size()))
	for i := range shape.Count() {
		kind.Store(bytes[i*int64(kind.Size()):], value(i))
	}
	return contents.Held(kind.Type(), shape, bytes)
}

func listOf(kind dtype.Kind, values ...float64) *contents.Array {
	return arrayOf(kind, dtype.Shape{int64(len(values))}, func(i int64) dtype.Number { return dtype.Float(values[i]) })
}

func (w *world) compile(text string) (*formula.Program, error) {
	e, err := formula.Parse(text, locate)
	if err != nil {
		return nil, err
	}
	return formula.Compile(e, &w.Scope)
}

func (w *world) mustCompile(t testing.TB, text string) *formula.Program {
	t.Helper()
	program, err := w.compile(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return program
}

func numberAt(kind dtype.Kind, values formula.Values, lane int) dtype.Number {
	if kind == dtype.F64 {
		return dtype.Float(values.Floats[lane])
	}
	return dtype.Number{Kind: kind, Bits: uint64(values.Ints[lane])}
}

// evaluate returns the formula's value for each element, or its single value.
func (w *world) evaluate(text string) ([]dtype.Number, error) {
	program, err := w.compile(text)
	if err != nil {
		return nil, err
	}
	if w.Over == nil {
		value, err := program.Value(&w.in)
		return []dtype.Number{value}, err
	}
	bound, all := program.Bind(&w.in), make([]dtype.Number, w.Over.Shape.Count())
	return all, contents.Parallel(int64(len(all)), func(span contents.Span) error {
		evaluator := bound.Open(span)
		defer evaluator.Close()
		for first, n := range span.Blocks() {
			values, err := evaluator.Eval(first, n, nil)
			if err != nil {
				return err
			}
			for lane := range n {
				all[first+int64(lane)] = numberAt(program.Kind(), values, lane)
			}
		}
		return nil
	})
}

func (w *world) mustEvaluate(t testing.TB, text string) []dtype.Number {
	t.Helper()
	values, err := w.evaluate(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return values
}

func texts(values []dtype.Number) (all []string) {
	for value := range slices.Values(values) {
		all = append(all, value.String())
	}
	return all
}

// counted is a source that is not in memory, and counts the elements read from it.
type counted struct {
	contents.Source
	elements *atomic.Int64
}

type countedReader struct {
	contents.Reader
	elements *atomic.Int64
}

func (c counted) Open(span contents.Span) contents.Reader {
	return countedReader{c.Source.Open(span), c.elements}
}

func (c countedReader) Read(first int64, n int) ([]byte, error) {
	c.elements.Add(int64(n))
	return c.Reader.Read(first, n)
}

func counting(array *contents.Array) (*contents.Array, *atomic.Int64) {
	elements := new(atomic.Int64)
	return &contents.Array{Type: array.Type, Shape: array.Shape, Source: counted{array.Source, elements}}, elements
}
