package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const mostCauses = 10

// tally is one target's outcomes, one for each sample.
type tally struct {
	arch     string
	outcomes []outcome
}

// report writes the counts as a Markdown table, then each target's causes. Of the files that are not set aside, the
// share is those that compile.
func report(tallies []*tally) string {
	var text strings.Builder
	text.WriteString("| target | compile | fail | share | vendor library | cannot run | as a part | guessed |\n")
	text.WriteString(strings.Repeat("| --- ", 8) + "|\n")
	for _, t := range tallies {
		counts, parts, guessed := map[verdict]int{}, 0, 0
		for _, o := range t.outcomes {
			counts[o.Verdict]++
			if o.Part {
				parts++
			}
			if o.Guessed {
				guessed++
			}
		}
		share := 100 * counts[compiles] / max(counts[compiles]+counts[fails], 1)
		fmt.Fprintf(&text, "| %s | %d | %d | %d%% | %d | %d | %d | %d |\n",
			t.arch, counts[compiles], counts[fails], share, counts[needsLibrary], counts[cannotRun], parts, guessed)
	}
	for _, t := range tallies {
		for _, v := range []verdict{fails, needsLibrary, cannotRun} {
			t.writeCauses(&text, v)
		}
	}
	return text.String()
}

func (t *tally) writeCauses(text *strings.Builder, v verdict) {
	counts := map[string]int{}
	for _, o := range t.outcomes {
		if o.Verdict == v {
			counts[o.Cause]++
		}
	}
	causes := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(causes) > 0 {
		fmt.Fprintf(text, "\n%s, %s:\n", t.arch, v)
	}
	for _, cause := range causes[:min(len(causes), mostCauses)] {
		fmt.Fprintf(text, "%4d  %s\n", counts[cause], cause)
	}
}

// oracleReport writes how many files' kernels have the same code whole and extracted.
func oracleReport(tallies []*tally) string {
	var text strings.Builder
	text.WriteString("| target | same | their kernels | differ | extract fails | cannot run | nothing to compare |\n")
	text.WriteString(strings.Repeat("| --- ", 7) + "|\n")
	for _, t := range tallies {
		counts, kernels := map[verdict]int{}, 0
		for _, o := range t.outcomes {
			counts[o.Verdict]++
			if o.Verdict == same {
				kernels += o.Kernels
			}
		}
		fmt.Fprintf(&text, "| %s | %d | %d | %d | %d | %d | %d |\n",
			t.arch, counts[same], kernels, counts[differs], counts[fails], counts[cannotRun], counts[notWhole])
	}
	for _, t := range tallies {
		t.writeCauses(&text, differs)
		t.writeCauses(&text, fails)
	}
	return text.String()
}
