package planner

import (
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// phrases reads a rule's `explain`: text with formulas in braces.
func (r *Reader) phrases(n *node) (phrases []plan.Phrase) {
	text, locate, ok := r.substitute(n, asText)
	if !ok || !r.withoutDir(text, n) {
		return nil
	}
	for rest := text; rest != ""; {
		plain, braced, found := strings.Cut(rest, "{")
		phrase, start := plan.Phrase{Text: plain}, len(text)-len(braced)
		inside, after, closed := strings.Cut(braced, "}")
		switch {
		case found && !closed:
			r.Fail(locate(start-1), `this "{" has no "}"`).Hint("in `explain`, braces hold a formula, as in {actual[i]}")
		case found:
			for _, notation := range []plan.Notation{plan.Hex, plan.BitNumbers} {
				if before, has := strings.CutSuffix(inside, ":"+string(notation)); has {
					inside, phrase.Notation = before, notation
				}
			}
			expr, err := formula.Parse(inside, func(offset int) diag.Pos { return locate(start + offset) })
			if r.add(err) {
				phrase.Value = r.expanded(expr, n)
			}
		}
		phrases, rest = append(phrases, phrase), after
	}
	return phrases
}
