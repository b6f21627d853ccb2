package cli

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/suite/diagnosis"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/userfile"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

// reportFlags say in which formats to write a report.
type reportFlags struct {
	files        []*reportFile
	github       bool
	baselinePath string
	baseline     *result.Report // once a publisher has read it
}

type reportFile struct {
	outputs.Report
	write func(io.Writer, *result.Report) error
}

func (f *reportFlags) add(flags *pflag.FlagSet) {
	add := func(name, format string, write func(io.Writer, *result.Report) error) {
		file := &reportFile{outputs.Report{Flag: "--" + name}, write}
		flags.StringVar(&file.Path, name, "", "write a "+format+" report to this `file`; - is standard output, in place of the text")
		f.files = append(f.files, file)
	}
	add("html", "self-contained HTML", func(w io.Writer, r *result.Report) error { return report.HTML(w, r, f.baseline) })
	add("junit", "JUnit XML", report.JUnit)
	add("json", "JSON", report.JSON) // last, so that it can tell of another report that could not be written
	flags.StringVar(&f.baselinePath, "baseline", "", "an earlier JSON `report`, against which --html plots the benchmarks")
	flags.BoolVar(&f.github, "github", false,
		"write GitHub annotations and a step summary (default: true where GITHUB_ACTIONS is true)")
}

// publisher writes a run's results as text while it goes, and in the other formats at its end.
type publisher struct {
	*app
	text        *report.Text
	textOutput  io.Writer
	files       []*reportFile
	annotations io.Writer // nil unless they are wanted

	diagnosis *diagnosis.Scope // if the run is to end with a line for each GPU
}

// publisher checks the reports' paths before the work. Even with an error, the publisher writes those that it can.
func (f *reportFlags) publisher(a *app, flags *pflag.FlagSet, inputs []string) (*publisher, error) {
	paceCollector()
	p := &publisher{app: a, text: report.NewText(a.stdout, hasColour(a.stdout)), textOutput: a.stdout}
	p.text.Verbose = a.verbose
	if f.github || !flags.Changed("github") && os.Getenv("GITHUB_ACTIONS") == "true" {
		p.annotations = a.stdout
	}
	var problems diag.List
	if f.baselinePath != "" {
		problems.Add(f.readBaseline(flags))
		inputs = append(slices.Clip(inputs), f.baselinePath)
	}
	for _, file := range f.files {
		if file.Path == "" {
			continue
		}
		if err := f.objection(file, inputs); err != nil {
			problems.Add(err)
			continue
		}
		p.files = append(p.files, file)
		if file.Path == standardOutput {
			p.yieldStandardOutput()
		}
	}
	return p, problems.Err()
}

// yieldStandardOutput leaves standard output to a file that is written there.
func (p *publisher) yieldStandardOutput() {
	p.text, p.textOutput = report.NewText(io.Discard, false), io.Discard
	if p.annotations != nil {
		p.annotations = p.stderr // GitHub reads both
	}
}

func (f *reportFlags) readBaseline(flags *pflag.FlagSet) (err error) {
	if !flags.Changed("html") {
		return diag.New(diag.Job, "--baseline shows only in the HTML report").
			WithHint("add --html FILE, or judge the two reports with `gpujob compare`")
	}
	f.baseline, err = report.Read(f.baselinePath)
	return err
}

func (f *reportFlags) objection(file *reportFile, inputs []string) error {
	if err := outputs.CheckReportName(file.Flag, file.Path); err != nil {
		return err
	}
	same := func(path string) bool { return path != "" && userfile.Resolve(path) == userfile.Resolve(file.Path) }
	for _, other := range f.files {
		if other != file && same(other.Path) && file.Path != os.DevNull {
			return diag.New(diag.Job, "%s has two writers: %s and %s", file.Path,
				min(file.Flag, other.Flag), max(file.Flag, other.Flag))
		}
	}
	if slices.ContainsFunc(inputs, same) {
		return diag.New(diag.Job, "%s would write %s, which this command reads", file.Flag, file.Path)
	}
	return probe(file.Path)
}

// paths has the reports that go to files, by their flags.
func (p *publisher) paths() map[string]string {
	paths := map[string]string{}
	for _, file := range p.files {
		if file.Path != standardOutput && !isStream(file.Path) {
			paths[file.Flag] = file.Path
		}
	}
	return paths
}

// drop gives up the reports that would destroy an input.
func (p *publisher) drop(isInput func(outputs.Report) bool) {
	p.files = slices.DeleteFunc(p.files, func(file *reportFile) bool { return isInput(file.Report) })
}

// job writes a job as text. A reader that has gone, as `head` does, is no reason to stop the run.
func (p *publisher) job(job *result.Job) { _ = p.text.Job(job) }

// finish concludes the report, writes it in every format, and sets the exit status.
func (p *publisher) finish(r *result.Report) {
	var verdicts []string
	if p.diagnosis != nil {
		verdicts = p.diagnosis.Conclude(r)
	}
	conclude := func() {
		report.Conclude(r)
		r.Notes = append(r.Notes, verdicts...)
	}
	conclude()
	failed := func(err error) {
		if err != nil {
			p.complain(err)
			r.Problems = append(r.Problems, diag.Problems(err)...)
			conclude()
		}
	}
	if summary := os.Getenv("GITHUB_STEP_SUMMARY"); p.annotations != nil && summary != "" {
		failed(cannotWrite(summary, appendTo(summary, func(w io.Writer) error { return report.StepSummary(w, r) })))
	}
	for _, file := range p.files {
		failed(p.writeFile(file.Path, 0o666, func(w io.Writer) error { return file.write(w, r) }))
	}
	if p.annotations != nil {
		_ = report.Annotations(p.annotations, r) // as for the text
	}
	r.Notes = r.Notes[:len(r.Notes)-len(verdicts)] // the text ends with them
	_ = p.text.Summary(r)
	if verdicts != nil {
		fmt.Fprintln(p.textOutput)
	}
	for _, line := range verdicts {
		fmt.Fprintln(p.textOutput, diag.PrintableLine(line))
	}
	p.exitStatus = r.ExitStatus
}
