package slurm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/google/renameio/v2"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/suite/diagnosis"
	"github.com/gpujob/gpujob/result"
)

const (
	manifestFile    = "submission.json"
	manifestVersion = 1
)

// manifest is all that collecting needs, so that it depends neither on the job files nor on Slurm's memory.
type manifest struct {
	Version   int
	Name      string // of its Slurm jobs; unlike an id, it is never used again
	User      int
	Started   time.Time
	Shards    int
	MayUseCPU bool
	Diagnosis *diagnosis.Scope `json:",omitempty"`
	Tasks     []task
	Vetted
}

// task is one shard, or the whole suite on one node.
type task struct {
	Number  int              // from 1
	Node    string           `json:",omitempty"`
	JobID   string           `json:",omitempty"` // "812_3" or "812"; empty if it was not submitted
	Refusal []result.Problem `json:",omitempty"` // sbatch's
}

// Submission is a suite that Slurm has been given.
type Submission struct {
	Folder string
	manifest
	attached bool // this process submitted it, and cancels it when interrupted
	timing   timing
}

// Open finds an earlier submission in its folder.
func Open(folder string) (*Submission, error) {
	s := &Submission{Folder: folder, timing: usualTiming}
	return s, s.load()
}

func (s *Submission) path(name string) string { return filepath.Join(s.Folder, name) }

func (s *Submission) save() error {
	text, err := json.Marshal(s.manifest)
	if err != nil {
		return err
	}
	return renameio.WriteFile(s.path(manifestFile), text, 0o666, renameio.WithTempDir(s.Folder))
}

func (s *Submission) load() error {
	s.manifest = manifest{}
	text, err := os.ReadFile(s.path(manifestFile))
	if err == nil {
		err = json.Unmarshal(text, &s.manifest)
	}
	unsharded := func(t task) bool { return t.Node == "" && s.Shards < 1 }
	if err == nil && (s.Version != manifestVersion || s.Name == "" || s.Tasks == nil || slices.ContainsFunc(s.Tasks, unsharded)) {
		err = fmt.Errorf("%s is damaged, or from another release of gpujob", manifestFile)
	}
	if err != nil {
		return diag.New(diag.Job, "%s holds no submission: %v", s.Folder, err).
			WithHint("--collect takes the folder that `gpujob submit` printed")
	}
	return nil
}

// Reads lists the files that the submission and its jobs read, which no report may replace.
func (s *Submission) Reads() []string {
	files := slices.Clone(s.Inputs)
	entries, _ := os.ReadDir(s.Folder) // Wait tells of a folder that cannot be read
	for _, entry := range entries {
		if name := entry.Name(); name == manifestFile || name == commandFile || attemptName().MatchString(name) {
			files = append(files, s.path(name))
		}
	}
	return files
}

// KnownProblems returns those that belong to no job, and that were known when the suite was submitted.
func (s *Submission) KnownProblems() []result.Problem {
	problems := slices.Clone(s.Problems)
	for _, t := range s.Tasks {
		for _, problem := range t.Refusal {
			problem.Message = fmt.Sprintf("%s: %s", s.label(&t), problem.Message)
			problems = append(problems, problem)
		}
	}
	return problems
}

// Size is how many jobs the tasks have between them, each counted once for a task.
func (s *Submission) Size() int {
	size := 0
	for n := range s.Tasks {
		size += len(s.share(&s.Tasks[n]))
	}
	return size
}

func (s *Submission) label(t *task) string {
	if t.Node != "" {
		return "node " + t.Node
	}
	return fmt.Sprintf("shard %d/%d", t.Number, s.Shards)
}

func (s *Submission) logPath(t *task) string { return s.path(strconv.Itoa(t.Number) + ".log") }
