package arrayfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// element is an element type as a file lays it out, which need not be as C does.
type element struct {
	kind      dtype.Kind // None for untyped bytes
	size      int
	bigEndian bool
	members   []member
}

type member struct {
	name    string
	element *element
	count   int // 0 for a plain one
	offset  int
}

const vectorFields = "xyzw"

func elementOf(t *dtype.Type) *element {
	e := &element{kind: t.Kind, size: t.Size}
	for _, field := range t.Fields {
		e.members = append(e.members, member{field.Name, elementOf(field.Type), field.Count, field.Offset})
	}
	return e
}

// vectorOf is a struct of n scalars named as HIP names a vector's.
func vectorOf(scalar *element, n int) *element {
	vector := &element{kind: dtype.Struct, size: n * scalar.size}
	for k := range n {
		vector.members = append(vector.members, member{name: vectorFields[k : k+1], element: scalar, offset: k * scalar.size})
	}
	return vector
}

// asVectors takes the last axis of an array of scalars for a vector's fields, if the job wants such a vector.
func (e *element) asVectors(shape dtype.Shape, want *dtype.Type) (*element, dtype.Shape) {
	last, n := len(shape)-1, len(want.Fields)
	if e.kind == dtype.Struct || last < 0 || n == 0 || n > len(vectorFields) || shape[last] != int64(n) {
		return e, shape
	}
	return vectorOf(e, n), shape[:last]
}

// natural is the type of an array whose job declares none.
func (e *element) natural() (*dtype.Type, error) {
	if e.kind == dtype.None {
		return nil, diag.New(diag.Job, "it holds %s", e).WithHint("give the array a `type`, such as bf16 or f8e4m3")
	}
	if e.kind != dtype.Struct {
		return e.kind.Type(), nil
	}
	fields := make([]dtype.Field, len(e.members))
	for n, m := range e.members {
		t, err := m.element.natural()
		if err != nil {
			return nil, err
		}
		fields[n] = dtype.Field{Name: m.name, Type: t, Count: m.count}
	}
	return dtype.NewStruct("struct", fields), nil
}

func (e *element) String() string {
	switch e.kind {
	case dtype.None:
		return fmt.Sprintf("untyped %d-byte elements", e.size)
	case dtype.Struct:
		names := make([]string, len(e.members))
		for n, m := range e.members {
			names[n] = m.name
		}
		return fmt.Sprintf("structs with the fields %q", names)
	}
	return e.kind.String()
}

// standsFor reports whether a scalar's bits are those of a kind.
func (e *element) standsFor(kind dtype.Kind) bool {
	if e.kind == kind {
		return true
	}
	_, inNumPy := numpyCodes[kind]
	bitPattern := e.kind == dtype.None || e.kind.IsInteger() && !e.kind.IsSigned()
	return !inNumPy && bitPattern && e.size == kind.Size()
}

// scalar is an element's leaf, and its offset.
type scalar struct {
	*element
	offset int
}

// flatten adds the element's scalars under the paths that dtype.Leaf gives them.
func (e *element) flatten(into map[string]scalar, path string, offset int) {
	if e.kind != dtype.Struct {
		into[path] = scalar{e, offset}
	}
	for _, m := range e.members {
		if m.count == 0 {
			m.element.flatten(into, path+"."+m.name, offset+m.offset)
		}
		for k := range m.count {
			m.element.flatten(into, fmt.Sprintf("%s.%s[%d]", path, m.name, k), offset+m.offset+k*m.element.size)
		}
	}
}

// move copies one scalar from an element as the file has it to the element as the job has it.
type move struct {
	from, to, size int
	reversed       bool
}

// movesTo pairs the scalars by name. It returns no moves if the two are laid out alike.
func (e *element) movesTo(want *dtype.Type) ([]move, error) {
	if (e.kind == dtype.Struct) != (want.Kind == dtype.Struct) || e.kind != dtype.Struct && !e.standsFor(want.Kind) {
		return nil, diag.New(diag.Job, "it holds %s, and the array's type is %s", e, want.Name).
			WithHint("elements are never converted: change the array's `type`, or save the file with astype")
	}
	stored := map[string]scalar{}
	e.flatten(stored, "", 0)
	var moves []move
	for _, leaf := range want.Leaves() {
		from, ok := stored[leaf.Path()]
		if !ok {
			from, ok = stored[asSubscript(leaf.Path())]
		}
		if !ok {
			return nil, fmt.Errorf("it holds %s, which lack the %s of %s", e, leaf.Path(), want.Name)
		}
		if !from.standsFor(leaf.Kind) {
			return nil, fmt.Errorf("its %s holds %s, and that of %s is %s", leaf.Path(), from.element, want.Name, leaf.Kind)
		}
		moves = append(moves, move{from.offset, leaf.Offset, from.size, from.bigEndian && from.size > 1})
	}
	if len(stored) != len(moves) {
		return nil, fmt.Errorf("it holds %s, of %d numbers each, and %s has %d", e, len(stored), want.Name, len(moves))
	}
	if e.size == want.Size && !slices.ContainsFunc(moves, func(m move) bool { return m.reversed || m.from != m.to }) {
		return nil, nil
	}
	return moves, nil
}

// asSubscript turns ".pos.y" into ".pos[1]", which is how NumPy's users usually declare a vector field.
func asSubscript(path string) string {
	for k, name := range vectorFields {
		if parent, ok := strings.CutSuffix(path, "."+string(name)); ok {
			return fmt.Sprintf("%s[%d]", parent, k)
		}
	}
	return path
}
