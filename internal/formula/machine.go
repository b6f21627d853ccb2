package formula

import (
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
)

// lane is the type of a vector's values. An int64 also carries a u64.
type lane interface{ int64 | float64 }

// machine is all that one goroutine changes while it evaluates. It belongs to no program, and so its memory passes
// from each formula to the next.
type machine struct {
	bound  *Bound // nil while the compiler works out a constant
	span   contents.Span
	first  int64 // the block's first element
	count  int   // and its length
	sweeps bool  // it goes through many elements, however short its span
	frame

	clock, started uint64 // the source of versions, and its reading when the machine got its inputs
	ints           bank[int64]
	floats         bank[float64]
	masks          stack[bool]
	streams        []stream
	budget         float64 // the work that a constant may still take

	// After the first error no kernel runs and loops end, so nodes return at once, with values that mean nothing.
	err error
}

// frame says what the lanes stand for. Level 0 is the element, and each reduction adds a level for its variable.
type frame struct {
	laneLevel int // the levels below this one are pinned to a single value
	pinned    int // the element's place in the block, once level 0 is pinned
	variables [deepestReduction + 1][]int64
	versions  [deepestReduction + 1]uint64 // changes whenever the level's values do
}

var machines = sync.Pool{New: func() any { return new(machine) }}

func startMachine(b *Bound, span contents.Span) *machine {
	m := machines.Get().(*machine)
	m.bound, m.span, m.started = b, span, m.tick()
	if b != nil {
		m.streams = resized(m.streams, len(b.arrays))
	}
	m.beginBlock(0, 1)
	return m
}

func (m *machine) stop() {
	for _, s := range m.streams {
		if s.reader != nil {
			s.reader.Close()
		}
	}
	clear(m.streams)
	m.ints.dropSlabs()
	m.floats.dropSlabs()
	m.bound, m.err, m.sweeps = nil, nil, false
	machines.Put(m)
}

func (m *machine) beginBlock(first int64, n int) {
	m.first, m.count, m.laneLevel, m.err = first, n, 0, nil
	m.versions[0] = m.tick()
	m.release(mark{})
}

func (m *machine) tick() uint64 {
	m.clock++
	return m.clock
}

func (m *machine) setVariable(level int, values []int64) {
	m.variables[level], m.versions[level] = values, m.tick()
}

// elements returns the elements that the lanes stand for.
func (m *machine) elements() (first int64, n int) {
	if m.laneLevel > 0 {
		return m.first + int64(m.pinned), 1
	}
	return m.first, m.count
}

// failed records err, if it is the first, and reports whether there has been any.
func (m *machine) failed(err error) bool {
	if m.err == nil {
		m.err = err
	}
	return m.err != nil
}

// stack lends scratch vectors, last in first out, so that a long formula reuses the few that are in cache.
type stack[T any] struct {
	vectors [][]T
	lent    int
}

func (s *stack[T]) take(n int) []T {
	if s.lent == len(s.vectors) {
		s.vectors = append(s.vectors, nil)
	}
	if cap(s.vectors[s.lent]) < n {
		s.vectors[s.lent] = make([]T, n)
	}
	s.lent++
	return s.vectors[s.lent-1][:n]
}

type mark struct{ ints, floats, masks int }

func (m *machine) mark() mark { return mark{m.ints.lent, m.floats.lent, m.masks.lent} }

// release takes back the scratch that was lent since the mark.
func (m *machine) release(to mark) {
	m.ints.lent, m.floats.lent, m.masks.lent = to.ints, to.floats, to.masks
}

// bank is a machine's memory for one type of lane.
type bank[T lane] struct {
	stack[T]
	kept      []*kept[T]
	arguments [3][]T // of the running kernel; on the stack they would escape
}

// kept is a result that a node remembers between calls.
type kept[T lane] struct {
	version      uint64
	values, room []T
	done         []bool // the lanes in which values is right; empty for all
	key          []int64
	slab         *slab[T] // the one that a table's node last read
}

func (b *bank[T]) keep(slot int) *kept[T] {
	for len(b.kept) <= slot {
		b.kept = append(b.kept, new(kept[T]))
	}
	return b.kept[slot]
}

func (b *bank[T]) dropSlabs() {
	for _, k := range b.kept {
		k.slab = nil
	}
}

func bankOf[T lane](m *machine) *bank[T] {
	if b, ok := any(&m.ints).(*bank[T]); ok {
		return b
	}
	return any(&m.floats).(*bank[T])
}

func take[T lane](m *machine, n int) []T { return bankOf[T](m).take(n) }

// roomFor returns a vector for an operand: dst itself where the types agree.
func roomFor[T, R lane](m *machine, dst []R) []T {
	if same, ok := any(dst).([]T); ok {
		return same
	}
	return take[T](m, len(dst))
}

// resized returns n values, which hold anything.
func resized[T any](values []T, n int) []T {
	if cap(values) < n {
		return make([]T, n)
	}
	return values[:n]
}

func active(mask []bool, lane int) bool { return mask == nil || mask[lane] }

// at reads a lane of a vector that may be a single value.
func at[T lane](values []T, lane int) T { return values[min(lane, len(values)-1)] }

// spread returns values with as many lanes as room has.
func spread[T lane](values, room []T) []T {
	if len(values) == len(room) {
		return values
	}
	return fill(room, values[0])
}

func fill[T lane](values []T, v T) []T {
	const seed = 16 // from here on, doubling by copy is faster than a loop
	for n := range min(seed, len(values)) {
		values[n] = v
	}
	for done := seed; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
	return values
}

func single[T lane](dst []T, v T) []T {
	dst[0] = v
	return dst[:1]
}
