// Package verify judges an array's bytes against a rule, and explains a failure. It knows no device.
//
// Compile turns a rule into a Check. Running one sets up a trial: a pass over the array, a block at a time on all
// cores, that gives each selected element a verdict and adds those up in a tally. All else is read from the tally.
package verify

import (
	"cmp"
	"math"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Inputs is what a check runs on. Actual is the array after the action, and Random.Seed chooses a sample.
type Inputs struct {
	fill.Inputs
	// Initialised says that the array did not start as poison, or has since been filled by the host. A float that looks
	// like poison is then a NaN like any other.
	Initialised bool
	// Outputs names those of the Arrays that started as poison. No pass may rest on what is still poison in them.
	Outputs []string
	// Evidence, if it is not nil, gains what this run shows of how hard the rule is to pass.
	Evidence *Evidence
	// Memo may be nil.
	Memo *Memo

	// The rest only helps to explain a failure, and may be zero.
	Before       *contents.Array // the checked array when the step began
	BlockThreads int64           // of the step's launch
	GridThreads  int64
	WarpSize     int
	MayFuse      bool // the kernel was free to fuse multiplies and adds
	MarksLocals  bool // the device gives unset local variables a pattern
}

// run is a check with its inputs.
type run struct {
	*Check
	in       *Inputs
	settings settings
	where    selection
	expected side

	missedNorm float64 // the error's, once only `norm` has failed
}

func (c *Check) start(in *Inputs) (*run, error) {
	c.listLeaves()
	r := &run{Check: c, in: in}
	var err error
	if r.settings, err = c.settle(&in.Inputs.Inputs); err != nil {
		return nil, err
	}
	if c.where != nil {
		r.where = selection{condition: c.where.Bind(&in.Inputs.Inputs), isFloat: c.where.Kind() == dtype.F64}
	}
	if c.equals != nil {
		source, err := c.equals.Bind(&in.Inputs)
		if err != nil {
			return nil, diag.Place(err, c.rule.Equals.Pos)
		}
		r.expected = func(span contents.Span) sideReader { return source.Reader(span) }
		if kept := r.remembered(source); kept != nil {
			r.expected = plainSide(kept.Source)
		}
		if c.unrounded != nil {
			r.expected = roundedSide(r.expected, c.compared, c.unrounded)
		}
	}
	return r, nil
}

// Run judges. A wrong answer is a result; an error is a mistake in the job, or the machine's.
func (c *Check) Run(in *Inputs) (result.Check, error) {
	r, err := c.start(in)
	if err != nil {
		return result.Check{}, err
	}
	check, err := r.judge()
	if err == nil && check.Status == result.Passed {
		check, err = c.refuseUnwrittenInputs(in, check)
	}
	if err != nil {
		return result.Check{}, diag.Place(err, c.rule.Array.Pos)
	}
	check.Array, check.Line, check.Shape = c.rule.Array.Text, c.rule.Array.Pos.Line, append([]int64{}, c.over.Shape...)
	return check, nil
}

func (r *run) judge() (result.Check, error) {
	switch {
	case r.over.Shape.Count() == 0:
		return result.Check{Status: result.Passed, Summary: "empty, so nothing differs"}, nil
	case r.holds == nil:
		return r.judgeEquals()
	case r.equals == nil:
		return r.judgeHolds()
	}
	equal, err := r.judgeEquals()
	if err != nil || equal.Status != result.Passed {
		return equal, err
	}
	held, err := r.judgeHolds()
	if err != nil || held.Status != result.Passed {
		return held, err
	}
	equal.Summary += "; " + held.Summary
	return equal, nil
}

func (r *run) judgeEquals() (result.Check, error) {
	compared := &comparison{leaves: r.leaves, size: r.compared.Size, initialised: r.in.Initialised,
		tolerance: r.settings.tolerance, bits: r.rule.Bits, weighs: r.in.Evidence != nil,
		givenSize: r.ExpectedType().Size, measures: r.settings.tolerance != tolerance{} || r.atol != nil, normed: r.rule.Norm != nil, norm: r.settings.norm}
	// A tolerance of 0 beside `norm` must still hold.
	compared.measures = compared.measures || compared.normed && cmp.Or(r.rule.Atol, r.rule.Rtol, r.rule.ULP) != nil
	t := &trial{shape: r.over.Shape, selection: r.where, comparison: compared,
		actual: plainSide(r.in.Actual.Source), expected: r.expected}
	if r.atol != nil {
		t.atol = &varyingAtol{r.atol.Bind(&r.in.Inputs.Inputs), r.atol.Kind(), r.rule.Atol.Pos}
	}
	if r.of == nil {
		return r.hear(t, &cover{array: r.in.Actual, leaves: r.leaves, initialised: r.in.Initialised})
	}
	t.actual = formulaSide(r.of.Bind(&r.in.Inputs.Inputs), r.of.Kind(), r.compared.Kind)
	t.cover, t.once = r.coverOf(r.rule.Of.Expr), !r.of.PerElement() && !r.equalsVaries && r.atol == nil
	return r.hear(t, t.cover)
}

func (r *run) judgeHolds() (result.Check, error) {
	t := &trial{shape: r.over.Shape, selection: r.where, cover: r.coverOf(r.rule.Holds.Expr), once: !r.holds.PerElement(),
		condition: r.holds.Bind(&r.in.Inputs.Inputs), conditionIsFloat: r.holds.Kind() == dtype.F64,
		conditionText: brief(r.rule.Holds.Text), forgiving: r.settings.outliers > 0}
	return r.hear(t, t.cover)
}

// hear runs a trial in the form that the rule asks for. Where that form does not itself look at each covered element
// in its place, a trial of the cover alone makes sure that none is poison.
func (r *run) hear(t *trial, covered *cover) (check result.Check, err error) {
	coverAlone := &trial{shape: r.over.Shape, selection: r.where, cover: covered}
	sorts := r.rule.Unordered && t.comparison != nil && !t.once
	if covered.reduced && r.where.condition != nil {
		check, err = r.try(&trial{shape: r.over.Shape, cover: covered})
		if err != nil || check.Status != result.Passed {
			return check, err
		}
	}
	if t.once || sorts && t.cover != nil {
		check, err = r.try(coverAlone)
		if err != nil || check.Status != result.Passed {
			return check, err
		}
		t.cover, coverAlone = nil, nil
	}
	if t.once {
		t.shape, t.selection = nil, selection{}
		return r.try(t)
	}
	if sorts {
		if err := t.sort(); err != nil {
			return check, err
		}
	}
	if t.selection, err = t.selection.sampled(t.shape.Count(), r.settings.sample, r.in.Random.Seed); err != nil {
		return check, err
	}
	check, err = r.try(t)
	if err != nil || check.Status != result.Passed || !check.Sampled || coverAlone == nil {
		return check, err
	}
	if rest, err := r.try(coverAlone); err != nil || rest.Status != result.Passed {
		return rest, err
	}
	return check, nil
}

// try runs one trial and reports on it.
func (r *run) try(t *trial) (result.Check, error) {
	sum, err := t.run()
	if err != nil {
		return result.Check{}, err
	}
	if t.comparison != nil && t.comparison.weighs {
		r.in.Evidence.include(sum.evidence)
	}
	check := result.Check{
		Status: result.Failed, Checked: sum.checked, Sampled: t.selection.sample != nil,
		Mismatches: sum.mismatches(), NeverWritten: sum.verdicts[unwritten],
		MaxAbsError: sum.worst.absolute, MaxRelError: sum.worst.relative, MaxULPError: sum.worst.ulps,
	}
	if t.comparison != nil {
		r.measureMargin(t, sum, &check)
	}
	switch {
	case sum.checked == 0:
		check.Summary = r.selectsNothing()
	case sum.mismatches() > sum.verdicts[missed] || sum.mismatches() > r.settings.outliers:
		check.Summary = r.failureSummary(t, sum)
		r.describeMismatches(t, sum, &check)
	case check.NormError > r.settings.norm:
		return r.failByNorm(t, sum, check)
	case sum.mismatches() == sum.checked:
		return check, diag.At(r.rule.Outliers.Pos, "`outliers` forgives all of the %d elements checked, so no value could fail",
			sum.checked).WithHint("allow fewer outliers than there are elements")
	default:
		check.Status, check.Summary = result.Passed, r.passSummary(t, sum)
		if t.comparison != nil && r.toleranceText() != "" && sum.mismatches() == 0 {
			check.Summary += " (" + Percent(check.ToleranceUsed) + " used)"
		}
	}
	return check, nil
}

func (r *run) describeMismatches(t *trial, sum *tally, check *result.Check) {
	check.Mismatches, check.First, check.LikelyCause = sum.mismatches(), sum.lowest, r.explanation(t, sum)
	if check.LikelyCause == "" {
		check.LikelyCause = r.likelyCause(t, sum)
	}
	if worst := sum.worstMissed; t.comparison != nil {
		check.WorstMismatch = &result.ErrorSize{Absolute: min(worst.absolute, math.MaxFloat64), Relative: min(worst.relative, math.MaxFloat64), ULP: worst.ulps}
	}
	if !t.once {
		check.Map, check.Errors = &sum.chart.MismatchMap, sum.chart.errorDecades()
	}
}

// Expected returns the expected contents, for --dump; nil if the rule has none of the array's type and shape.
// Elements that the rule does not select are the actual ones.
func (c *Check) Expected(in *Inputs) (*contents.Array, error) {
	if c.equals == nil || c.of != nil {
		return nil, nil
	}
	r, err := c.start(in)
	if err != nil {
		return nil, err
	}
	selected := r.where
	if !c.rule.Unordered {
		if selected, err = selected.sampled(c.over.Shape.Count(), r.settings.sample, in.Random.Seed); err != nil {
			return nil, err
		}
	}
	source := overlay{selection: selected, top: r.expected, bottom: in.Actual.Source, size: c.over.Type.Size}
	return &contents.Array{Type: c.over.Type, Shape: c.over.Shape, Source: source}, nil
}

// Unwritten counts the elements of an array that are still poison, in types where poison can be told from a result.
func Unwritten(array *contents.Array) (int64, error) {
	var telling []leaf
	for _, l := range leavesOf(array.Type) {
		if l.Kind != dtype.F8E4M3FNUZ && l.Kind != dtype.F8E5M2FNUZ && l.Kind != dtype.F8E8M0 { // whose poison is their only NaN
			telling = append(telling, l)
		}
	}
	sum, err := (&trial{shape: array.Shape, cover: &cover{array: array, leaves: telling, integers: true}}).run()
	if err != nil {
		return 0, err
	}
	return sum.verdicts[unwritten], nil
}
