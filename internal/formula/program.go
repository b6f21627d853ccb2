package formula

import (
	"errors"
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// Program is a compiled formula. It may be shared between goroutines.
type Program struct {
	root       *node
	over       dtype.Shape
	reads      []Read
	arrays     []*arrayRef
	invariants int
	work       float64 // that of its reductions, over all elements
	tables     []func(*Bound) planned
	axisNames  []string // if it is lifted out of another
	whole      *Expr    // likewise
	usesActual bool
	usesItem   bool
	perElement bool
}

// Kind is that of the program's values: I64, U64 or F64.
func (p *Program) Kind() dtype.Kind { return p.root.kind }

// Reads lists each array that the program reads, `actual` aside.
func (p *Program) Reads() []Read { return p.reads }

// UsesActual reports whether the program reads the contents of `actual`.
func (p *Program) UsesActual() bool { return p.usesActual }

// UsesItem reports whether the program holds only for its scope's Item.
func (p *Program) UsesItem() bool { return p.usesItem }

// IsRandom reports whether the program's values depend on the random key.
func (p *Program) IsRandom() bool { return p.root.isRandom }

// PerElement reports whether the value depends on the element: a position or a random function.
func (p *Program) PerElement() bool { return p.perElement }

// Constant returns the value of a program that depends on no element, array or loop variable. One with a long
// reduction does not count as constant, and is left to Value.
func (p *Program) Constant() (dtype.Number, bool) { return p.root.literal, p.root.isLiteral() }

// Early is Value for a program that has no inputs and must be known as its job is loaded, where no time limit would
// stop a long reduction.
func (p *Program) Early() (dtype.Number, error) {
	value, err := constant(p.root, earlyBudget)
	if errors.Is(err, errNotConstant) {
		return value, diag.New(diag.Job, "this formula takes more than the limit of 2^28 operations to work out before the job runs")
	}
	return value, explain(err, "")
}

// Value evaluates a program that is not PerElement. It is cheap enough to call for each launch of a long loop.
func (p *Program) Value(in *Inputs) (dtype.Number, error) {
	if value, ok := p.Constant(); ok {
		return value, nil
	}
	if p.perElement {
		return dtype.Number{}, errors.New("a formula that depends on the element has no single value")
	}
	b := spareBounds.Get().(*Bound)
	m := startMachine(p.bind(b, in), contents.Span{})
	value := p.root.value(m)
	err := explain(m.err, "")
	m.stop()
	*b = Bound{variables: b.variables[:0]}
	spareBounds.Put(b)
	return value, err
}

var spareBounds = sync.Pool{New: func() any { return new(Bound) }}

// Bound is a program with its inputs. It may be shared between goroutines.
type Bound struct {
	program    *Program
	variables  []int64
	random     RandomKey
	arrays     []boundArray
	invariants []lazy[dtype.Number]
	tables     []lazy[planned]
	whole      lazy[dtype.Number] // the value of a program that is all one invariant
}

type boundArray struct {
	input     *contents.Array
	contents  lazy[*contents.Array]
	histogram lazy[*histogram]
}

// lazy is a value that the first goroutine to need it computes.
type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (l *lazy[T]) get(compute func() (T, error)) (T, error) {
	l.once.Do(func() { l.value, l.err = compute() })
	return l.value, l.err
}

// Bind gives the program its inputs, and keeps no reference to them beyond the arrays. What does not depend on the
// element is worked out once, when first needed. Arrays read only at i are streamed, and others are held whole.
func (p *Program) Bind(in *Inputs) *Bound { return p.bind(new(Bound), in) }

func (p *Program) bind(b *Bound, in *Inputs) *Bound {
	b.program, b.arrays, b.invariants = p, make([]boundArray, len(p.arrays)), make([]lazy[dtype.Number], p.invariants)
	b.tables = make([]lazy[planned], len(p.tables))
	if in == nil {
		return b
	}
	b.variables, b.random = append(b.variables, in.Variables...), in.Random
	for n, ref := range p.arrays {
		b.arrays[n].input = in.Arrays[ref.name]
		if ref.name == actualName {
			b.arrays[n].input = in.Actual
		}
	}
	return b
}
