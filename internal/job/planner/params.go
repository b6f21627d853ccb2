package planner

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// paramReader reads text, into which it puts params and what is known of the device.
type paramReader struct {
	formReader
	path     string
	target   device.Info
	standIn  bool
	patterns []string
	job      *plan.Job
	required device.Feature // by `requires`

	params      map[string]*param
	paramOrder  []*param
	substituted int                           // bytes that $NAME has added
	types       map[string]*lazy[*dtype.Type] // by their names in lower case; a param may use sizeof
}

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

func (r *paramReader) declareParams(entries []yamldoc.Entry) {
	r.params = map[string]*param{}
	for _, entry := range entries {
		r.declareParam(entry)
	}
}

func (r *paramReader) declareParam(entry yamldoc.Entry) {
	if !r.declare(nameOf(entry.Key), "a param") {
		return
	}
	declared := &param{key: entry.Key}
	declared.name, declared.work = entry.Key.Text, func() *paramValue {
		value := r.forDevice(entry.Value)
		if value == nil && len(entry.Value.Entries) > 0 && r.standIn {
			value = entry.Value.Entries[0].Value // to check the rest of the job with
		}
		declared.unmatched = value == nil && len(entry.Value.Entries) > 0
		return r.evaluateParam(value)
	}
	r.params[declared.name], r.paramOrder = declared, append(r.paramOrder, declared)
}

// param returns the value of a param that the job uses at a place.
func (r *paramReader) param(used *param, at diag.Pos) *paramValue {
	value := used.get(&r.formReader, at)
	if used.unmatched {
		r.Fail(used.key.Pos(), "the param %q has no value for this device, %s (%s)", used.name, r.target.Kind, r.target.Arch).
			Hint(`add a pattern that matches it, such as %s or "*", or say in `+"`requires`"+` which devices the job is for`, r.target.Kind)
	}
	return value
}

func (r *paramReader) evaluateParam(n *node) *paramValue {
	text, locate, ok := r.substitute(n, asText)
	if !ok {
		return nil
	}
	value := &paramValue{text: text}
	if _, isType := dtype.Named(text); isType && r.declared[text].what == "" {
		value.expr = &formula.Expr{Op: formula.Name, Text: text, Pos: n.Pos()} // for sizeof
		return value
	}
	if text != n.Text {
		text, locate, _ = r.substitute(n, asFormula)
	}
	value.expr, value.parseErr = formula.Parse(text, locate)
	if value.parseErr != nil {
		return value
	}
	if value.expr.Op == formula.Literal {
		value.number, value.isNumber = value.expr.Number, true
		return value
	}
	if r.readsAsText(value.expr) {
		return value
	}
	whole := true
	expanded, err := formula.Expand(value.expr, func(name string, at diag.Pos) (*formula.Expr, error) {
		meaning, ok, err := r.jobName(name, at)
		whole = whole && ok
		return meaning, err
	})
	if !whole {
		return nil
	}
	if err != nil {
		return value
	}
	r.planTypesIn(expanded)
	if program, err := formula.Compile(expanded, &formula.Scope{Types: r.job.Types}); err == nil {
		value.number, value.isNumber = program.Constant()
	}
	return value
}

// readsAsText reports whether what parses as a formula has words that no formula over params has, as out/x.npy does.
func (r *paramReader) readsAsText(e *formula.Expr) bool {
	switch e.Op {
	case formula.Member:
		return e.Args[0].Text != "device"
	case formula.Name:
		if r.params[e.Text] != nil {
			return false
		}
		_, err := formula.Compile(e, &formula.Scope{})
		return err != nil || r.isArray(e)
	case formula.Call, formula.Generator:
		return false
	}
	return slices.ContainsFunc(e.Args, r.readsAsText)
}

var deviceFacts = []string{"device.warp_size", "device.compute_units", "device.memory", "device.max_shared", freeMemory, "device.clock_rate"}

const freeMemory = "device.free_memory"

// jobName gives the meaning of a param or a device fact, and nil for any other name. It is not ok if the name's own
// mistake has been reported.
func (r *paramReader) jobName(name string, at diag.Pos) (meaning *formula.Expr, ok bool, err error) {
	if fact := slices.Index(deviceFacts, name); fact >= 0 {
		info := r.device()
		r.job.UsesFreeMemory = r.job.UsesFreeMemory || name == freeMemory
		facts := []int64{int64(info.WarpSize), int64(info.ComputeUnits), info.Memory, info.MaxShared, cmp.Or(info.FreeMemory, info.Memory), info.ClockRate}
		return literal(dtype.Int(facts[fact]), at), true, nil
	}
	if strings.HasPrefix(name, "device.") {
		return nil, true, diag.At(at, "unknown device fact %q", name).WithHint("the facts are: %s", strings.Join(deviceFacts, ", "))
	}
	used := r.params[name]
	if used == nil {
		return nil, true, nil
	}
	switch value := r.param(used, at); {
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
func (r *paramReader) paramValues() []plan.Param {
	var values []plan.Param
	for _, declared := range r.paramOrder {
		before := len(r.mistakes)
		value := declared.get(&r.formReader, declared.key.Pos())
		// A param that no step uses needs no value on this device.
		r.mistakes = append(r.mistakes[:before], slices.DeleteFunc(r.mistakes[before:], r.isUnmatchedParam)...)
		if value != nil {
			finite := !math.IsNaN(value.number.Float()) && !math.IsInf(value.number.Float(), 0)
			text := strings.ReplaceAll(value.spelling(asText), dirMark, "$dir")
			values = append(values, plan.Param{Name: declared.name, Value: text, IsNumber: value.isNumber && finite})
		}
	}
	return values
}

func (r *paramReader) isUnmatchedParam(mistake *diag.Error) bool {
	return slices.ContainsFunc(r.paramOrder, func(declared *param) bool {
		return declared.unmatched && declared.key.Pos() == mistake.Pos
	})
}

func (r *paramReader) paramNames() []string {
	names := make([]string, len(r.paramOrder))
	for n, declared := range r.paramOrder {
		names[n] = declared.name
	}
	return names
}

// planTypesIn works out the job's types that a formula measures, under the spelling that it uses.
func (r *paramReader) planTypesIn(e *formula.Expr) {
	if len(r.types) == 0 {
		return
	}
	if e.Op == formula.Call && e.Text == "sizeof" && len(e.Args) == 1 {
		if declared := r.types[strings.ToLower(e.Args[0].Text)]; declared != nil {
			t := declared.get(&r.formReader, e.Args[0].Pos)
			if t == nil {
				t = dtype.U8.Type() // its mistake has been reported
			}
			r.addType(e.Args[0].Text, t)
		}
	}
	for _, arg := range e.Args {
		r.planTypesIn(arg)
	}
}

func (r *paramReader) addType(name string, t *dtype.Type) {
	if r.job.Types == nil {
		r.job.Types = map[string]*dtype.Type{}
	}
	r.job.Types[name] = t
}
