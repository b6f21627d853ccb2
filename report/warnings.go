package report

import (
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

func describeWarning(warning result.Warning) string { return diag.FromWarning(warning).Error() }

// distinctWarnings lists a run's warnings. The jobs of a matrix mostly share theirs.
func distinctWarnings(jobs []result.Job) []result.Warning {
	var all []result.Warning
	seen := map[result.Warning]bool{}
	for n := range jobs {
		for _, warning := range jobs[n].Warnings {
			if !seen[warning] {
				seen[warning], all = true, append(all, warning)
			}
		}
	}
	return all
}

// mostListedWarnings keeps the head of a page short. Each job still has all of its own.
const mostListedWarnings = 20

func listWarnings(jobs []result.Job) []string {
	all := distinctWarnings(jobs)
	var texts []string
	for _, warning := range all[:min(len(all), mostListedWarnings)] {
		texts = append(texts, describeWarning(warning))
	}
	return texts
}
