package loader

import (
	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// rules plans a step's `verify`.
func (p *planner) rules(step *node, hasAction bool) []*plan.Rule {
	var rules []*plan.Rule
	reshaped := p.swapsIn(nil, step)
	for _, mapping := range step.Get("verify").Elements() {
		for _, entry := range mapping.Pairs() {
			guarded := p.guarded
			rules = append(rules, p.rule(entry, hasAction, reshaped))
			p.guarded = guarded
		}
	}
	return rules
}

// rule plans one check. swaps are those of the step's own action.
func (p *planner) rule(entry yamldoc.Entry, hasAction bool, swaps [][2]string) *plan.Rule {
	name, _ := p.arrayNamed(entry.Key)
	rule := &plan.Rule{Array: name}
	expected := entry.Value
	if entry.Value.Kind == yamldoc.Mapping {
		expected = entry.Value.Get("equals")
	}
	reads := p.whole(name.Text, func() {
		element := p.elementOf(name.Text)
		if entry.Value.Kind == yamldoc.Mapping {
			if p.ruleKeys(rule, entry.Value); entry.Value.Get("of") != nil {
				element = dtype.F64.Type()
			}
		}
		if expected != nil {
			rule.Equals = p.arrayValues(expected, element)
		}
	}, func(scope *formula.Scope) ([]formula.Read, error) {
		var first error
		for _, shape := range shapesAfter(name.Text, swaps, scope.Arrays) {
			scope.Over = &formula.ArrayType{Type: scope.Over.Type, Shape: shape}
			reads, err := p.compileRule(rule, expected, scope, hasAction)
			if err == nil {
				return reads, nil
			}
			if first == nil {
				first = err
			}
		}
		return nil, first
	})
	p.guarded = p.guarded || rule.Where != nil
	p.checkReads(reads)
	return rule
}

// shapesAfter lists the shapes that an array may have once a step has made these swaps, any number of times.
func shapesAfter(name string, swaps [][2]string, before layout) []dtype.Shape {
	var shapes []dtype.Shape
	reached := map[string]bool{name: true}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, pair := range swaps {
			for side, other := range []string{pair[1], pair[0]} {
				if arrayType, known := before[other]; known && pair[side] == queue[0] && !reached[other] {
					reached[other], queue, shapes = true, append(queue, other), append(shapes, arrayType.Shape)
				}
			}
		}
	}
	return append(shapes, before[name].Shape)
}

func (p *planner) ruleKeys(rule *plan.Rule, n *node) {
	p.atMostOne(n, "the expected contents come from one of them", "equals", "file")
	p.onlyBeside(n, "key", "file")
	p.onlyBeside(n, "golden", "file")
	rule.Holds, rule.Of, rule.Where = p.formula(n.Get("holds")), p.formula(n.Get("of")), p.formula(n.Get("where"))
	rule.Atol, rule.Rtol, rule.ULP = p.formula(n.Get("atol")), p.formula(n.Get("rtol")), p.formula(n.Get("ulp"))
	rule.Outliers, rule.Sample = p.formula(n.Get("outliers")), p.formula(n.Get("sample"))
	rule.Bits, rule.Unordered = p.flag(n.Find("bits"), false), p.flag(n.Find("unordered"), false)
	golden := p.flag(n.Find("golden"), false)
	if n.Damaged {
		p.incomplete++
	}
	if n.Get("file") == nil {
		return
	}
	if rule.Equals = p.fileValues(n); rule.Equals == nil {
		p.incomplete++
	} else if rule.Equals.File.Golden = golden; golden {
		p.checkWritable(plan.Name{Text: rule.Equals.File.Path, Pos: rule.Equals.Pos}, "a golden file")
	}
}

func (p *planner) compileRule(rule *plan.Rule, expected *node, scope *formula.Scope, hasAction bool) ([]formula.Read, error) {
	if err := checkNesting(expected, rule.Array.Text, scope.Over.Shape); err != nil {
		return nil, err
	}
	check, err := verify.Compile(rule, scope, hasAction)
	if err != nil {
		return nil, err
	}
	// A golden file may be missing or stale until --update writes it.
	if rule.Equals == nil || rule.Equals.File == nil || rule.Equals.File.Golden || rule.Of != nil || p.mayLackFiles() {
		return check.Reads(), nil
	}
	file := rule.Equals.File
	stored, err := arrayfile.Open(file.Path, file.Key, scope.Over.Type)
	if err == nil {
		err = arrayfile.Fit(file.Path, stored, scope.Over.Shape)
	}
	return check.Reads(), diag.Place(err, rule.Equals.Pos)
}
