package report

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Annotations writes GitHub's workflow commands, which put each failure and mistake on its line of the job's file.
func Annotations(w io.Writer, r *result.Report) error {
	a := annotations{names: newNamer(r.Jobs), seen: map[result.Problem]bool{}}
	for n := range r.Jobs {
		if job := &r.Jobs[n]; isBad(job.Status) {
			a.job(job)
		}
	}
	a.problems("gpujob", r.Problems, "")
	if r.Status != result.Passed && a.text.Len() == 0 {
		a.add("error", diag.Pos{}, "gpujob", r.Message, "")
	}
	for _, warning := range distinctWarnings(r.Jobs) {
		a.add("warning", diag.FromWarning(warning).Pos, "gpujob", strings.TrimSpace(warning.Message+"\n"+warning.Hint), "")
	}
	_, err := io.WriteString(w, a.text.String())
	return err
}

type annotations struct {
	text  strings.Builder
	names namer
	seen  map[result.Problem]bool
}

func (a *annotations) job(job *result.Job) {
	title, footer := a.names.title(job), "\n"+howToRepeat(job)
	a.problems(title, job.Problems, footer)
	explained := len(job.Problems) > 0
	for n := range job.Steps {
		if step := &job.Steps[n]; isBad(step.Status) {
			explained = true
			a.add("error", diag.Pos{File: job.File, Line: step.Line}, title+": "+step.Name,
				cmp.Or(strings.Join(explain(step), "\n"), step.Message), footer)
		}
	}
	if !explained {
		a.add("error", diag.Pos{File: job.File, Line: job.Line}, title, job.Message, footer)
	}
}

func (a *annotations) problems(heading string, problems []result.Problem, footer string) {
	for _, problem := range problems {
		if !a.seen[problem] {
			a.seen[problem] = true
			a.add("error", diag.FromProblem(problem).Pos, heading, strings.TrimSpace(problem.Message+"\n"+problem.Hint), footer)
		}
	}
}

// annotationBytes leaves room for the footer in the 4,096 characters that GitHub's runner keeps of a message.
const annotationBytes = 3000

func (a *annotations) add(level string, pos diag.Pos, heading, message, footer string) {
	data := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(diag.Printable(text), "%", "%25"), "\n", "%0A")
	}
	property := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(data(text), ":", "%3A"), ",", "%2C")
	}
	a.text.WriteString("::" + level + " ")
	if pos.File != "" {
		fmt.Fprintf(&a.text, "file=%s,line=%d,", property(filepath.Clean(pos.File)), max(pos.Line, 1))
		if pos.Column > 0 {
			fmt.Fprintf(&a.text, "col=%d,", pos.Column)
		}
	}
	fmt.Fprintf(&a.text, "title=%s::%s\n", property(heading), data(clip(message, annotationBytes)+footer))
}

// summaryBytes keeps a step summary under the 1 MiB that GitHub takes, with room for another command's in the same step.
const (
	summaryBytes      = 400 << 10
	summaryEntryBytes = 16 << 10
)

// StepSummary writes a page for GitHub's summary of a workflow step. It is one HTML block with no blank line, inside
// which Markdown reads nothing as its own.
func StepSummary(w io.Writer, r *result.Report) error {
	escape := func(text string) string {
		return strings.ReplaceAll(html.EscapeString(diag.Printable(clip(text, summaryEntryBytes))), "\n", "&#10;")
	}
	var page strings.Builder
	fold := func(heading, text string) {
		fmt.Fprintf(&page, "<details><summary>%s</summary><pre>%s</pre></details>\n", heading, escape(text))
	}
	fmt.Fprintf(&page, "<h3>gpujob %s</h3>\n<p>%s</p>\n", statusWord(r.Status), escape(r.Message))
	if remarks := slices.Concat(explainProblems(r.Problems), r.Notes, listWarnings(r.Jobs)); len(remarks) > 0 {
		fmt.Fprintf(&page, "<pre>%s</pre>\n", escape(strings.Join(remarks, "\n")))
	}
	names, leftOut := newNamer(r.Jobs), 0
	for n := range r.Jobs {
		switch job := &r.Jobs[n]; {
		case !isBad(job.Status):
		case page.Len() > summaryBytes:
			leftOut++
		default:
			fold(fmt.Sprintf("%s <code>%s</code>", statusWord(job.Status), escape(names.title(job))),
				explainJob(job)+"\n"+howToRepeat(job))
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(&page, "<p>%d more did not pass.</p>\n", leftOut)
	}
	where := []string{"gpujob: " + r.Gpujob}
	for _, device := range devicesOf(r.Jobs) {
		where = append(where, joinFacts(deviceFacts(device), ", "))
	}
	fold("Where it ran", strings.Join(where, "\n"))
	_, err := io.WriteString(w, page.String()+"\n")
	return err
}
