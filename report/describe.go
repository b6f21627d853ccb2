package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

// The functions here put results into words that several formats share. What they return is not yet safe for any.

func oneLine(text string) string { return strings.ReplaceAll(diag.Printable(text), "\n", `\n`) }

func statusWord(status result.Status) string {
	return strings.ToUpper(strings.ReplaceAll(string(status), "_", " "))
}

func describeLaunch(l *result.Launch) string {
	text := fmt.Sprintf("%s %s×%s", l.Kernel, extent(l.Grid), extent(l.Block))
	if l.Via != "params" {
		text += " via " + l.EntryPoint
	}
	if l.Registers != nil {
		text += ", " + english.Plural(int(*l.Registers), "register", "")
	}
	if l.SharedBytes != nil {
		text += fmt.Sprintf(", %d B shared", *l.SharedBytes)
	}
	if l.DynamicSharedBytes > 0 {
		text += fmt.Sprintf(", %d B dynamic shared", l.DynamicSharedBytes)
	}
	if l.LocalBytes != nil {
		text += fmt.Sprintf(", %d B local", *l.LocalBytes)
	}
	return text
}

func extent(e [3]int64) string {
	switch {
	case e[2] != 1:
		return fmt.Sprintf("(%d,%d,%d)", e[0], e[1], e[2])
	case e[1] != 1:
		return fmt.Sprintf("(%d,%d)", e[0], e[1])
	}
	return fmt.Sprint(e[0])
}

// outline is what a step did and what passed in it, on one line.
func outline(step *result.Step) string {
	var parts []string
	if step.Launch != nil {
		parts = append(parts, describeLaunch(step.Launch))
	}
	if step.Passes > 0 {
		parts = append(parts, english.Plural(int(step.Passes), "pass", "passes"))
	}
	for _, check := range step.Checks {
		if check.Status == result.Passed {
			parts = append(parts, check.Array+": "+check.Summary)
		}
	}
	return strings.Join(append(parts, step.Notes...), "; ")
}

// explain tells in full why a step did not pass.
func explain(step *result.Step) []string {
	var paragraphs []string
	if step.Within != "" {
		paragraphs = append(paragraphs, step.Within+":")
	}
	for n := range step.Checks {
		if check := &step.Checks[n]; check.Status == result.Failed {
			paragraphs = append(paragraphs, explainCheck(check))
		}
	}
	return append(paragraphs, explainProblems(step.Problems)...)
}

func explainProblems(problems []result.Problem) []string {
	texts := make([]string, len(problems))
	for n, problem := range problems {
		texts[n] = diag.FromProblem(problem).Error()
	}
	return texts
}

func explainCheck(check *result.Check) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", check.Array, check.Summary)
	if len(check.First) > 0 {
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "  i\tactual\texpected")
		for _, m := range check.First {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", position(m), actual(m), expected(m))
		}
		table.Flush()
		if more := unlistedMismatches(check); more > 0 {
			fmt.Fprintf(&text, "  and %d more\n", more)
		}
	}
	if worst := worstError(check); worst != "" {
		fmt.Fprintln(&text, worst)
	}
	return strings.TrimSuffix(text.String()+check.LikelyCause, "\n")
}

func unlistedMismatches(check *result.Check) int64 {
	return max(check.Mismatches-int64(len(check.First)), 0)
}

func worstError(check *result.Check) string {
	// A report from before WorstMismatch has only the largest errors of all.
	worst := cmp.Or(check.WorstMismatch, &result.ErrorSize{Absolute: check.MaxAbsError, Relative: check.MaxRelError, ULP: check.MaxULPError})
	switch {
	case worst.Absolute <= 0:
		return ""
	case worst.Relative == math.MaxFloat64 || worst.Relative == 0:
		return fmt.Sprintf("worst error: %.4g absolute, %d ULP", worst.Absolute, worst.ULP)
	}
	return fmt.Sprintf("worst error: %.4g absolute, %.4g relative, %d ULP", worst.Absolute, worst.Relative, worst.ULP)
}

func actual(m result.Mismatch) string {
	if m.NeverWritten {
		return "never written"
	}
	return withBits(m.Actual, m.ActualBits)
}

func expected(m result.Mismatch) string { return withBits(m.Expected, m.ExpectedBits) }

func position(m result.Mismatch) string {
	text := fmt.Sprint(m.Index)
	if len(m.Coordinates) > 1 {
		text += " "
		for _, coordinate := range m.Coordinates {
			text += fmt.Sprintf("[%d]", coordinate)
		}
	}
	return text + m.Field
}

func withBits(value, bits string) string {
	if bits == "" {
		return value
	}
	return value + " (" + bits + ")"
}

func describeBench(b *result.Bench) string {
	text := fmt.Sprintf("median %s, spread %.1f%%, %d samples", bench.WithUnit(b.MedianSeconds, "s"), 100*b.Spread, len(b.Samples))
	if b.Bandwidth > 0 {
		text += ", " + bench.WithUnit(b.Bandwidth, "B/s")
	}
	if b.PeakShare > 0 {
		text += fmt.Sprintf(" (%.0f%% of peak)", 100*b.PeakShare)
	}
	if b.PeakShare > 1 {
		text += ", which suggests a cache, too large a `bytes`, or work left out"
	}
	if b.Flops > 0 {
		text += ", " + bench.WithUnit(b.Flops, "FLOP/s")
	}
	if b.Against != "" {
		text += fmt.Sprintf(", %.3g times as fast as %s", b.Speedup, b.Against)
	}
	if reasons := telemetry.Throttled(b.Telemetry...); reasons != "" {
		text += ", while throttled (" + reasons + ")"
	}
	return text
}

// explainJob tells in full why a job did not pass.
func explainJob(job *result.Job) string {
	paragraphs := explainProblems(job.Problems)
	for n := range job.Steps {
		if step := &job.Steps[n]; isBad(step.Status) {
			paragraphs = append(paragraphs, fmt.Sprintf("%s %s (%s:%d)", statusWord(step.Status), step.Name, job.File, step.Line))
			paragraphs = append(paragraphs, explain(step)...)
		}
	}
	if len(paragraphs) == 0 {
		paragraphs = append(paragraphs, job.Message)
	}
	return strings.Join(append(paragraphs, describeTelemetry(job.Telemetry)...), "\n")
}

func isBad(status result.Status) bool { return status == result.Failed || status == result.Error }

func countBad(jobs []result.Job) (count int) {
	for n := range jobs {
		if isBad(jobs[n].Status) {
			count++
		}
	}
	return count
}
