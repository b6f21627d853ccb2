package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// The functions here put results into words that several formats share. What they return is not yet safe for any.

// title names a run of a job. It always has the device, so that a pass on cpu cannot be read as one on a GPU.
func title(job *result.Job) string {
	text := job.Name
	if job.Device.ID != "" {
		text += " on " + job.Device.ID
	}
	if job.Repeat > 0 {
		text += fmt.Sprintf(", repeat %d", job.Repeat)
	}
	return text
}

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
			actual := withBits(m.Actual, m.ActualBits)
			if m.NeverWritten {
				actual = "never written"
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\n", position(m), actual, withBits(m.Expected, m.ExpectedBits))
		}
		table.Flush()
		if more := check.Mismatches - int64(len(check.First)); more > 0 {
			fmt.Fprintf(&text, "  and %d more\n", more)
		}
	}
	if check.MaxAbsError > 0 {
		fmt.Fprintf(&text, "worst error: %.4g absolute, %.4g relative, %d ULP\n",
			check.MaxAbsError, check.MaxRelError, check.MaxULPError)
	}
	return strings.TrimSuffix(text.String()+check.LikelyCause, "\n")
}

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
	text := fmt.Sprintf("median %s, spread %.1f%%, %d samples", si(b.MedianSeconds, "s"), 100*b.Spread, len(b.Samples))
	if b.Bandwidth > 0 {
		text += ", " + si(b.Bandwidth, "B/s")
	}
	if b.PeakShare > 0 {
		text += fmt.Sprintf(" (%.0f%% of peak)", 100*b.PeakShare)
	}
	if b.Flops > 0 {
		text += ", " + si(b.Flops, "FLOP/s")
	}
	return text
}

// si gives four significant digits and a prefix: "1.234 ms".
func si(value float64, unit string) string {
	scaled, prefix := humanize.ComputeSI(value)
	return fmt.Sprintf("%.4g %s%s", scaled, prefix, unit)
}

// explainJob tells in full why a job did not pass.
func explainJob(job *result.Job) string {
	paragraphs := explainProblems(job.Problems)
	for n := range job.Steps {
		if step := &job.Steps[n]; step.Status == result.Failed || step.Status == result.Error {
			paragraphs = append(paragraphs, fmt.Sprintf("%s %s (%s:%d)", statusWord(step.Status), step.Name, job.File, step.Line))
			paragraphs = append(paragraphs, explain(step)...)
		}
	}
	if len(paragraphs) == 0 {
		paragraphs = append(paragraphs, job.Message)
	}
	if job.Command != "" {
		paragraphs = append(paragraphs, "repeat with: "+job.Command)
	}
	return strings.Join(paragraphs, "\n")
}

func isBad(job *result.Job) bool { return job.Status == result.Failed || job.Status == result.Error }

type fact struct{ Name, Value string }

// provenance lists what a bisection needs to know of a job's run.
func provenance(job *result.Job) []fact {
	d := job.Device
	facts := []fact{
		{"host", d.Host}, {"device", strings.TrimSpace(d.ID + " " + d.Name)}, {"arch", d.Arch}, {"pci", d.PCI},
		{"uuid", d.UUID}, {"driver", d.Driver}, {"compiler", d.Compiler}, {"seed", fmt.Sprint(job.Seed)},
	}
	for _, module := range job.Modules {
		facts = append(facts, fact{"module " + module.Name, module.Hash})
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}
