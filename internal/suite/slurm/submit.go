package slurm

import (
	"cmp"
	"context"
	_ "embed" // for the batch script
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/diagnosis"
	"github.com/gpujob/gpujob/result"
)

//go:embed batch.sh
var batchScript string

const (
	batchFile   = "batch.sh"
	commandFile = "command.sh"
)

// Request says how to run a suite on the cluster.
type Request struct {
	Resources
	Devices Devices
	WorkDir string // each submission gets a new folder in it, so no earlier one's result can be taken

	Shards int      // 0 with Nodes
	Nodes  []string // each runs the whole suite

	Program   string   // gpujob, as the nodes find it
	Flags     []string // of `run`, but for the device, the folders and the reports
	Out, Dump string
	Paths     []string

	Diagnosis *diagnosis.Scope // if the suite is one; its steps are then timed, as by `bench`
}

// Submit hands the valid jobs of a suite to Slurm.
func Submit(ctx context.Context, request Request, vetted *Vetted) (*Submission, error) {
	s := &Submission{timing: usualTiming, attached: true, manifest: manifest{
		Version: manifestVersion, User: os.Getuid(), Started: time.Now().UTC().Truncate(time.Millisecond),
		Shards: request.Shards, MayUseCPU: request.Devices.hasCPU(), Diagnosis: request.Diagnosis, Vetted: *vetted,
	}}
	if err := s.makeFolder(request); err != nil {
		return nil, diag.New(diag.Machine, "cannot prepare the submission's folder: %v", err).
			WithHint("--work-dir names a folder that this machine and the nodes can write to")
	}
	options := request.options(request.Devices.hasGPU(), request.Nodes != nil)
	var err error
	if request.Nodes != nil {
		err = s.submitToNodes(ctx, options, request.Nodes)
	} else {
		err = s.submitArray(ctx, options)
	}
	if err == nil {
		err = s.save()
	}
	if err != nil {
		_ = s.cancel(ctx) // an sbatch that timed out may have submitted all the same; err is what the user needs
		_ = os.RemoveAll(s.Folder)
		return nil, err
	}
	return s, s.load() // so that names read as they will in the tasks' results, where JSON has replaced some bytes
}

func (s *Submission) makeFolder(request Request) error {
	working, err := os.Getwd()
	if err != nil {
		return err
	}
	parent, err := filepath.Abs(request.WorkDir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	if s.Folder, err = os.MkdirTemp(parent, s.Started.Format("20060102-150405-")); err != nil {
		return err
	}
	s.Name = "gpujob-" + filepath.Base(s.Folder)
	if err := os.WriteFile(s.path(batchFile), []byte(batchScript), 0o666); err != nil {
		return err
	}
	return os.WriteFile(s.path(commandFile), []byte(request.command(working, s.withheldNames())), 0o666)
}

// command returns the shell text that runs one task. The batch script sets its variables.
func (r Request) command(working string, skipped []string) string {
	verb := "run"
	if r.Diagnosis != nil {
		verb = "bench"
	}
	words := append([]string{r.Program, verb, "--device=" + r.Devices.String(), "--github=false"}, r.Flags...)
	for _, name := range skipped {
		words = append(words, "--skip=^"+regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD"))+"$")
	}
	own, perNode := ` --json="$attempt.json"`, ""
	if r.Nodes != nil {
		perNode = `/"$node"` // or each file would have a writer on every node
	} else {
		own += fmt.Sprintf(` --shard="$task"/%d`, r.Shards)
	}
	own += " --out=" + shellescape.Quote(cmp.Or(r.Out, ".")) + perNode
	if r.Dump != "" {
		own += " --dump=" + shellescape.Quote(r.Dump) + perNode
	}
	return fmt.Sprintf("cd %s || exit 125\nexec %s%s -- %s\n",
		shellescape.Quote(working), shellescape.QuoteCommand(words), own, shellescape.QuoteCommand(r.Paths))
}

// submitArray submits a task for each shard that has a job to run.
func (s *Submission) submitArray(ctx context.Context, options []string) error {
	var indices []string
	for number := 1; number <= s.Shards; number++ {
		if t := (task{Number: number}); s.share(&t) != nil {
			s.Tasks, indices = append(s.Tasks, t), append(indices, strconv.Itoa(number))
		}
	}
	id, err := s.sbatch(ctx, append(options, "--array="+strings.Join(indices, ",")), "%a")
	for n := range s.Tasks {
		s.Tasks[n].JobID = id + "_" + indices[n]
	}
	return err
}

// submitToNodes submits a job to each node, since an array's tasks cannot ask for different ones. A node that sbatch
// refuses does not stop the others.
func (s *Submission) submitToNodes(ctx context.Context, options, nodes []string) error {
	var refusals diag.List
	for n, node := range nodes {
		if ctx.Err() != nil {
			s.Tasks = append(s.Tasks, task{Number: n + 1, Node: node})
			continue
		}
		number := strconv.Itoa(n + 1)
		id, err := s.sbatch(ctx, append(options, "--nodelist="+node), number, number)
		refusals.Add(err)
		s.Tasks = append(s.Tasks, task{Number: n + 1, Node: node, JobID: id, Refusal: diag.Problems(err)})
	}
	if len(refusals) == len(nodes) {
		return refusals.Err()
	}
	return nil
}

// sbatch submits the batch script, and returns the job's id. logName is a pattern of sbatch's.
func (s *Submission) sbatch(ctx context.Context, options []string, logName string, scriptArgs ...string) (string, error) {
	log := strings.ReplaceAll(s.Folder, "%", "%%") + "/" + logName + ".log"
	if strings.Contains(s.Folder, `\`) {
		log = os.DevNull // a backslash turns the whole pattern off; the script opens the log itself, and only Slurm's own lines are lost
	}
	args := append(options, "--nodes=1", "--parsable", "--job-name="+s.Name, "--open-mode=append", "--output="+log,
		s.path(batchFile), s.Folder)
	output, err := call(context.WithoutCancel(ctx), "sbatch", append(args, scriptArgs...)...)
	if err != nil {
		class := diag.Machine
		if regexp.MustCompile(`(?i)invalid|unrecognized option`).MatchString(err.Error()) {
			class = diag.Job
		}
		return "", diag.New(class, "Slurm refused the submission: %v", err)
	}
	// A site's wrapper may print more lines.
	found := regexp.MustCompile(`(?m)^(\d+)(;.*)?$`).FindStringSubmatch(output)
	if found == nil {
		return "", diag.New(diag.Machine, "sbatch gave no job id, and printed %q", output)
	}
	return found[1], nil
}

// withheldNames lists the jobs that the tasks must leave out, since a task could not see by itself what is wrong.
func (s *Submission) withheldNames() []string {
	var names []string
	for _, job := range s.Jobs {
		if job.Withheld {
			names = append(names, job.Name)
		}
	}
	return names
}

// share returns the jobs that a task is to run.
func (s *Submission) share(t *task) []*result.Job {
	var jobs []*result.Job
	for n := range s.Jobs {
		if job := &s.Jobs[n]; job.isValid() && (t.Node != "" || suite.ShardOf(job.Hash, s.Shards) == t.Number) {
			jobs = append(jobs, &job.Job)
		}
	}
	return jobs
}
