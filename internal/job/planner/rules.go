package planner

import (
	"errors"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// rules plans a step's `verify`.
func (r *Reader) rules(step *node, hasAction bool) []*plan.Rule {
	var rules []*plan.Rule
	for _, mapping := range step.Get("verify").Elements() {
		for _, entry := range mapping.Pairs() {
			guarded := r.guarded
			rules = append(rules, r.rule(entry, hasAction, r.swaps[step.Pos()]))
			r.guarded = guarded
		}
	}
	if rules == nil && step.Get("verify") != nil {
		r.Incomplete()
	}
	return rules
}

// rule plans one check. swaps are those of the step's own action.
func (r *Reader) rule(entry yamldoc.Entry, hasAction bool, swaps []plan.Swap) *plan.Rule {
	name, _ := r.ArrayNamed(entry.Key)
	rule := &plan.Rule{Array: name}
	expected := entry.Value
	if entry.Value.Kind == yamldoc.Mapping {
		expected = entry.Value.Get("equals")
	}
	reads := r.whole(name.Text, func() {
		element := r.ElementOf(name.Text)
		if entry.Value.Kind == yamldoc.Mapping {
			r.ruleKeys(rule, entry.Value)
			if entry.Value.Get("of") != nil {
				element = dtype.F64.Type()
			}
		}
		if expected != nil {
			rule.Equals = r.arrayValues(expected, element)
		}
	}, func(scope *formula.Scope) ([]formula.Read, error) {
		var first error
		for _, shape := range shapesAfter(name.Text, swaps, scope.Arrays) {
			scope.Over = &formula.ArrayType{Type: scope.Over.Type, Shape: shape}
			reads, err := r.compileRule(rule, expected, scope, hasAction)
			if err == nil {
				return reads, nil
			}
			if first == nil {
				first = err
			}
		}
		return nil, first
	})
	r.guarded = r.guarded || rule.Where != nil
	r.noteReads(reads)
	return rule
}

func (r *Reader) ruleKeys(rule *plan.Rule, n *node) {
	r.AtMostOne(n, "the expected contents come from one of them", "equals", "file", "python")
	r.checkOutsideKeys(n)
	r.onlyBeside(n, "golden", "file")
	rule.Holds, rule.Of, rule.Where = r.Formula(n.Get("holds")), r.Formula(n.Get("of")), r.Formula(n.Get("where"))
	rule.Atol, rule.Rtol, rule.ULP = r.Formula(n.Get("atol")), r.Formula(n.Get("rtol")), r.Formula(n.Get("ulp"))
	rule.Norm, rule.Unrounded = r.Formula(n.Get("norm")), !r.Flag(n.Find("round"), true)
	rule.Outliers, rule.Sample = r.Formula(n.Get("outliers")), r.Formula(n.Get("sample"))
	rule.Bits, rule.Unordered = r.Flag(n.Find("bits"), false), r.Flag(n.Find("unordered"), false)
	rule.Explain = r.phrases(n.Get("explain"))
	golden := r.Flag(n.Find("golden"), false)
	if n.Damaged {
		r.incomplete++
	}
	if n.Get("python") != nil {
		rule.Equals = r.pythonValues(n)
	}
	if n.Get("file") == nil {
		return
	}
	rule.Equals = r.fileValues(n)
	if rule.Equals == nil {
		r.incomplete++
		return
	}
	rule.Equals.File.Golden = golden
	if golden {
		r.CheckWritable(plan.Name{Text: rule.Equals.File.Path, Pos: rule.Equals.Pos}, "a golden file")
	}
}

func (r *Reader) compileRule(rule *plan.Rule, expected *node, scope *formula.Scope, hasAction bool) ([]formula.Read, error) {
	if err := checkNesting(expected, rule.Array.Text, scope.Over.Shape); err != nil {
		return nil, err
	}
	check, err := verify.Compile(rule, scope, hasAction)
	if err != nil {
		return nil, err
	}
	// A golden file may be missing or stale until --update writes it.
	if rule.Equals == nil || rule.Equals.File == nil || rule.Equals.File.Golden || rule.Of != nil || r.mayLackFiles() {
		return check.Reads(), nil
	}
	file := rule.Equals.File
	stored, err := arrayfile.Open(file.Path, file.Key, check.ExpectedType())
	if problem, ok := errors.AsType[*diag.Error](err); ok && rule.Unrounded {
		problem.Hint = "with `round: false`, the file's floats must be f64"
	}
	if err == nil {
		err = arrayfile.Fit(file.Path, stored, scope.Over.Shape)
	}
	return check.Reads(), diag.Place(err, rule.Equals.Pos)
}
