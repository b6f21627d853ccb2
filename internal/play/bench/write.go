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
	if c.ComparedAny() {
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "benchmark\tbase\tnew\tchange\tverdict")
		for _, p := range c.Pairs {
			verdict := p.Verdict
			if verdict == Slower {
				verdict = "REGRESSION"
			}
			if p.IsCompared() {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", p.Name, WithUnit(p.Base.Typical, "s"), WithUnit(p.Next.Typical, "s"), p.Percentage(), verdict)
			}
		}
		_ = table.Flush() // a Builder cannot fail
		text.WriteString("\n")
	}
	for _, warning := range c.Warnings {
		fmt.Fprintf(&text, "warning: %s\n", safe(warning))
	}
	_, err := io.WriteString(w, text.String()+c.Summary()+"\n")
	return err
}

// Summary is the verdict, in one line.
func (c Comparison) Summary() string {
	verdict := "PASSED"
	if c.Regressed() {
		verdict = "FAILED"
	} else if len(c.problems) > 0 {
		verdict = "NOT PASSED"
	}
	return fmt.Sprintf("%s: %d slower, %d faster, %d the same, at a threshold of %.4g%%",
		verdict, c.Count(Slower), c.Count(Faster), c.Count(Same), 100*c.threshold)
}

// Percentage is the change in the typical time of a benchmark that was compared.
func (p *Pair) Percentage() string {
	if p.Base.Typical == 0 {
		return "-"
	}
	return fmt.Sprintf("%+.1f%%", 100*(p.Next.Typical/p.Base.Typical-1))
}
