// Package python gets an array's values from a user's Python function. Arrays cross as bytes in shared memory, and only their
// descriptions as text. The interpreter, which runs serve.py, belongs to whoever owns the workers, so that it outlives them.
package python

import (
	_ "embed" // for the script

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// Script is the program that the interpreter runs.
//
//go:embed serve.py
var Script string

// Request is one call, as the script reads it.
type Request struct {
	Path     string     `json:"path"`
	Function string     `json:"function"`
	Folder   string     `json:"folder"`
	Args     []Argument `json:"args"`
	Torch    bool       `json:"torch"`
	Key      string     `json:"key"`
	Seed     uint32     `json:"seed"`
	Play     string     `json:"play"` // tells one playing of a job from another

	Inputs string `json:"inputs"` // the file that has the arrays
	Output string `json:"output"` // the file for the result
}

// Argument is a number, or an array in the request's Inputs.
type Argument struct {
	Integer string `json:"integer,omitempty"`
	Float   string `json:"float,omitempty"`

	Element *Element `json:"element,omitempty"`
	Shape   []int64  `json:"shape"`
	Offset  int64    `json:"offset"`
}

// Element is a scalar type, or a struct.
type Element struct {
	Kind   string  `json:"kind"`
	Size   int     `json:"size"`
	Fields []Field `json:"fields,omitempty"`
}

// Field is a member of a struct. Count is 0 unless it is an array.
type Field struct {
	Name    string   `json:"name"`
	Element *Element `json:"element"`
	Count   int      `json:"count"`
	Offset  int      `json:"offset"`
}

// Answer describes the numbers in the request's Output, unless it has a Problem.
type Answer struct {
	Kind    string   `json:"kind"`
	Shape   []int64  `json:"shape"`
	Problem *Problem `json:"problem"`
}

// Problem is why a call gave no values.
type Problem struct {
	Message string `json:"message"`
	Hint    string `json:"hint"`
	Machine bool   `json:"machine"` // something is not installed
	Raised  bool   `json:"raised"`  // the user's code did, and may have left the interpreter in any state

	// The place in the user's code, if it is known.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Source string `json:"source"`
}

// IsVector reports whether a type is like float4. Python sees its fields as one more axis.
func IsVector(t *dtype.Type) bool {
	const names = "xyzw"
	for n, field := range t.Fields {
		if n >= len(names) || field.Name != names[n:n+1] || field.Count > 0 || field.Type.Kind == dtype.Struct || field.Type.Kind != t.Fields[0].Type.Kind {
			return false
		}
	}
	return len(t.Fields) > 0 && t.Size == len(t.Fields)*t.Fields[0].Type.Size
}

func elementOf(t *dtype.Type) *Element {
	e := &Element{Kind: t.Kind.String(), Size: t.Size}
	for _, field := range t.Fields {
		e.Fields = append(e.Fields, Field{field.Name, elementOf(field.Type), field.Count, field.Offset})
	}
	return e
}
