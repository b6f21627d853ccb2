package verify

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// closest is the scalar that uses the most of its tolerance: the lowest, if several use as much.
type closest struct {
	share                    float64
	index                    int64
	leaf                     *leaf
	actualCode, expectedCode int64
	unrounded                float64
	distance, ulps           float64
}

// measureMargin says how much of the tolerance a comparison used, and where.
func (r *run) measureMargin(t *trial, sum *tally, check *result.Check) {
	if t.comparison.normed {
		check.NormError = sum.norms.relativeError()
		check.ToleranceUsed = (&tolerance{atol: r.settings.norm}).share(check.NormError, 0, 1)
	}
	c := sum.closest
	if c.share == 0 {
		return
	}
	format := func(code int64) string {
		return c.leaf.Kind.Format(binary.LittleEndian.AppendUint64(nil, uint64(code)))
	}
	check.ToleranceUsed = max(check.ToleranceUsed, c.share)
	check.Worst = &result.WorstElement{
		Index: c.index, Field: c.leaf.Path(), Actual: format(c.actualCode), Expected: format(c.expectedCode),
		Absolute: min(c.distance, math.MaxFloat64), ULP: min(c.ulps, math.MaxFloat64),
	}
	if r.unrounded != nil && c.leaf.Kind.IsFloat() {
		check.Worst.Expected = dtype.Float(c.unrounded).String()
	}
	if !t.sorted && !t.once {
		check.Worst.Inputs = r.inputsAt(c.index)
	}
}

// inputsAt gives an element's counterpart in each array that the expected values read at `i`, or that a function takes.
func (r *run) inputsAt(index int64) (inputs []string) {
	var seen []string
	for _, read := range r.equals.Reads() {
		isName := func(e *formula.Expr, name string) bool { return e.Op == formula.Name && e.Text == name }
		readsAtI := func(e *formula.Expr) bool {
			return e.Op == formula.Index && isName(e.Args[0], read.Array) && isName(e.Args[1], "i")
		}
		array := r.in.Arrays[read.Array]
		isCounterpart := r.rule.Equals.Form == plan.FromPython && array.Shape.Count() == r.over.Shape.Count() || findInValues(r.rule.Equals, readsAtI) != nil
		if !isCounterpart || array.Type.Kind == dtype.Struct || index >= array.Shape.Count() || slices.Contains(seen, read.Array) {
			continue
		}
		element, err := plainSide(array.Source).element(index)
		if err != nil {
			continue // the verdict stands without it
		}
		value, bits := leavesOf(array.Type)[0].format(element)
		if seen = append(seen, read.Array); bits != "" {
			value += " (" + bits + ")"
		}
		inputs = append(inputs, fmt.Sprintf("%s[%d] = %s", read.Array, index, value))
	}
	return inputs
}

// Percent gives a share of a tolerance, rounded up so that only no error at all is 0%.
func Percent(share float64) string {
	if share > 100 {
		return fmt.Sprintf("%.3g times", share)
	}
	return fmt.Sprintf("%.0f%%", math.Ceil(100*share*(1-1e-12)))
}
