package verify

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// typeNamed knows the built-in types and "item", a struct with padding.
func typeNamed(name string) *dtype.Type {
	if name == "item" {
		return dtype.NewStruct(name, []dtype.Field{
			{Name: "live", Type: dtype.Bool.Type()}, {Name: "mass", Type: dtype.F32.Type()}, {Name: "id", Type: dtype.I32.Type()},
		})
	}
	t, _ := dtype.Named(name)
	return t
}

func poisoned(t *dtype.Type, count int) []byte { return bytes.Repeat(t.Poison(), count)[:count*t.Size] }

// written reads "f32: 1 nan P #80000000": a type, then each scalar as a number, P for poison, or # and its bits.
// Padding stays poison.
func written(text string) *contents.Array {
	name, scalars, _ := strings.Cut(text, ":")
	t, words := typeNamed(name), strings.Fields(scalars)
	leaves := t.Leaves()
	data := poisoned(t, len(words)/len(leaves))
	for n, word := range words {
		l := leaves[n%len(leaves)]
		to := data[n/len(leaves)*t.Size+l.Offset:]
		switch {
		case word == "P":
		case word[0] == '#':
			l.Kind.Unsigned().Store(to, dtype.Uint(must(strconv.ParseUint(word[1:], 16, 64))))
		case l.Kind.IsFloat():
			l.Kind.Store(to, dtype.Float(must(strconv.ParseFloat(word, 64))))
		case l.Kind.IsSigned():
			l.Kind.Store(to, dtype.Int(must(strconv.ParseInt(word, 10, 64))))
		default:
			l.Kind.Store(to, dtype.Uint(must(strconv.ParseUint(word, 10, 64))))
		}
	}
	return contents.Held(t, dtype.Shape{int64(len(words) / len(leaves))}, data)
}

// computed returns an array whose elements are value(i), or poison where that is unset.
func computed(kind dtype.Kind, shape dtype.Shape, value func(i int64) float64) *contents.Array {
	data := poisoned(kind.Type(), int(shape.Count()))
	for i := range shape.Count() {
		if v := value(i); v != unset {
			kind.Store(data[int(i)*kind.Size():], dtype.Float(v))
		}
	}
	return contents.Held(kind.Type(), shape, data)
}

const unset = -12345.678

func positionOf(node *yaml.Node) diag.Pos {
	return diag.Pos{File: "job.yaml", Line: node.Line, Column: node.Column}
}

func formulaOf(node *yaml.Node) *plan.Formula {
	locate := func(offset int) diag.Pos {
		pos := positionOf(node)
		pos.Column += offset
		return pos
	}
	return &plan.Formula{Text: node.Value, Pos: positionOf(node), Expr: must(formula.Parse(node.Value, locate))}
}

func valuesOf(node *yaml.Node) *plan.Values {
	values := &plan.Values{Pos: positionOf(node)}
	switch node.Kind {
	case yaml.SequenceNode:
		values.Form = plan.FromList
		for _, item := range node.Content {
			values.List = append(values.List, valuesOf(item))
		}
	case yaml.MappingNode:
		values.Form = plan.FromFields
		for n := 0; n < len(node.Content); n += 2 {
			name := plan.Name{Text: node.Content[n].Value, Pos: positionOf(node.Content[n])}
			values.Fields = append(values.Fields, plan.FieldValues{Name: name, Values: valuesOf(node.Content[n+1])})
		}
	default:
		values.Formula = formulaOf(node)
	}
	return values
}

// ruleOf reads a rule for the array y as a job has it, less the braces.
func ruleOf(text string) *plan.Rule {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &document); err != nil {
		panic(err)
	}
	rule := &plan.Rule{Array: plan.Name{Text: "y", Pos: positionOf(document.Content[0])}}
	formulas := map[string]**plan.Formula{"holds": &rule.Holds, "of": &rule.Of, "where": &rule.Where, "atol": &rule.Atol,
		"rtol": &rule.Rtol, "ulp": &rule.ULP, "outliers": &rule.Outliers, "sample": &rule.Sample}
	for pairs := document.Content[0].Content; len(pairs) > 0; pairs = pairs[2:] {
		switch key, value := pairs[0].Value, pairs[1]; key {
		case "equals":
			rule.Equals = valuesOf(value)
		case "file":
			rule.Equals = &plan.Values{Form: plan.FromFile, Pos: positionOf(value), File: &plan.File{Path: value.Value}}
		case "golden":
			rule.Equals.File.Golden = true
		case "bits":
			rule.Bits = true
		case "unordered":
			rule.Unordered = true
		default:
			*formulas[key] = formulaOf(value)
		}
	}
	return rule
}

// inputsOf has the array y, the array x if one is given, and the loop variable k, which is 2.
func inputsOf(actual *contents.Array, x ...*contents.Array) *Inputs {
	in := &Inputs{Inputs: fill.Inputs{Inputs: formula.Inputs{
		Arrays: map[string]*contents.Array{"y": actual}, Actual: actual, Variables: []int64{2},
	}}}
	for _, array := range x {
		in.Arrays["x"] = array
	}
	return in
}

func compileFor(in *Inputs, rule string, hasAction bool) (*Check, error) {
	scope := &formula.Scope{Arrays: map[string]formula.ArrayType{}, Variables: []string{"k"},
		Over: &formula.ArrayType{Type: in.Actual.Type, Shape: in.Actual.Shape}}
	for name, array := range in.Arrays {
		scope.Arrays[name] = formula.ArrayType{Type: array.Type, Shape: array.Shape}
	}
	return Compile(ruleOf(rule), scope, hasAction)
}

func attempt(in *Inputs, rule string) (result.Check, error) {
	check, err := compileFor(in, rule, true)
	if err != nil {
		return result.Check{}, err
	}
	return check.Run(in)
}

// verdictOf runs a rule, and holds the result to what every result must be.
func verdictOf(t testing.TB, in *Inputs, rule string) result.Check {
	t.Helper()
	got, err := attempt(in, rule)
	if err != nil {
		t.Fatalf("%s: %v", rule, err)
	}
	if _, err := json.Marshal(got); err != nil {
		t.Errorf("%s: %v", rule, err)
	}
	if got.Summary == "" || strings.Contains(got.Summary, "\n") || got.NeverWritten > 0 && !strings.Contains(got.Summary, "never written") {
		t.Errorf("%s: the summary is %q", rule, got.Summary)
	}
	if got.Status == result.Failed && int64(len(got.First)) != min(got.Mismatches, mostListed) {
		t.Errorf("%s: %d of %d mismatches are listed", rule, len(got.First), got.Mismatches)
	}
	if got.Map != nil {
		total := int64(0)
		for _, count := range got.Map.Mismatches {
			total += count
		}
		if total != got.Mismatches {
			t.Errorf("%s: the map has %d of %d mismatches", rule, total, got.Mismatches)
		}
	}
	return got
}
