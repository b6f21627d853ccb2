package formula

import "github.com/gpujob/gpujob/internal/array/dtype"

func (c *compiler) conditional(e *Expr) *node {
	args := c.all(e.Args)
	if args == nil {
		return nil
	}
	return c.choose(args[0], args[1], args[2])
}

func (c *compiler) choose(condition, yes, no *node) *node {
	if condition.kind == dtype.F64 {
		condition = c.truth(condition)
	}
	kind := commonKind(yes, no)
	if kind == dtype.F64 {
		return choice[float64](c, kind, condition, c.float(yes), c.float(no))
	}
	return choice[int64](c, kind, condition, yes, no)
}

// choice evaluates each side only for the lanes that take it.
func choice[T lane](c *compiler, kind dtype.Kind, condition, yes, no *node) *node {
	t := c.join(condition, yes, no)
	test, ifYes, ifNo := condition.ints, *operandOf[T](yes), *operandOf[T](no)
	return newNode(kind, t, func(m *machine, mask []bool, dst []T) []T {
		defer m.release(m.mark())
		answers := test(m, mask, roomFor[int64](m, dst))
		yesMask, noMask := m.masks.take(len(answers)), m.masks.take(len(answers))
		switch anyYes, anyNo := split(answers, mask, yesMask, noMask); {
		case !anyNo:
			return ifYes(m, mask, dst)
		case !anyYes:
			return ifNo(m, mask, dst)
		}
		room := take[T](m, len(dst))
		a, b := spread(ifYes(m, yesMask, dst), dst), spread(ifNo(m, noMask, room), room)
		for lane, isYes := range yesMask {
			v := b[lane]
			if isYes {
				v = a[lane]
			}
			dst[lane] = v
		}
		return dst
	})
}

// split divides the lanes in mask by their answers.
func split(answers []int64, mask, yes, no []bool) (anyYes, anyNo bool) {
	if len(answers) == 1 {
		return answers[0] != 0, answers[0] == 0
	}
	var yeses, noes int64
	for lane, answer := range answers {
		matters, isYes := oneIf(active(mask, lane)), oneIf(answer != 0) // in bits, as random data defeats branches
		y, n := matters&isYes, matters&^isYes
		yes[lane], no[lane], yeses, noes = y != 0, n != 0, yeses|y, noes|n
	}
	return yeses != 0, noes != 0
}
