package slurm

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

// attemptName matches the file with which the batch script marks an attempt, TASK.RESTARTS.RANDOM, and its result.
var attemptName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((\d{1,9})\.(\d{1,9})\.\w{8})(\.json)?$`)
})

// attempt is one start of a task. Slurm starts a task again when it requeues it, and the earlier one may still be running.
type attempt struct {
	name     string
	restarts int
	node     string
	result   *result.Report // nil until there is one
	damage   error          // why its result cannot be read
}

func (a *attempt) isComplete() bool { return a.result != nil && !a.result.Interrupted }

// isTerminated reports whether SIGTERM ended a worker or its child. Slurm sends it to all of a task's processes, and those
// may die of it before gpujob hears that it is being stopped.
func isTerminated(problem result.Problem) bool { return problem.Code == result.CodeTerminated }

// isCutOff reports whether a job ended because its task was being stopped.
func isCutOff(job result.Job) bool {
	return job.ExitStatus == result.ExitInterrupted || job.Status == result.Error && slices.ContainsFunc(job.AllProblems(), isTerminated)
}

func (a *attempt) read(path string) {
	a.result, a.damage = report.Read(path)
	if a.damage != nil {
		return
	}
	if a.result.Unfinished {
		a.result = nil
		return
	}
	r, problems := a.result, len(a.result.Problems)
	r.Problems = slices.DeleteFunc(r.Problems, isTerminated)
	r.Interrupted = r.Interrupted || len(r.Problems) < problems || slices.ContainsFunc(r.Jobs, isCutOff)
}

// scan brings the tasks' attempts up to date with the folder.
func (w *watch) scan() error {
	entries, err := os.ReadDir(w.Folder)
	for _, entry := range entries {
		parts := attemptName().FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		number, _ := strconv.Atoi(parts[2]) // the pattern allows only digits
		restarts, _ := strconv.Atoi(parts[3])
		at, known := slices.BinarySearchFunc(w.tasks, number, func(t *watched, number int) int { return cmp.Compare(t.Number, number) })
		if !known {
			continue
		}
		a := w.tasks[at].attempt(parts[1], restarts)
		if a.node == "" {
			node, _ := os.ReadFile(w.path(a.name)) // without it, a result still names its host
			a.node = string(node)
		}
		if parts[4] != "" && a.result == nil {
			a.read(w.path(entry.Name()))
		}
	}
	return err
}

// attempt finds or adds one, and keeps them in the order in which they began.
func (t *watched) attempt(name string, restarts int) *attempt {
	if at := slices.IndexFunc(t.attempts, func(a *attempt) bool { return a.name == name }); at >= 0 {
		return t.attempts[at]
	}
	added := &attempt{name: name, restarts: restarts}
	t.attempts = append(t.attempts, added)
	slices.SortStableFunc(t.attempts, func(a, b *attempt) int { return cmp.Compare(a.restarts, b.restarts) })
	return added
}
