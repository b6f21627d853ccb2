package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/result"
)

// keywords are what the page's filter finds a job by, beside its name, message and output, which the script takes from
// the page. They are the job's own words, and none that the page puts around every job.
func keywords(job *result.Job, most int) string {
	texts := append([]string{job.File, job.Device.ID, job.Device.Host}, job.Tags...)
	for _, name := range slices.Sorted(maps.Keys(job.Params)) {
		texts = append(texts, name+"="+job.Params[name].Text)
	}
	for _, step := range job.Steps {
		texts = append(texts, step.Name, step.Message)
		if step.Launch != nil {
			texts = append(texts, step.Launch.Kernel)
		}
		for _, check := range step.Checks {
			texts = append(texts, check.LikelyCause)
		}
	}
	for _, warning := range job.Warnings {
		texts = append(texts, warning.Message, warning.Hint)
	}
	for _, problem := range job.AllProblems() {
		texts = append(texts, problem.Message, problem.Hint)
	}
	var words distinct[string]
	for _, text := range texts {
		for word := range strings.FieldsSeq(text) {
			words.add(word)
		}
	}
	return shorten(strings.Join(words.values, " "), most)
}
