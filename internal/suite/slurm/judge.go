package slurm

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// identity is the same for a job here and in a task's result.
type identity struct{ file, name string }

func identityOf(job *result.Job) identity { return identity{job.File, job.Name} }

// judge returns a task's part of the report. It has every job that the task was to run.
func (w *watch) judge(t *watched) *result.Report {
	part, best := &result.Report{}, t.best()
	for _, a := range t.attempts {
		if a.result != nil {
			w.take(part, t, a, a == best)
		}
	}
	class, cause := diag.Machine, ""
	switch {
	case t.Refusal != nil:
		class, cause = diag.Class(t.Refusal[0].ExitStatus), "did not run: "+t.Refusal[0].Message
	case best != nil && best.isComplete():
		cause = w.doubt(t, part)
	case w.interrupted && !t.endedBeforeInterrupt:
		w.addMissing(part, t, result.Skipped, result.ExitPassed, "not run: the run was interrupted")
		return part
	default:
		cause = w.cause(t)
	}
	if requeues := t.requeues(); requeues > 0 {
		w.blame(part, t, class, fmt.Sprintf("was requeued %s%s", english.Plural(requeues, "time", ""), t.unfinished()))
	}
	if cause != "" {
		w.blame(part, t, class, cause)
	}
	cause = cmp.Or(cause, "did not run it")
	w.addMissing(part, t, result.Error, int(class), fmt.Sprintf("no result: %s %s", w.label(t.task), cause))
	return part
}

// best returns the attempt that speaks for the task: the last that is complete, or else the last with a result.
func (t *watched) best() (best *attempt) {
	for _, a := range t.attempts {
		if a.isComplete() || a.result != nil && (best == nil || !best.isComplete()) {
			best = a
		}
	}
	return best
}

// take adds an attempt's results. Of any attempt but the best, it takes only the failures.
func (w *watch) take(part *result.Report, t *watched, a *attempt, isBest bool) {
	for _, job := range a.result.Jobs {
		planned := w.planned[identityOf(&job)]
		unfinished := a.result.Interrupted && (job.Status == result.Skipped || isCutOff(job))
		knownInvalid := planned != nil && !planned.isValid() && job.Status != result.Failed
		if unfinished || knownInvalid || !isBest && job.Status != result.Failed {
			continue
		}
		job.Order = len(w.Jobs)
		if planned != nil { // one that was added after the submission comes last
			job.Order = planned.Order
		}
		job.Device.Host = cmp.Or(t.Node, a.node, job.Device.Host)
		part.Jobs = append(part.Jobs, job)
	}
	if !isBest {
		return
	}
	part.Unlisted = a.result.Unlisted
	part.Seconds = a.result.Started.Sub(w.Started).Seconds() + a.result.Seconds
	for _, problem := range a.result.Problems {
		if problem.File == "" {
			problem.Message = fmt.Sprintf("%s: %s", w.place(t), problem.Message)
		}
		part.Problems = append(part.Problems, problem)
	}
}

// doubt says why a task that ran to its end has not done what it was for, or is empty.
func (w *watch) doubt(t *watched, part *result.Report) string {
	onCPU := func(job result.Job) bool { return job.Device.ID == string(device.CPU) }
	ran := func(job result.Job) bool { return job.Status != result.Skipped }
	switch missing := len(w.missing(part, t)); {
	case part.Problems != nil:
		return "" // they tell
	case missing > 0:
		return fmt.Sprintf("did not find %s: the files on the node are not those that were submitted", english.Plural(missing, "job", ""))
	case !w.MayUseCPU && slices.ContainsFunc(part.Jobs, onCPU):
		return "found no GPU, and ran on cpu"
	case t.Node != "" && !slices.ContainsFunc(part.Jobs, ran):
		return "skipped every job, so nothing was tested there"
	}
	return ""
}

// cause says why a task has no complete result.
func (w *watch) cause(t *watched) string {
	ending := t.record.ending()
	switch {
	case t.attempts != nil && t.last().damage != nil:
		return "left a result that cannot be read: " + diag.All(t.last().damage)[0].Message
	case ending != "":
		return ending + " before it finished"
	case t.over.IsZero() && w.outage != nil:
		return fmt.Sprintf("has not finished, and the queue cannot be seen (%v)", w.outage)
	}
	// The queue forgets in minutes what slurmstepd has put in the log for good.
	last := regexp.MustCompile(`\*\*\* JOB \d+ ON \S+ CANCELLED AT \S+( DUE TO [A-Z ]*[A-Z])?.*\*\*\*`).FindAllStringSubmatch(tail(w.logPath(t.task)), -1)
	switch {
	case last != nil:
		return "was cancelled" + strings.ToLower(last[len(last)-1][1]) + " before it finished"
	case t.attempts == nil:
		return "left the queue without starting, as a task does that is cancelled while it waits"
	}
	return "was lost: it did not finish, and Slurm no longer knows it"
}

func (t *watched) requeues() int {
	if t.attempts == nil {
		return t.record.restarts
	}
	return max(t.record.restarts, t.last().restarts, len(t.attempts)-1)
}

// unfinished names the nodes on which attempts were cut off.
func (t *watched) unfinished() string {
	var nodes []string
	for _, a := range t.attempts {
		if !a.isComplete() && a.node != "" && !slices.Contains(nodes, a.node) {
			nodes = append(nodes, a.node)
		}
	}
	if nodes == nil {
		return ""
	}
	return ", and did not finish an attempt on " + strings.Join(nodes, ", ")
}

// node is where the task last ran, if that is known.
func (t *watched) node() string {
	if t.attempts == nil {
		return cmp.Or(t.Node, t.record.node)
	}
	return cmp.Or(t.Node, t.last().node, t.record.node)
}

// place names a task in full: "shard 2/8 (Slurm job 812_2 on gpu07)".
func (w *watch) place(t *watched) string {
	switch {
	case t.JobID == "":
		return w.label(t.task)
	case t.Node != "" || t.node() == "":
		return fmt.Sprintf("%s (Slurm job %s)", w.label(t.task), t.JobID)
	}
	return fmt.Sprintf("%s (Slurm job %s on %s)", w.label(t.task), t.JobID, t.node())
}

// blame adds a problem with the task, and where to read more.
func (w *watch) blame(part *result.Report, t *watched, class diag.Class, what string) {
	problem, log := diag.New(class, "%s %s", w.place(t), what), w.logPath(t.task)
	if _, err := os.Stat(log); err == nil {
		problem.Hint = "its log is " + log
		lines := slices.DeleteFunc(strings.Split(tail(log), "\n"), func(line string) bool { return line == "" })
		for _, line := range lines[max(len(lines)-logLines, 0):] {
			problem.Hint += "\n| " + line
		}
	} else if t.record.state == "FAILED" || t.record.state == "COMPLETED" {
		problem.Hint = fmt.Sprintf("it left no log: can the node write to %s?\n--work-dir must be on a file system that the nodes share", w.Folder)
	}
	part.Problems = append(part.Problems, diag.Problems(problem)...)
}

// A problem quotes at most logLines, from the last logBytes of a log.
const (
	logLines = 4
	logBytes = 16 << 10
)

// tail returns the end of a log, or nothing if it cannot be read.
func tail(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-logBytes, io.SeekEnd) // it fails for a shorter log, which is then read whole
	text, _ := io.ReadAll(io.LimitReader(file, logBytes))
	return string(text)
}

func (w *watch) missing(part *result.Report, t *watched) []*result.Job {
	present := map[identity]bool{}
	for n := range part.Jobs {
		present[identityOf(&part.Jobs[n])] = true
	}
	return slices.DeleteFunc(w.share(t.task), func(job *result.Job) bool { return present[identityOf(job)] })
}

func (w *watch) addMissing(part *result.Report, t *watched, status result.Status, exitStatus int, why string) {
	for _, planned := range w.missing(part, t) {
		job := *planned
		job.Status, job.ExitStatus, job.Message, job.Device = status, exitStatus, why, result.Device{Host: t.node()}
		part.Jobs = append(part.Jobs, job)
	}
}
