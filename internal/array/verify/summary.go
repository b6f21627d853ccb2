package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// brief puts a formula on one line of bounded length.
func brief(text string) string {
	const longest = 120
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > longest {
		return string(letters[:longest]) + "..."
	}
	return string(letters)
}

func (r *run) selectsNothing() string {
	return fmt.Sprintf("nothing was checked: `where` (%s) selects none of the %d elements",
		brief(r.rule.Where.Text), r.over.Shape.Count())
}

func (r *run) passSummary(t *trial, sum *tally) string {
	var claim string
	switch {
	case t.condition != nil && t.once:
		return t.conditionText + " holds"
	case t.condition != nil:
		claim = "satisfy " + t.conditionText
	case t.comparison == nil:
		claim = "written"
	case r.toleranceText() != "":
		claim = "within " + r.toleranceText()
	case r.rule.Bits:
		claim = "equal bit for bit"
	default:
		claim = "equal"
	}
	if t.once {
		return fmt.Sprintf("%s is %s", brief(r.rule.Of.Text), strings.Replace(claim, "equal", "as expected", 1))
	}
	text := fmt.Sprintf("%d of %d %s%s", sum.checked-sum.mismatches(), sum.checked, claim, r.manner(t))
	if sum.mismatches() > 0 {
		text += fmt.Sprintf("; outliers: %d, of %d allowed", sum.mismatches(), r.settings.outliers)
	}
	return text
}

func (r *run) failureSummary(t *trial, sum *tally) string {
	first, never := sum.lowest[0], sum.verdicts[unwritten]
	text, beyond := fmt.Sprintf("%d of %d ", sum.mismatches(), sum.checked), ""
	if tolerance := r.toleranceText(); tolerance != "" {
		beyond = " by more than " + tolerance
	}
	switch {
	case t.once && t.condition != nil:
		return t.conditionText + " does not hold" + r.bothSides()
	case t.once:
		return fmt.Sprintf("%s is %s, and differs from the expected %s%s", brief(r.rule.Of.Text), first.Actual, first.Expected, beyond)
	case t.condition != nil:
		text += "do not satisfy " + t.conditionText
	case t.comparison == nil && never == sum.mismatches():
		return text + "never written"
	case t.comparison == nil:
		text += "are no valid result"
	case r.of != nil:
		text += fmt.Sprintf("values of %s differ from %s%s", brief(r.rule.Of.Text), r.expectedText(), beyond)
	default:
		text += "differ from " + r.expectedText() + beyond
	}
	text += r.manner(t)
	if t.comparison != nil && r.of != nil && !first.NeverWritten {
		text += fmt.Sprintf("; the first is %s for %s", first.Actual, first.Expected)
	}
	if never > 0 {
		text += fmt.Sprintf("; %d never written", never)
		if sum.lastPassed < 0 && r.mayHaveAdded() {
			text += ", or only added to"
		}
	}
	switch unforgiven := sum.mismatches() - sum.verdicts[missed]; {
	case r.settings.outliers == 0:
	case unforgiven > 0:
		text += fmt.Sprintf("; `outliers` cannot forgive %d of them", unforgiven)
	default:
		text += fmt.Sprintf("; `outliers` allows %d", r.settings.outliers)
	}
	return text
}

// manner says how the elements were picked or arranged.
func (r *run) manner(t *trial) (text string) {
	if t.sorted {
		text = " once sorted"
	}
	if t.selection.sample != nil {
		text += fmt.Sprintf(" (a sample of the %d elements)", r.over.Shape.Count())
	}
	return text
}

func (r *run) toleranceText() string {
	var parts []string
	for key, value := range map[string]float64{"atol": r.settings.atol, "rtol": r.settings.rtol, "ulp": float64(r.settings.ulp)} {
		if value != 0 {
			parts = append(parts, key+" "+dtype.Float(value).String())
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func (r *run) expectedText() string {
	text := "the expected values"
	switch values := r.rule.Equals; values.Form {
	case plan.FromFormula:
		text = brief(values.Formula.Text)
	case plan.FromFile:
		text = values.File.Path
	}
	if r.rule.Bits {
		text += " in their bits"
	}
	return text
}

// bothSides gives the values in a failed `holds` that is one comparison of single values.
func (r *run) bothSides() string {
	e := r.rule.Holds.Expr
	if e.Op != formula.Binary || !slices.Contains([]string{"==", "!=", "<", "<=", ">", ">="}, e.Text) {
		return ""
	}
	var values [2]dtype.Number
	for n, argument := range e.Args {
		program, err := formula.Compile(argument, &r.scope)
		if err == nil {
			values[n], err = program.Value(&r.in.Inputs.Inputs)
		}
		if err != nil {
			return ""
		}
	}
	return fmt.Sprintf(": it is %s %s %s", values[0], e.Text, values[1])
}
