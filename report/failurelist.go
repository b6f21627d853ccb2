package report

import (
	"cmp"
	"strings"

	"github.com/gpujob/gpujob/result"
)

const (
	mostListedFailures = 100
	listedMessageRunes = 200
)

// failureList is the short list at the top of a page. The runs of one job share a line, over its matrix, its devices and
// its repeats, so that one broken job cannot crowd out the others.
type failureList struct {
	Lines   []failureLine
	LeftOut int
}

// failureLine shows the worst of its runs.
type failureLine struct {
	Status         result.Status
	Title, Message string
	Job            int
	Others         []int
}

// JobList tells the page's script which jobs keep the line in view.
func (l failureLine) JobList() string { return jobList(append([]int{l.Job}, l.Others...)) }

// listFailures gives no lines for a single failure, which is at the top already.
func listFailures(jobs []result.Job, names namer, namesakes namesakes) failureList {
	if countBad(jobs) < 2 {
		return failureList{}
	}
	var lines []failureLine
	var families distinct[identity]
	for _, n := range worstFirst(jobs) {
		job := &jobs[n]
		if !isBad(job.Status) {
			continue
		}
		if line := families.add(identity{identityOf(job).file, cmp.Or(job.Family, job.Name)}); line < len(lines) {
			lines[line].Others = append(lines[line].Others, n)
			continue
		}
		message, _, _ := strings.Cut(job.Message, "\n")
		lines = append(lines, failureLine{
			Status: job.Status, Title: names.title(job) + namesakes.inFile(job), Message: shorten(message, listedMessageRunes), Job: n,
		})
	}
	listed := min(len(lines), mostListedFailures)
	return failureList{lines[:listed], len(lines) - listed}
}
