package verify

import (
	"fmt"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

func (c *compiler) compileExplain() {
	for _, phrase := range c.rule.Explain {
		program := c.formula(phrase.Value, &c.scope)
		c.explains = append(c.explains, program)
		switch {
		case program == nil:
		case phrase.Notation != "" && program.Kind() == dtype.F64:
			c.problems.Add(diag.At(phrase.Value.Pos, "`:%s` is for integers", phrase.Notation).WithHint("bits(x) gives a float's pattern"))
		case c.rule.Unordered && program.PerElement():
			c.problems.Add(diag.At(phrase.Value.Pos, "with `unordered` a mismatch has no index, so `explain` cannot depend on the element"))
		}
	}
}

// explanation is the job's own account of the first mismatch. It is empty if there is none, or if it would rest on poison.
func (r *run) explanation(t *trial, sum *tally) string {
	first := sum.lowest[0]
	if first.NeverWritten {
		return ""
	}
	var text strings.Builder
	for n, phrase := range r.rule.Explain {
		text.WriteString(phrase.Text)
		program := r.explains[n]
		if program == nil {
			continue
		}
		kind := program.Kind()
		value, err := formulaSide(program.Bind(&r.in.Inputs.Inputs), kind, kind).element(first.Index)
		switch {
		case err != nil || t.once && program.PerElement():
			text.WriteString("?") // the verdict stands without it
		case phrase.Notation == plan.Hex:
			fmt.Fprintf(&text, "%#x", codeAt(kind, value))
		case phrase.Notation == plan.BitNumbers:
			text.WriteString(nameBits(codeAt(kind, value)))
		default:
			text.WriteString(kind.Load(value).String())
		}
	}
	return strings.TrimSpace(text.String())
}
