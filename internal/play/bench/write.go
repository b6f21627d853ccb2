package bench

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// Write prints a table of the benchmarks, the warnings and a verdict.
func (c Comparison) Write(w io.Writer) error {
	var text strings.Builder
	if len(c.rows) > 0 {
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "benchmark\tbase\tnew\tchange\tverdict")
		for _, r := range c.rows {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", r.name, WithUnit(r.base, "s"), WithUnit(r.next, "s"),
				r.percentage(), [...]string{same: "same", slower: "REGRESSION", faster: "faster"}[r.change])
		}
		_ = table.Flush() // a Builder cannot fail
		text.WriteString("\n")
	}
	for _, warning := range c.warnings {
		fmt.Fprintf(&text, "warning: %s\n", safe(warning))
	}
	verdict := "PASSED"
	if c.Regressed() {
		verdict = "FAILED"
	} else if len(c.problems) > 0 {
		verdict = "NOT PASSED"
	}
	fmt.Fprintf(&text, "%s: %d slower, %d faster, %d the same, at a threshold of %.4g%%\n",
		verdict, c.count(slower), c.count(faster), c.count(same), 100*c.threshold)
	_, err := io.WriteString(w, text.String())
	return err
}

func (r row) percentage() string {
	if r.base == 0 {
		return "-"
	}
	return fmt.Sprintf("%+.1f%%", 100*(r.next/r.base-1))
}
