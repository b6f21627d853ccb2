package verify

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// judgement is a rule on an array, and the outcome: "pass" or "fail", the mismatches, and how many were never written.
type judgement struct{ actual, rule, want string }

func outcome(got result.Check) string {
	return fmt.Sprint(string(got.Status)[:4], " ", got.Mismatches, " ", got.NeverWritten)
}

func judgeAll(t *testing.T, cases []judgement) {
	t.Helper()
	for _, c := range cases {
		if got := verdictOf(t, inputsOf(written(c.actual)), c.rule); outcome(got) != c.want {
			t.Errorf("%s on %s: got %s (%s), want %s", c.rule, c.actual, outcome(got), got.Summary, c.want)
		}
	}
}

func TestExactMatchAndSpecialValues(t *testing.T) {
	judgeAll(t, []judgement{
		{"f32: 0 1 2", "equals: i", "pass 0 0"},
		{"f32: 0 1 3", "equals: [0, 1, 2]", "fail 1 0"},
		{"f32: 0.1", "equals: 0.1", "pass 0 0"},
		{"f16: 0.1", "equals: 0.1", "pass 0 0"},
		{"f32: -0 0", "equals: [0.0, -0.0]", "pass 0 0"},
		{"f32: -0 0", "equals: 0, bits: true", "fail 1 0"},
		{"f32: #ffc00001 #7fffffff", "equals: nan", "pass 0 0"},
		{"f32: #7fc00000 #7fffffff", "equals: nan, bits: true", "fail 1 0"},
		{"f32: nan 1 -inf 5 nan inf inf", "equals: [1, inf, inf, nan, nan, inf, 1], atol: 1e300, rtol: 1e300, ulp: 1 << 62", "fail 5 0"},
		{"f32: inf", "equals: 3.4028234e38, ulp: 1", "fail 1 0"},
		{"f8e4m3: nan 448", "equals: 448, ulp: 1", "fail 1 0"},
		{"u8: 255 0", "equals: i + 255", "pass 0 0"},
		{"f32:", "equals: 1", "pass 0 0"},
		{"f32:", "holds: min(actual) > 0, where: i > 3, outliers: 1", "pass 0 0"},
		{"bool: 0 1 #2 #ff", "equals: i > 0", "fail 2 0"},
		{"bool: 0 1 #2", "equals: i > 0, atol: 5, outliers: 1", "fail 1 0"},
		{"bool: 1 #2", "holds: 'actual[i]'", "fail 1 0"},
		{"bool: 1 #2", "holds: all(actual)", "fail 1 0"},
	})
}

func TestTolerances(t *testing.T) {
	judgeAll(t, []judgement{
		{"f64: 101.5 98.5 101.75", "equals: 100, atol: 0.5, rtol: 0.01", "fail 1 0"},
		{"f64: -100.5", "equals: -100, rtol: 0.01", "pass 0 0"},
		{"f64: 2", "equals: 1, rtol: 0.5", "fail 1 0"}, // relative to the expected value, not the actual one
		{"f64: 1", "equals: 2, rtol: 0.5", "pass 0 0"},
		{"f64: 1e-300", "equals: 0, rtol: 1e300", "fail 1 0"},
		{"f64: 1.7e308", "equals: -1.7e308, rtol: 1.5", "fail 1 0"},
		{"f64: 1.7e308", "equals: -1.7e308, rtol: 2", "pass 0 0"},
		{"f64: 1e300", "equals: 1e-300", "fail 1 0"},
		{"f32: -1e-45", "equals: 1e-45, ulp: 2", "pass 0 0"},
		{"f32: -1e-45", "equals: 1e-45, ulp: 1", "fail 1 0"},
		{"f16: #3c02 #3bfe #3c03", "equals: 1, ulp: 2", "fail 1 0"},
		{"f32: #49742401 0.001 0.1", "equals: [1e6, 0, 0], ulp: 1, atol: 0.01", "fail 1 0"},
		{"f32: 2 3", "equals: 0, atol: k", "fail 1 0"},
		{"u64: 18446744073709551614", "equals: 18446744073709551615", "fail 1 0"},
		{"u64: 18446744073709551614 18446744073709551613", "equals: 18446744073709551615, atol: 1.9", "fail 1 0"},
		{"u64: 0", "equals: 18446744073709551615, atol: 1", "fail 1 0"},
		{"i64: -9223372036854775808", "equals: 9223372036854775807, ulp: 1", "fail 1 0"},
		{"i64: -9223372036854775808", "equals: 9223372036854775807, rtol: 3", "pass 0 0"},
		{"i64: 9007199254740993 9007199254740994", "equals: 0, atol: 9007199254740993", "fail 1 0"},
		{"i8: -128 -111 -110", "equals: -100, rtol: 0.1", "fail 2 0"},
		{"f32: 0 9 9 0", "equals: 0, outliers: 2", "pass 2 0"},
		{"f32: 0 9 9 0", "equals: 0, outliers: 1", "fail 2 0"},
		{"f32: 0 nan 0 0", "equals: 0, outliers: 2", "fail 1 0"},
		{"f32: 0 inf 0 0", "equals: 0, outliers: 2", "fail 1 0"},
		{"f32: 0 0 0 0", "equals: [0, inf, 0, 0], outliers: 2", "fail 1 0"},
		{"f32: 0 P 0 0", "equals: 0, outliers: 9", "fail 1 1"},
		{"i32: 0 P 0 0", "equals: 0, outliers: 2", "fail 1 1"},
		{"f32: 1 0 1", "holds: 'actual[i] > 0', outliers: 1", "pass 1 0"},
		{"f32: 1 nan 1", "holds: 'actual[i] > 0', outliers: 1", "fail 1 0"},
	})
}

func TestOutliersMayExceedASmallArray(t *testing.T) {
	judgeAll(t, []judgement{
		{"f32: 1", "equals: 1, outliers: 3", "pass 0 0"},
		{"f32: 1 2", "equals: 1, outliers: 3", "pass 1 0"},
		{"f32: 1 nan", "equals: 1, outliers: 3", "fail 1 0"},
	})
}

func TestPoisonFailsEveryRuleInAFloatArray(t *testing.T) {
	for _, kind := range []string{"f16", "bf16", "f32", "f64", "f8e4m3", "f8e5m2", "f8e4m3fnuz", "f8e5m2fnuz"} {
		for _, rule := range []string{
			"equals: nan", "equals: 'y[i]'", "equals: 'y[i]', bits: true", "equals: nan, unordered: true", "equals: nan, sample: 2",
			"holds: '!(actual[i] > 1)'", "holds: isnan(sum(actual))", "of: 'isnan(actual[i])', equals: 1",
			"of: sum(actual), equals: nan", "of: 'actual[i]', equals: nan, unordered: true",
		} {
			// The place and the length vary how a scan by words meets it.
			for _, at := range []int{1, 7, 30, 66} {
				elements := slices.Repeat([]string{"nan"}, 68)
				elements[at] = "P"
				got := verdictOf(t, inputsOf(written(kind+": "+strings.Join(elements, " "))), rule)
				if got.Status != result.Failed || got.NeverWritten == 0 || got.NeverWritten > 1 && !strings.HasSuffix(kind, "fnuz") {
					t.Errorf("%s on %s with poison at %d: %s", rule, kind, at, outcome(got))
				}
			}
		}
	}
}

func TestANaNLikePoisonPassesInAnInitialisedArray(t *testing.T) {
	in := inputsOf(written("f8e4m3fnuz: nan nan"))
	if got := verdictOf(t, in, "equals: nan"); !strings.Contains(got.LikelyCause, "`init`") {
		t.Errorf("the cause is %q", got.LikelyCause)
	}
	wide := inputsOf(written("f32: P"))
	in.Initialised, wide.Initialised = true, true
	for _, rule := range []string{"equals: nan", "holds: 'isnan(actual[i])'"} {
		if got := outcome(verdictOf(t, in, rule)); got != "pass 0 0" {
			t.Errorf("%s: %s", rule, got)
		}
		if got := outcome(verdictOf(t, wide, rule)); got != "pass 0 0" {
			t.Errorf("%s on a NaN with poison's bits: %s", rule, got)
		}
	}
}

func TestPoisonInIntegers(t *testing.T) {
	judgeAll(t, []judgement{
		{"i32: P", "equals: 0x7FF57FF5", "pass 0 0"},
		{"i32: 1 P", "holds: 'actual[i] > 0'", "fail 1 1"},
		{"u64: 1 P", "holds: max(actual) > 0", "fail 1 1"},
		{"u32: 1 P", "of: 'actual[i] > 0', equals: 1", "fail 1 1"},
		{"i32: 0 P", "holds: 'y[actual[i]] == 0'", "fail 1 1"}, // and no index out of range
		{"i32: 0 P", "of: 'y[actual[i]]', equals: 0", "fail 1 1"},
		{"i16: 1 P", "holds: 'actual[i] > 0'", "pass 0 0"},
		{"i16: 1 P 3", "equals: 1", "fail 2 1"},
		{"u8: 1 P P P", "equals: 1", "fail 3 3"},
		{"u8: 1 1 245 1", "equals: 1", "fail 1 0"},
		{"bool: 1 P 1", "equals: 1", "fail 1 1"},
	})
}

func TestHoldsAndOf(t *testing.T) {
	judgeAll(t, []judgement{
		{"i32: 1 2 2 1", "holds: 'i == 0 || actual[i-1] <= actual[i]'", "fail 1 0"},
		{"i32: 1 2", "holds: sum(actual) == 3", "pass 0 0"},
		{"i32: 1 2", "holds: sum(actual) == 4", "fail 1 0"},
		{"f32: 1 nan 0", "holds: 'actual[i]'", "fail 2 0"},
		{"i32: 1 2", "equals: i + 1, holds: 'actual[i] > 0'", "pass 0 0"},
		{"i32: 1 2", "equals: i + 1, holds: 'actual[i] > 1'", "fail 1 0"},
		{"i32: 1 2", "equals: i, holds: 'actual[i] > 0'", "fail 2 0"},
		{"u8: 200 200", "of: sum(actual), equals: 400", "pass 0 0"},
		{"u8: 200 200", "of: sum(actual), equals: 144", "fail 1 0"},
		{"i32: 1 2", "of: sum(actual), equals: 3.5", "fail 1 0"},
		{"i32: 1 2", "of: sum(actual), equals: 3.5, atol: 0.5", "pass 0 0"},
		{"i32: 1 2", "of: sum(actual), equals: 3 + i", "fail 1 0"},
		{"i64: 9007199254740993", "of: sum(actual), equals: 9007199254740992", "fail 1 0"},
		{"u64: 18446744073709551615", "of: sum(actual), equals: -1", "fail 1 0"},
		{"u64: 18446744073709551615", "of: sum(actual), equals: 1.8e19, rtol: 0.1", "pass 0 0"},
		{"f32: 0.1", "of: sum(actual), equals: 0.1", "fail 1 0"}, // as f64
		{"f32: 1 nan", "of: sum(actual), equals: 1, atol: 1e300", "fail 1 0"},
		{"f32: 1 -2 4", "of: 'abs(actual[i])', equals: [1, 2, 3]", "fail 1 0"},
		{"f32: -3 1 -2", "of: 'abs(actual[i])', equals: i + 1, unordered: true", "pass 0 0"},
	})
}

func TestWhere(t *testing.T) {
	judgeAll(t, []judgement{
		{"f32: 0 P 2 9", "equals: i, where: i % 2 == 0", "pass 0 0"},
		{"f32: 0 P 2 9", "equals: i, where: i > 0", "fail 2 1"},
		{"f32: 0 1", "equals: i, where: i > 8", "fail 0 0"},
		{"f32: 0 1", "holds: sum(actual) == 1, where: false", "fail 0 0"},
		{"f32: 0 1", "equals: i, where: false, unordered: true", "fail 0 0"},
		{"f32: 0 1 2 3", "equals: i, where: false, sample: 2", "fail 0 0"},
		{"i32: 9 6 3", "equals: 6 / i, where: i > 0", "pass 0 0"},
		{"i32: 1 2 3", "holds: 'actual[i - 1] < actual[i]', where: i", "pass 0 0"},
		{"i32: 1 2 3", "of: 'actual[i] - actual[i - 1]', equals: 1, where: 0.5 * i", "pass 0 0"},
		{"i32: -1 1 -1", "equals: i, where: 'actual[i] >= 0'", "pass 0 0"},
		{"f32: 5 P", "of: 'actual[0]', equals: 5", "fail 1 1"},
		{"f32: 5 P", "of: 'actual[0]', equals: 5, where: i == 0", "pass 0 0"},
		{"i32: 5 P", "holds: max(actual) > 9, where: i == 0", "fail 1 1"},
		{"i32: 5 P", "of: sum(actual) > 9, equals: 1, where: i == 0", "fail 1 1"},
		{"i32: 5 P", "of: 'cumsum(actual)[i]', equals: 5, where: i == 0", "pass 0 0"},
	})
}

func TestStructs(t *testing.T) {
	judgeAll(t, []judgement{
		{"item: 1 0.5 0  1 0.5 1", "equals: {live: true, mass: 0.5, id: i}", "pass 0 0"},
		{"item: 0 9 9  1 0.5 1", "equals: {live: true, mass: 0.5, id: i}", "fail 1 0"},
		{"item: P P 0  #7 9 1", "equals: {id: i}", "pass 0 0"},
		{"item: 1 P 0", "equals: {mass: nan}", "fail 1 1"},
		{"item: P P 4  P 2 P", "equals: [{id: 4}, {mass: 2}]", "pass 0 0"},
		{"item: P P 4  P 3 P", "equals: [{id: 4}, {mass: 2}]", "fail 1 0"},
		{"item: P 1 P", "holds: 'actual[i].mass > 0'", "pass 0 0"},
		{"item: P 1 P", "holds: 'actual[i].mass > 0 && actual[i].id > 0'", "fail 1 1"},
		{"item: 1 nan 9  1 1 1", "equals: {mass: 1, id: 1}, outliers: 1", "fail 1 0"},
	})
}

func TestUnordered(t *testing.T) {
	judgeAll(t, []judgement{
		{"i32: 1 -1 0", "equals: i - 1, unordered: true", "pass 0 0"},
		{"i32: 0 0 1", "equals: [0, 1, 1], unordered: true", "fail 1 0"},
		{"i32: 2 1 P P", "equals: 2 / (2 - i), where: i < 2, unordered: true", "pass 0 0"},
		{"i32: 1 P 2", "equals: i + 1, unordered: true", "fail 1 1"},
		{"f32: #ffc00000 -0 -inf 1", "equals: [1, 0, nan, -inf], unordered: true", "pass 0 0"},
		{"f8e5m2fnuz: -1 2 0", "equals: [2, 0, -1], unordered: true", "pass 0 0"},
		{"f32: -0 0 0", "equals: [0.0, -0.0, -0.0], unordered: true, bits: true", "fail 1 0"},
		{"f64: 2.01 -0.001 0.99", "equals: i, unordered: true, atol: 0.02", "pass 0 0"},
		{"item: P P 1  P P 0", "equals: {id: i}, unordered: true", "pass 0 0"},
		{"item: 1 0.5 1  1 1.5 0", "equals: {mass: 0.5 + i, id: i}, unordered: true", "fail 2 0"}, // fields stay together
		{"float2: -0 7  0 5", "equals: [{x: 0, y: 5}, {x: 0, y: 7}], unordered: true", "pass 0 0"},
		{"float2: 1.001 5  0.999 7", "equals: [{x: 1, y: 5}, {x: 1, y: 7}], unordered: true, atol: 0.01", "pass 0 0"},
		{"float2: 1.001 5  0.999 5", "equals: [{x: 1, y: 5}, {x: 1, y: 7}], unordered: true, atol: 0.01", "fail 1 0"},
	})
}

func TestMistakesInARule(t *testing.T) {
	for _, c := range []struct{ actual, rule, says string }{
		{"f32: 1", "atol: 1", "none of `equals`"},
		{"f32: 1", "equals: 1, atol: -1", "1:19: `atol` cannot be negative"},
		{"f32: 1", "equals: 1, rtol: inf", "`rtol` must be finite"},
		{"f32: 1", "equals: 1, ulp: nan", "`ulp` must be finite"},
		{"f32: 1", "equals: 1, ulp: 1.5", "whole number"},
		{"f32: 1", "equals: 1, sample: 0", "`sample` is 0"},
		{"f32: 1", "equals: 1, outliers: -1", "negative"},
		{"f32: 1", "equals: 1, atol: 'actual[0]'", "actual"},
		{"f32: 1", "equals: 1, atol: 1, bits: true", "cannot have a tolerance"},
		{"f32: 1", "holds: actual > 0, atol: 1", "does nothing for `holds`"},
		{"f32: 1", "holds: actual > 0, unordered: true", "do nothing for `holds`"},
		{"f32: 1", "holds: actual > 0, of: actual", "`of` needs"},
		{"f32: 1", "holds: y > 0", "1:9: `holds` does not read `actual`"},
		{"f32: 1", "holds: len(actual) > 0", "does not read `actual`"},
		{"f32: 1", "of: sum(y), equals: 1", "`of` does not read `actual`"},
		{"f32: 1", "equals: 1 + actual", "1:14: an expected value cannot use `actual`"},
		{"item: 1 1 1", "equals: [{id: 'actual[0].id'}]", "cannot use `actual`"},
		{"f32: 1", "of: sum(actual), file: a.npy, golden: true", "golden"},
		{"f32: 1", "equals: 2 * y", "1:14: this step has no action"},
		{"f32: 1", "of: sum(actual), equals: sum(y)", "no action"},
		{"f32: 1", "equals: 'uniform(0, 1)'", "uniform"},
		{"item: 1 1 1", "equals: {}", "names no field"},
		{"item: 1 1 1 1 1 1", "equals: [{id: 1}, {mass: 1}], unordered: true", "same fields"},
	} {
		_, err := compileFor(inputsOf(written(c.actual)), c.rule, false)
		if err == nil || diag.ClassOf(err) != diag.Job || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v, want %q", c.rule, err, c.says)
		}
	}
	_, err := compileFor(inputsOf(written("f32: 1")), "equals: nope, where: nor, atol: -1", true)
	if len(diag.All(err)) != 3 {
		t.Errorf("want three mistakes at once, got %v", err)
	}
}

func TestMistakesThatShowWhenARuleRuns(t *testing.T) {
	for rule, says := range map[string]string{
		"equals: i, atol: 1 - k":               "negative",
		"equals: i, sample: k - 2":             "`sample` is 0",
		"equals: 9, outliers: 3":               "forgives all of the 3",
		"equals: 9, outliers: 1, where: i < 1": "forgives all of the 1",
		"equals: 'y[i + 1]'":                   "3",
		"file: absent.npy":                     "absent.npy",
	} {
		_, err := attempt(inputsOf(written("f32: 0 1 2")), rule)
		if err == nil || diag.ClassOf(err) != diag.Job || !strings.Contains(err.Error(), says) || diag.All(err)[0].Pos.Line == 0 {
			t.Errorf("%s: got %v, want %q", rule, err, says)
		}
	}
}

func TestReadsListsEveryFormulasArrays(t *testing.T) {
	in := inputsOf(written("f32: 1"), written("f32: 1"))
	for _, rule := range []string{"equals: x", "holds: actual == x", "of: actual - x, equals: 0", "equals: 1, where: x", "equals: 1, atol: x"} {
		if reads := must(compileFor(in, rule, false)).Reads(); len(reads) != 1 || reads[0].Array != "x" {
			t.Errorf("%s reads %v", rule, reads)
		}
	}
}

func TestExpectedValuesFromAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "golden.npy")
	if err := arrayfile.Save(path, written("item: 1 2 3  0 P 5")); err != nil {
		t.Fatal(err)
	}
	judgeAll(t, []judgement{
		{"item: 1 2 3  0 nan 5", "file: " + path, "pass 0 0"},
		{"item: 1 2 4  0 P 5", "file: " + path, "fail 2 1"},
	})
}

func TestSummaries(t *testing.T) {
	for _, c := range []judgement{
		{"f32: 0 1", "equals: i", "2 of 2 equal"},
		{"f32: 0 1 9", "equals: i, rtol: 1e-5, ulp: 2, outliers: 1", "2 of 3 within rtol 1e-05, ulp 2; outliers: 1, of 1 allowed"},
		{"f32: 0 1 2 3", "equals: i, sample: 3", "3 of 3 equal (a sample of the 4 elements)"},
		{"f32: 0 9 P", "equals: i, atol: 1", "2 of 3 differ from i by more than atol 1; 1 never written"},
		{"f32: 1 9", "equals: [0, 1], unordered: true", "2 of 2 differ from the expected values once sorted"},
		{"i32: 1 2", "of: sum(actual), equals: 3", "sum(actual) is as expected"},
		{"i32: 1 2", "of: sum(actual), equals: 4", "sum(actual) is 3, and differs from the expected 4"},
		{"i32: 1 2", "of: '-actual[i]', equals: -1", "1 of 2 values of -actual[i] differ from -1; the first is -2 for -1"},
		{"i32: 1 2", "holds: sum(actual) > 5", "sum(actual) > 5 does not hold: it is 3 > 5"},
		{"i32: 1 P", "holds: sum(actual) > 5", "1 of 2 never written"},
		{"i32: 1 2", `holds: "actual[i] >\n 1"`, "1 of 2 do not satisfy actual[i] > 1"},
		{"i32: 1 2", "equals: 1, where: i > 8", "nothing was checked: `where` (i > 8) selects none of the 2 elements"},
	} {
		if got := verdictOf(t, inputsOf(written(c.actual)), c.rule).Summary; got != c.want {
			t.Errorf("%s: got %q, want %q", c.rule, got, c.want)
		}
	}
}

func TestAFailureInFull(t *testing.T) {
	actual := written("f32: 0 1.5 2 1003 P nan")
	actual.Shape = dtype.Shape{2, 3}
	want := result.Check{
		Array: "y", Line: 1, Shape: []int64{2, 3}, Status: result.Failed, Summary: "4 of 6 differ from i; 1 never written",
		Checked: 6, Mismatches: 4, NeverWritten: 1,
		First: []result.Mismatch{
			{Index: 1, Coordinates: []int64{0, 1}, Actual: "1.5", Expected: "1", ActualBits: "0x3fc00000", ExpectedBits: "0x3f800000"},
			{Index: 3, Coordinates: []int64{1, 0}, Actual: "1003", Expected: "3", ActualBits: "0x447ac000", ExpectedBits: "0x40400000"},
			{Index: 4, Coordinates: []int64{1, 1}, Actual: "nan", Expected: "4", ActualBits: "0x7ff57ff5", ExpectedBits: "0x40800000", NeverWritten: true},
			{Index: 5, Coordinates: []int64{1, 2}, Actual: "nan", Expected: "5", ActualBits: "0x7fc00000", ExpectedBits: "0x40a00000"},
		},
		MaxAbsError: 1000, MaxRelError: 1000.0 / 3, MaxULPError: 0x447ac000 - 0x40400000,
		WorstMismatch: &result.ErrorSize{Absolute: 1000, Relative: 1000.0 / 3, ULP: 0x447ac000 - 0x40400000},
		Map:           &result.MismatchMap{Rows: 2, Columns: 3, RowsPerCell: 1, ColumnsPerCell: 1, Mismatches: []int64{0, 1, 0, 1, 1, 1}},
		Errors:        []result.ErrorDecade{{Exponent: -1, Count: 1}, {Exponent: 3, Count: 1}},
	}
	if diff := cmp.Diff(want, verdictOf(t, inputsOf(actual), "equals: i")); diff != "" {
		t.Error(diff)
	}
	if got := verdictOf(t, inputsOf(written("item: 1 2 3")), "equals: {mass: 2, id: 4}").First[0]; got.Field != ".id" || got.Actual != "3" {
		t.Errorf("got %+v", got)
	}
	if got := verdictOf(t, inputsOf(written("f64: 2.5 1e-9")), "equals: [2, 0], atol: 1"); got.MaxAbsError != 0.5 || got.MaxRelError != 0.25 {
		t.Errorf("a pass gives %+v", got)
	}
}

func TestMapsAreSmallAndPlaceEachMismatch(t *testing.T) {
	for _, shape := range []dtype.Shape{{100_001}, {257}, {3, 111, 257}, {5000, 1}, {1, 999}} {
		got := verdictOf(t, inputsOf(computed(dtype.U8, shape, func(i int64) float64 { return float64(i % 7 / 6) })), "equals: 0").Map
		want, columns := make([]int64, got.Rows*got.Columns), shape[len(shape)-1]
		for i := int64(6); i < shape.Count(); i += 7 {
			want[i/columns/got.RowsPerCell*int64(got.Columns)+i%columns/got.ColumnsPerCell]++
		}
		if !slices.Equal(got.Mismatches, want) || got.Rows > 64 || got.Columns > 256 || len(want) > 64*64 {
			t.Errorf("%s gives %+v", shape, got)
		}
	}
}

func TestDecades(t *testing.T) {
	for exponent := -300; exponent <= 308; exponent++ {
		power := math.Pow10(exponent)
		if at, below := decadeOf(power), decadeOf(math.Nextafter(power, 0)); at != exponent || below != exponent-1 {
			t.Errorf("1e%d is in %d, and what is below it in %d", exponent, at, below)
		}
	}
	got := verdictOf(t, inputsOf(written("f64: 5e-324 1.7e308")), "equals: [0, -1.7e308]").Errors
	if want := []result.ErrorDecade{{Exponent: -324, Count: 1}, {Exponent: 308, Count: 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestExpected(t *testing.T) {
	in := inputsOf(written("i32: 9 9 9"))
	for rule, want := range map[string]*contents.Array{
		"equals: i":                   written("i32: 0 1 2"),
		"equals: 6 / i, where: i > 0": written("i32: 9 6 3"),
		"holds: sum(actual) > 0":      nil,
		"of: sum(actual), equals: 1":  nil,
	} {
		got := must(must(compileFor(in, rule, true)).Expected(in))
		if (got == nil) != (want == nil) || got != nil && !slices.Equal(must(got.Whole()), must(want.Whole())) {
			t.Errorf("%s gives %v", rule, got)
		}
	}
}

func TestUnwritten(t *testing.T) {
	for array, want := range map[string]int64{
		"f32: P nan P": 2, "f16: P 1": 1, "f8e4m3: P nan": 1, "f8e4m3fnuz: nan": 0, "i64: 1 P": 1, "i16: P": 0, "u8: P P": 0,
		"bool: P #2": 1, "item: 1 2 3  1 2 P": 1, "f32:": 0,
	} {
		if got := must(Unwritten(written(array))); got != want {
			t.Errorf("%s has %d, want %d", array, got, want)
		}
	}
}
