package loader

import (
	"math"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

type param struct {
	lazy[*paramValue]
	key       *node
	unmatched bool // it has values by device, and none for this one
}

// paramValue is a param's text, and the number that it comes to if it is a formula.
type paramValue struct {
	text     string
	expr     *formula.Expr // nil, with parseErr, where the text is no formula
	parseErr error
	number   dtype.Number
	isNumber bool
}

func (p *planner) declareParams() {
	for _, entry := range p.root.Get("params").Pairs() {
		if p.combination.index(entry.Key.Text) < 0 {
			if value, isSet := p.setting(entry.Key.Text); isSet {
				entry.Value = value
			}
			p.declareParam(entry)
		}
	}
	for _, entry := range p.combination {
		if p.params[entry.Key.Text] == nil { // the matrix has reported a repeat
			p.declareParam(entry)
		}
	}
}

func (p *planner) declareParam(entry yamldoc.Entry) {
	if !p.declare(nameOf(entry.Key), "a param") {
		return
	}
	declared := &param{key: entry.Key}
	declared.name, declared.work = entry.Key.Text, func() *paramValue {
		value := p.forDevice(entry.Value)
		if value == nil && len(entry.Value.Entries) > 0 && p.standIn {
			value = entry.Value.Entries[0].Value // to check the rest of the job with
		}
		declared.unmatched = value == nil && len(entry.Value.Entries) > 0
		return p.evaluateParam(value)
	}
	p.params[declared.name], p.paramOrder = declared, append(p.paramOrder, declared)
}

// param returns the value of a param that the job uses at a place.
func (p *planner) param(used *param, at diag.Pos) *paramValue {
	value := used.get(p, at)
	if used.unmatched {
		p.fail(used.key.Pos(), "the param %q has no value for this device, %s (%s)", used.name, p.target.Kind, p.target.Arch).
			hint(`add a pattern that matches it, such as %s or "*", or say in `+"`requires`"+` which devices the job is for`, p.target.Kind)
	}
	return value
}

func (p *planner) evaluateParam(n *node) *paramValue {
	text, locate, ok := p.substitute(n, asText)
	if !ok {
		return nil
	}
	value := &paramValue{text: text}
	if _, isType := dtype.Named(text); isType && p.declared[text].what == "" {
		value.expr = &formula.Expr{Op: formula.Name, Text: text, Pos: n.Pos()} // for sizeof
		return value
	}
	if text != n.Text {
		text, locate, _ = p.substitute(n, asFormula)
	}
	if value.expr, value.parseErr = formula.Parse(text, locate); value.parseErr != nil {
		return value
	}
	if value.expr.Op == formula.Literal {
		value.number, value.isNumber = value.expr.Number, true
		return value
	}
	if p.readsAsText(value.expr) {
		return value
	}
	whole := true
	expanded, err := formula.Expand(value.expr, func(name string, at diag.Pos) (*formula.Expr, error) {
		meaning, ok, err := p.jobName(name, at)
		whole = whole && ok
		return meaning, err
	})
	if !whole {
		return nil
	}
	if err != nil {
		return value
	}
	p.planTypesIn(expanded)
	if program, err := formula.Compile(expanded, &formula.Scope{Types: p.job.Types}); err == nil {
		value.number, value.isNumber = program.Constant()
	}
	return value
}

// readsAsText reports whether what parses as a formula has words that no formula over params has, as out/x.npy does.
func (p *planner) readsAsText(e *formula.Expr) bool {
	switch e.Op {
	case formula.Member:
		return e.Args[0].Text != "device"
	case formula.Name:
		if p.params[e.Text] != nil {
			return false
		}
		_, err := formula.Compile(e, &formula.Scope{})
		return err != nil || p.arrays[e.Text] != nil
	case formula.Call, formula.Generator:
		return false
	}
	return slices.ContainsFunc(e.Args, p.readsAsText)
}

var deviceFacts = []string{"device.warp_size", "device.compute_units", "device.memory", "device.max_shared"}

// jobName gives the meaning of a param or a device fact, and nil for any other name. It is not ok if the name's own
// mistake has been reported.
func (p *planner) jobName(name string, at diag.Pos) (meaning *formula.Expr, ok bool, err error) {
	if fact := slices.Index(deviceFacts, name); fact >= 0 {
		info := p.device()
		return literal(dtype.Int([]int64{int64(info.WarpSize), int64(info.ComputeUnits), info.Memory, info.MaxShared}[fact]), at), true, nil
	}
	if strings.HasPrefix(name, "device.") {
		return nil, true, diag.At(at, "unknown device fact %q", name).WithHint("the facts are: %s", strings.Join(deviceFacts, ", "))
	}
	used := p.params[name]
	if used == nil {
		return nil, true, nil
	}
	switch value := p.param(used, at); {
	case value == nil:
		return nil, false, nil
	case value.isNumber && castOf(value.expr) == dtype.None:
		return literal(value.number, at), true, nil
	default:
		return value.expr, true, value.parseErr
	}
}

func literal(number dtype.Number, at diag.Pos) *formula.Expr {
	return &formula.Expr{Op: formula.Literal, Number: number, Pos: at}
}

// castOf returns the kind that a formula such as f32(x) is cast to, if it is a cast.
func castOf(e *formula.Expr) dtype.Kind {
	if e.Op == formula.Call && len(e.Args) == 1 {
		if t, ok := dtype.Named(e.Text); ok && t.Kind != dtype.Struct {
			return t.Kind
		}
	}
	return dtype.None
}

// spelling is what $NAME stands for. A whole float keeps its point where that changes a division: in a formula, and
// where it was written with one.
func (v *paramValue) spelling(use textUse) string {
	if !v.isNumber {
		return v.text
	}
	text := v.number.String()
	writtenWithPoint := v.expr.Op == formula.Literal && strings.Contains(v.text, ".") && !strings.ContainsAny(v.text, "eE")
	switch {
	case v.number.Kind == dtype.F64 && !strings.ContainsAny(text, ".en") && (use == asFormula || writtenWithPoint):
		return text + ".0"
	case v.number.Kind == dtype.U64 && use == asFormula:
		return text + "u"
	}
	return text
}

// paramValues works out every param, used or not, for the report.
func (p *planner) paramValues() []plan.Param {
	var values []plan.Param
	for _, declared := range p.paramOrder {
		before := len(p.mistakes)
		value := declared.get(p, declared.key.Pos())
		// A param that no step uses needs no value on this device.
		p.mistakes = append(p.mistakes[:before], slices.DeleteFunc(p.mistakes[before:], p.isUnmatchedParam)...)
		if value != nil {
			finite := !math.IsNaN(value.number.Float()) && !math.IsInf(value.number.Float(), 0)
			text := strings.ReplaceAll(value.spelling(asText), dirMark, "$dir")
			values = append(values, plan.Param{Name: declared.name, Value: text, IsNumber: value.isNumber && finite})
		}
	}
	return values
}

func (p *planner) isUnmatchedParam(mistake *diag.Error) bool {
	return slices.ContainsFunc(p.paramOrder, func(declared *param) bool {
		return declared.unmatched && declared.key.Pos() == mistake.Pos
	})
}

func (p *planner) paramNames() []string {
	names := make([]string, len(p.paramOrder))
	for n, declared := range p.paramOrder {
		names[n] = declared.name
	}
	return names
}
