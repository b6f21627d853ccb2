package formula

import (
	"math"
	"slices"
	"sync"
	"weak"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
)

// leastWork is what a part of a formula must cost, in operations over all elements, for a table to be thought of.
// slabValues is about as many numbers as are computed at once. Tests change both.
var (
	leastWork  float64 = 1 << 20
	slabValues int64   = 1 << 22
)

// tableSite is a costly part of a formula. It may turn out quicker to compute for many elements at once, into a table.
// A table only ever saves time: it holds the same bits, and leaves every error to the ordinary way.
type tableSite struct {
	expr  *Expr
	scope Scope
	kind  dtype.Kind
	uses  varying
}

// mayTabulate makes n such a part, if it is worth it.
func (c *compiler) mayTabulate(n *node, e *Expr) {
	work := n.cost
	if n.uses != 0 {
		work *= float64(c.program.over.Count())
	}
	if work < leastWork || n.uses.level() > 0 || n.isRandom || n.isTabulated {
		return
	}
	site := &tableSite{e, *c.scope, n.kind, n.uses}
	if item := c.scope.Item; item != nil {
		site.scope.Item = new(*item)
	}
	n.isTabulated = true
	if n.kind == dtype.F64 {
		n.floats = looksUp(c, site, n.traits, n.floats)
	} else {
		n.ints = looksUp(c, site, n.traits, n.ints)
	}
}

func looksUp[T lane](c *compiler, site *tableSite, t traits, compute operand[T]) operand[T] {
	index, slot := len(c.program.tables), c.newSlot()
	c.program.tables = append(c.program.tables, func(b *Bound) planned { return planTable[T](site, t, b) })
	return func(m *machine, mask []bool, dst []T) []T {
		if m.bound != nil && m.err == nil {
			if table := m.bound.table(index).(*table[T]); table != nil {
				return table.lookUp(m, bankOf[T](m).keep(slot), mask, dst, compute)
			}
		}
		return compute(m, mask, dst)
	}
}

// planned is a *table of either type. A nil one says that none would be quicker.
type planned interface{ computed() way }

// way is how a table is computed.
type way string

const (
	never     way = ""
	asProduct way = "product"
	asFold    way = "fold"
	asValues  way = "values"
)

func (b *Bound) table(index int) planned {
	t, _ := b.tables[index].get(func() (planned, error) { return b.program.tables[index](b), nil })
	return t
}

func (b *Bound) hasTable() bool {
	for index := range b.tables {
		if b.table(index).computed() != never {
			return true
		}
	}
	return false
}

// table has a value for each position on the axes that it uses. It is computed as it is needed, in slabs: a slab has
// one position on each of the first axes, an interval on the split one, and all of the rest.
type table[T lane] struct {
	shape dtype.Shape // the element's position, in the lifted axes
	axes  []int       // those that the values depend on
	split int         // an index into axes
	thick int64       // a slab's positions on that axis
	gain  int64       // how many times quicker a slab's value comes than an ordinary one, roughly
	way   way
	fill  func(*slab[T]) bool

	filling    sync.Mutex                      // a slab takes all cores
	mutex      sync.Mutex                      // for the rest
	passedOver int64                           // elements that were computed the ordinary way, for want of a slab
	slabs      map[int64]weak.Pointer[slab[T]] // a slab lasts while a machine reads it
	latest     []*slab[T]                      // or is among these, the oldest first
}

type slab[T lane] struct {
	of  *table[T]
	box box // on every axis of the table's shape

	once     sync.Once
	isWhole  bool
	values   []T
	strides  []int64 // for each axis of the box
	doubtful bool    // a NaN stands for a value that must be computed the ordinary way
}

func (t *table[T]) computed() way {
	if t == nil {
		return never
	}
	return t.way
}

// boxAt returns the slab of a given thickness that holds a position.
func (t *table[T]) boxAt(position []int64, split int, thick int64) box {
	b := wholeBox(t.shape)
	for n, axis := range t.axes[:min(split+1, len(t.axes))] {
		b[axis] = interval{position[axis], 1}
		if n == split {
			first := position[axis] / thick * thick
			b[axis] = interval{first, min(thick, t.shape[axis]-first)}
		}
	}
	return b
}

// cut chooses the slabs. They are made thinner while their room is too much and they stay worthwhile.
func (t *table[T]) cut(room func(box) float64, worthwhile func(box) bool) bool {
	origin := make([]int64, len(t.shape))
	roomAt := func(split int, thick int64) float64 { return room(t.boxAt(origin, split, thick)) }
	for t.split+1 < len(t.axes) && roomAt(t.split, 1) > float64(slabValues) && worthwhile(t.boxAt(origin, t.split, 1)) {
		t.split++
	}
	t.thick = 1
	// What even the thinnest slab needs, such as all of a product's second factor, is shared by the slabs.
	enough := roomAt(t.split, 1) + float64(slabValues)
	for len(t.axes) > 0 && t.thick < t.shape[t.axes[t.split]] &&
		(roomAt(t.split, 2*t.thick) <= enough || !worthwhile(t.boxAt(origin, t.split, t.thick))) {
		t.thick *= 2
	}
	const shareOfMemory, bytes = 8, 8
	return roomAt(t.split, t.thick)*bytes <= float64(contents.HostMemory()/shareOfMemory)
}

// slabAt returns the slab that holds a position. Unless it is wanted in bulk, it is filled only once the elements
// that went without have cost as much, so that a sample or a single element does not pay for it.
func (t *table[T]) slabAt(position []int64, inBulk bool, elements int) *slab[T] {
	b := t.boxAt(position, t.split, t.thick)
	number := b.on(t.axes).flat(t.shape.On(t.axes), 0)
	t.mutex.Lock()
	s := t.slabs[number].Value()
	if s == nil {
		t.passedOver += int64(elements)
	}
	if s == nil && (inBulk || t.passedOver > b.on(t.axes).count()/t.gain) {
		s, t.passedOver = &slab[T]{of: t, box: b}, 0
		t.slabs[number], t.latest = weak.Make(s), append(t.latest, s)
		if kept := max(slabValues/t.latest[0].box.on(t.axes).count(), 2); int64(len(t.latest)) > kept {
			t.latest[0], t.latest = nil, t.latest[1:]
		}
	}
	t.mutex.Unlock()
	if s != nil {
		s.once.Do(func() {
			t.filling.Lock()
			defer t.filling.Unlock()
			s.isWhole = t.fill(s)
		})
	}
	return s
}

// offset returns where the slab has a position's value, if it has.
func (s *slab[T]) offset(position []int64) (offset int64, ok bool) {
	for axis, side := range s.box {
		n := position[axis] - side.first
		if n < 0 || n >= side.count {
			return 0, false
		}
		offset += n * s.strides[axis]
	}
	return offset, true
}

func (t *table[T]) lookUp(m *machine, k *kept[T], mask []bool, dst []T, compute operand[T]) []T {
	defer m.release(m.mark())
	first, n := m.elements()
	if len(t.axes) == 0 {
		first, n = 0, 1
	}
	wanted := n
	if mask != nil && n > 1 {
		wanted = countTrue(mask)
	}
	inBulk := len(t.axes) == 0 || wanted == n && (m.sweeps || m.span.End-m.span.First > 1)
	position, last := m.ints.take(len(t.shape)), len(t.shape)-1
	for axis := last; axis >= 0; axis-- {
		position[axis], first = first%t.shape[axis], first/t.shape[axis]
	}
	doubtful := false
	for lane := 0; lane < n; {
		offset, ok := int64(0), k.slab != nil && k.slab.of == t
		if ok {
			offset, ok = k.slab.offset(position)
		}
		if !ok {
			s := t.slabAt(position, inBulk, wanted)
			if s == nil || !s.isWhole {
				return compute(m, mask, dst)
			}
			k.slab = s
			offset, _ = s.offset(position)
		}
		s := k.slab
		run, stride := min(int64(n-lane), s.box[last].first+s.box[last].count-position[last]), s.strides[last]
		if doubtful = doubtful || s.doubtful; stride == 0 && int(run) == n && !doubtful {
			return single(dst, s.values[offset])
		}
		copyStrided(dst[lane:][:run], s.values[offset:], int(stride))
		lane, position[last] = lane+int(run), position[last]+run
		for axis := last; axis > 0 && position[axis] == t.shape[axis]; axis-- {
			position[axis], position[axis-1] = 0, position[axis-1]+1
		}
	}
	if doubtful {
		return recompute(m, mask, dst, n, compute)
	}
	return dst[:n]
}

// recompute replaces each NaN among n values by what the ordinary way gives.
func recompute[T lane](m *machine, mask []bool, dst []T, n int, compute operand[T]) []T {
	again := m.masks.take(n)
	for lane, v := range dst[:n] {
		again[lane] = math.IsNaN(float64(v)) && (n == 1 || active(mask, lane))
	}
	switch {
	case !slices.Contains(again, true):
		return dst[:n]
	case n == 1:
		return compute(m, mask, dst)
	}
	values := compute(m, again, take[T](m, n))
	for lane, isNaN := range again {
		if isNaN {
			dst[lane] = at(values, lane)
		}
	}
	return dst[:n]
}

func copyStrided[T lane](to, from []T, stride int) {
	switch stride {
	case 0:
		fill(to, from[0])
	case 1:
		copy(to, from)
	default:
		for n := range to {
			to[n] = from[n*stride]
		}
	}
}

func countTrue(mask []bool) (n int) {
	for _, wanted := range mask {
		n += int(oneIf(wanted))
	}
	return n
}
