package formula

import (
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// randomCall numbers a call of a random function. Calls count from left to right, each before its arguments.
func (c *compiler) randomCall(call *Expr) (ordinal uint64, ok bool) {
	if !c.scope.Random || c.scope.Over == nil {
		c.refuse(diag.At(call.Pos, "%s is random, and can be used only in `init` and `write`", call.Text).
			WithHint("put the random values in a buffer, and read that"))
		return 0, false
	}
	c.program.perElement = true
	c.randomCalls++
	return c.randomCalls - 1, true
}

// randomFloat is uniform and normal.
func (c *compiler) randomFloat(call *Expr) *node {
	ordinal, ok := c.randomCall(call)
	args := c.floatArgs(call)
	if !ok || args == nil {
		return nil
	}
	draw := callKey.uniforms
	if call.Text == "normal" {
		draw = callKey.normals
	}
	return apply(c, dtype.F64, func(m *machine, _ []bool, out []float64, in *[3][]float64) {
		draw(m.bound.random.forCall(ordinal), out, in[0], in[1], in[2])
	}, args[0], args[1], indexNode[float64](dtype.F64))
}

func (c *compiler) randint(call *Expr) *node {
	ordinal, ok := c.randomCall(call)
	args := c.wholeArgs(call.Text, call.Args)
	if !ok || args == nil {
		return nil
	}
	where, kind := c.site(call.Pos, args...), commonKind(args[0], args[1])
	return apply(c, kind, func(m *machine, mask []bool, out []int64, in *[3][]int64) {
		key := m.bound.random.forCall(ordinal)
		for lane := range out {
			lo, hi := in[0][lane], in[1][lane]
			if kind == dtype.U64 && uint64(lo) < uint64(hi) || kind == dtype.I64 && lo < hi {
				out[lane] = lo + int64(key.at(in[2][lane]).below(uint64(hi-lo)))
				continue
			}
			where.fail(m, mask, lane, func() *diag.Error {
				return diag.New(diag.Job, "randint(%s, %s) has no value to give", dtype.Number{Kind: kind, Bits: uint64(lo)},
					dtype.Number{Kind: kind, Bits: uint64(hi)}).WithHint("hi is excluded, so it must be greater than lo")
			})
		}
	}, args[0], args[1], indexNode[int64](dtype.I64))
}

func (c *compiler) permutation(call, index *Expr) *node {
	if !c.hasArguments(call, "n") {
		return nil
	}
	ordinal, ok := c.randomCall(call)
	args, indices := c.wholeArgs(call.Text, call.Args), c.indices([]*Expr{index})
	if !ok || args == nil || indices == nil {
		return nil
	}
	where := c.site(call.Pos, args[0], indices[0])
	n := apply(c, dtype.I64, func(m *machine, mask []bool, out []int64, in *[3][]int64) {
		key := m.bound.random.forCall(ordinal)
		for lane := range out {
			if n, j := in[0][lane], in[1][lane]; j < 0 || j >= n {
				where.fail(m, mask, lane, func() *diag.Error {
					return diag.New(diag.Job, "index %d is out of range for permutation(%d)", j, n)
				})
			} else if active(mask, lane) {
				out[lane] = int64(key.permute(uint64(n), uint64(j)))
			}
		}
	}, args[0], indices[0])
	n.hasInputs = true
	return n
}
