package formula

import "github.com/gpujob/gpujob/internal/array/dtype"

// join returns the traits of an operation on args, and hoists those that change less often than it does.
func (c *compiler) join(args ...*node) traits {
	var t traits
	for _, arg := range args {
		t = t.with(arg.traits)
	}
	for _, arg := range args {
		if arg.expr != nil && arg.uses != t.uses && arg.uses != 0 && arg.cost > callCost {
			c.mayTabulate(arg, arg.expr)
		}
		c.hoist(arg, t.uses.level())
	}
	return t
}

// hoist makes n remember its result while only the given level changes. It is still first computed where it stands,
// so a side that is skipped stays skipped.
func (c *compiler) hoist(n *node, level int) {
	switch {
	case n.isCheap || n.uses.level() >= level:
	case n.kind == dtype.F64:
		n.floats = hoisted(c, n.uses.level(), n.floats)
	default:
		n.ints = hoisted(c, n.uses.level(), n.ints)
	}
}

func hoisted[T lane](c *compiler, level int, compute operand[T]) operand[T] {
	if level >= 0 {
		return remembered(c.newSlot(), level, compute)
	}
	slot := c.program.invariants
	c.program.invariants++
	return func(m *machine, _ []bool, dst []T) []T {
		if m.bound == nil {
			return compute(m, nil, dst[:1])
		}
		return once(m, &m.bound.invariants[slot], compute, dst)
	}
}

// once computes an invariant for all the goroutines that share a Bound.
func once[T lane](m *machine, shared *lazy[dtype.Number], compute operand[T], dst []T) []T {
	if m.err != nil {
		return single(dst, 0)
	}
	value, err := shared.get(func() (dtype.Number, error) {
		v := compute(m, nil, dst[:1])[0]
		return toNumber(v), m.err
	})
	m.failed(err)
	return single(dst, fromNumber[T](value))
}

// remembered computes a node again only when its level has new values, or more lanes come to matter.
func remembered[T lane](slot, level int, compute operand[T]) operand[T] {
	return func(m *machine, mask []bool, dst []T) []T {
		k, lanes := bankOf[T](m).keep(slot), len(dst)
		if level < m.laneLevel {
			mask, lanes = nil, 1
		}
		switch {
		case k.version != m.versions[level]:
			k.version, k.done = m.versions[level], append(k.done[:0], mask...)
		case len(k.done) == 0:
			return k.values
		case mask == nil:
			k.done = k.done[:0]
		case !widen(k.done, mask):
			return k.values
		default:
			mask = k.done
		}
		k.room = resized(k.room, lanes)
		k.values = compute(m, mask, k.room)
		return k.values
	}
}

// widen adds the lanes in more to mask, and reports whether any was new.
func widen(mask, more []bool) (grew bool) {
	for lane, wanted := range more {
		if wanted && !mask[lane] {
			mask[lane], grew = true, true
		}
	}
	return grew
}
