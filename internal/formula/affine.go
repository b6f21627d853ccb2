package formula

import (
	"math/bits"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// affine is an integer that is a constant plus multiples of positions and variables, as most indices are. From one lane
// to the next it changes by a fixed step, so a load needs to check only its first and last lane, and no list of offsets.
type affine struct {
	constant int64
	terms    []multiple
}

// multiple is of the member of a varying set or, if that is 0, of a loop's variable.
type multiple struct {
	of     varying
	loop   int
	factor int64
}

const (
	largestStep   = 1 << 40 // keeps a block's lanes from wrapping round
	mostMultiples = 16
	shortestRun   = 8 // of lanes; below it, a list of offsets is quicker
)

func affineOf(of varying, loop int) *affine { return &affine{terms: []multiple{{of, loop, 1}}} }

// affineResult returns the form of an operation's result, or nil.
func affineResult(operator string, a, b *affine) *affine {
	switch {
	case a == nil || b == nil || len(a.terms)+len(b.terms) > mostMultiples:
		return nil
	case operator == "-":
		return affineResult("+", a, b.times(-1))
	case operator == "+":
		return &affine{a.constant + b.constant, slices.Concat(a.terms, b.terms)}
	case operator == "*" && len(a.terms) == 0:
		return b.times(a.constant)
	case operator == "*" && len(b.terms) == 0:
		return a.times(b.constant)
	}
	return nil
}

func (a *affine) times(factor int64) *affine {
	scaled := &affine{a.constant * factor, slices.Clone(a.terms)}
	for n := range scaled.terms {
		scaled.terms[n].factor *= factor
	}
	return scaled
}

// adjacent returns what an index on an array's last axis follows from one element to its neighbour.
func adjacent(index *node) (v varying) {
	if index.affine == nil {
		return index.uses
	}
	for _, term := range index.affine.terms {
		if -4 <= term.factor && term.factor <= 4 {
			v |= term.of
		}
	}
	return v
}

// at returns the value at an element, and its step while the lanes stay in one row. Variables whose lanes are not
// evenly spaced have none.
func (a *affine) at(m *machine, element int64) (value, step int64, ok bool) {
	value = a.constant
	shape, lanesAreElements := m.bound.program.over, oneIf(m.laneLevel == 0)
	for _, term := range a.terms {
		var v, s int64
		switch level := term.of.level(); {
		case level < 0:
			v = m.bound.variables[term.loop]
		case term.of == flatIndex:
			v, s = element, lanesAreElements
		case level == 0:
			axis := bits.TrailingZeros64(uint64(term.of)) - 1
			v, s = element/shape[axis+1:].Count()%shape[axis], lanesAreElements*oneIf(axis == len(shape)-1)
		case len(m.variables[level]) == 1:
			v = m.variables[level][0]
		case level == m.laneLevel:
			v, s = m.variables[level][0], m.variables[level][1]-m.variables[level][0]
		default:
			return 0, 0, false
		}
		value, step = value+v*term.factor, step+s*term.factor
	}
	return value, step, -largestStep < step && step < largestStep
}

// subscript is an index into one axis.
type subscript struct {
	*affine
	allowed
}

// stridedLoad reads a place whose indices are all affine.
type stridedLoad[T lane] struct {
	array      *arrayRef
	kind       dtype.Kind
	fixed      int64
	subscripts []subscript
	uses       varying
	gathered   operand[T] // the general way, which also explains an index that is out of range
}

func (l *stridedLoad[T]) evaluate(m *machine, mask []bool, dst []T) []T {
	if len(dst) >= shortestRun && m.err == nil {
		if values := l.byRows(m, mask, dst); values != nil {
			return values
		}
	}
	return l.gathered(m, mask, dst)
}

func (l *stridedLoad[T]) byRows(m *machine, mask []bool, dst []T) []T {
	element, _ := m.elements()
	row := int64(len(dst))
	run := row
	if shape := m.bound.program.over; m.laneLevel == 0 && l.uses&everyAxis != 0 {
		row = shape[len(shape)-1]
		run = row - element%row
	}
	if row < shortestRun {
		return nil
	}
	for lane := 0; lane < len(dst); lane, run = lane+int(run), row {
		n := min(int(run), len(dst)-lane)
		var wanted []bool
		if mask != nil {
			wanted = mask[lane:][:n]
		}
		values := l.run(m, element+int64(lane), wanted, dst[lane:][:n])
		if values == nil || n == len(dst) {
			return values
		}
		spread(values, dst[lane:][:n])
	}
	return dst
}

// run reads lanes that are evenly spaced. It returns nil if they are not, or one that matters is out of range.
func (l *stridedLoad[T]) run(m *machine, element int64, mask []bool, dst []T) []T {
	first, end, offset, stride := 0, len(dst), l.fixed, int64(0)
	for _, s := range l.subscripts {
		index, step, ok := s.at(m, element)
		if !ok {
			return nil
		}
		for first < end && !s.has(index+int64(first)*step) && !active(mask, first) {
			first++
		}
		for first < end && !s.has(index+int64(end-1)*step) && !active(mask, end-1) {
			end--
		}
		if first == end {
			return dst
		}
		if !s.has(index+int64(first)*step) || !s.has(index+int64(end-1)*step) {
			return nil
		}
		offset, stride = offset+index*s.scale, stride+step*s.scale
	}
	whole := m.whole(l.array)
	if m.err != nil || stride < 0 {
		return nil
	}
	from := whole[offset+int64(first)*stride:]
	if stride == 0 {
		loadLanes(l.kind, dst[:1], from, 0)
		return dst[:1]
	}
	loadLanes(l.kind, dst[first:end], from, int(stride))
	return dst
}
