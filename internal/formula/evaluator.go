package formula

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// Evaluator evaluates blocks of elements.
type Evaluator machine

// Values is a block of results: Floats if the program's Kind is F64, else Ints, which holds a U64's bits.
type Values struct {
	Ints   []int64
	Floats []float64
}

// Open returns an evaluator for one goroutine and the elements in span.
func (b *Bound) Open(span contents.Span) *Evaluator { return (*Evaluator)(startMachine(b, span)) }

// Close releases the evaluator for reuse.
func (e *Evaluator) Close() { (*machine)(e).stop() }

// Eval evaluates n elements, at most contents.Block, from first on. If wanted is not nil, the elements for which it is
// false raise no error and cost little, and their values mean nothing. The result lasts until the next call.
func (e *Evaluator) Eval(first int64, n int, wanted []bool) (Values, error) {
	m := (*machine)(e)
	values := m.evaluate(first, n, wanted)
	if _, isFault := errors.AsType[*fault](m.err); !isFault {
		return values, m.err
	}
	// An operation covers all lanes before the next begins, so the first fault found need not be the first element's.
	err := m.err
	culprit := sort.Search(n, func(lane int) bool {
		m.evaluate(first, lane+1, wanted)
		if m.err != nil {
			err = m.err
		}
		return m.err != nil
	})
	if !m.bound.program.perElement {
		return Values{}, explain(err, "")
	}
	return Values{}, explain(err, ElementName(m.bound.program.over, first+int64(culprit)))
}

func (m *machine) evaluate(first int64, n int, wanted []bool) Values {
	m.beginBlock(first, n)
	if wanted != nil {
		wanted = wanted[:n]
	}
	root := m.bound.program.root
	if root.kind == dtype.F64 {
		return Values{Floats: evaluateRoot[float64](m, root, wanted)}
	}
	return Values{Ints: evaluateRoot[int64](m, root, wanted)}
}

func evaluateRoot[T lane](m *machine, root *node, mask []bool) []T {
	dst, compute := take[T](m, m.count), *operandOf[T](root)
	switch {
	case len(dst) == 0 || mask != nil && !slices.Contains(mask, true):
		return dst
	case root.uses == 0:
		return spread(once(m, &m.bound.whole, compute, dst), dst)
	}
	return spread(compute(m, mask, dst), dst)
}

// ElementName says which element a message is about: "i = 7", or "i = 7, which is [1][3]".
func ElementName(shape dtype.Shape, index int64) string {
	name := fmt.Sprintf("i = %d", index)
	if len(shape) > 1 {
		name += ", which is " + strings.ReplaceAll(fmt.Sprint(shape.Coordinates(index)), " ", "][")
	}
	return name
}

// fault is a formula's own failure in some lane, as opposed to an array that cannot be read.
type fault struct {
	problem   *diag.Error
	variables []string // "k = 3"
}

func (f *fault) Error() string { return f.problem.Error() }

// explain adds the element and the reductions' variables to a fault.
func explain(err error, element string) error {
	f, isFault := errors.AsType[*fault](err)
	if !isFault {
		return err
	}
	problem, where := *f.problem, f.variables
	if element != "" {
		where = append([]string{"element " + element}, where...)
	}
	if len(where) > 0 {
		problem.Message += " (at " + strings.Join(where, ", ") + ")"
	}
	return &problem
}

// site is an operation that can fail.
type site struct {
	pos       diag.Pos
	variables []string // of the enclosing reductions, outermost first
	uses      varying
}

// fail records a fault in a lane that matters, unless there is one already.
func (s site) fail(m *machine, mask []bool, lane int, problem func() *diag.Error) {
	if m.err != nil || !active(mask, lane) {
		return
	}
	f := &fault{problem: problem()}
	f.problem.Pos = s.pos
	for n, name := range s.variables {
		if level := n + 1; s.uses&variableAt(level) != 0 {
			f.variables = append(f.variables, fmt.Sprintf("%s = %d", name, at(m.variables[level], lane)))
		}
	}
	m.err = f
}
